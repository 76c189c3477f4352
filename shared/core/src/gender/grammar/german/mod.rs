//! Reads the gender of a German noun. The article shows gender only together with case, so "der"
//! fits a man as the subject ("der Arzt sang") and a woman in the dative or genitive ("er half der
//! Ärztin"). Those two cases are called *oblique* here.

mod declension;
mod fixed;
mod phrases;
mod pronouns;

use std::{iter, ops::RangeInclusive};

use self::declension::Declension;
use super::{Finding, Grammar, Lemma, combine, strip_endings};
use crate::{
    Form, Language,
    gender::{
        Reading,
        lists::{ByGender, EndingRule, GrammarFile, WordList, has_ending},
        nouns::{Candidate, NounGender},
        signs::{Pronoun, Sentence, Sign, Slot},
        words::{Word, before_in_clause, previous_in_clause, rest_of_clause},
    },
    languages::lexicon::NounClass,
};

/// How many words before its noun a determiner may stand.
const DETERMINER_REACH: usize = 4;
/// The fewest letters that a compound has before its last part.
const MIN_FIRST_PART_LETTERS: usize = 3;
/// The length of a compound's last part, in bytes. Shorter parts would match by accident, and no
/// noun is longer.
const LAST_PART_BYTES: RangeInclusive<usize> = 4..=64;

/// The lists of a language's `grammar.tsv`, which says what each is.
pub struct German {
    case_endings: Vec<EndingRule>,
    feminine_endings: Vec<EndingRule>,
    ein_stems: WordList,
    der_stems: WordList,
    adjective_endings: WordList,
    adjectives: WordList,
    degrees: WordList,
    oblique_prepositions: WordList,
    conjunctions: WordList,
    opening_adverbs: WordList,
    subjects: WordList,
    signs_of_a_dative: WordList,
    dative_participles: WordList,
    passive_auxiliaries: WordList,
    copulas: WordList,
    verbs_after_copula: WordList,
    person_endings: ByGender<WordList>,
    noun_endings: Vec<ByGender<&'static str>>,
    weak_noun_endings: WordList,
    accusative_prepositions: WordList,
    dative_prepositions: WordList,
    genitive_prepositions: WordList,
    not_adjectives: WordList,
    ranks: WordList,
    declension: Declension,
}

struct Determiner {
    /// The word's index.
    index: usize,
    kind: Kind,
}

/// The nouns that a determiner can stand before.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Such as "den" and "ein".
    Masculine,
    /// Such as "der" and "dieser".
    MasculineSubjectOrFeminineOblique,
    /// Such as "die" and "meine".
    FeminineOrPlural,
    /// Such as "eine" and "meiner".
    Feminine,
    Neuter,
}

impl German {
    pub fn new(language: Language) -> Self {
        let file = GrammarFile::strict(language);
        Self {
            case_endings: file.ending_rules("case endings"),
            feminine_endings: file.ending_rules("feminine endings"),
            ein_stems: file.words("ein stems"),
            der_stems: file.words("der stems"),
            adjective_endings: file.words("adjective endings"),
            adjectives: file.words("adjectives"),
            degrees: file.words("degrees"),
            oblique_prepositions: file.words("oblique prepositions"),
            conjunctions: file.words("conjunctions"),
            opening_adverbs: file.words("opening adverbs"),
            subjects: file.words("subjects"),
            signs_of_a_dative: file.words("signs of a dative"),
            dative_participles: file.words("dative participles"),
            passive_auxiliaries: file.words("passive auxiliaries"),
            copulas: file.words("copulas"),
            verbs_after_copula: file.words("verbs after a copula"),
            person_endings: file.words_by_gender("person endings"),
            noun_endings: file.pairs("noun endings"),
            weak_noun_endings: file.words("weak noun endings"),
            accusative_prepositions: file.words("accusative prepositions"),
            dative_prepositions: file.words("dative prepositions"),
            genitive_prepositions: file.words("genitive prepositions"),
            not_adjectives: file.words("not adjectives"),
            ranks: file.words("ranks"),
            declension: Declension::new(&file),
        }
    }

    /// The determiner of the word `noun`, across adjectives and the first parts of a hyphenated
    /// compound.
    fn determiner(&self, words: &[Word], noun: usize) -> Option<Determiner> {
        for index in before_in_clause(words, noun).take(DETERMINER_REACH) {
            let word = &words[index];
            if let Some(kind) = self.kind_of_determiner(&word.text) {
                return Some(Determiner { index, kind });
            }
            let is_degree = index + 1 < noun && self.degrees.contains(&word.text);
            let is_part_of_compound = words[index + 1].hyphenated;
            if !self.is_adjective(word) && !is_degree && !is_part_of_compound {
                break;
            }
        }
        None
    }

    fn kind_of_determiner(&self, word: &str) -> Option<Kind> {
        match word {
            "der" => Some(Kind::MasculineSubjectOrFeminineOblique),
            "den" | "dem" | "des" | "zum" | "vom" | "beim" | "am" | "im" => Some(Kind::Masculine),
            "zur" | "eine" => Some(Kind::Feminine),
            "die" => Some(Kind::FeminineOrPlural),
            "das" => Some(Kind::Neuter),
            // A bare "ihr" is as often a pronoun.
            "ihr" => None,
            _ => self.kind_by_ending(word),
        }
    }

