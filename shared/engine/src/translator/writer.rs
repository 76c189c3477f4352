//! Normalized text in, the model's translation out. Both pipelines call the model through
//! [`Writer`], which makes the batches, runs the search on them and turns the tokens into text.
//!
//! A request may *ban* words, which the translation must then do without. A *gap* is a letter that
//! the vocabulary lacks, for which the model wrote its unknown token.

use std::{cmp::Reverse, collections::BTreeMap};

use doctora_core::{
    Beam,
    error::{Error, Result},
    faithful::{Decoding, Model, Request},
    text::truecase,
};

use super::{Translator, gaps::GapFiller};
use crate::search::{Draft, Search};

/// A longer line is translated sentence by sentence, as models lose their way in paragraphs.
const MAX_PASSAGE_TOKENS: usize = 128;
/// Source and target tokens in one batch, counting a target as long as its source. It bounds the
/// memory of the cache.
const CPU_BATCH_TOKENS: usize = 2000;
/// A GPU needs more to be kept busy. This many take about 300 MB.
const GPU_BATCH_TOKENS: usize = 8000;
/// A shorter token is part of too many other words to be banned, unless it is the whole word.
const MIN_BANNED_LETTERS: usize = 3;

/// A translator, with a similar translation (the draft, which may be empty) to guide its search.
#[derive(Clone, Copy)]
pub(super) struct Writer<'a> {
    pub translator: &'a Translator,
    pub draft: Draft<'a>,
}

impl Model for Writer<'_> {
    type Error = Error;

    async fn translate(&self, requests: &[Request], decoding: Decoding) -> Result<Vec<String>> {
        let translator = self.translator;
        let mut sources = Vec::new();
        // A search has one list of allowed tokens, so requests go together if they ban the same.
        let mut by_banned = BTreeMap::<Vec<u32>, Vec<usize>>::new();
        for (index, request) in requests.iter().enumerate() {
            sources.push(translator.source_tokens(
                &request.text,
                request.unstated,
                request.line,
            )?);
            let banned = self.tokens_to_ban(&request.banned)?;
            by_banned.entry(banned).or_default().push(index);
        }
        let mut targets = vec![Vec::new(); requests.len()];
        for (banned, indices) in &by_banned {
            let own_sources = Vec::from_iter(indices.iter().map(|&index| sources[index].clone()));
            let found = self.search(&own_sources, decoding, banned).await?;
            for (&index, target) in indices.iter().zip(found) {
                targets[index] = target;
            }
        }

        let mut translations = Vec::new();
        for ((request, source), target) in requests.iter().zip(&sources).zip(targets) {
            let mut translation = match self.spell(request, source, &target, decoding).await? {
                Some(translation) => translation,
                None => {
                    let banned = self.tokens_to_ban(&request.banned)?;
                    self.reword(source, &target, decoding, banned).await?
                }
            };
            if translator.config.truecasers().is_some() {
                translation = truecase::restore(&translation, &request.text);
            }
            translations.push(translation);
        }
        Ok(translations)
    }

    fn is_long(&self, text: &str) -> Result<bool> {
        // Counting bytes first spares short texts the tokenizer.
        Ok(text.len() > MAX_PASSAGE_TOKENS
            && self.translator.source_tokenizer.encode(text)?.len() > MAX_PASSAGE_TOKENS)
    }
}

