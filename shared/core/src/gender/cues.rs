//! Finds *cues*, the English words that show a gender, and swaps them for their opposites: "He met
//! his niece" becomes "She met her nephew".

use std::ops::Range;

use super::{
    english::{is_verb_miss, owns_something, without_surnames},
    lists::ByGender,
    stated::is_object_her,
    words::{Word, with_capitals_of},
};
use crate::{Form, languages::lexicon};

/// A pronoun, or a noun such as "niece".
pub struct Cue {
    /// Its place in the text, in bytes.
    pub span: Range<usize>,
    pub form: Form,
    /// The word for the other gender, with the same capitals.
    opposite: String,
}

/// The cues of `text`, in order. First names are not among them.
pub fn find_cues(text: &str) -> Vec<Cue> {
    let words = without_surnames(text);
    (0..words.len())
        .filter_map(|index| cue_at(text, &words, index))
        .collect()
}

fn cue_at(text: &str, words: &[Word], index: usize) -> Option<Cue> {
    let word = &words[index];
    if is_verb_miss(word) {
        return None;
    }
    // The first pair that holds the word counts. So "her" goes with "his" where it owns something
    // and with "him" elsewhere, and a "his" that owns nothing goes with "hers".
    let is_object = word.text == "her" && is_object_her(text, word.span.start);
    let masculine_of_her = if owns_something(words, index) && !is_object {
        "his"
    } else {
        "him"
    };
    let pronouns = [
        ("he", "she"),
        ("himself", "herself"),
        (masculine_of_her, "her"),
        ("him", "her"),
        ("his", "hers"),
    ];
    for (masculine, feminine) in pronouns.into_iter().chain(lexicon::gendered_nouns()) {
        let pair = ByGender {
            masculine,
            feminine,
        };
        if let Some(form) = pair.find(|listed| listed.eq_ignore_ascii_case(&word.text)) {
            return Some(Cue {
                span: word.span.clone(),
                form,
                opposite: with_capitals_of(&text[word.span.clone()], pair.get(form.other())),
            });
        }
    }
    None
}

/// Puts "he" for "she", "nephew" for "niece", and the other way round. Names stay as they are.
pub fn swap_genders(text: &str) -> String {
    let mut swapped = text.to_owned();
    // The last cue comes first, so that the spans of the others stay valid.
    for cue in find_cues(text).into_iter().rev() {
        swapped.replace_range(cue.span, &cue.opposite);
    }
    swapped
}

#[cfg(test)]
mod tests {
    use super::swap_genders;

    #[test]
    fn a_swap_tells_owning_from_being_meant() {
        for [masculine, feminine] in [
            [
                "He lent his nephew the car that is his.",
                "She lent her niece the car that is hers.",
            ],
            [
                "We miss him, and gave him a call about his book.",
                "We miss her, and gave her a call about her book.",
            ],
            ["The doctor made him happy.", "The doctor made her happy."],
            ["The teacher let him go.", "The teacher let her go."],
            ["THE PILOT LOST HIS HAT", "THE PILOT LOST HER HAT"],
            ["Mr. King met the king.", "Mrs. King met the queen."],
            ["The shelf fell by itself.", "The shelf fell by itself."],
        ] {
            assert_eq!(swap_genders(masculine), feminine);
            assert_eq!(swap_genders(feminine), masculine);
        }
        assert_eq!(swap_genders("Ms. Smith is late."), "Mr. Smith is late.");
    }
}
