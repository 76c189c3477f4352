//! What the decoder remembers between steps. The search owns it; the model stays immutable.

use std::ops::Range;

use burn::tensor::{Tensor, s};

use super::attention::KeysValues;
use crate::device::Device;

/// Room for target positions grows in steps, so that most tokens are written in place and a GPU
/// sees few shapes.
const GROWTH: usize = 16;

pub(crate) struct Cache {
    /// For each layer, the encoded sources: one row a sentence.
    pub(super) sources: Vec<KeysValues>,
    /// `[sentences, 1, 1, source_length]`, hiding padding.
    pub(super) source_bias: Tensor<4>,
    /// For each layer, the targets so far: one row a hypothesis.
    pub(super) targets: Vec<Past>,
    /// Target positions decoded so far.
    pub(super) length: usize,
    pub(super) device: Device,
}

impl Cache {
    /// The positions that each layer holds once `written` are filled. A whole target at once, as in
    /// training, needs no spare room.
    pub(super) fn capacity(written: &Range<usize>) -> usize {
        if written.start == 0 && written.end > 1 { written.end } else { written.end.next_multiple_of(GROWTH) }
    }

    /// Goes on with the given rows only. `hypotheses` may repeat rows, and must hold equally many
    /// for each of `sentences`, which must ascend.
    pub fn keep(&mut self, sentences: &[usize], hypotheses: &[usize]) {
        let select = |memory: &mut KeysValues, rows: &[usize]| {
            if rows.iter().copied().ne(0..memory.keys.dims()[0]) {
                let rows = self.device.indices(rows.iter().copied());
                memory.keys = memory.keys.clone().select(0, rows.clone());
                memory.values = memory.values.clone().select(0, rows);
            }
        };
        self.sources.iter_mut().for_each(|source| select(source, sentences));
        for past in self.targets.iter_mut().filter_map(|past| past.0.as_mut()) {
            select(past, hypotheses);
        }
        if sentences.len() < self.source_bias.dims()[0] {
            let rows = self.device.indices(sentences.iter().copied());
            self.source_bias = self.source_bias.clone().select(0, rows);
        }
    }
}

/// One layer's target keys and values; `None` before the first step.
#[derive(Default)]
pub(super) struct Past(Option<KeysValues>);

impl Past {
    /// Writes `new` at `positions`. The result has unused positions at its end, which the
    /// causal mask hides.
    pub fn append(&mut self, new: KeysValues, positions: &Range<usize>) -> &KeysValues {
        let [rows, length, width] = new.keys.dims();
        let capacity = Cache::capacity(positions);
        let write = |old: Option<Tensor<3>>, new: Tensor<3>| {
            let zeros = |length| Tensor::zeros([rows, length, width], &new.device());
            let room = match old {
                None if length == capacity => return new,
                None => zeros(capacity),
                Some(old) if old.dims()[1] == capacity => old,
                Some(old) => {
                    let more = zeros(capacity - old.dims()[1]);
                    Tensor::cat(vec![old, more], 1)
                }
            };
            room.slice_assign(s![.., positions.clone(), ..], new)
        };
        let (keys, values) = self.0.take().map(|old| (old.keys, old.values)).unzip();
        self.0.insert(KeysValues { keys: write(keys, new.keys), values: write(values, new.values) })
    }
}
