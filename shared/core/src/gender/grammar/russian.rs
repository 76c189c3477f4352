//! Reads the gender of a Russian noun. Nouns decline, and many job titles are masculine for women
//! too. A past-tense verb then shows who is meant: "врач сказала" (the doctor said) is correct, and
//! feminine.

use super::{Finding, Grammar, Lemma, combine, strip_endings};
use crate::{
    Form, Language,
    gender::{
        Reading,
        english::LISTS,
        lists::{ByGender, EndingRule, GrammarFile, WordList},
        nouns::{Candidate, NounGender},
        signs::{Sentence, Sign, Subject},
        words::{Places, Word, before_in_clause, previous_in_clause},
    },
};

/// The lists of a language's `grammar.tsv`, which says what each is.
pub struct Russian {
    case_endings: Vec<EndingRule>,
    pronoun_cases: WordList,
    adverbs: WordList,
    past_endings: ByGender<WordList>,
    not_verbs: WordList,
    predicates: ByGender<WordList>,
    adjectives: ByGender<WordList>,
    feminine_adjective_endings: WordList,
    person_endings: ByGender<WordList>,
    speakers: WordList,
    listeners: WordList,
}

impl Russian {
    pub fn new(language: Language) -> Self {
        let file = GrammarFile::strict(language);
        // The order matters, since the first lemma that the lexicon has decides.
        let mut case_endings = file.ending_rules("masculine case endings");
        case_endings.extend(file.ending_rules("plural case endings"));
        case_endings.extend(file.ending_rules("a-stem case endings"));
        case_endings.extend(file.ending_rules("adjective case endings"));
        Self {
            case_endings,
            pronoun_cases: file.words("pronoun cases"),
            adverbs: file.words("adverbs"),
            past_endings: file.words_by_gender("past endings"),
            not_verbs: file.words("not verbs"),
            predicates: file.words_by_gender("predicates"),
            adjectives: file.words_by_gender("adjectives"),
            feminine_adjective_endings: file.words("feminine adjective endings"),
            person_endings: file.words_by_gender("person endings"),
            speakers: file.words("speakers"),
            listeners: file.words("listeners"),
        }
    }

    /// The gender of an adjective before the noun or, if the noun is a subject, of its verb. A
    /// masculine adjective counts least, since it may agree with the title alone: "наш врач
    /// сказала".
    fn agreement(&self, words: &[Word], noun: &Candidate) -> Option<Form> {
        let previous = previous_in_clause(words, noun.words.start);
        if previous.is_some_and(|word| self.is_feminine_adjective(word)) {
            return Some(Form::Feminine);
        }
        if let Some(form) = self.gender_of_own_verb(words, noun) {
            return Some(form);
        }
        if previous.is_some_and(|word| self.adjectives.masculine.contains(word)) {
            return Some(Form::Masculine);
        }
        None
    }

    fn is_feminine_adjective(&self, word: &str) -> bool {
        self.adjectives.feminine.contains(word)
            || self.feminine_adjective_endings.has_ending_of(word)
    }

    fn gender_of_own_verb(&self, words: &[Word], noun: &Candidate) -> Option<Form> {
        // A noun with a case ending is no subject.
        if !noun.affix.is_empty() {
            return None;
        }
        let next = words[noun.words.end..]
            .iter()
            .take_while(|word| !word.opens_clause)
            .find(|word| !self.may_precede_verb(word));
        if let Some(form) = next.and_then(|word| self.gender_of_predicate(&word.text)) {
            return Some(form);
        }
        // A noun after a verb may be its object. A masculine object would have had a case ending,
        // so only a masculine noun is surely the subject of the verb before it.
        if noun.gender != NounGender::One(Form::Masculine) {
            return None;
        }
        self.gender_of_predicate(previous_in_clause(words, noun.words.start)?)
    }