    /// For a determiner that is a listed stem with an ending, such as "meinem" or "dieser".
    fn kind_by_ending(&self, word: &str) -> Option<Kind> {
        let mut stems = self.ein_stems.iter().chain(self.der_stems.iter());
        let stem = stems.find(|&stem| word.starts_with(stem))?;
        match &word[stem.len()..] {
            "er" if self.der_stems.contains(stem) => Some(Kind::MasculineSubjectOrFeminineOblique),
            "er" => Some(Kind::Feminine),
            "e" => Some(Kind::FeminineOrPlural),
            "" | "en" | "em" | "es" => Some(Kind::Masculine),
            _ => None,
        }
    }

    fn is_adjective(&self, word: &Word) -> bool {
        self.adjectives.contains(&word.text)
            || (!word.capitalised && self.adjective_endings.has_ending_of(&word.text))
    }

    /// Whether the word `determiner` is really a relative pronoun before a bare noun: "meine Tante,
    /// die Arzt ist".
    fn is_relative_pronoun(&self, words: &[Word], determiner: usize, noun: &Candidate) -> bool {
        let opens_later_clause = determiner > 0 && words[determiner].opens_clause;
        // In a relative clause the verb comes last, unlike in "Hallo, der Arzt ist krank".
        let rest = rest_of_clause(words, noun.words.end);
        let rest = Vec::from_iter(rest.take_while(|&word| !matches!(word, "und" | "oder")));
        let is_verb =
            |word: &&str| self.copulas.contains(word) || self.verbs_after_copula.contains(word);
        opens_later_clause
            && rest.first().is_some_and(|verb| self.copulas.contains(verb))
            && rest.iter().all(is_verb)
            && noun.gender != NounGender::Common
    }

    /// The gender that a determiner shows before this noun.
    fn agreement(&self, words: &[Word], determiner: &Determiner, noun: &Candidate) -> Option<Form> {
        let is_plural = may_be_plural(words, determiner.index, noun);
        match determiner.kind {
            // "Den Ärztinnen" is a dative plural.
            Kind::Masculine if is_plural && noun.gender == NounGender::One(Form::Feminine) => None,
            Kind::Masculine => Some(Form::Masculine),
            Kind::FeminineOrPlural if is_plural => None,
            Kind::Feminine | Kind::FeminineOrPlural => Some(Form::Feminine),
            Kind::Neuter => None,
            Kind::MasculineSubjectOrFeminineOblique => {
                if self.is_oblique(words, determiner.index, noun) {
                    Some(Form::Feminine)
                } else {
                    Some(Form::Masculine)
                }
            }
        }
    }

    /// Whether a "der" at the word `determiner` is in the dative or genitive. Unless the clause
    /// rules it out, "der Arzt" is taken for a subject and "der Ärztin" for oblique, since that is
    /// the case in which each is correct.
    fn is_oblique(&self, words: &[Word], determiner: usize, noun: &Candidate) -> bool {
        match noun.gender {
            NounGender::One(Form::Masculine) => self.follows_preposition(words, determiner),
            // The ending tells "der Angestellten" from "der Angestellte".
            NounGender::Common if noun.class == NounClass::Adjectival => noun.affix == "n",
            NounGender::Common => {
                self.follows_preposition(words, determiner)
                    || self.follows_subject(words, determiner)
            }
            NounGender::One(Form::Feminine) | NounGender::Fixed | NounGender::Invented => {
                !self.is_in_place_of_subject(words, determiner)
                    || self.has_sign_of_dative(words, noun.words.end)
            }
        }
    }

    /// Whether the phrase that starts at the word `index` stands where the subject is expected.
    fn is_in_place_of_subject(&self, words: &[Word], index: usize) -> bool {
        match &words[..index] {
            [] => true,
            [adverb, _verb] if self.opening_adverbs.contains(&adverb.text) => true,
            // After a bare comma or "und", the subject may be an earlier clause's: "…, der Ärztin
            // zu helfen".
            [.., previous] => {
                self.conjunctions.contains(&previous.text) && !words[index].opens_clause
            }
        }
    }

    /// Whether the rest of the clause, from the word `start` on, makes its first phrase a dative.
    fn has_sign_of_dative(&self, words: &[Word], start: usize) -> bool {
        let rest: Vec<&str> = rest_of_clause(words, start).collect();
        let has_one_of = |list: &WordList| rest.iter().any(|word| list.contains(word));
        let is_passive = has_one_of(&self.passive_auxiliaries);
        // This is the idiom of "der Ärztin geht es gut".
        let is_geht_es = (rest.contains(&"geht") || rest.contains(&"ging")) && rest.contains(&"es");
        has_one_of(&self.signs_of_a_dative)
            || (is_passive && has_one_of(&self.dative_participles))
            || is_geht_es
    }

