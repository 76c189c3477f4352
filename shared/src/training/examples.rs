//! Sentence pairs as tokens.

use std::collections::HashMap;

use super::Example;
use crate::{Translator, error::Result, tokenizer::Tokenizer, translator::MAX_TOKENS};

/// Gives the tokens that translation would. It remembers each word's, which is many times faster on
/// a corpus: no piece spans a space.
pub struct ExampleMaker<'a> {
    translator: &'a Translator,
    /// For the source and the target.
    known: [HashMap<String, Vec<u32>>; 2],
}

impl<'a> ExampleMaker<'a> {
    pub fn new(translator: &'a Translator) -> Self {
        Self { translator, known: Default::default() }
    }

    /// For each token of `target`, what holds of its word. The end token is one more word. It follows
    /// [`Self::example`].
    pub fn by_word(&self, target: &str, mut holds: impl FnMut(usize) -> bool) -> Vec<bool> {
        let target = self.cased(target);
        let counts = target.split_whitespace().map(|word| self.known[1].get(word).map_or(0, Vec::len)).chain([1]);
        counts.enumerate().flat_map(|(word, count)| std::iter::repeat_n(holds(word), count)).collect()
    }

    fn cased(&self, target: &str) -> String {
        self.translator.config.truecasers().map_or(target.into(), |[_, truecaser]| truecaser.apply(target))
    }

    /// `None` if a side has too many tokens.
    pub fn example(&mut self, source: &str, target: &str) -> Result<Option<Example>> {
        let ((source, unstated), target) = (self.translator.normalize(source), self.cased(target));
        let (translator, [sources, targets]) = (self.translator, &mut self.known);
        let source = translator.prompt(&source, unstated);
        let source = encode(&source, &translator.source_tokenizer, sources, translator.model.source_end_token)?;
        let target = encode(&target, &translator.target_tokenizer, targets, translator.model.end_token)?;
        Ok((source.len().max(target.len()) <= MAX_TOKENS).then(|| Example { source, target, ..Example::default() }))
    }
}

fn encode(text: &str, tokenizer: &Tokenizer, known: &mut HashMap<String, Vec<u32>>, end: u32) -> Result<Vec<u32>> {
    let mut tokens = Vec::with_capacity(text.len());
    for word in text.split_whitespace() {
        match known.get(word) {
            Some(found) => tokens.extend(found),
            None => tokens.extend(&*known.entry(word.into()).or_insert(tokenizer.encode(word)?)),
        }
    }
    tokens.push(end);
    Ok(tokens.to_vec())
}
