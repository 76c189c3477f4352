//! The product of two matrices, of which the second may be int8. Each *line* of the left one meets
//! each line of the right one, and the sum runs along their *depth*.
//!
//! A cube makes a square *tile* of the output. It goes through the depth a *slab* at a time, which
//! its units copy into shared memory together. Each unit sums one or four blocks of 4 by 4.

use burn::tensor::Shape;
use cubecl::prelude::*;

use super::{
    buffer::{Buffer, Four, UNITS, full_cube},
    packed::{Packed, integer, scale_of},
    rows::sum_rows,
};

/// The units of a cube stand in a square with this side.
const SIDE: usize = 16;
/// The depth of a slab. Two slabs of the large tile fill the shared memory that WebGPU promises.
const SLAB: usize = 16;
/// The side of a tile in which each unit sums one block. The large tile's side is twice this.
const SMALL_TILE: usize = 4 * SIDE;
/// About this many cubes keep a large GPU busy.
const BUSY_CUBES: usize = 256;
/// A product that is deeper than this, such as a weight's gradient, may be summed in parts.
const DEEP: usize = 2048;
const LEAST_PART_DEPTH: usize = 256;

/// One side of a product.
#[derive(Clone)]
pub(super) struct Factor {
    values: Buffer,
    /// Its rows and columns, as they are stored.
    shape: [usize; 2],
    /// How many 32-bit words a stored row takes.
    pitch: usize,
    is_packed: bool,
    /// Whether its lines are the stored columns, and not the rows.
    is_transposed: bool,
}

impl Factor {
    /// `values`, whatever its shape, as rows of this many columns.
    pub fn floats(values: &Buffer, columns: usize) -> Self {
        Self {
            values: values.clone(),
            shape: [values.size() / columns, columns],
            pitch: columns,
            is_packed: false,
            is_transposed: false,
        }
    }

    pub fn packed(weights: &Packed) -> Self {
        Self {
            values: weights.buffer(),
            shape: weights.shape(),
            pitch: weights.pitch(),
            is_packed: true,
            is_transposed: false,
        }
    }

    pub fn transposed(&self) -> Self {
        Self {
            is_transposed: !self.is_transposed,
            ..self.clone()
        }
    }

    pub fn lines(&self) -> usize {
        self.shape[usize::from(self.is_transposed)]
    }

    pub fn depth(&self) -> usize {
        self.shape[usize::from(!self.is_transposed)]
    }

    fn layout(&self) -> LayoutLaunch {
        LayoutLaunch::new(self.lines(), self.pitch, u32::from(self.is_transposed))
    }
}

/// `left · rightᵀ + addend`, which has `[left.lines(), right.lines()]` values in this `shape`.
/// `addend` has as many, or one row of them.
pub(super) fn product(
    left: &Factor,
    right: &Factor,
    addend: Option<&Buffer>,
    shape: Shape,
) -> Buffer {
    let [rows, columns] = [left.lines(), right.lines()];
    let depth = left.depth();
    let most_parts = if depth > DEEP && addend.is_none() {
        depth / LEAST_PART_DEPTH
    } else {
        1
    };
    let tiles = |side: usize| rows.div_ceil(side) * columns.div_ceil(side);
    // The large tile reads half as much for each sum, but makes a quarter as many cubes.
    let is_large =
        rows.min(columns) > SMALL_TILE && tiles(2 * SMALL_TILE) * most_parts >= BUSY_CUBES / 2;
    let blocks = if is_large { 2 } else { 1 };
    let side = blocks * SMALL_TILE;
    let parts = (BUSY_CUBES / tiles(side)).clamp(1, most_parts);

    let output = match parts {
        1 => left.values.empty(shape.clone()),
        _ => left.values.empty([parts, rows, columns]),
    };
    let addend_rows = addend.map_or(0, |addend| addend.size() / columns);
    let [across, down] = [columns, rows].map(|lines| lines.div_ceil(side) as u32);
    product_kernel::launch(
        output.client(),
        CubeCount::Static(across, down, parts as u32),
        full_cube(),
        left.values.arg(),
        right.values.arg(),
        addend.unwrap_or(&left.values).arg(),
        output.arg(),
        left.layout(),
        right.layout(),
        depth,
        depth.div_ceil(parts).next_multiple_of(SLAB),
        addend_rows,
        blocks,
        right.is_packed,
    );
    match parts {
        1 => output,
        _ => sum_rows(&output, shape),
    }
}

#[derive(CubeLaunch, CubeType)]
struct Layout {
    lines: usize,
    pitch: usize,
    is_transposed: u32,
}

/// The values of four lines from `first_line` on, at one depth. They are 0 from `end` on. Those of
/// lines that do not exist are never used.
#[cube]
fn load(
    values: &[u32],
    layout: &Layout,
    first_line: usize,
    depth: usize,
    end: usize,
    #[comptime] is_packed: bool,
) -> Four {
    let is_transposed = layout.is_transposed != 0;
    let mut loaded = Four::new(0.0f32);
    #[unroll]
    for place in 0..4usize {
        let row = select(is_transposed, depth, first_line + place);
        let column = select(is_transposed, first_line + place, depth);
        let start = row * layout.pitch;
        let value = if is_packed {
            let word = values[start + column / 4];
            integer(word, (column % 4) as u32) * scale_of(values, row, layout.pitch)
        } else {
            f32::reinterpret(values[start + column])
        };
        loaded.insert(place, select(depth < end, value, 0.0f32));
    }
    loaded
}

