//! Applies a patch, a small file of changes to a model, to a translator. In this order, a patch may
//! change the vocabulary, replace whole weights, erase gender from rows of the embedding tables (an
//! *erasure*), and add to a weight the trained product of two thin matrices (an *adapter*).
//!
//! A *lineage* is a hash that identifies a model's weights, and a patch names the one that it fits.
//! The model has three embedding tables, which are *tied* while they are one weight under one name.

use doctora_core::{
    Patch, Table,
    error::{Error, Result},
    patch::{
        adapter::{Adapter, AdapterHeader},
        erasure::Erasure,
        replacement::{Replacement, ReplacementHeader, Values},
    },
    weights::Quantized,
};
use strum::VariantArray;

use super::{Translator, vocabulary};
use crate::{
    device::Device,
    model::{LowRank, Matrix, Parameter, Role, Transformer},
};

/// Changes `translator` in place, and may leave it half changed after an error. The caller,
/// [`Translator::with_patch`], has checked the patch's lineage and passes a copy.
pub(super) fn apply(patch: &Patch, translator: &mut Translator) -> Result<()> {
    translator.takes_marks |= patch.marks;
    if let Some(change) = &patch.vocabulary {
        vocabulary::apply(change, translator)?;
    }
    translator.lineage = patch.lineage_after();

    let model = &mut translator.model;
    let device = model.device.clone();
    for replacement in &patch.replacements {
        replace(replacement, model, &device)?;
    }
    for erasure in &patch.erasures {
        for &table in &erasure.tables {
            erase(erasure, model.table_mut(table), &device)?;
        }
        // Even tied tables are three separate `Matrix` values, so erasing one has left the others
        // alone, with no need to untie first. Now that they differ, each needs a name of its own,
        // or training and export would still take them for one weight.
        if erasure.tables.len() < Table::VARIANTS.len() {
            model.untie();
        }
    }
    let mut parameters = model.parameters();
    for adapter in &patch.adapters {
        adapt(adapter, &mut parameters, &device)?;
    }
    Ok(())
}

fn replace(replacement: &Replacement, model: &mut Transformer, device: &Device) -> Result<()> {
    let ReplacementHeader { ref weight, shape } = replacement.header;
    let [rows, columns] = shape;
    let places = matrices_named(model, weight);
    if places.is_empty() || places.iter().any(|place| place.shape() != shape) {
        return Err(Error::Patch(format!(
            "the model has no {weight} of {rows} by {columns}"
        )));
    }
    let matrix = match &replacement.values {
        Values::Floats(values) => {
            Matrix::dense(weight, device.floats(values.clone(), shape), device)
        }
        Values::Int8(Quantized { values, scales }) => {
            Matrix::quantized(weight, values, scales.clone(), device)
        }
    };
    for place in places {
        *place = matrix.clone();
    }
    Ok(())
}

/// The weights, or the rows added to them, that have this name. Tied tables give several.
fn matrices_named<'a>(model: &'a mut Transformer, name: &str) -> Vec<&'a mut Matrix> {
    let mut found = Vec::new();
    for Parameter { matrix, .. } in model.parameters() {
        if matrix.name() == name {
            found.push(matrix);
        } else if let Some(rows) = matrix.added_rows()
            && rows.name() == name
        {
            found.push(rows);
        }
    }
    found
}

/// Changes each chosen row `x` of the table to `x − (x − centre) · readᵀ · write`, and then adds
/// any shifts.
///
/// The rows of `read` are the directions along which a word's gender is measured, and `centre` is
/// the point from which it is measured. The rows of `write` are the directions in which the word is
/// then moved, until it measures zero.
fn erase(erasure: &Erasure, table: &mut Matrix, device: &Device) -> Result<()> {
    let vocabulary = erasure.chosen.len();
    let width = erasure.centre.len();
    if table.shape() != [vocabulary, width] {
        return Err(Error::Patch(format!(
            "it is for a table of {vocabulary} rows by {width}"
        )));
    }
    let rank = erasure.read.len() / width;
    let read = device.floats(erasure.read.clone(), [rank, width]);
    let centre = device.floats(erasure.centre.clone(), [width, 1]);
    let at_centre = device.multiply(read.clone(), centre); // [rank, 1]
    let at_rows = table.project(read, None); // [rank, vocabulary]

    // For each row `x`, this is `(centre − x) · readᵀ`: how far to move along each row of `write`.
    let amounts = at_centre - at_rows;
    let is_chosen = erasure.chosen.iter().map(|&chosen| f32::from(chosen));
    let chosen_amounts = amounts * device.floats(is_chosen.collect(), [1, vocabulary]);
    table.add(LowRank {
        up: chosen_amounts.transpose(),
        down: device.floats(erasure.write.clone(), [rank, width]),
    });

    if !erasure.shifted_rows.is_empty() {
        table.add(row_shifts(erasure, table.shape(), device));
    }
    Ok(())
}

/// The change to a table of this shape that adds each of the erasure's shifts to its own row. Only
/// Hard-Debias has shifts: it does not erase pairs such as "he" and "she", which must keep their
/// gender, but moves them until they differ in nothing else.
fn row_shifts(erasure: &Erasure, [vocabulary, width]: [usize; 2], device: &Device) -> LowRank {
    let count = erasure.shifted_rows.len();
    let mut one_hot = vec![0.0; vocabulary * count];
    for (shift, &row) in erasure.shifted_rows.iter().enumerate() {
        one_hot[row as usize * count + shift] = 1.0;
    }
    LowRank {
        up: device.floats(one_hot, [vocabulary, count]),
        down: device.floats(erasure.shifts.clone(), [count, width]),
    }
}

/// Adds the adapter's `up · down` to the projection that it names.
pub(crate) fn adapt(
    adapter: &Adapter,
    parameters: &mut [Parameter],
    device: &Device,
) -> Result<()> {
    let AdapterHeader {
        ref weight,
        outputs,
        inputs,
        rank,
    } = adapter.header;
    let named = parameters
        .iter_mut()
        .find(|parameter| parameter.role == Role::Projection && parameter.matrix.name() == weight);
    match named {
        Some(Parameter { matrix, .. }) if matrix.shape() == [outputs, inputs] => {
            matrix.merge(LowRank {
                up: device.floats(adapter.up.clone(), [outputs, rank]),
                down: device.floats(adapter.down.clone(), [rank, inputs]),
            });
            Ok(())
        }
        _ => Err(Error::Patch(format!(
            "the model has no {weight} of {outputs} by {inputs}"
        ))),
    }
}
