//! Finds the sentences of two texts that translate each other. A multilingual encoder gives each
//! sentence a vector, and a pair scores by its cosine, divided by the mean cosine of both
//! sentences' nearest neighbours.

use std::cmp::Reverse;

use burn::tensor::Tensor;
use doctora_core::{
    error::{Error, Result},
    margin::{Match, Neighbours},
    weights::Checkpoint,
};
use tokenizers::{Tokenizer, TruncationParams};

use crate::{Device, ModelFiles, device::read, model::Bert, tokenizer::failed, workers::Workers};

/// sentence-transformers cuts a sentence here too.
const MAX_TOKENS: usize = 128;
const SENTENCES_PER_BATCH: usize = 16;
/// Bounds the memory of the cosines, whatever the texts' lengths.
const COSINES_PER_BLOCK: usize = 1 << 24;

/// A multilingual sentence encoder from sentence-transformers.
pub struct Miner {
    model: Bert,
    tokenizer: Tokenizer,
    workers: Workers,
}

impl Miner {
    pub fn load(files: ModelFiles, device: &Device) -> Result<Self> {
        let mut tokenizer = Tokenizer::from_bytes(files.tokenizer).map_err(failed)?;
        let truncation = TruncationParams {
            max_length: MAX_TOKENS,
            ..Default::default()
        };
        tokenizer
            .with_padding(None)
            .with_truncation(Some(truncation))
            .map_err(failed)?;
        let checkpoint = Checkpoint::read(files.weights)?;
        let max_workers = if device.is_cpu() { usize::MAX } else { 1 };
        Ok(Self {
            model: Bert::load(files.config, &checkpoint, device)?,
            tokenizer,
            workers: Workers::on_cores(max_workers),
        })
    }

    /// A unit vector for each sentence. `advance` is told how many more sentences are done.
    pub fn embed(
        &self,
        sentences: &[String],
        advance: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Vec<f32>>> {
        let mut tokens = Vec::new();
        for sentence in sentences {
            let encoding = self.tokenizer.encode_fast(sentence.trim(), true);
            tokens.push(encoding.map_err(failed)?.get_ids().to_vec());
        }

        // Sentences of like length share a batch, so that it has little padding.
        let mut order: Vec<usize> = (0..tokens.len()).collect();
        order.sort_by_key(|&index| Reverse(tokens[index].len()));
        let batches: Vec<&[usize]> = order.chunks(SENTENCES_PER_BATCH).collect();
        let embedded = self.workers.map(&batches, |batch| -> Result<Vec<f32>> {
            let values = self.embed_batch(&tokens, batch)?;
            advance(batch.len());
            Ok(values)
        });

        let mut vectors = vec![Vec::new(); sentences.len()];
        for (batch, values) in batches.into_iter().zip(embedded) {
            let values = values?;
            if !values.iter().all(|value| value.is_finite()) {
                return Err(Error::NotFinite);
            }
            let width = values.len() / batch.len();
            for (&index, vector) in batch.iter().zip(values.chunks(width)) {
                vectors[index] = vector.into();
            }
        }
        Ok(vectors)
    }

    /// The `[batch.len(), width]` vectors of the sentences whose indices are in `batch`.
    fn embed_batch(&self, tokens: &[Vec<u32>], batch: &[usize]) -> Result<Vec<f32>> {
        let sentences: Vec<&[u32]> = batch.iter().map(|&index| &tokens[index][..]).collect();
        pollster::block_on(read(self.model.embed(&sentences)))
    }

    /// The pairs of sentences, one from each side, that translate each other, in the order of the
    /// first side. No sentence is in two pairs, and no pair scores under `threshold`.
    pub fn mine(
        &self,
        sides: [&[String]; 2],
        threshold: f32,
        advance: &(dyn Fn(usize) + Sync),
    ) -> Result<Vec<Match>> {
        let [source_texts, target_texts] = sides;
        if source_texts.is_empty() || target_texts.is_empty() {
            return Ok(Vec::new());
        }
        let vectors = self.embed(&sides.concat(), advance)?;
        let (sources, targets) = vectors.split_at(source_texts.len());

        let device = &self.model.device;
        let target_columns = self.matrix(targets).transpose();
        let mut neighbours = Neighbours::new(targets.len());
        for block in sources.chunks(COSINES_PER_BLOCK.div_ceil(targets.len())) {
            let products = device.multiply(self.matrix(block), target_columns.clone());
            let cosines = pollster::block_on(read(products))?; // [block, targets]
            for row in cosines.chunks(targets.len()) {
                neighbours.add_source(row);
            }
        }
        Ok(neighbours.matches(threshold))
    }

    /// `rows` must not be empty.
    fn matrix(&self, rows: &[Vec<f32>]) -> Tensor<2> {
        let shape = [rows.len(), rows[0].len()];
        self.model.device.floats(rows.concat(), shape)
    }
}
