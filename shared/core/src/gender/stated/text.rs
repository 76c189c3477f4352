//! An English text as words, with the questions that the reader asks about a place in it. An
//! apostrophe splits a word, so "niece's" is the two words "niece" and "s".

use std::ops::Range;

use super::Verdict;
use crate::gender::{
    english::{LISTS, without_surnames},
    words::{Places, Word},
};

pub(super) struct Text<'a> {
    pub source: &'a str,
    pub words: Vec<Word>,
    /// For each word, the number of its sentence.
    sentences: Vec<usize>,
    /// For each word, whether it is between quotation marks.
    quoted: Vec<bool>,
    /// The learned reader's, in order. There may be none.
    verdicts: &'a [Verdict],
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str, verdicts: &'a [Verdict]) -> Self {
        let mut words = without_surnames(source);
        // A user may choose a gender with a mark, "[+f]" or "[+m]". Its letter is no word.
        words.retain(|word| !source[..word.span.start].ends_with("[+"));

        let mut sentences = Vec::new();
        let mut quoted = Vec::new();
        let mut sentence = 0;
        let mut is_quoted = false;
        let mut gap_start = 0;
        let mut follows_title = false;
        for word in &mut words {
            let gap = &source[gap_start..word.span.start];
            if follows_title && gap.trim() == "." {
                word.opens_clause = false;
            } else if gap.contains(['.', '!', '?', ';']) && gap.contains(char::is_whitespace) {
                sentence += 1;
            }
            is_quoted ^= gap.matches(['"', '“', '”']).count() % 2 == 1;
            sentences.push(sentence);
            quoted.push(is_quoted);
            gap_start = word.span.end;
            follows_title = LISTS.titles.contains(&word.text);
        }
        Self {
            source,
            words,
            sentences,
            quoted,
            verdicts,
        }
    }

    pub fn verdict(&self, index: usize) -> Option<&Verdict> {
        let start = self.words[index].span.start;
        let found = self
            .verdicts
            .binary_search_by_key(&start, |verdict| verdict.span.start);
        Some(&self.verdicts[found.ok()?])
    }

    /// The index of the word that starts at this byte.
    pub fn index_at(&self, start: usize) -> Option<usize> {
        let found = self
            .words
            .binary_search_by_key(&start, |word| word.span.start);
        found.ok()
    }

    /// The bytes of these words.
    pub fn span(&self, words: &Range<usize>) -> Range<usize> {
        self.words[words.start].span.start..self.words[words.end - 1].span.end
    }

    pub fn sentence(&self, index: usize) -> usize {
        self.sentences[index]
    }

    /// It is true at the end of the text too.
    pub fn opens_sentence(&self, index: usize) -> bool {
        index == 0 || index >= self.words.len() || self.sentence(index - 1) != self.sentence(index)
    }

    pub fn is_quoted(&self, index: usize) -> bool {
        self.quoted[index]
    }

    /// Whether the word has a capital that the start of a sentence does not explain.
    pub fn has_inner_capital(&self, index: usize) -> bool {
        !self.opens_sentence(index) && self.words[index].capitalised
    }

    /// Whether the word is the "s" of "'s".
    pub fn is_clitic_s(&self, index: usize) -> bool {
        self.at(index) == "s" && self.source[..self.words[index].span.start].ends_with(['\'', '’'])
    }

    pub fn is_determiner(&self, index: usize) -> bool {
        LISTS.determiners.contains(self.at(index))
    }

    pub fn is_adverb(&self, index: usize) -> bool {
        let word = self.at(index);
        LISTS.adverbs.contains(word) || (word.ends_with("ly") && !self.has_inner_capital(index))
    }

    pub fn is_preposition(&self, index: usize) -> bool {
        LISTS.prepositions.contains(self.at(index))
    }

    /// Whether it is a form of "be", "have" or "do", or a verb such as "can".
    pub fn is_helping_verb(&self, index: usize) -> bool {
        let word = self.at(index);
        LISTS.copulas.contains(word) || LISTS.auxiliaries.contains(word)
    }

    /// Whether it looks like a verb that can follow a singular subject.
    pub fn may_be_verb(&self, index: usize) -> bool {
        let word = self.at(index);
        let has_ending = word.ends_with("ed")
            || (word.ends_with('s') && !word.ends_with("ss") && !word.ends_with("ous"));
        let has_ending = has_ending && !self.is_function_word(index);
        self.is_helping_verb(index) || LISTS.irregular_pasts.contains(word) || has_ending
    }

    /// Whether it belongs to a closed class, and so is no noun, adjective or full verb.
    pub fn is_function_word(&self, index: usize) -> bool {
        let word = self.at(index);
        self.is_determiner(index)
            || self.is_preposition(index)
            || self.is_helping_verb(index)
            || LISTS.adverbs.contains(word)
            || LISTS.clause_words.contains(word)
            || LISTS.other_pronouns.contains(word)
            || LISTS.naming_of_pronoun(word).is_some()
    }

    /// The first word of the clause that holds the word `index`.
    pub fn clause_start(&self, index: usize) -> usize {
        let opens = |&index: &usize| {
            self.follows_pause(index) || LISTS.clause_words.contains(self.at(index))
        };
        (0..=index).rfind(opens).unwrap_or(0)
    }
}

impl Places for Text<'_> {
    fn at(&self, index: usize) -> &str {
        self.words.at(index)
    }

    fn follows_pause(&self, index: usize) -> bool {
        self.words.follows_pause(index)
    }
}
