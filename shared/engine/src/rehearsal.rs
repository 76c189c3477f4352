//! A model's shapes with made-up weights. It has a GPU compile its shaders before the real weights
//! have arrived, times a device, and checks one device's numbers against another's.

use doctora_core::{Beam, error::Result, weights::is_worth_quantizing};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{
    device::{Device, read},
    model::{Config, Matrix, Transformer, Weights},
    search::{Draft, Search},
};

/// A projection's outputs are about this large, beside its inputs. With much more, attention would
/// be so sharp that rounding decides what it attends to.
const GAIN: f32 = 0.4;
/// The root mean square of random 8-bit integers.
const INT8_SIZE: f32 = 74.0;

pub struct Rehearsal {
    pub model: Transformer,
}

/// The work of one batch, in tokens.
#[derive(Clone, Copy)]
pub struct Workload {
    pub sentences: usize,
    pub source_length: usize,
    pub target_length: usize,
    pub beam: Beam,
}

impl Rehearsal {
    /// A model to check a device with. Its sizes are odd ones, at which kernels go wrong first.
    pub const SMALL_CONFIG: &str = r#"{
        "model_type": "t5", "vocab_size": 1003, "d_model": 136, "d_kv": 64, "num_heads": 3,
        "d_ff": 300, "num_layers": 2
    }"#;

    /// `config` is the contents of `config.json`. The weights are the same on every device.
    pub fn new(config: &[u8], device: &Device) -> Result<Self> {
        let model = Config::parse(config)?.build(&MadeUp, device)?;
        Ok(Self { model })
    }

    /// Made-up sources, which are a little different in length.
    pub fn sources(&self, work: Workload) -> Vec<Vec<u32>> {
        let vocabulary = self.model.vocabulary_size() as u32;
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut sources = Vec::new();
        for sentence in 0..work.sentences {
            let tokens = (sentence % 3..work.source_length).map(|_| rng.next_u32() % vocabulary);
            sources.push(tokens.collect());
        }
        sources
    }

    /// Translates the [`Self::sources`]. No target ends before its full length.
    pub async fn run(&self, work: Workload) -> Result<Vec<Vec<u32>>> {
        let model = &self.model;
        let mut allowed = vec![true; model.vocabulary_size()];
        allowed[model.end_token as usize] = false;
        let search = Search {
            model,
            allowed: &allowed,
            impossible: None,
            draft: Draft::default(),
            beginning: &[],
            most_tokens: work.target_length,
        };
        let sources = self.sources(work);
        let sources: Vec<&[u32]> = sources.iter().map(Vec::as_slice).collect();
        search.run(&sources, work.beam).await
    }

    /// How far this model's logits are from those of `reference`, the same model on another device:
    /// the largest difference, as a share of the largest logit. It is infinite if this model's
    /// greedy search chose a token that is not the best by its own logits.
    pub async fn error_against(&self, reference: &Self, work: Workload) -> Result<f32> {
        let greedy = Workload {
            beam: Beam::GREEDY,
            ..work
        };
        let targets = self.run(greedy).await?;
        let sources = self.sources(work);
        let found = self.logits_along(&sources, &targets).await?;
        let expected = reference.logits_along(&sources, &targets).await?;

        let vocabulary = self.model.vocabulary_size();
        let end_token = self.model.end_token as usize;
        let size = largest(expected.iter().map(|logit| logit.abs()));
        for (index, logits) in found.chunks(vocabulary).enumerate() {
            let chosen = targets[index % work.sentences][index / work.sentences];
            let rivals = logits.iter().enumerate().filter(|&(id, _)| id != end_token);
            let best = largest(rivals.map(|(_, &logit)| logit));
            if logits[chosen as usize] < best - 1e-4 * size {
                return Ok(f32::INFINITY);
            }
        }
        let differences = found.iter().zip(&expected).map(|(a, b)| (a - b).abs());
        Ok(largest(differences) / size)
    }

    /// Logits that every device should give alike, for comparing two that run apart.
    pub async fn sample_logits(&self, work: Workload) -> Result<Vec<f32>> {
        let sources = self.sources(work);
        let beginning = |source: &Vec<u32>| source[..work.target_length].to_vec();
        let targets: Vec<Vec<u32>> = sources.iter().map(beginning).collect();
        self.logits_along(&sources, &targets).await
    }

    /// The logits before each token of `targets`, which are equally long: `[steps, targets, tokens]`.
    async fn logits_along(&self, sources: &[Vec<u32>], targets: &[Vec<u32>]) -> Result<Vec<f32>> {
        let model = &self.model;
        let sources: Vec<&[u32]> = sources.iter().map(Vec::as_slice).collect();
        let mut cache = model.encode(&sources);
        cache.reserve(1);
        let shortlist = model.shortlist([]);
        let mut tokens = vec![model.start_token; targets.len()];
        let mut logits = Vec::new();
        for step in 0..targets[0].len() {
            logits.extend(read(model.step(&tokens, &mut cache, &shortlist)).await?);
            tokens = targets.iter().map(|target| target[step]).collect();
        }
        Ok(logits)
    }
}

/// Something that is not a number counts as infinite.
fn largest(values: impl Iterator<Item = f32>) -> f32 {
    values
        .map(|value| if value.is_nan() { f32::INFINITY } else { value })
        .fold(f32::NEG_INFINITY, f32::max)
}

/// Random weights, which follow from their names.
pub(crate) struct MadeUp;

fn random_integers(name: &str, count: usize) -> Vec<i8> {
    let mix = |seed: u64, byte: u8| seed.wrapping_mul(31).wrapping_add(byte.into());
    let mut rng = ChaCha8Rng::seed_from_u64(name.bytes().fold(0, mix));
    let mut values = vec![0; count];
    rng.fill_bytes(bytemuck::cast_slice_mut(&mut values));
    values
}

impl Weights for MadeUp {
    fn matrix(&self, name: &str, shape: [usize; 2], device: &Device) -> Result<Matrix> {
        let [rows, columns] = shape;
        let values = random_integers(name, rows * columns);
        let scale = GAIN / INT8_SIZE / (columns as f32).sqrt();
        if is_worth_quantizing(shape) {
            return Ok(Matrix::quantized(name, &values, vec![scale; rows], device));
        }
        let floats = values.iter().map(|&value| f32::from(value) * scale);
        let floats = device.floats(floats.collect(), shape);
        Ok(Matrix::dense(name, floats, device))
    }

    fn vector(&self, name: &str, length: usize, device: &Device) -> Result<Matrix> {
        let centre = if name.ends_with("bias") { 0.0 } else { 1.0 };
        let values = random_integers(name, length).into_iter();
        let floats = values.map(|value| centre + f32::from(value) / 1000.0);
        let floats = device.floats(floats.collect(), [1, length]);
        Ok(Matrix::dense(name, floats, device))
    }

    fn has_own(&self, _name: &str, _original: &str) -> bool {
        false
    }
}