/// The place in a slab that one unit copies: a depth, and a *group* of four lines.
#[derive(CubeType)]
struct Share {
    depth: usize,
    group: usize,
}

/// Neighbouring units get neighbours in memory. A unit copies one share for each of its `blocks`.
#[cube]
fn share(layout: &Layout, turn: usize, #[comptime] blocks: usize) -> Share {
    let groups = blocks * SIDE;
    let index = turn * UNITS + UNIT_POS as usize;
    let is_transposed = layout.is_transposed != 0;
    Share {
        depth: select(is_transposed, index / groups, index % SLAB),
        group: select(is_transposed, index % groups, index / SLAB),
    }
}

/// Where a group lies in shared memory. The groups are in another order at each depth, so that
/// units which write the same group at different depths do not wait for one bank of that memory.
#[cube]
fn in_slab(depth: usize, group: usize, #[comptime] blocks: usize) -> usize {
    depth * blocks * SIDE + (group ^ (depth % 8))
}

/// A unit sums `blocks` by `blocks` blocks. The addend has `addend_rows` rows, which may be 0.
#[cube(launch)]
fn product_kernel(
    left: &[u32],
    right: &[u32],
    addend: &[f32],
    output: &mut [f32],
    left_layout: &Layout,
    right_layout: &Layout,
    depth: usize,
    part_depth: usize,
    addend_rows: usize,
    #[comptime] blocks: usize,
    #[comptime] is_packed: bool,
) {
    let first_row = CUBE_POS_Y as usize * blocks * SMALL_TILE;
    let first_column = CUBE_POS_X as usize * blocks * SMALL_TILE;
    let part = CUBE_POS_Z as usize;
    let start = part * part_depth;
    let end = (start + part_depth).min(depth);
    let own_down = UNIT_POS as usize / SIDE;
    let own_across = UNIT_POS as usize % SIDE;

    let mut left_slab = Shared::<[Four]>::new_slice(comptime![SLAB * SIDE * blocks]);
    let mut right_slab = Shared::<[Four]>::new_slice(comptime![SLAB * SIDE * blocks]);
    let mut next_left = Array::<Four>::new(blocks);
    let mut next_right = Array::<Four>::new(blocks);
    // `[blocks down, 4 rows, blocks across]`
    let mut sums = Array::<Four>::new(comptime![4 * blocks * blocks]);
    #[unroll]
    for index in 0..comptime![4 * blocks * blocks] {
        sums[index] = Four::new(0.0f32);
    }

    // Each round reads a slab from main memory, and meanwhile sums the one before it.
    for at in range_stepped(start, end + SLAB, SLAB) {
        #[unroll]
        for turn in 0..blocks {
            let own = share(left_layout, turn, blocks);
            let line = first_row + 4 * own.group;
            next_left[turn] = load(left, left_layout, line, at + own.depth, end, false);
            let own = share(right_layout, turn, blocks);
            let line = first_column + 4 * own.group;
            next_right[turn] = load(right, right_layout, line, at + own.depth, end, is_packed);
        }
        if at > start {
            #[unroll]
            for step in 0..SLAB {
                #[unroll]
                for down in 0..blocks {
                    let lefts = left_slab[in_slab(step, down * SIDE + own_down, blocks)];
                    #[unroll]
                    for across in 0..blocks {
                        let rights = right_slab[in_slab(step, across * SIDE + own_across, blocks)];
                        #[unroll]
                        for row in 0..4usize {
                            let index = (4 * down + row) * blocks + across;
                            sums[index] = fma(Four::new(lefts.extract(row)), rights, sums[index]);
                        }
                    }
                }
            }
        }
        sync_cube();
        #[unroll]
        for turn in 0..blocks {
            let own = share(left_layout, turn, blocks);
            left_slab[in_slab(own.depth, own.group, blocks)] = next_left[turn];
            let own = share(right_layout, turn, blocks);
            right_slab[in_slab(own.depth, own.group, blocks)] = next_right[turn];
        }
        sync_cube();
    }

    let rows = left_layout.lines;
    let columns = right_layout.lines;
    #[unroll]
    for index in 0..comptime![4 * blocks * blocks] {
        let down = index / (4 * blocks);
        let row = first_row + 4 * (down * SIDE + own_down) + index / blocks % 4;
        let first = first_column + 4 * (index % blocks * SIDE + own_across);
        let values = sums[index];
        if row < rows {
            for column in first..(first + 4).min(columns) {
                let mut value = values.extract_dynamic(column - first);
                if addend_rows > 0 {
                    value += addend[row.min(addend_rows - 1) * columns + column];
                }
                output[(part * rows + row) * columns + column] = value;
            }
        }
    }
}
