//! The forms of German determiners, adjectives and nouns, in each case and gender.

use strum::VariantArray;

use crate::{
    Form,
    gender::{
        lists::{ByGender, EndingRule, GrammarFile, WordList, apply_first},
        signs::Pair,
    },
    languages::lexicon::{NO_FORM, NounClass},
};

#[derive(Clone, Copy, PartialEq, VariantArray)]
pub(super) enum Case {
    Nominative,
    Accusative,
    Dative,
    Genitive,
}

/// A noun's grammatical gender. It is neuter for a woman in "das Mädchen".
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Gender {
    Of(Form),
    Neuter,
}

/// What stands before a noun, which decides how its adjectives decline.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Article<'a> {
    None,
    Definite,
    /// A stem such as "dies".
    LikeDer(&'a str),
    /// A stem such as "mein".
    LikeEin(&'a str),
}

/// A word or an ending for each case and gender.
pub(super) struct Paradigm {
    by_gender: ByGender<Vec<&'static str>>,
    neuter: Vec<&'static str>,
}

impl Paradigm {
    fn new(file: &GrammarFile, key: &str) -> Self {
        let cases = |gender: &str| {
            let words = file.words(&format!("{gender} {key}"));
            words
                .iter()
                .map(|word| if word == NO_FORM { "" } else { word })
                .collect()
        };
        Self {
            by_gender: ByGender::from_fn(|form| cases(form.into())),
            neuter: cases("neuter"),
        }
    }

    pub fn get(&self, gender: Gender, case: Case) -> &'static str {
        match gender {
            Gender::Of(form) => self.by_gender.get(form)[case as usize],
            Gender::Neuter => self.neuter[case as usize],
        }
    }
}

/// The lists of `de/grammar.tsv`, which says what each is.
pub(super) struct Declension {
    articles: Paradigm,
    pub relatives: Paradigm,
    pub der_endings: Paradigm,
    ein_endings: Paradigm,
    weak_endings: Paradigm,
    mixed_endings: Paradigm,
    strong_endings: Paradigm,
    plural_rules: ByGender<Vec<EndingRule>>,
    neuter_endings: WordList,
    fixed_nouns: ByGender<WordList>,
    neuter_fixed_nouns: WordList,
    pub contractions: Vec<EndingRule>,
}

impl Declension {
    pub fn new(file: &GrammarFile) -> Self {
        Self {
            articles: Paradigm::new(file, "articles"),
            relatives: Paradigm::new(file, "relative pronouns"),
            der_endings: Paradigm::new(file, "der endings"),
            ein_endings: Paradigm::new(file, "ein endings"),
            weak_endings: Paradigm::new(file, "weak endings"),
            mixed_endings: Paradigm::new(file, "mixed endings"),
            strong_endings: Paradigm::new(file, "strong endings"),
            plural_rules: ByGender::from_fn(|form| {
                file.ending_rules(&format!("{form} plural rules"))
            }),
            neuter_endings: file.words("neuter nouns"),
            fixed_nouns: file.words_by_gender("fixed nouns"),
            neuter_fixed_nouns: file.words("neuter fixed nouns"),
            contractions: file.ending_rules("contractions"),
        }
    }

    pub fn gender(&self, pair: &Pair, form: Form) -> Gender {
        let noun = pair
            .singular
            .get(form)
            .as_deref()
            .unwrap_or_default()
            .to_lowercase();
        if self
            .neuter_endings
            .iter()
            .any(|ending| noun.ends_with(ending))
        {
            Gender::Neuter
        } else {
            Gender::Of(form)
        }
    }

    /// `None` for a noun whose gender is not listed, as usage varies.
    pub fn gender_of_fixed(&self, noun: &str) -> Option<Gender> {
        let noun = noun.to_lowercase();
        let has = |endings: &WordList| endings.iter().any(|ending| noun.ends_with(ending));
        if has(&self.neuter_fixed_nouns) {
            return Some(Gender::Neuter);
        }
        self.fixed_nouns.find(has).map(Gender::Of)
    }

    pub fn determiner(&self, article: Article, gender: Gender, case: Case) -> String {
        match article {
            Article::None => String::new(),
            Article::Definite => self.articles.get(gender, case).into(),
            Article::LikeDer(stem) => [stem, self.der_endings.get(gender, case)].concat(),
            Article::LikeEin(stem) => match (stem, self.ein_endings.get(gender, case)) {
                ("eur", "") => "euer".into(),
                (stem, ending) => [stem, ending].concat(),
            },
        }
    }

    pub fn adjective_ending(&self, article: Article, gender: Gender, case: Case) -> &'static str {
        let endings = match article {
            Article::None => &self.strong_endings,
            Article::Definite | Article::LikeDer(_) => &self.weak_endings,
            Article::LikeEin(_) => &self.mixed_endings,
        };
        endings.get(gender, case)
    }

    /// The spellings of a singular noun, with the usual one first.
    pub fn singular(&self, pair: &Pair, form: Form, article: Article, case: Case) -> Vec<String> {
        let Some(noun) = pair.singular.get(form).as_deref() else {
            return Vec::new();
        };
        let gender = self.gender(pair, form);
        if pair.class == NounClass::Adjectival && declines_as_adjective(noun) {
            let stem = noun.trim_end_matches('r').trim_end_matches('e');
            return vec![[stem, self.adjective_ending(article, gender, case)].concat()];
        }
        let is_weak = pair.class == NounClass::Weak || matches!(pair.declension, Some("n" | "en"));
        let endings: &[&str] = match (gender, case) {
            (Gender::Of(Form::Feminine), _) | (_, Case::Nominative) => &[""],
            (Gender::Neuter, Case::Genitive) => &["s"],
            (Gender::Neuter, _) => &[""],
            // People often leave the ending off.
            _ if is_weak && noun.ends_with(['e', 'r']) => &["n", ""],
            _ if is_weak => &["en", ""],
            (_, Case::Genitive)
                if pair.declension == Some("es") || noun.ends_with(['s', 'z', 'ß', 'x']) =>
            {
                &["es", "s", ""]
            }
            (_, Case::Genitive) => &["s", "es", ""],
            _ => &[""],
        };
        endings
            .iter()
            .map(|ending| [noun, ending].concat())
            .collect()
    }

    pub fn plural(&self, pair: &Pair, form: Form, case: Case) -> Option<String> {
        let singular = pair.singular.get(form).as_deref()?;
        let mut plural = match pair.plural.get(form) {
            Some(plural) => plural.clone(),
            None if form == Form::Masculine && pair.class == NounClass::Weak => {
                singular.trim_end_matches('e').to_owned() + "en"
            }
            None => apply_first(self.plural_rules.get(form), singular),
        };
        if case == Case::Dative && !plural.ends_with(['n', 's']) {
            plural.push('n');
        }
        Some(plural)
    }
}

/// "Beamte" does, and its feminine "Beamtin" does not.
fn declines_as_adjective(noun: &str) -> bool {
    noun.ends_with('e') || noun.ends_with("er")
}
