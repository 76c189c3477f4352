//! The languages. Each is a folder of data in `models/languages`, whose README describes the files.
//! A *fact* is a key and its value in a language's `facts.tsv`, such as its name.

pub mod files;
pub mod lexicon;
pub mod own;
pub mod rows;

use std::{collections::HashMap, fmt, str::FromStr, sync::LazyLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use strum::{ParseError, VariantArray};

/// `build.rs` calls this with the name and the code of each folder.
macro_rules! languages {
    ($($name:ident = $code:literal,)*) => {
        /// A language that Doctora has a lexicon for. It is written and parsed as its ISO 639-1
        /// code.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Language {
            $($name,)*
            /// The language that the user's own folder adds, if it adds one.
            #[doc(hidden)]
            Own,
        }

        /// These are the built-in languages.
        impl VariantArray for Language {
            const VARIANTS: &[Self] = &[$(Self::$name),*];
        }

        /// In the order of the variants.
        const CODES: &[&str] = &[$($code),*];
    };
}

include!(concat!(env!("OUT_DIR"), "/language.rs"));

/// Each built-in language's `facts.tsv`, in the order of the variants.
static FACTS: LazyLock<Vec<HashMap<&str, &str>>> = LazyLock::new(|| {
    let facts_of = |&language| files::pairs(files::FACTS.of(language)).collect();
    Language::VARIANTS.iter().map(facts_of).collect()
});

impl From<Language> for &'static str {
    fn from(language: Language) -> Self {
        language.code()
    }
}

impl From<&Language> for &'static str {
    fn from(language: &Language) -> Self {
        language.code()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.code())
    }
}

impl FromStr for Language {
    type Err = ParseError;

    fn from_str(code: &str) -> Result<Self, ParseError> {
        let found = Self::all().find(|language| language.code().eq_ignore_ascii_case(code));
        found.ok_or(ParseError::VariantNotFound)
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.code())
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let code = String::deserialize(deserializer)?;
        code.parse()
            .map_err(|_| de::Error::unknown_variant(&code, CODES))
    }
}

impl Language {
    /// From its two-letter or three-letter ISO 639 code.
    pub fn from_code(code: &str) -> Option<Self> {
        let has_long_code = |language: &Self| language.fact("three-letter code") == Some(code);
        Self::all().find(has_long_code).or(code.parse().ok())
    }

    /// Its name in English.
    pub fn name(self) -> &'static str {
        self.fact("name").unwrap_or(self.code())
    }
}

#[doc(hidden)]
impl Language {
    /// The length of an array that has a place for each language, at `language as usize`.
    pub const PLACES: usize = Self::Own as usize + 1;

    /// The built-in languages, and then any of the user's own.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        let own = own::language().map(|_| Self::Own);
        Self::VARIANTS.iter().copied().chain(own)
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::Own => own::language().map_or("", |own| &own.code),
            built_in => CODES[built_in as usize],
        }
    }

    /// The language that a column's heading names. `label` is a code with or without a region, such
    /// as "de-AT", or one of the names under the fact "labels".
    pub fn from_label(label: &str) -> Option<Self> {
        let label = label.trim().to_lowercase();
        let name = label
            .split(['-', '_', '('])
            .next()
            .unwrap_or_default()
            .trim_end();
        let has_label = |language: &Self| language.words("labels").any(|known| known == name);
        Self::from_code(name).or_else(|| Self::all().find(has_label))
    }

    /// The value of a key in its `facts.tsv`.
    pub fn fact(self, key: &str) -> Option<&'static str> {
        match self {
            Self::Own => own::value(&files::FACTS, key),
            built_in => FACTS[built_in as usize].get(key).copied(),
        }
    }

    /// A fact that is a list of words. It is empty if the language lacks the key.
    pub fn words(self, key: &str) -> impl Iterator<Item = &'static str> + use<> {
        self.fact(key).unwrap_or_default().split_whitespace()
    }

    /// The values that all languages have for a key.
    pub fn all_facts(key: &str) -> impl Iterator<Item = &'static str> {
        Self::all().filter_map(move |language| language.fact(key))
    }

    /// The codes of the languages that have a fact, for a message: "de, es or fr".
    pub fn choices_with(key: &str) -> String {
        let having = Self::all().filter(|language| language.fact(key).is_some());
        let mut codes = Vec::from_iter(having.map(Self::code));
        let last = codes.pop().unwrap_or_default();
        format!("{} or {last}", codes.join(", "))
    }

    /// The codes of the languages that have a gender detector, for a message.
    pub fn target_choices() -> String {
        Self::choices_with("grammar")
    }
}
