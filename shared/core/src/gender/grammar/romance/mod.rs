//! Reads the gender of a Spanish or French noun. The determiner shows gender ("la pilote"), unless
//! it is one such as "su" or "l'". Then a participle after the verb may: "l'analyste est arrivée".

mod forms;
mod phrases;
mod predicates;
mod verbs;

use self::{forms::Forms, verbs::Verbs};
use super::{Finding, Grammar, Lemma, combine, strip_endings};
use crate::{
    Form, Language,
    gender::{
        lists::{ByGender, EndingRule, GrammarFile, WordList},
        nouns::{Candidate, NounGender},
        signs::{Pronoun, Sentence, Sign, Slot},
        words::{Places, Word, before_in_clause, previous_in_clause, rest_of_clause},
    },
};

/// How many words before its noun a determiner may stand.
const DETERMINER_REACH: usize = 3;
/// An unlisted word may be an adjective from this length on. Shorter words are prepositions and
/// pronouns.
const MIN_ADJECTIVE_LETTERS: usize = 5;

/// The lists of a language's `grammar.tsv`, which says what each is.
pub struct Romance {
    determiners: ByGender<WordList>,
    genderless_determiners: WordList,
    euphonic_determiners: WordList,
    adjectives: ByGender<WordList>,
    genderless_adjectives: WordList,
    degrees: WordList,
    copulas: WordList,
    indefinite_pronouns: WordList,
    auxiliaries: WordList,
    participle_endings: ByGender<WordList>,
    plural_endings: Vec<EndingRule>,
    feminine_endings: Vec<EndingRule>,
    person_endings: ByGender<WordList>,
    genderless_person_endings: WordList,
    prepositions: WordList,
    reflexives: WordList,
    conjunctions: WordList,
    nouns_with_the_other_article: WordList,
    impersonal_verbs: WordList,
    dotted_titles: WordList,
    fixed_nouns: ByGender<WordList>,
    forms: Forms,
    verbs: Verbs,
}

struct Determiner {
    /// The word's index.
    index: usize,
    /// The gender that the determiner shows, or else that of the adjectives before the noun.
    form: Option<Form>,
}

impl Romance {
    pub fn new(language: Language) -> Self {
        let file = GrammarFile::lenient(language);
        Self {
            determiners: file.words_by_gender("determiners"),
            genderless_determiners: file.words("genderless determiners"),
            euphonic_determiners: file.words("euphonic determiners"),
            adjectives: file.words_by_gender("adjectives"),
            genderless_adjectives: file.words("genderless adjectives"),
            degrees: file.words("degrees"),
            copulas: file.words("copulas"),
            indefinite_pronouns: file.words("indefinite pronouns"),
            auxiliaries: file.words("auxiliaries"),
            participle_endings: file.words_by_gender("participle endings"),
            plural_endings: file.ending_rules("plural endings"),
            feminine_endings: file.ending_rules("feminine endings"),
            person_endings: file.words_by_gender("person endings"),
            genderless_person_endings: file.words("genderless person endings"),
            prepositions: file.words("prepositions"),
            reflexives: file.words("reflexives"),
            conjunctions: file.words("conjunctions"),
            nouns_with_the_other_article: file.words("nouns with the other article"),
            impersonal_verbs: file.words("impersonal verbs"),
            dotted_titles: file.words("dotted titles"),
            fixed_nouns: file.words_by_gender("fixed nouns"),
            forms: Forms::new(language, &file),
            verbs: Verbs::new(&file),
        }
    }

    /// The determiner of the word `noun`, across any adjectives.
    fn determiner(&self, words: &[Word], noun: usize) -> Option<Determiner> {
        let mut form_of_adjectives = None;
        let mut has_skipped_unlisted = false;
        for index in before_in_clause(words, noun).take(DETERMINER_REACH) {
            let word = words[index].text.as_str();
            let next = &words[index + 1];
            if self.is_genderless_determiner(word, &next.text) {
                let form = form_of_adjectives;
                return Some(Determiner { index, form });
            }
            let form = self.gender_of_determiner(word);
            if form.is_some() {
                return Some(Determiner { index, form });
            }

            if let Some(form) = self.adjectives.gender_of(word) {
                form_of_adjectives = Some(form);
                continue;
            }
            let is_degree = index + 1 < noun && self.degrees.contains(word);
            let is_adjective =
                self.genderless_adjectives.contains(word) || self.forms.is_listed_adjective(word);
            if is_degree || is_adjective || next.hyphenated {
                continue;
            }
            // One word that no list has may be an adjective too.
            if has_skipped_unlisted || word.chars().count() < MIN_ADJECTIVE_LETTERS {
                break;
            }
            has_skipped_unlisted = true;
        }
        None
    }

