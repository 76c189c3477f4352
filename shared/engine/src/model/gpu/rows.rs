//! Sums of a matrix's rows, and picking rows with a quick backward pass. Burn's own gradient of
//! `select` adds the rows up one after the other.

use burn::tensor::{Shape, Tensor as Burn};
use cubecl::prelude::*;

use super::buffer::{Buffer, Source, cubes_for, finish, full_cube};
use crate::device::Device;

/// The most rows that one unit adds up.
const RUN: usize = 128;

/// The sum of the rows of `values`, each of which is as large as `shape`.
pub(super) fn sum_rows(values: &Buffer, shape: Shape) -> Buffer {
    let width = shape.num_elements();
    let rows = values.size() / width;
    let runs = rows.div_ceil(RUN);
    let sums = match runs {
        1 => values.empty(shape.clone()),
        _ => values.empty([runs, width]),
    };
    sum_kernel::launch(
        sums.client(),
        cubes_for(sums.size()),
        full_cube(),
        values.arg(),
        sums.arg(),
        rows,
        width,
    );
    match runs {
        1 => sums,
        _ => sum_rows(&sums, shape),
    }
}

#[cube(launch)]
fn sum_kernel(values: &[f32], sums: &mut [f32], rows: usize, width: usize) {
    let first_row = ABSOLUTE_POS / width * RUN;
    if first_row < rows {
        let mut sum = 0.0f32;
        for row in first_row..(first_row + RUN).min(rows) {
            sum += values[row * width + ABSOLUTE_POS % width];
        }
        sums[ABSOLUTE_POS] = sum;
    }
}

/// These rows of `table`, which may repeat.
pub fn select_rows(table: &Burn<2>, rows: Vec<usize>, device: &Device) -> Burn<2> {
    let shape = table.dims();
    let indices = device.indices(rows.iter().copied());
    let picked = Buffer::of(table).tensor::<2>().select(0, indices);
    let device = device.clone();
    finish(
        [Source::of(table)],
        Buffer::of(&picked),
        move |gradient, _| [Some(gather_gradient(&gradient, &rows, shape, &device))],
    )
}

/// For each row of a table of this `shape`, the sum of the gradients of its copies.
fn gather_gradient(
    gradient: &Buffer,
    rows: &[usize],
    shape: [usize; 2],
    device: &Device,
) -> Buffer {
    let [table_rows, width] = shape;
    let mut copies: Vec<usize> = (0..rows.len()).collect();
    copies.sort_by_key(|&copy| rows[copy]);
    // The copies of row `n` are `copies[starts[n]..starts[n + 1]]`.
    let starts = (0..=table_rows).map(|row| copies.partition_point(|&copy| rows[copy] < row));
    let starts = Buffer::of_integers(&device.indices(starts));

    let sums = gradient.empty(shape);
    gather_kernel::launch(
        sums.client(),
        cubes_for(sums.size()),
        full_cube(),
        gradient.arg(),
        starts.arg(),
        Buffer::of_integers(&device.indices(copies)).arg(),
        sums.arg(),
        table_rows,
        width,
    );
    sums
}

#[cube(launch)]
fn gather_kernel(
    gradient: &[f32],
    starts: &[u32],
    copies: &[u32],
    sums: &mut [f32],
    rows: usize,
    width: usize,
) {
    let row = ABSOLUTE_POS / width;
    if row < rows {
        let mut sum = 0.0f32;
        for place in starts[row] as usize..starts[row + 1] as usize {
            sum += gradient[copies[place] as usize * width + ABSOLUTE_POS % width];
        }
        sums[ABSOLUTE_POS] = sum;
    }
}