impl Writer<'_> {
    /// The longest token of each word, both as it is given and in small letters. Without that
    /// token, the model cannot spell the word in its usual way.
    fn tokens_to_ban(&self, words: &[String]) -> Result<Vec<u32>> {
        let tokenizer = &self.translator.target_tokenizer;
        let letters = |&token: &u32| tokenizer.decode(&[token]).chars().count();
        let mut tokens = Vec::new();
        for word in words {
            for spelling in [word, &word.to_lowercase()] {
                for encoding in tokenizer.encodings(spelling)? {
                    if let Some(token) = encoding.into_iter().max_by_key(letters)
                        && letters(&token) >= spelling.len().min(MIN_BANNED_LETTERS)
                    {
                        tokens.push(token);
                    }
                }
            }
        }
        Ok(tokens)
    }

    /// `target` as text, with the letters that the vocabulary lacks copied from the request or
    /// guessed. `None` if nothing fills one of those gaps.
    async fn spell(
        &self,
        request: &Request,
        source: &[u32],
        target: &[u32],
        decoding: Decoding,
    ) -> Result<Option<String>> {
        let translator = self.translator;
        let decoded = translator.target_tokenizer.decode(target);
        let written = translator.speller.copy_from(&request.text, &decoded);
        let filler = GapFiller {
            translator,
            source,
            beginning: decoding.beginning,
        };
        filler.fill(&written).await
    }

    /// Translates `source` again with the unknown token banned, so that the model must find words
    /// that its vocabulary can spell. `target`, the first attempt, serves as the draft.
    async fn reword(
        &self,
        source: &[u32],
        target: &[u32],
        decoding: Decoding,
        mut banned: Vec<u32>,
    ) -> Result<String> {
        let tokenizer = &self.translator.target_tokenizer;
        if let Some(unknown) = tokenizer.unknown() {
            banned.push(unknown);
        }
        let draft = Draft {
            tokens: target,
            ..self.draft
        };
        let writer = Writer { draft, ..*self };
        let reworded = writer.search(&[source.to_vec()], decoding, &banned).await?;
        Ok(tokenizer.decode(&reworded[0]))
    }

    /// The best target for each source, with none of the `banned` tokens.
    pub async fn search(
        &self,
        sources: &[Vec<u32>],
        decoding: Decoding,
        banned: &[u32],
    ) -> Result<Vec<Vec<u32>>> {
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        let tokenizer = &self.translator.target_tokenizer;
        // A draft is used only for a single source, from which it may copy words.
        let draft_tokens = tokenizer.with_copies(self.draft.tokens.to_vec(), &sources[0])?;
        let search = Search {
            model: &self.translator.model,
            allowed: &self.allowed_tokens(banned),
            impossible: tokenizer.impossible(),
            draft: Draft {
                tokens: &draft_tokens,
                ..self.draft
            },
            beginning: &tokenizer.encode(decoding.beginning)?,
            most_tokens: usize::MAX,
        };

        // With the longest first, a batch has little padding, and its first source sets its size.
        let mut order: Vec<usize> = (0..sources.len()).collect();
        order.sort_by_key(|&index| Reverse(sources[index].len()));
        let mut targets = vec![Vec::new(); sources.len()];
        let mut waiting = order.as_slice();
        while let Some(&longest) = waiting.first() {
            let size = self.batch_size(waiting.len(), sources[longest].len(), decoding.beam);
            let (batch, rest) = waiting.split_at(size);
            let batch_sources: Vec<&[u32]> = batch
                .iter()
                .map(|&index| sources[index].as_slice())
                .collect();
            let batch_targets = search.run(&batch_sources, decoding.beam).await?;
            for (&index, target) in batch.iter().zip(batch_targets) {
                targets[index] = target;
            }
            waiting = rest;
        }
        Ok(targets)
    }

    /// For each token of the vocabulary, whether it may be written.
    fn allowed_tokens(&self, banned: &[u32]) -> Vec<bool> {
        let model = &self.translator.model;
        let tokenizer = &self.translator.target_tokenizer;
        let is_writable = |token| tokenizer.can_write(token) || token == model.end_token;
        let vocabulary = 0..model.vocabulary_size() as u32;
        let mut allowed: Vec<bool> = vocabulary.map(is_writable).collect();
        for &token in banned {
            allowed[token as usize] = false;
        }
        allowed
    }

    /// How many of the `waiting` sources go in the next batch, if the longest has `length` tokens.
    fn batch_size(&self, waiting: usize, length: usize, beam: Beam) -> usize {
        let device = self.translator.device();
        let batch_tokens = if device.is_cpu() {
            CPU_BATCH_TOKENS
        } else {
            GPU_BATCH_TOKENS
        };
        let tokens_per_source = device.padded_length(length) * (1 + beam.width());
        let most = (batch_tokens / tokens_per_source).max(1);
        // The batches are equal, as a small last one would read all the weights for little work.
        let batch_count = waiting.div_ceil(most);
        waiting.div_ceil(batch_count)
    }
}
