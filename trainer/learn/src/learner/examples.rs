//! Turns sentence pairs into the tokens that training reads. A *replayed* example does not teach
//! its target, but keeps the model's predictions near those of its *parent*, the model that
//! training started from. A *mention* is a word of the source that names a person or shows their
//! gender.

use std::{collections::HashMap, iter};

use doctora_core::error::Result;
use doctora_data::corpus::Mention;
use doctora_engine::{Translator, tokenizer::Tokenizer, translator::MAX_TOKENS};

use super::head::Answers;

/// A sentence pair as tokens. Both sides end with the end token.
#[derive(Default)]
pub struct Example {
    pub source: Vec<u32>,
    /// Empty if the example teaches only the encoder.
    pub target: Vec<u32>,
    /// Whether the example teaches the parent's predictions at each target token, in place of the
    /// target itself. With no target, it teaches the states of the parent's encoder.
    pub is_replay: bool,
    /// For each target token, whether the loss leaves it out; empty if it leaves out none.
    pub ignored: Vec<bool>,
    /// The mentions in the source, with what the encoder should learn about each.
    pub people: Vec<Mention>,
    /// What the learned reader's head should say of the source.
    pub answers: Answers,
}

impl Example {
    /// The places in the target that the loss counts.
    pub(super) fn counted(&self) -> impl Iterator<Item = usize> {
        (0..self.target.len()).filter(|&place| self.ignored.get(place) != Some(&true))
    }
}

/// How many target tokens `batches` have. An example without a target counts by its source.
pub fn target_tokens(batches: &[Vec<&Example>]) -> usize {
    let mut count = 0;
    for example in batches.iter().flatten() {
        count += if example.target.is_empty() {
            example.source.len()
        } else {
            example.target.len()
        };
    }
    count
}

/// Makes examples whose sources are prepared and tokenized exactly as they are in translation.
pub struct ExampleMaker<'a> {
    translator: &'a Translator,
    sources: WordEncoder<'a>,
    targets: WordEncoder<'a>,
}

impl<'a> ExampleMaker<'a> {
    pub fn new(translator: &'a Translator) -> Self {
        let model = &translator.model;
        Self {
            translator,
            sources: WordEncoder::new(&translator.source_tokenizer, model.source_end_token),
            targets: WordEncoder::new(&translator.target_tokenizer, model.end_token),
        }
    }

    /// `None` if a side has too many tokens. An empty target gets no tokens.
    pub fn example(&mut self, source: &str, target: &str) -> Result<Option<Example>> {
        let mut example = Example {
            source: self.source_tokens(source)?,
            ..Example::default()
        };
        if !target.is_empty() {
            let cased = self.cased(target);
            let own_tokens = self.targets.encode(&cased)?;
            let tokenizer = self.targets.tokenizer;
            example.target = tokenizer.with_copies(own_tokens, &example.source)?;
        }
        if example.source.len() > MAX_TOKENS || example.target.len() > MAX_TOKENS {
            return Ok(None);
        }
        Ok(Some(example))
    }

    /// Spreads a flag from words to tokens: each token of `target` gets `holds(index of its word)`.
    /// The end token counts as one more word. `example` is what [`Self::example`] made of `target`.
    pub fn by_word(
        &self,
        example: &Example,
        target: &str,
        mut holds: impl FnMut(usize) -> bool,
    ) -> Result<Vec<bool>> {
        let cased = self.cased(target);
        let mut by_token = Vec::new();
        let mut index = 0;
        for word in cased.split_whitespace() {
            let own_tokens = self.targets.known.get(word).cloned().unwrap_or_default();
            let tokens = self
                .targets
                .tokenizer
                .with_copies(own_tokens, &example.source)?;
            by_token.extend(iter::repeat_n(holds(index), tokens.len()));
            index += 1;
        }
        by_token.push(holds(index));
        Ok(by_token)
    }

    /// `mention`, with its places changed from indices of `source`'s words to indices of its
    /// tokens.
    pub fn locate(&mut self, source: &str, mention: &Mention) -> Result<Mention> {
        let words: Vec<&str> = source.split_whitespace().collect();
        let all_tokens = self.source_tokens(source)?.len();
        let mut tokens_before = |word: usize| -> Result<usize> {
            let with_end_token = self.source_tokens(&words[..word].join(" "))?.len();
            Ok(with_end_token.min(all_tokens) - 1)
        };
        let start = tokens_before(mention.places.start)?;
        let end = tokens_before(mention.places.end)?;
        Ok(Mention {
            places: start..end,
            ..mention.clone()
        })
    }

    fn source_tokens(&mut self, line: &str) -> Result<Vec<u32>> {
        let (text, unstated) = self.translator.normalize(line);
        let prompt = self.translator.prompt(&text, unstated);
        self.sources.encode(&prompt)
    }

    fn cased(&self, target: &str) -> String {
        match self.translator.config.truecasers() {
            Some(truecasers) => truecasers.target.apply(target),
            None => target.into(),
        }
    }
}

/// Encodes text word by word, which gives the same tokens since no piece spans a space. It
/// remembers each word's tokens, and so is many times faster on a corpus.
pub(super) struct WordEncoder<'a> {
    tokenizer: &'a Tokenizer,
    end_token: u32,
    known: HashMap<String, Vec<u32>>,
}

impl<'a> WordEncoder<'a> {
    pub fn new(tokenizer: &'a Tokenizer, end_token: u32) -> Self {
        Self {
            tokenizer,
            end_token,
            known: HashMap::new(),
        }
    }

    /// The tokens of `text`, with the end token.
    pub fn encode(&mut self, text: &str) -> Result<Vec<u32>> {
        let mut tokens = Vec::with_capacity(text.len());
        for word in text.split_whitespace() {
            if let Some(word_tokens) = self.known.get(word) {
                tokens.extend(word_tokens);
                continue;
            }
            let word_tokens = self.tokenizer.encode(word)?;
            tokens.extend(&word_tokens);
            self.known.insert(word.into(), word_tokens);
        }
        tokens.push(self.end_token);
        // A copy has no spare capacity, which would add up over a corpus.
        Ok(tokens.to_vec())
    }
}
