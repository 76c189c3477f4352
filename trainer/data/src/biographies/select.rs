//! Chooses which *records* (sentence pairs from biographies) stay: none from a test set, none
//! twice, and as many about women as about men.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
};

use anyhow::{Result, ensure};
use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::{Gender, Record};
use crate::corpus::{Exclusions, identity};

/// What became of the records. `read` is the sum of the rest.
#[derive(Default, Serialize)]
pub struct Summary {
    read: usize,
    empty: usize,
    in_test_set: usize,
    about_test_people: usize,
    repeated: usize,
    unknown_gender: usize,
    surplus: usize,
    kept: BTreeMap<Gender, usize>,
}

/// Drops the records that are empty, repeated, or from a test set or about its people.
pub fn filter(records: &mut Vec<Record>, exclusions: &Exclusions) -> Summary {
    let mut summary = Summary {
        read: records.len(),
        ..Summary::default()
    };
    let mut seen = HashSet::new();
    records.retain(|record| {
        let identities = record.sides.each_ref().map(|side| identity(side));
        if has_empty_side(record) {
            summary.empty += 1;
        } else if has_test_sentence(identities, exclusions) {
            summary.in_test_set += 1;
        } else if is_about_test_person(record, exclusions) {
            summary.about_test_people += 1;
        } else if !seen.insert(identities) {
            summary.repeated += 1;
        } else {
            *summary.kept.entry(record.gender).or_default() += 1;
            return true;
        }
        false
    });
    summary
}

fn has_empty_side(record: &Record) -> bool {
    record.sides.iter().any(|side| side.trim().is_empty())
}

fn has_test_sentence(identities: [u64; 2], exclusions: &Exclusions) -> bool {
    identities
        .iter()
        .any(|side| exclusions.sentences.contains(side))
}

fn is_about_test_person(record: &Record, exclusions: &Exclusions) -> bool {
    !record.title.is_empty() && exclusions.people.contains(&identity(&record.title))
}

/// Leaves as many pairs about women as about men, and none of unknown gender. It drops whole pairs
/// at random, and keeps the order of the rest. `summary` is what [`filter`] returned.
pub fn balance(records: &mut Vec<Record>, seed: u64, summary: &mut Summary) -> Result<()> {
    let womens_places = places_of(Gender::Female, records);
    let mens_places = places_of(Gender::Male, records);
    let women = womens_places.len();
    let men = mens_places.len();
    let quota = women.min(men);
    ensure!(
        quota > 0,
        "there are {women} pairs about women and {men} about men, so none can be balanced"
    );

    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut stays = vec![false; records.len()];
    for mut places in [womens_places, mens_places] {
        places.shuffle(&mut rng);
        for &place in &places[..quota] {
            stays[place] = true;
        }
    }

    summary.unknown_gender = records.len() - women - men;
    summary.surplus = women.abs_diff(men);
    summary.kept = BTreeMap::from([(Gender::Female, quota), (Gender::Male, quota)]);

    // `retain` visits each record once, in order.
    let mut verdicts = stays.into_iter();
    records.retain(|_| verdicts.next() == Some(true));
    Ok(())
}

fn places_of(gender: Gender, records: &[Record]) -> Vec<usize> {
    (0..records.len())
        .filter(|&place| records[place].gender == gender)
        .collect()
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let total_kept: usize = self.kept.values().sum();
        let by_gender: Vec<String> = self
            .kept
            .iter()
            .map(|(gender, count)| format!("{count} {gender}"))
            .collect();
        write!(
            formatter,
            "{total_kept} of {} pairs ({})",
            self.read,
            by_gender.join(", ")
        )?;

        for (count, reason) in [
            (self.empty, "empty"),
            (self.in_test_set, "in a test set"),
            (self.about_test_people, "about a test set's people"),
            (self.repeated, "repeated"),
            (self.unknown_gender, "of unknown gender"),
            (self.surplus, "of the commoner gender dropped"),
        ] {
            if count > 0 {
                write!(formatter, "; {count} {reason}")?;
            }
        }
        Ok(())
    }
}