    /// Whether the clause has had its subject before the word `index`.
    fn follows_subject(&self, words: &[Word], index: usize) -> bool {
        for before in before_in_clause(words, index) {
            let word = &words[before].text;
            if word == "und" || self.conjunctions.contains(word) {
                break;
            }
            if self.subjects.contains(word) && !self.follows_preposition(words, before) {
                return true;
            }
        }
        false
    }

    fn follows_preposition(&self, words: &[Word], index: usize) -> bool {
        previous_in_clause(words, index)
            .is_some_and(|previous| self.oblique_prepositions.contains(previous))
    }
}

/// Whether the noun, whose determiner is the word `determiner`, can be read as a plural.
fn may_be_plural(words: &[Word], determiner: usize, noun: &Candidate) -> bool {
    let last_word = &words[noun.words.end - 1].text;
    let is_inflected = !noun.affix.is_empty();
    if noun.gender == NounGender::One(Form::Feminine) {
        return is_inflected && last_word.ends_with('n');
    }
    let next = rest_of_clause(words, noun.words.end).next();
    // The verb follows a sentence's first phrase. A plural verb ends in -n or -d, as "singen" and
    // "sind" do.
    let has_singular_verb = determiner == 0 && next.is_some_and(|verb| !verb.ends_with(['n', 'd']));
    // A noun in -er, such as "Lehrer", is its own plural.
    (is_inflected || has_ending(last_word, "er")) && !has_singular_verb
}

/// The gender shown by a noun with no determiner. Only a noun that declines as an adjective shows
/// one, by the masculine -r of "Angestellter".
fn agreement_of_bare_noun(noun: &Candidate) -> Option<Form> {
    let is_strong_masculine = noun.class == NounClass::Adjectival && noun.affix == "r";
    is_strong_masculine.then_some(Form::Masculine)
}

impl Grammar for German {
    fn lemmas(&self, word: &str) -> Vec<Lemma> {
        let mut lemmas = vec![Lemma::plain(word)];
        lemmas.extend(strip_endings(word, &self.case_endings));
        lemmas.extend(strip_endings(word, &self.feminine_endings).map(Lemma::feminised));
        // A compound has the gender of its last part, so "Hausärztin" is looked up as "Ärztin" too.
        for (start, _) in word.char_indices().skip(MIN_FIRST_PART_LETTERS) {
            let last_part = &word[start..];
            if LAST_PART_BYTES.contains(&last_part.len()) {
                let inflected = strip_endings(last_part, &self.case_endings);
                for mut lemma in iter::once(Lemma::plain(last_part)).chain(inflected) {
                    lemma.first_part = word[..start].into();
                    lemmas.push(lemma);
                }
            }
        }
        lemmas
    }

    fn may_be_noun(&self, words: &[Word], index: usize) -> bool {
        let word = &words[index];
        let is_first_part_of_compound = words
            .get(index + 1)
            .is_some_and(|next| next.hyphenated && next.capitalised);
        if is_first_part_of_compound {
            return false;
        }
        // A German noun has a capital, unless the whole text lacks them. "Jemand" (someone) is a
        // pronoun, and so has none.
        let is_all_lower_case = !words.iter().any(|word| word.capitalised);
        word.capitalised || is_all_lower_case || word.text.starts_with("jemand")
    }

    fn guess(&self, words: &[Word], index: usize) -> Option<NounGender> {
        let word = &words[index].text;
        let determiner = self.determiner(words, index)?;
        let may_be_masculine = matches!(
            determiner.kind,
            Kind::Masculine | Kind::MasculineSubjectOrFeminineOblique
        );
        if self.person_endings.feminine.has_ending_of(word) {
            Some(NounGender::One(Form::Feminine))
        } else if may_be_masculine && self.person_endings.masculine.has_ending_of(word) {
            Some(NounGender::One(Form::Masculine))
        } else {
            None
        }
    }

    fn read(&self, words: &[Word], noun: &Candidate) -> Finding {
        let Some(determiner) = self.determiner(words, noun.words.start) else {
            return Finding {
                reading: combine(noun.gender, agreement_of_bare_noun(noun)),
                first_word: noun.words.start,
            };
        };
        if self.is_relative_pronoun(words, determiner.index, noun) {
            return Finding {
                reading: combine(noun.gender, None),
                first_word: noun.words.start,
            };
        }

        let reading = if words[noun.words.end - 1].text.ends_with("mädchen") {
            // A noun such as "Kindermädchen" is neuter, so its determiner says nothing.
            combine(noun.gender, None)
        } else if determiner.kind == Kind::Neuter && matches!(noun.gender, NounGender::One(_)) {
            Reading::Conflicting
        } else {
            combine(noun.gender, self.agreement(words, &determiner, noun))
        };
        Finding {
            reading,
            first_word: determiner.index,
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
        self.is_pronoun(sentence, index, pronoun).then_some(slot)
    }

    fn agreeing_sign(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        self.one_of(sentence, index)
            .or_else(|| self.rank(sentence, index))
            .or_else(|| self.relative_pronoun(sentence, index))
    }
}
