//! The base's decoder is a download of its own, which a model that has replaced it does without.

use std::ops::Range;

use crate::{Part, Patch, Translator, error::Result, model::Checkpoint};

/// A decoder's bytes, and their places in the weights file.
pub struct Cut {
    pub bytes: Vec<u8>,
    pub places: Vec<Range<usize>>,
}

/// Leaves zeros where the decoder was in `weights`, and returns it if `translator` needs it. That is
/// the model of `weights` with `patches`.
pub fn cut_decoder(weights: &mut [u8], translator: &Translator, patches: &[Patch]) -> Result<Option<Cut>> {
    let checkpoint = Checkpoint::read(weights)?;
    let [whole, used] =
        [translator.config.build(&checkpoint, translator.device())?, translator.model.clone()].map(|mut model| {
            let decoder = model.parameters().into_iter().filter(|(part, ..)| *part == Part::Decoder);
            Vec::from_iter(decoder.map(|(.., matrix)| matrix.name().to_owned()))
        });
    let places = Vec::from_iter(whole.iter().filter_map(|name| checkpoint.bytes(name)).map(|bytes| {
        let start = bytes.as_ptr().addr() - weights.as_ptr().addr();
        start..start + bytes.len()
    }));
    let bytes = Vec::from_iter(places.iter().map(|place| &weights[place.clone()])).concat();
    places.iter().for_each(|place| weights[place.clone()].fill(0));
    let is_replaced = |name| patches.iter().flat_map(|patch| &patch.replacements).any(|new| new.header.weight == name);
    Ok((!used.into_iter().all(is_replaced)).then_some(Cut { bytes, places }))
}

impl Cut {
    /// `None` if it does not fit.
    pub fn paste_into(&self, weights: &mut [u8]) -> Option<()> {
        let mut rest = &self.bytes[..];
        for place in &self.places {
            weights.get_mut(place.clone())?.copy_from_slice(rest.split_off(..place.len())?);
        }
        Some(())
    }
}
