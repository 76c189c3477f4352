//! The *learned reader*, which tells the rules what they cannot see: that an unknown word names a
//! person, and whose gender a word such as "her" shows. It is t5-small's encoder with an adapter of
//! its own and a small *head*. `models/reader` has its weights and its recipe.

use std::{cmp::Reverse, ops::Range, sync::Arc};

use doctora_core::{
    Form,
    error::Result,
    gender::{GenderWord, Questions, Verdict},
    vectors::dot,
    weights::reader::{HEAD_OUTPUTS, LINK_WIDTH, ReaderWeights},
};

use crate::{
    device::read,
    model::{Matrix, Transformer},
    tokenizer::Tokenizer,
    translator::patching::adapt,
};

static WEIGHTS: &[u8] = include_bytes!("../../../models/reader/reader.safetensors");

/// A longer text gets no verdicts, as the reader has learned from none.
const MAX_TOKENS: usize = 200;
/// The most tokens in a batch, with padding.
const CPU_BATCH_TOKENS: usize = 600;
const GPU_BATCH_TOKENS: usize = 8000;

pub struct Reader {
    encoder: Transformer,
    tokenizer: Arc<Tokenizer>,
    /// `[HEAD_OUTPUTS, width]`
    head: Matrix,
}

/// A text as the reader's tokens.
pub struct Tokens {
    /// With the end token.
    pub ids: Vec<u32>,
    /// The byte at which each token of the text starts.
    starts: Vec<usize>,
}

impl Tokens {
    /// `None` for a text that is too long.
    pub fn new(text: &str, tokenizer: &Tokenizer, model: &Transformer) -> Result<Option<Self>> {
        let (mut ids, starts) = tokenizer.encode_with_starts(text)?;
        ids.push(model.source_end_token);
        Ok((ids.len() <= MAX_TOKENS).then_some(Self { ids, starts }))
    }

    /// The place of the token that stands for a word, which is its last.
    pub fn place_of(&self, word: &Range<usize>) -> usize {
        let begun = self.starts.partition_point(|&start| start < word.end);
        begun.saturating_sub(1)
    }
}

impl Reader {
    /// `None` unless `model`, which has this `lineage`, is the one that the built-in reader fits.
    pub(crate) fn built_in(
        model: &Transformer,
        tokenizer: &Arc<Tokenizer>,
        lineage: &str,
    ) -> Result<Option<Self>> {
        let weights = ReaderWeights::from_bytes(WEIGHTS)?;
        if weights.lineage != lineage {
            return Ok(None);
        }
        Self::new(model, tokenizer, &weights).map(Some)
    }

    /// It shares the encoder's weights with `model`.
    pub fn new(
        model: &Transformer,
        tokenizer: &Arc<Tokenizer>,
        weights: &ReaderWeights,
    ) -> Result<Self> {
        let device = &model.device;
        let mut encoder = model.without_decoder_layers();
        let mut parameters = encoder.parameters();
        for adapter in &weights.adapters {
            adapt(adapter, &mut parameters, device)?;
        }
        let shape = [HEAD_OUTPUTS, weights.head.len() / HEAD_OUTPUTS];
        let head = device.floats(weights.head.clone(), shape);
        Ok(Self {
            encoder,
            tokenizer: tokenizer.clone(),
            head: Matrix::dense("head", head, device),
        })
    }

    /// For each text, a verdict on each of its words.
    pub async fn answer(&self, texts: &[Questions]) -> Result<Vec<Vec<Verdict>>> {
        let mut waiting = Vec::new();
        for (index, questions) in texts.iter().enumerate() {
            if !questions.words.is_empty()
                && let Some(tokens) = Tokens::new(&questions.text, &self.tokenizer, &self.encoder)?
            {
                waiting.push((index, tokens));
            }
        }
        waiting.sort_by_key(|(_, tokens)| Reverse(tokens.ids.len()));

        let mut verdicts = vec![Vec::new(); texts.len()];
        let mut waiting = waiting.as_slice();
        while let Some((_, longest)) = waiting.first() {
            let size = self.batch_size(longest.ids.len()).min(waiting.len());
            let (batch, rest) = waiting.split_at(size);
            let sources = Vec::from_iter(batch.iter().map(|(_, tokens)| tokens.ids.as_slice()));
            let states = self.encoder.run_encoder(&sources).states;
            let outputs = read(self.head.project(states, None)).await?;
            for ((index, tokens), outputs) in batch.iter().zip(outputs.chunks(outputs.len() / size))
            {
                let outputs = Outputs { tokens, outputs };
                verdicts[*index] = outputs.verdicts(&texts[*index]);
            }
            waiting = rest;
        }
        Ok(verdicts)
    }

    fn batch_size(&self, longest: usize) -> usize {
        let device = &self.encoder.device;
        let batch_tokens = if device.is_cpu() {
            CPU_BATCH_TOKENS
        } else {
            GPU_BATCH_TOKENS
        };
        (batch_tokens / device.padded_length(longest)).max(1)
    }
}

/// What the head has made of one text.
struct Outputs<'a> {
    tokens: &'a Tokens,
    /// `[tokens, HEAD_OUTPUTS]`
    outputs: &'a [f32],
}

impl Outputs<'_> {
    fn of(&self, word: &Range<usize>) -> &[f32] {
        &self.outputs[self.tokens.place_of(word) * HEAD_OUTPUTS..][..HEAD_OUTPUTS]
    }

    fn verdicts(&self, questions: &Questions) -> Vec<Verdict> {
        let words = questions.words.iter();
        words
            .map(|word| self.verdict(word, &questions.cues))
            .collect()
    }

    fn verdict(&self, word: &Range<usize>, cues: &[GenderWord]) -> Verdict {
        // This keeps the odds, and their sum, finite.
        const MOST_LOG_ODDS: f32 = 50.0;
        let query = &self.of(word)[..LINK_WIDTH];
        let odds = |cue: &GenderWord| {
            let key = &self.of(&cue.span)[LINK_WIDTH..][..LINK_WIDTH];
            dot(query, key).min(MOST_LOG_ODDS).exp()
        };
        let of_form = |form: Form| cues.iter().filter(move |cue| cue.form == form);
        let [masculine, feminine]: [f32; 2] = Form::BOTH.map(|form| of_form(form).map(odds).sum());
        let likelier = if masculine >= feminine {
            Form::Masculine
        } else {
            Form::Feminine
        };
        let cue = of_form(likelier).max_by(|left, right| odds(left).total_cmp(&odds(right)));
        Verdict {
            span: word.clone(),
            is_person: 1.0 / (1.0 + (-self.of(word)[HEAD_OUTPUTS - 1]).exp()),
            cue: cue.cloned(),
            is_stated: masculine.max(feminine) / (1.0 + masculine + feminine),
        }
    }
}