    /// Whether a word may stand between a subject and its verb, as a name, an adverb (most end in
    /// -о) or the genitive in "менеджер отдела ушел" does.
    fn may_precede_verb(&self, word: &Word) -> bool {
        word.capitalised
            || word.text.ends_with('о')
            || self.adverbs.contains(&word.text)
            || self.not_verbs.contains(&word.text)
    }

    /// The gender of a past-tense verb or a short adjective.
    fn gender_of_predicate(&self, word: &str) -> Option<Form> {
        for form in [Form::Feminine, Form::Masculine] {
            // The stem may be of any length here, since verbs such as "был" are short.
            let mut endings = self.past_endings.get(form).iter();
            let is_past = endings.any(|ending| word.ends_with(ending));
            if (is_past && !self.not_verbs.contains(word))
                || self.predicates.get(form).contains(word)
            {
                return Some(form);
            }
        }
        None
    }
}

impl Grammar for Russian {
    fn lemmas(&self, word: &str) -> Vec<Lemma> {
        let word = if self.pronoun_cases.contains(word) {
            "кто"
        } else {
            word
        };
        let mut lemmas = vec![Lemma::plain(word)];
        lemmas.extend(strip_endings(word, &self.case_endings));
        lemmas
    }

    fn guess(&self, words: &[Word], index: usize) -> Option<NounGender> {
        self.lemmas(&words[index].text)
            .iter()
            .find_map(|lemma| self.person_endings.gender_by_ending(&lemma.text))
            .map(NounGender::One)
    }

    fn read(&self, words: &[Word], noun: &Candidate) -> Finding {
        let agreement = self.agreement(words, noun);
        // A masculine title with a feminine verb is no conflict, since it serves women too.
        let gender = match (noun.gender, agreement) {
            (NounGender::One(Form::Masculine), Some(Form::Feminine)) => NounGender::Common,
            _ => noun.gender,
        };
        Finding {
            reading: combine(gender, agreement),
            first_word: noun.words.start,
        }
    }

    fn noun_sign(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let noun = sentence.noun(index)?;
        // "Маркизу" is a case of both "маркиз" and "маркиза".
        if noun.fits_both_genders {
            return Some(Sign::from_reading(sentence, noun, Reading::Neutral));
        }
        let reading = match noun.gender {
            NounGender::One(_)
                if noun
                    .rows
                    .iter()
                    .all(|row| LISTS.gendered(row.english).is_some()) =>
            {
                combine(noun.gender, None)
            }
            _ => self.read(&sentence.words, noun).reading,
        };
        let mut sign = Sign::from_reading(sentence, noun, reading);
        // Without a verb to show it, a masculine title says nothing: "она врач".
        if reading == Reading::Male && self.agreement(&sentence.words, noun).is_none() {
            sign.keep_slots_only_for_gendered_nouns();
        }
        Some(sign)
    }

    /// A past tense or a short adjective just after its subject: "я устала".
    fn agreeing_sign(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let words = &sentence.words;
        let form = self
            .gender_of_predicate(words.at(index))
            .filter(|_| !words[index].capitalised)?;
        let is_adverb = |word: &str| self.adverbs.contains(word) || word.ends_with('о');
        let before = before_in_clause(words, index).find(|&before| !is_adverb(words.at(before)))?;
        let subject = match sentence.sign_at(before) {
            Some(_) if sentence.is_subject_pronoun(before) => sentence.subject_at(before)?,
            Some(_)
                if sentence
                    .noun(before)
                    .is_some_and(|noun| noun.affix.is_empty()) =>
            {
                sentence.subject_at(before)?
            }
            Some(_) => return None,
            None if self.speakers.contains(words.at(before)) => Subject::Speaker,
            None if self.listeners.contains(words.at(before)) => Subject::Listener,
            None if words[before].capitalised => Subject::Name(before),
            None => return None,
        };
        Some(Sign::agreeing(
            index..index + 1,
            subject,
            vec![sentence.lone_slot(index, form)],
        ))
    }
}
