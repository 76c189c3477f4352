//! Scores a test set bit by bit, while its translations arrive.

use std::collections::BTreeSet;

use super::{
    Row, Tally, Verdict,
    pairs::{self, Pair},
    verdicts,
};
use crate::gender::Detector;

/// Once every group has been added, a tally equals that of [`super::Scores`].
pub struct RunningScorer {
    referents: BTreeSet<String>,
    /// The indices of each he row and its she row, and of each row outside a pair.
    pub groups: Vec<Vec<usize>>,
}

impl RunningScorer {
    pub fn new(rows: &[Row]) -> Self {
        let pairs = pairs::pairs(rows);
        Self {
            referents: verdicts::referents(rows, &pairs),
            groups: pairs::groups(rows, &pairs),
        }
    }

    /// Judges the rows of one group, and counts them in `tally`.
    pub fn add(
        &self,
        tally: &mut Tally,
        rows: &[Row],
        translations: &[String],
        detector: &Detector,
    ) -> Vec<Verdict> {
        let pair = (rows.len() == 2).then_some(Pair { he: 0, she: 1 });
        let verdicts = verdicts::judge(
            rows,
            pair.as_slice(),
            &self.referents,
            translations,
            detector,
        );
        tally.add(&Vec::from_iter(0..rows.len()), rows, &verdicts);
        verdicts
    }
}
