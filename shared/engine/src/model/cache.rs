//! The attention keys and values that the decoder remembers between steps. The search owns them;
//! the model stays immutable.
//!
//! Each sentence has one row of *slots*, which all its *hypotheses* (a beam's candidate
//! translations) share. Each decoded token takes the next slot, and never moves. A hypothesis is a
//! *path*, the list of its own slots, and a mask hides the other slots from it, so reordering a
//! beam copies nothing.

use std::ops::Range;

use burn::tensor::{Tensor, s};

use super::{
    attention::{KeysValues, MASKED},
    positions::{Direction, Positions},
};
use crate::device::Device;

/// Room for slots comes in multiples of this.
const CPU_GROWTH: usize = 16;
/// This many floats are the alignment at which a GPU can use a part of a buffer without a copy.
const GPU_GROWTH: usize = 64;
/// A GPU gets the position bias of this many steps at once.
const BIAS_STEPS: usize = 64;

pub struct Cache {
    /// For each layer, the encoded sources: one row a sentence.
    pub(super) sources: Vec<KeysValues>,
    /// `[sentences, 1, 1, source_length]`, hiding padding.
    pub(super) source_bias: Tensor<4>,
    /// For each layer, the targets so far: one row a sentence.
    pub(super) targets: Vec<Past>,
    /// For each filled slot, its token's position in its target.
    positions: Vec<usize>,
    /// How many slots each row has room for.
    capacity: usize,
    /// For each hypothesis, its slots.
    paths: Vec<Vec<usize>>,
    /// If this is set, each decoder layer adds its attention to the source, which is
    /// `[rows, tokens, source_length]`.
    pub trace: Option<Vec<Tensor<3>>>,
    coming_bias: Option<ComingBias>,
    device: Device,
}

/// The position bias of some steps of a search that has not branched.
struct ComingBias {
    positions: Range<usize>,
    /// `[1, heads or 1, positions, capacity]`
    values: Tensor<4>,
}

/// Where the tokens of one call of the decoder go.
pub(super) struct Placement {
    /// Their positions in each hypothesis.
    pub positions: Range<usize>,
    pub slots: Range<usize>,
    /// How many slots each sentence has room for.
    capacity: usize,
}

impl Cache {
    pub(super) fn new(sources: Vec<KeysValues>, source_bias: Tensor<4>, device: &Device) -> Self {
        let [sentences, ..] = source_bias.dims();
        let targets = sources.iter().map(|_| Past::default()).collect();
        Self {
            sources,
            source_bias,
            targets,
            positions: Vec::new(),
            capacity: 0,
            paths: vec![Vec::new(); sentences],
            trace: None,
            coming_bias: None,
            device: device.clone(),
        }
    }

    fn sentence_count(&self) -> usize {
        self.source_bias.dims()[0]
    }

    /// How many hypotheses each sentence has.
    fn beams(&self) -> usize {
        self.paths.len() / self.sentence_count()
    }

    /// Makes room at once for `beams` hypotheses a sentence that are as long as the sources.
    pub fn reserve(&mut self, beams: usize) {
        let [.., source_length] = self.source_bias.dims();
        self.capacity = self.rounded_up(beams * source_length);
    }

    fn rounded_up(&self, slots: usize) -> usize {
        let is_cpu = self.device.is_cpu();
        slots.next_multiple_of(if is_cpu { CPU_GROWTH } else { GPU_GROWTH })
    }

    /// Takes slots for `length` more tokens of each hypothesis. A beam takes one token at a time.
    pub(super) fn place(&mut self, length: usize) -> Placement {
        let beams = self.beams();
        let first_position = self.paths[0].len();
        let positions = first_position..first_position + length;
        let first_slot = self.positions.len();
        for _ in 0..beams {
            self.positions.extend(positions.clone());
        }
        for (row, path) in self.paths.iter_mut().enumerate() {
            let own_first_slot = first_slot + (row % beams) * length;
            path.extend(own_first_slot..own_first_slot + length);
        }

        let filled = self.positions.len();
        if filled > self.capacity {
            self.capacity = if first_slot == 0 {
                // Training decodes once, and needs no spare room.
                filled
            } else {
                self.rounded_up(filled + filled / 4)
            };
        }
        Placement {
            positions,
            slots: first_slot..filled,
            capacity: self.capacity,
        }
    }

