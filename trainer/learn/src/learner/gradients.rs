//! The gradient of a step. Each worker takes its share of every batch: on the CPU a worker is some
//! of the cores, and otherwise it is a GPU.

use burn::tensor::Tensor;
use doctora_core::error::Result;
use doctora_engine::{
    Device,
    model::{Dropout, ProductType, Transformer},
};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{Example, Learner, cpu, scalar, target_tokens};

/// A random stream's number has the worker's number in this many low bits, and the step's above.
const WORKER_BITS: u32 = 16;

pub(super) struct Gradients {
    /// The mean loss for a target token.
    pub loss: f32,
    /// For each parameter.
    pub tensors: Vec<Tensor<2>>,
}

impl Gradients {
    /// The Euclidean length of all the tensors together.
    pub fn length(&self, device: &Device) -> Result<f32> {
        if !device.is_cpu() {
            #[cfg(feature = "gpu")]
            return Ok(scalar(super::gpu::squared_length(&self.tensors))?.sqrt());
        }
        let squared_length: f32 = self.tensors.iter().map(cpu::adam::squared_length).sum();
        Ok(squared_length.sqrt())
    }

    /// Adds `term` to the gradient of the parameter with this index.
    pub fn add_to(&mut self, index: usize, term: Tensor<2>) {
        self.tensors[index].inplace(|gradient| gradient + term);
    }

    fn plus(self, other: Self) -> Self {
        let pairs = self.tensors.into_iter().zip(other.tensors);
        Self {
            loss: self.loss + other.loss,
            tensors: pairs.map(|(left, right)| left + right).collect(),
        }
    }
}

/// What is the same for every batch that one worker takes in one step.
struct Pass<'a> {
    /// The model as it was before this training, on the worker's device.
    start: &'a Transformer,
    dropout: Dropout,
    product_type: ProductType,
    /// The target tokens of all workers and batches, by which the loss is divided.
    step_tokens: f32,
}

impl Learner {
    /// The loss and its gradient over all `batches`, with matrix products in `product_type`.
    pub(super) fn gradients(
        &self,
        batches: &[Vec<&Example>],
        product_type: ProductType,
    ) -> Result<Gradients> {
        let by_worker = self.workers.each(|worker| {
            let share = self.share(worker, batches, product_type);
            #[cfg(feature = "cuda")]
            if self.replicas.len() > 1 {
                // The other GPUs wait for this one's sums, so it joins in even after an error.
                return match share {
                    Ok(share) => self.add_other_gpus(worker, share).map(Some),
                    Err(error) => self.add_other_gpus(worker, None).and(Err(error)),
                };
            }
            share
        });
        let by_worker: Vec<Option<Gradients>> = by_worker.into_iter().collect::<Result<_>>()?;

        let mut shares = by_worker.into_iter().flatten();
        let mut sum = shares.next().expect("a step has an example");
        for share in shares {
            if self.replicas.len() == 1 {
                sum = sum.plus(share);
            } else {
                // Each of several GPUs has the sum of all their tensors already.
                sum.loss += share.loss;
            }
        }
        Ok(sum)
    }

    /// The gradient of this worker's examples: with `n` workers, every `n`th of each batch. `None`
    /// if the batches are too small to leave this worker an example.
    fn share(
        &self,
        worker: usize,
        batches: &[Vec<&Example>],
        product_type: ProductType,
    ) -> Result<Option<Gradients>> {
        let start = &self.replicas[worker % self.replicas.len()];
        // Each worker has its own stream at each step, so a resumed run draws the same masks.
        let step = u64::from(self.steps) + 1;
        let mut rng = ChaCha8Rng::seed_from_u64(self.settings.seed);
        rng.set_stream((step << WORKER_BITS) | worker as u64);
        let pass = Pass {
            start,
            dropout: Dropout::new(self.settings.dropout, rng, &start.device),
            product_type,
            step_tokens: target_tokens(batches) as f32,
        };

        let mut sum: Option<Gradients> = None;
        for batch in batches {
            let own_turns = batch.iter().skip(worker).step_by(self.workers.count());
            let examples: Vec<&Example> = own_turns.copied().collect();
            if examples.is_empty() {
                continue;
            }
            let gradients = self.differentiate(&examples, &pass)?;
            sum = match sum {
                Some(earlier) => Some(earlier.plus(gradients)),
                None => Some(gradients),
            };
        }
        Ok(sum)
    }

    /// One forward and one backward pass.
    fn differentiate(&self, examples: &[&Example], pass: &Pass) -> Result<Gradients> {
        let device = &pass.start.device;
        let mut leaves = Vec::new();
        for value in self.values_in_use() {
            leaves.push(value.to_device(&device.burn).autodiff().require_grad());
        }
        let mut model = self.plan.fill(pass.start, &leaves);
        model.dropout = pass.dropout.clone();
        model.multiply_in(pass.product_type);

        let objective = self.objective(pass.start, &leaves);
        let loss = objective.summed(&model, examples) / pass.step_tokens;
        let mut found = loss.clone().backward();

        let mut tensors = Vec::new();
        for leaf in &leaves {
            // A parameter that took no part has no gradient: the decoder's if no example has a
            // target, and the probe if no example mentions a person.
            tensors.push(match leaf.grad_remove(&mut found) {
                Some(gradient) => gradient,
                None => Tensor::zeros(leaf.dims(), &device.burn),
            });
        }
        Ok(Gradients {
            loss: scalar(loss.inner())?,
            tensors,
        })
    }

    /// Sums the gradient's tensors over all GPUs. Every GPU must join in, so one without a share
    /// gives zeros.
    #[cfg(feature = "cuda")]
    fn add_other_gpus(&self, worker: usize, share: Option<Gradients>) -> Result<Gradients> {
        use burn::tensor::distributed::{ReduceOperation, all_reduce};
        let devices: Vec<_> = self
            .replicas
            .iter()
            .map(|replica| replica.device.burn.clone())
            .collect();
        let Gradients { loss, tensors } = match share {
            Some(share) => share,
            None => {
                let mut tensors: Vec<Tensor<2>> = Vec::new();
                for value in self.values() {
                    tensors.push(Tensor::zeros(value.dims(), &devices[worker]));
                }
                Gradients { loss: 0.0, tensors }
            }
        };
        // All the sums are started before any is waited for.
        let sums: Vec<_> = tensors
            .into_iter()
            .map(|tensor| all_reduce(tensor, ReduceOperation::Sum, devices.clone()))
            .collect();
        Ok(Gradients {
            loss,
            tensors: sums.into_iter().map(|sum| sum.resolve()).collect(),
        })
    }
}
