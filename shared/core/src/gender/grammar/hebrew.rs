//! Reads the gender of a Hebrew noun. Articles and prepositions are prefixes and have no gender.
//! Some nouns are spelt alike for both genders, and then the verb or adjective after them decides.

use std::collections::HashMap;

use super::{Finding, Grammar, Lemma, combine};
use crate::{
    Form, Language,
    gender::{
        lists::{ByGender, GrammarFile, WordList},
        nouns::{Candidate, NounGender},
        signs::{Sentence, Sign, Subject},
        words::{Places, Word, before_in_clause, rest_of_clause},
    },
    languages::files,
};

// Each of these prefixes is named after its meaning.
const THE: char = 'ה';
const TO: char = 'ל';
const IN: char = 'ב';
const FROM: char = 'מ';

const VAV: char = 'ו';

/// The lists of a language's `grammar.tsv`, which says what each is.
pub struct Hebrew {
    prefixes: WordList,
    adverbs: WordList,
    prepositions: WordList,
    person_endings: ByGender<WordList>,
    speakers: WordList,
    listeners: WordList,
    /// The gender of each verb and adjective of `agreement.tsv`.
    agreeing_words: HashMap<&'static str, Form>,
}

impl Hebrew {
    pub fn new(language: Language) -> Self {
        let mut agreeing_words = HashMap::new();
        for (masculine, feminine) in files::pairs(files::AGREEMENT.of(language)) {
            agreeing_words.insert(masculine, Form::Masculine);
            agreeing_words.insert(feminine, Form::Feminine);
        }
        let file = GrammarFile::strict(language);
        Self {
            prefixes: file.words("prefixes"),
            adverbs: file.words("adverbs"),
            prepositions: file.words("prepositions"),
            person_endings: file.words_by_gender("person endings"),
            speakers: file.words("speakers"),
            listeners: file.words("listeners"),
            agreeing_words,
        }
    }

    /// The gender of the verb or adjective after the noun.
    fn agreement(&self, words: &[Word], noun: &Candidate) -> Option<Form> {
        let mut after_noun = rest_of_clause(words, noun.words.end);
        let next = after_noun.find(|word| !self.adverbs.contains(word))?;
        match self.agreeing_words.get(next) {
            Some(_) if self.is_object(words, noun) => None,
            Some(&form) => Some(form),
            // An adjective repeats the article, whatever the noun's role.
            None => self.agreeing_words.get(next.strip_prefix(THE)?).copied(),
        }
    }

    /// Whether a preposition governs the noun, which then is not the subject of a verb after it.
    fn is_object(&self, words: &[Word], noun: &Candidate) -> bool {
        let previous = words[..noun.words.start].last();
        noun.affix.contains([TO, IN, FROM])
            || previous.is_some_and(|word| self.prepositions.contains(&word.text))
    }
}

impl Grammar for Hebrew {
    fn lemmas(&self, word: &str) -> Vec<Lemma> {
        let mut lemmas = vec![Lemma::plain(word)];
        for prefix in self.prefixes.iter() {
            let Some(mut stem) = word.strip_prefix(prefix) else {
                continue;
            };
            // A vav that starts a word is doubled after a prefix.
            if let Some(undoubled) = stem.strip_prefix(VAV)
                && undoubled.starts_with(VAV)
            {
                stem = undoubled;
            }
            lemmas.push(Lemma {
                affix: prefix,
                ..Lemma::plain(stem)
            });
        }
        lemmas
    }

    fn guess(&self, words: &[Word], index: usize) -> Option<NounGender> {
        let word = words[index].text.as_str();
        if self.agreeing_words.contains_key(word) {
            return None;
        }
        let stem = word.strip_prefix([THE, TO])?;
        let form = self.person_endings.gender_by_ending(stem)?;
        Some(NounGender::One(form))
    }

    fn read(&self, words: &[Word], noun: &Candidate) -> Finding {
        // Only a noun that opens the text is surely the subject of the verb after it. For any other
        // noun, the verb counts only if the noun has no gender of its own.
        let agreement = if noun.words.start == 0 || noun.gender == NounGender::Common {
            self.agreement(words, noun)
        } else {
            None
        };
        Finding {
            reading: combine(noun.gender, agreement),
            first_word: noun.words.start,
        }
    }

    fn noun_sign(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let noun = sentence.noun(index)?;
        let reading = self.read(&sentence.words, noun).reading;
        Some(Sign::from_reading(sentence, noun, reading))
    }

    /// A verb or an adjective just after a pronoun.
    fn agreeing_sign(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let words = &sentence.words;
        let form = *self.agreeing_words.get(words.at(index))?;
        let before = before_in_clause(words, index)
            .find(|&before| !self.adverbs.contains(words.at(before)))?;
        let subject = if self.speakers.contains(words.at(before)) {
            Subject::Speaker
        } else if self.listeners.contains(words.at(before)) {
            Subject::Listener
        } else {
            sentence
                .subject_at(before)
                .filter(|_| sentence.is_subject_pronoun(before))?
        };
        Some(Sign::agreeing(
            index..index + 1,
            subject,
            vec![sentence.lone_slot(index, form)],
        ))
    }
}
