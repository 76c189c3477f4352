//! Every weight of a model by name, for patching, training and export.

use doctora_core::settings::Part;

use super::{
    Matrix, ProductType, Transformer,
    attention::Attention,
    layers::{FeedForward, Norm, Projection, Residual},
    positions::Positions,
};
use crate::device::Device;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Projection,
    /// A bias or a gain, which checkpoints store with one dimension.
    Vector,
    /// Token or position embeddings, or the output's bias.
    Table,
}

/// One weight of a model.
pub struct Parameter<'a> {
    pub part: Part,
    pub role: Role,
    pub matrix: &'a mut Matrix,
}

impl Transformer {
    /// Every weight, part by part. Tied tables come several times under one name. If the decoder
    /// has a vocabulary of its own, its table counts as part of the decoder, not of the embeddings.
    ///
    /// Training draws its random numbers and sums its gradients in this order.
    pub fn parameters(&mut self) -> Vec<Parameter<'_>> {
        let mut encoder = Collector::new(Part::Encoder);
        encoder.add_positions(&mut self.encoder.positions);
        if let Some(norm) = &mut self.encoder.final_norm {
            encoder.add_norm(norm);
        }
        for layer in &mut self.encoder.layers {
            encoder.add_self_attention(&mut layer.self_attention);
            encoder.add_feed_forward(&mut layer.feed_forward);
        }

        let mut decoder = Collector::new(Part::Decoder);
        let mut memory = Collector::new(Part::Memory);
        decoder.add_positions(&mut self.decoder.positions);
        if let Some(norm) = &mut self.decoder.final_norm {
            decoder.add_norm(norm);
        }
        for layer in &mut self.decoder.layers {
            decoder.add_self_attention(&mut layer.self_attention);
            let cross_attention = &mut layer.cross_attention.sublayer;
            decoder.add_projection(&mut cross_attention.query);
            decoder.add_projection(&mut cross_attention.output);
            memory.add_projection(&mut cross_attention.key);
            memory.add_projection(&mut cross_attention.value);
            decoder.add_norm(&mut layer.cross_attention.norm);
            decoder.add_feed_forward(&mut layer.feed_forward);
        }

        let mut embeddings = Collector::new(Part::Embeddings);
        embeddings.add(Role::Table, &mut self.encoder.table);
        let target_owner = if self.has_target_table {
            &mut decoder
        } else {
            &mut embeddings
        };
        target_owner.add(Role::Table, &mut self.decoder.table);
        target_owner.add(Role::Table, &mut self.output_table);
        if let Some(bias) = &mut self.output_bias {
            target_owner.add(Role::Table, bias);
        }

        let parts = [embeddings, encoder, decoder, memory];
        parts.into_iter().flat_map(|part| part.found).collect()
    }

    /// Makes every matrix of floats multiply in `product_type`.
    pub fn multiply_in(&mut self, product_type: ProductType) {
        for Parameter { matrix, .. } in self.parameters() {
            matrix.product_type = product_type;
            if let Some(added_rows) = matrix.added_rows() {
                added_rows.product_type = product_type;
            }
        }
    }

    /// The names of one part's weights.
    pub fn names_in(&self, part: Part) -> Vec<String> {
        let mut names = Vec::new();
        // `parameters` needs a mutable model. A clone is cheap, as it shares the weights' storage.
        for parameter in self.clone().parameters() {
            if parameter.part == part {
                names.push(parameter.matrix.name().to_owned());
            }
        }
        names
    }

    /// The same model on another device, in f32.
    pub fn copied_to(&self, device: &Device) -> Self {
        let mut copy = Self {
            device: device.clone(),
            ..self.clone()
        };
        for Parameter { matrix, .. } in copy.parameters() {
            *matrix = matrix.copied_to(device);
        }
        copy
    }
}

/// Gathers the weights of one part.
struct Collector<'a> {
    part: Part,
    found: Vec<Parameter<'a>>,
}

impl<'a> Collector<'a> {
    fn new(part: Part) -> Self {
        Self {
            part,
            found: Vec::new(),
        }
    }

    fn add(&mut self, role: Role, matrix: &'a mut Matrix) {
        let part = self.part;
        self.found.push(Parameter { part, role, matrix });
    }

    fn add_positions(&mut self, positions: &'a mut Positions) {
        if let Positions::Relative { table, .. } = positions {
            self.add(Role::Table, table);
        }
    }

    fn add_self_attention(&mut self, residual: &'a mut Residual<Attention>) {
        let attention = &mut residual.sublayer;
        attention.stacked = Default::default();
        self.add_projection(&mut attention.query);
        self.add_projection(&mut attention.key);
        self.add_projection(&mut attention.value);
        self.add_projection(&mut attention.output);
        self.add_norm(&mut residual.norm);
    }

    fn add_feed_forward(&mut self, residual: &'a mut Residual<FeedForward>) {
        let network = &mut residual.sublayer;
        self.add_projection(&mut network.input);
        self.add_projection(&mut network.output);
        if let Some(gated) = &mut network.gated {
            self.add_projection(gated);
        }
        self.add_norm(&mut residual.norm);
    }

    fn add_projection(&mut self, projection: &'a mut Projection) {
        self.add(Role::Projection, &mut projection.weight);
        if let Some(bias) = &mut projection.bias {
            self.add(Role::Vector, bias);
        }
    }

    fn add_norm(&mut self, norm: &'a mut Norm) {
        self.add(Role::Vector, &mut norm.gain);
        if let Some(bias) = &mut norm.bias {
            self.add(Role::Vector, bias);
        }
    }
}