    /// Whether `word` is a determiner that shows no gender when `next` follows it.
    fn is_genderless_determiner(&self, word: &str, next: &str) -> bool {
        // Before a vowel, a *euphonic* determiner serves both genders: "mon infirmière".
        let is_before_vowel = self.forms.starts_with_vowel(next);
        self.genderless_determiners.contains(word)
            || (is_before_vowel && self.euphonic_determiners.contains(word))
            // Spanish "el ama" is feminine: the article gives way before a stressed a.
            || self.nouns_with_the_other_article.contains(next)
    }

    fn gender_of_determiner(&self, word: &str) -> Option<Form> {
        match self.determiners.gender_of(word) {
            None if self.euphonic_determiners.contains(word) => Some(Form::Masculine),
            listed => listed,
        }
    }

    /// Whether the phrase that starts at the word `first` opens its clause, as a subject does.
    fn is_subject(&self, words: &[Word], first: usize) -> bool {
        words[first].opens_clause || self.conjunctions.contains(&words[first - 1].text)
    }

    /// The gender of the participle in "l'analyste est arrivée".
    fn participle(&self, words: &[Word], noun: &Candidate) -> Option<Form> {
        let after_noun = || rest_of_clause(words, noun.words.end);
        let is_verb = |word: &&str| self.copulas.contains(word) || self.auxiliaries.contains(word);

        // A participle agrees with the subject only after a copula.
        let mut verbs = after_noun().take_while(is_verb);
        if !verbs.any(|verb| self.copulas.contains(verb)) {
            return None;
        }
        let participle = after_noun().find(|word| !is_verb(word))?;
        let form = self.participle_endings.gender_by_ending(participle)?;

        // After "s'est", a woman's participle often stays masculine.
        let is_reflexive = after_noun()
            .take(2)
            .any(|word| self.reflexives.contains(word));
        if is_reflexive && form == Form::Masculine {
            return None;
        }
        Some(form)
    }
}

impl Grammar for Romance {
    fn lemmas(&self, word: &str) -> Vec<Lemma> {
        let mut lemmas = vec![Lemma::plain(word)];
        lemmas.extend(strip_endings(word, &self.plural_endings));
        lemmas.extend(strip_endings(word, &self.feminine_endings).map(Lemma::feminised));
        lemmas
    }

    fn may_be_noun(&self, words: &[Word], index: usize) -> bool {
        let needs_no_determiner = match previous_in_clause(words, index) {
            Some(word) => self.copulas.contains(word) || self.prepositions.contains(word),
            None => true,
        };
        needs_no_determiner
            || self.indefinite_pronouns.contains(&words[index].text)
            || self.determiner(words, index).is_some()
    }

    fn guess(&self, words: &[Word], index: usize) -> Option<NounGender> {
        let word = &words[index].text;
        let determiner = self.determiner(words, index)?;
        if self.genderless_person_endings.has_ending_of(word) {
            return Some(NounGender::Common);
        }
        let form = self.person_endings.gender_by_ending(word)?;
        // "La valeur" and "le cimetière" only look like people.
        if determiner.form == Some(form.other()) {
            return None;
        }
        Some(NounGender::One(form))
    }

    fn read(&self, words: &[Word], noun: &Candidate) -> Finding {
        let start = noun.words.start;
        let mut first_word = start;
        let mut agreement = None;
        if let Some(determiner) = self.determiner(words, start) {
            first_word = determiner.index;
            agreement = determiner.form;
        }
        if agreement.is_none()
            && noun.gender == NounGender::Common
            && self.is_subject(words, first_word)
        {
            agreement = self.participle(words, noun);
        }
        // The lexicon may list a masculine such as "ingénieur" for women too. If a distinct
        // feminine exists ("l'ingénieure"), "l'ingénieur" is still read as a man. A form in -e is
        // left open.
        let is_masculine_form = noun.has_feminine && !words[start].text.ends_with('e');
        if agreement.is_none() && is_masculine_form {
            agreement = Some(Form::Masculine);
        }
        Finding {
            reading: combine(noun.gender, agreement),
            first_word,
        }
    }

    fn noun_sign(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        self.phrase(sentence, index)
    }

    fn pronoun_slot(
        &self,
        sentence: &Sentence,
        index: usize,
        pronoun: &Pronoun,
        slot: Slot,
    ) -> Option<Slot> {
        self.pronoun(sentence, index, pronoun, slot)
    }

    fn is_before_verb(&self, sentence: &Sentence, index: usize) -> bool {
        let next = sentence.joined(index + 1);
        let before = sentence.before(index);
        let may_be_infinitive =
            !self.verbs.drops_subjects && matches!(before, "de" | "à" | "pour" | "par" | "sans");
        self.verbs.before_clitics.contains(before)
            || self.verbs.is_finite(next)
            || (may_be_infinitive
                && (next.ends_with("er") || next.ends_with("ir"))
                && !next.ends_with("ier"))
    }

    fn agreeing_sign(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        self.predicate(sentence, index)
    }
}