    /// The bias of attention to the target, for the tokens that have just been placed.
    pub(super) fn target_bias(&mut self, scheme: &Positions, placement: &Placement) -> Tensor<4> {
        let positions = placement.positions.clone();
        // With more filled slots than one path has, some slots belong to other hypotheses.
        let has_branched = self.positions.len() > positions.end;
        if !has_branched && positions.len() == 1 && !self.device.is_cpu() {
            return self.step_bias(scheme, positions.start);
        }
        // An empty slot gets a later position than any token's, so that the causal mask hides it.
        let mut key_positions = self.positions.clone();
        key_positions.resize(self.capacity, positions.end);
        let bias = scheme.bias(Direction::Backward, positions, &key_positions, &self.device);
        if has_branched {
            bias + self.path_mask()
        } else {
            bias
        }
    }

    /// [`Self::target_bias`] of one step, at no cost in dispatches. Each slot's position is its own
    /// number.
    fn step_bias(&mut self, scheme: &Positions, position: usize) -> Tensor<4> {
        let capacity = self.capacity;
        self.coming_bias.take_if(|coming| {
            !coming.positions.contains(&position) || coming.values.dims()[3] != capacity
        });
        let coming = self.coming_bias.get_or_insert_with(|| {
            let positions = position..position + BIAS_STEPS;
            let slots: Vec<usize> = (0..capacity).collect();
            let values = scheme.bias(Direction::Backward, positions.clone(), &slots, &self.device);
            ComingBias { positions, values }
        });
        let step = position - coming.positions.start;
        coming.values.clone().narrow(2, step, 1)
    }

    /// The bias that hides from each hypothesis the slots that are not on its path.
    fn path_mask(&self) -> Tensor<4> {
        let mut mask = vec![MASKED; self.paths.len() * self.capacity];
        for (row, path) in mask.chunks_mut(self.capacity).zip(&self.paths) {
            for &slot in path {
                row[slot] = 0.0;
            }
        }
        let shape = [self.sentence_count(), 1, self.beams(), self.capacity];
        self.device.floats(mask, shape)
    }

    /// Goes on with only the sentences and the hypotheses that have these indices. `sentences` must
    /// ascend. `hypotheses` may repeat an index, and must hold equally many for each kept sentence.
    pub fn keep(&mut self, sentences: &[usize], hypotheses: &[usize]) {
        self.paths = hypotheses
            .iter()
            .map(|&row| self.paths[row].clone())
            .collect();
        if sentences.len() == self.sentence_count() {
            return;
        }
        let rows = self.device.indices(sentences.iter().copied());
        for source in &mut self.sources {
            source.keep_rows(&rows);
        }
        for past in &mut self.targets {
            if let Some(target) = &mut past.stored {
                target.keep_rows(&rows);
            }
        }
        self.source_bias.inplace(|bias| bias.select(0, rows));
    }

    /// Forgets all but the first `length` tokens. Each sentence must have had only one hypothesis.
    pub fn rewind(&mut self, length: usize) {
        self.positions.truncate(length);
        for path in &mut self.paths {
            path.truncate(length);
        }
    }
}

/// One layer's keys and values of the targets.
#[derive(Default)]
pub(super) struct Past {
    /// `None` before the first step.
    stored: Option<KeysValues>,
}

impl Past {
    /// Stores `new`, which has one row a hypothesis, and returns all the keys and values so far.
    pub fn append(&mut self, new: KeysValues, placement: &Placement) -> &KeysValues {
        let [hypotheses, length, width] = new.keys.dims();
        let slots = placement.slots.clone();
        let shape = [hypotheses * length / slots.len(), slots.len(), width];
        let keys = new.keys.reshape(shape);
        let values = new.values.reshape(shape);
        if slots.len() == placement.capacity {
            return self.stored.insert(KeysValues { keys, values });
        }

        let stored = self.with_room(placement, hypotheses, width, &keys.device());
        let place = s![.., slots, ..];
        stored.keys.inplace(|old| old.slice_assign(place, keys));
        stored.values.inplace(|old| old.slice_assign(place, values));
        stored
    }

    /// The keys and values so far, as `[sentences, capacity, width]`.
    pub fn with_room(
        &mut self,
        placement: &Placement,
        hypotheses: usize,
        width: usize,
        device: &burn::tensor::Device,
    ) -> &mut KeysValues {
        let sentences = hypotheses * placement.positions.len() / placement.slots.len();
        let empty_slots = |count| Tensor::zeros([sentences, count, width], device);
        let stored = self.stored.get_or_insert_with(|| KeysValues {
            keys: empty_slots(placement.capacity),
            values: empty_slots(placement.capacity),
        });
        let missing = placement.capacity - stored.keys.dims()[1];
        if missing > 0 {
            for old in [&mut stored.keys, &mut stored.values] {
                old.inplace(|old| Tensor::cat(vec![old, empty_slots(missing)], 1));
            }
        }
        stored
    }
}
