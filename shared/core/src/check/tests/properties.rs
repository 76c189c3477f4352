//! What must hold of any text.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use strum::VariantArray;

use super::*;

const ENGLISH: &str = "she he her his him I you they the a doctor doctors aunt Mr is was and who as of one tired 's , . ? \" <b> [+f] Anna";
const FOREIGN: &str = "der die der/die der*die Arzt sein seine ihr ihre sie er Ärztin Ärzte Frau von eine männlich neue la el al es está médica cansado una de los \
    le l' d' elle il est été infirmier femme M. si un des она врач ушла היא רופא , . * / : ( ) - İ ß e\u{301} <i> %s";

fn jumble(words: &'static str) -> impl Strategy<Value = String> {
    let word = (
        select(Vec::from_iter(words.split_whitespace())),
        select(vec![" ", " ", " ", ""]),
    );
    vec(word, 0..12).prop_map(|words| {
        words
            .into_iter()
            .flat_map(|(word, gap)| [word, gap])
            .collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn spans_and_changes_lie_in_order_inside_any_translation(
        source in jumble(ENGLISH),
        translation in jumble(FOREIGN),
        language in select(vec![German, Spanish, French, Russian, Hebrew]),
        unstated in select(Wording::VARIANTS),
    ) {
        let segment = Segment { after: &source, ..Segment::new(&source, &translation) };
        let choices = Choices { speaker: Some(Form::Feminine), listener: None, unstated: Some(unstated) };
        let Ok(repair) = pollster::block_on(checker(language).repair(segment, choices, &NoJudge));
        let mut lists = vec![Vec::from_iter(repair.changes.into_iter().map(|change| change.span))];
        lists.extend(checker(language).check(segment, choices).into_iter().map(|finding| finding.spans));
        for spans in lists {
            prop_assert!(spans.iter().all(|span| translation.get(span.clone()).is_some()));
            prop_assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
        }
    }
}
