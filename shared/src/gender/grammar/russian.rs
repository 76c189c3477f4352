//! Russian: nouns decline, and many job titles are masculine for women too. A past-tense verb then
//! shows who is meant: "врач сказала" is correct, and feminine.

use super::{Grammar, Lemma, Marking, combine, ends_in, strip};
use crate::gender::{
    Reading,
    nouns::{Candidate, Form},
    words::{Word, before_in_clause, is_in, rest_of_clause},
};

/// Case endings, each with the nominative ending that it replaces.
#[rustfmt::skip]
const CASE_ENDINGS: &[(&str, &str)] = &[
    // Masculines, some with a vowel that drops out.
    ("а", ""), ("у", ""), ("ом", ""), ("ем", ""), ("е", ""),
    ("я", "ь"), ("ю", "ь"), ("ем", "ь"), ("е", "ь"), ("я", "й"), ("ю", "й"), ("ем", "й"),
    ("ца", "ец"), ("цу", "ец"), ("цом", "ец"), ("цем", "ец"), ("це", "ец"),
    ("ьца", "ец"), ("ьцу", "ец"), ("ьцем", "ец"), ("ьце", "ец"),
    ("ка", "ок"), ("ку", "ок"), ("ком", "ок"), ("ке", "ок"),
    // Their plurals, which systems sometimes write for a singular.
    ("ы", ""), ("ов", ""), ("ам", ""), ("ами", ""),
    // Nouns in -а and -я.
    ("ы", "а"), ("и", "а"), ("е", "а"), ("у", "а"), ("ой", "а"), ("ей", "а"),
    ("и", "я"), ("е", "я"), ("ю", "я"), ("ей", "я"),
    // Adjectives, and the nouns that decline like them.
    ("ого", "ый"), ("ому", "ый"), ("ым", "ый"), ("ом", "ый"), ("ого", "ой"), ("ому", "ой"), ("ым", "ой"), ("ом", "ой"),
    ("его", "ий"), ("ему", "ий"), ("им", "ий"), ("ем", "ий"), ("ого", "ий"), ("ому", "ий"), ("ом", "ий"),
    ("ой", "ая"), ("ей", "ая"), ("ую", "ая"),
    ("егося", "ийся"), ("емуся", "ийся"), ("имся", "ийся"), ("ейся", "аяся"), ("уюся", "аяся"),
];
const PRONOUN_CASES: &str = "кого кому кем ком";
const ADVERBS: &str = "не уже всегда также тоже только часто очень еще просто снова сразу никогда быстро что";
const ADJECTIVES: [&str; 2] = [
    "этот мой наш твой ваш новый старый молодой главный хороший",
    "эта моя наша твоя ваша новая старая молодая главная хорошая",
];

pub struct Russian;

/// The gender of a past-tense verb right after a nominative noun, or of an adjective before it.
fn agreement(words: &[Word], noun: &Candidate) -> Option<Marking> {
    let start = noun.words.start;
    let previous = before_in_clause(words, start).next().map(|index| words[index].text.as_str());
    if previous.is_some_and(|word| is_in(word, ADJECTIVES[1])) {
        return Some(Marking::Feminine);
    }
    let next =
        rest_of_clause(words, noun.words.end).find(|word| !is_in(word, ADVERBS)).filter(|_| noun.ending.is_empty());
    match next {
        Some(verb) if ends_in(verb, "ла лась") || is_in(verb, "была дала шла ела должна") => {
            Some(Marking::Feminine)
        }
        Some(verb) if ends_in(verb, "л лся") || is_in(verb, "был дал шел ел мог смог помог принес должен") => {
            Some(Marking::Masculine)
        }
        _ => previous.filter(|word| is_in(word, ADJECTIVES[0])).map(|_| Marking::Masculine),
    }
}

impl Grammar for Russian {
    fn lemmas(&self, word: &str) -> Vec<Lemma> {
        let word = if is_in(word, PRONOUN_CASES) { "кто" } else { word };
        [Lemma::plain(word)].into_iter().chain(strip(word, CASE_ENDINGS, false)).collect()
    }

    fn guess(&self, words: &[Word], index: usize) -> Option<Form> {
        self.lemmas(&words[index].text).iter().find_map(|lemma| {
            if ends_in(&lemma.text, "щица чица ница истка ерша") {
                Some(Form::Feminine)
            } else {
                ends_in(&lemma.text, "щик чик ник ист тель лог тор ер").then_some(Form::Masculine)
            }
        })
    }

    fn read(&self, words: &[Word], noun: &Candidate) -> (Reading, usize) {
        let agreement = agreement(words, noun);
        let form =
            if noun.form == Form::Masculine && agreement == Some(Marking::Feminine) { Form::Common } else { noun.form };
        (combine(form, agreement), noun.words.start)
    }
}
