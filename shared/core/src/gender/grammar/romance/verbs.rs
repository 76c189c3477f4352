//! A Romance language's verbs, and the small words around them. A *copula* is a verb such as "to
//! be", which an adjective may follow.

use crate::gender::lists::{ByGender, GrammarFile, WordList};

/// The lists of a language's `grammar.tsv`, which says what each is.
pub(super) struct Verbs {
    pub copulas: WordList,
    pub copulas_of_speaker: WordList,
    pub copulas_of_listener: WordList,
    pub open_copulas: WordList,
    pub perfect_auxiliaries: WordList,
    pub appointments: WordList,
    pub adverbs: WordList,
    pub clitics: WordList,
    pub speakers: WordList,
    pub listeners: WordList,
    pub impersonal_subjects: WordList,
    pub clause_words: WordList,
    pub unchanging_reflexives: WordList,
    pub participles_with_objects: WordList,
    pub ranks: WordList,
    pub one_of: Vec<ByGender<&'static str>>,
    pub quantifiers: Vec<ByGender<&'static str>>,
    pub numerals: WordList,
    pub coordinators: WordList,
    pub all_prepositions: WordList,
    pub genderless_endings: WordList,
    pub before_clitics: WordList,
    pub verb_endings: WordList,
    pub drops_subjects: bool,
}

impl Verbs {
    pub fn new(file: &GrammarFile) -> Self {
        Self {
            copulas: file.words("other copulas"),
            copulas_of_speaker: file.words("copulas of the speaker"),
            copulas_of_listener: file.words("copulas of the listener"),
            open_copulas: file.words("open copulas"),
            perfect_auxiliaries: file.words("perfect auxiliaries"),
            appointments: file.words("appointments"),
            adverbs: file.words("adverbs"),
            clitics: file.words("clitics"),
            speakers: file.words("speakers"),
            listeners: file.words("listeners"),
            impersonal_subjects: file.words("impersonal subjects"),
            clause_words: file.words("clause words"),
            unchanging_reflexives: file.words("unchanging reflexives"),
            participles_with_objects: file.words("participles with objects"),
            ranks: file.words("ranks"),
            one_of: file.pairs("one of"),
            quantifiers: file.pairs("quantifiers"),
            numerals: file.words("numerals"),
            coordinators: file.words("coordinators"),
            all_prepositions: file.words("all prepositions"),
            genderless_endings: file.words("genderless adjective endings"),
            before_clitics: file.words("before clitics"),
            verb_endings: file.words("verb endings"),
            drops_subjects: file.words("drops subjects").contains("yes"),
        }
    }

    pub fn is_copula(&self, word: &str) -> bool {
        let lists = [
            &self.copulas,
            &self.copulas_of_speaker,
            &self.copulas_of_listener,
            &self.open_copulas,
        ];
        lists.into_iter().any(|list| list.contains(word))
    }

    pub fn is_finite(&self, word: &str) -> bool {
        self.perfect_auxiliaries.contains(word)
            || self
                .verb_endings
                .iter()
                .any(|ending| word.ends_with(ending))
    }

    /// Whether a participle after `word` is part of the verb.
    pub fn is_before_participle(&self, word: &str) -> bool {
        self.perfect_auxiliaries.contains(word) || self.open_copulas.contains(word)
    }

    pub fn is_genderless_adjective(&self, word: &str) -> bool {
        self.genderless_endings.has_ending_of(word)
            || self
                .genderless_endings
                .has_ending_of(word.trim_end_matches('s'))
    }

    pub fn is_quantifier(&self, word: &str) -> bool {
        let mut pairs = self.quantifiers.iter();
        pairs.any(|pair| pair.find(|listed| *listed == word).is_some())
    }

    pub fn is_adverb(&self, word: &str) -> bool {
        self.adverbs.contains(word)
            || word.ends_with("mente")
            || (word.ends_with("ement") || word.ends_with("mment"))
    }
}
