//! The product of two matrices, of which the second may be int8. Each *line* of the left one meets
//! each line of the right one, and the sum runs along their *depth*.
//!
//! A cube makes a square *tile* of the output. It goes through the depth a *slab* at a time, which
//! its units copy into shared memory together, each a *block* of 4 by 4 values. Each unit then sums
//! one or four blocks of the tile.

use burn::tensor::{Shape, Tensor as Burn};
use cubecl::prelude::*;

use super::{
    buffer::{Buffer, Four, full_cube},
    packed::{Packed, integers},
    rows::sum_rows,
};

/// Four neighbouring words, as they lie in memory.
type Words = Vector<u32, Const<4>>;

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
    /// From one stored row to the next, in words if it is packed, and else in fours of floats.
    pitch: usize,
    is_packed: bool,
    /// Whether its lines are the stored columns, and not the rows.
    is_transposed: bool,
}

impl Factor {
    /// `values`, whatever its shape, as rows of this many columns.
    pub fn floats(values: &Buffer, columns: usize) -> Self {
        Self {
            values: in_fours(values, columns),
            shape: [values.size() / columns, columns],
            pitch: columns.div_ceil(4),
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
        LayoutLaunch::new(self.pitch, u32::from(self.is_transposed))
    }
}

/// `values`, with zeros after each row where its `columns` do not fill whole fours.
fn in_fours(values: &Buffer, columns: usize) -> Buffer {
    let missing = columns.next_multiple_of(4) - columns;
    if missing == 0 {
        return values.clone();
    }
    let rows = values.size() / columns;
    let matrix = values.reshaped([rows, columns].into()).tensor::<2>();
    let zeros = Burn::zeros([rows, missing], &matrix.device());
    Buffer::of(&Burn::cat(vec![matrix, zeros], 1))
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

    let width = columns.next_multiple_of(4);
    let mut output = left.values.empty([parts * rows, width]);
    let addend = addend.map(|addend| in_fours(addend, columns));
    let addend_rows = addend.as_ref().map_or(0, |addend| addend.size() / width);
    let [across, down] = [columns, rows].map(|lines| lines.div_ceil(side) as u32);
    let part_depth = depth.div_ceil(parts).next_multiple_of(SLAB);
    product_kernel::launch(
        output.client(),
        CubeCount::Static(across, down, parts as u32),
        full_cube(),
        left.values.arg(),
        right.values.arg(),
        right.values.arg(),
        addend.as_ref().unwrap_or(&left.values).arg(),
        output.arg(),
        left.layout(),
        right.layout(),
        SizesLaunch::new(rows, width / 4, depth, part_depth, addend_rows),
        blocks,
        right.is_packed,
    );
    if parts > 1 {
        output = sum_rows(&output, [rows, width].into());
    }
    if width > columns {
        output = Buffer::of(&output.tensor::<2>().narrow(1, 0, columns));
    }
    output.reshaped(shape)
}

#[derive(CubeLaunch, CubeType)]
struct Layout {
    pitch: usize,
    is_transposed: u32,
}

#[derive(CubeLaunch, CubeType)]
struct Sizes {
    rows: usize,
    /// Of the output, in fours of floats.
    width: usize,
    depth: usize,
    part_depth: usize,
    /// It is 0 if there is no addend.
    addend_rows: usize,
}

/// The block of each slab that one unit copies.
#[derive(CubeType)]
struct Share {
    is_right: bool,
    is_transposed: bool,
    pitch: usize,
    /// Its first line in the whole factor.
    line: usize,
    /// Its place in the slab: which four lines, and its first depth.
    group: usize,
    depth: usize,
}

/// The first units copy the left slab, and as many after them the right one. Neighbouring units
/// get neighbours in memory.
#[cube]
fn own_share(left: &Layout, right: &Layout, #[comptime] groups: usize) -> Share {
    let is_right = UNIT_POS as usize >= groups * SLAB / 4;
    let index = UNIT_POS as usize % (groups * SLAB / 4);
    let is_transposed = select(is_right, right.is_transposed, left.is_transposed) != 0;
    let group = select(is_transposed, index % groups, index / (SLAB / 4));
    let tile = select(is_right, CUBE_POS_X, CUBE_POS_Y) as usize;
    Share {
        is_right,
        is_transposed,
        pitch: select(is_right, right.pitch, left.pitch),
        line: 4 * (tile * groups + group),
        group,
        depth: 4 * select(is_transposed, index / groups, index % (SLAB / 4)),
    }
}

/// Reads four stored rows of a block. A packed row gives its word and its scale. Nothing is done
/// with the values here, so that the unit need not wait for them. A block may reach beyond its buffer.
#[cube]
fn fetch(
    left: &[Words],
    right: &[Words],
    packed: &[u32],
    share: &Share,
    slab_start: usize,
    block: &mut Array<Words>,
    #[comptime] is_packed: bool,
) {
    let depth = slab_start + share.depth;
    let first = select(share.is_transposed, depth, share.line) * share.pitch;
    let four = select(share.is_transposed, share.line, depth) / 4;
    #[unroll]
    for row in 0..4usize {
        let start = first + row * share.pitch;
        if !share.is_right {
            block[row] = left[(start + four).min(left.len() - 1)];
        } else if is_packed {
            let last = packed.len() - 1;
            let mut words = Words::new(packed[(start + four).min(last)]);
            words.insert(1usize, packed[(start + share.pitch - 1).min(last)]);
            block[row] = words;
        } else {
            block[row] = right[(start + four).min(right.len() - 1)];
        }
    }
}

/// Puts a fetched block into its slab, with zeros from the depth `end` on. The values of lines that
/// do not exist are never used.
#[cube]
fn store(
    block: &Array<Words>,
    share: &Share,
    slab_start: usize,
    end: usize,
    slabs: &mut [Four],
    #[comptime] groups: usize,
    #[comptime] is_packed: bool,
) {
    let mut rows = Array::<Four>::new(4usize);
    #[unroll]
    for row in 0..4usize {
        let words = block[row];
        rows[row] = Four::reinterpret(words);
        if comptime![is_packed] && share.is_right {
            let scale = f32::reinterpret(words.extract(1usize));
            rows[row] = integers(words.extract(0usize)) * Four::new(scale);
        }
    }
    #[unroll]
    for step in 0..4usize {
        let mut lines = rows[step];
        if !share.is_transposed {
            #[unroll]
            for line in 0..4usize {
                lines.insert(line, rows[line].extract(step));
            }
        }
        let depth = share.depth + step;
        let place = in_slab(share.is_right, depth, share.group, groups);
        slabs[place] = select(slab_start + depth < end, lines, Four::new(0.0f32));
    }
}

/// Where four lines lie in shared memory. They are in another order at every fourth depth, so that
/// units which write at once do not wait for one bank of that memory.
#[cube]
fn in_slab(is_right: bool, depth: usize, group: usize, #[comptime] groups: usize) -> usize {
    (usize::cast_from(is_right) * SLAB + depth) * groups + (group ^ (depth / 4 * 2))
}

/// A unit sums `blocks` by `blocks` blocks. `right` and `packed` are one buffer.
#[cube(launch)]
fn product_kernel(
    left: &[Words],
    right: &[Words],
    packed: &[u32],
    addend: &[Four],
    output: &mut [Four],
    left_layout: &Layout,
    right_layout: &Layout,
    sizes: &Sizes,
    #[comptime] blocks: usize,
    #[comptime] is_packed: bool,
) {
    let groups = comptime![blocks * SIDE];
    let start = CUBE_POS_Z as usize * sizes.part_depth;
    let end = (start + sizes.part_depth).min(sizes.depth);
    let share = own_share(left_layout, right_layout, groups);
    let has_share = (UNIT_POS as usize) < 2 * groups * SLAB / 4;
    // Four neighbouring units stand in a square, since shared memory serves a pair that reads one
    // place as quickly as a single unit.
    let unit = UNIT_POS as usize;
    let own_down = unit / 32 * 2 + unit / 2 % 2;
    let own_across = unit % 32 / 4 * 2 + unit % 2;

    let mut slabs = Shared::<[Four]>::new_slice(comptime![2 * SLAB * groups]);
    let mut block = Array::<Words>::new(4usize);
    // `[blocks down, 4 rows, blocks across]`
    let mut sums = Array::<Four>::new(comptime![4 * blocks * blocks]);
    #[unroll]
    for index in 0..comptime![4 * blocks * blocks] {
        sums[index] = Four::new(0.0f32);
    }

    fetch(left, right, packed, &share, start, &mut block, is_packed);
    for at in range_stepped(start, end, SLAB) {
        if has_share {
            store(&block, &share, at, end, &mut slabs, groups, is_packed);
        }
        sync_cube();
        // The next slab arrives while this one is summed.
        if has_share {
            fetch(
                left,
                right,
                packed,
                &share,
                at + SLAB,
                &mut block,
                is_packed,
            );
        }
        #[unroll]
        for step in 0..SLAB {
            #[unroll]
            for down in 0..blocks {
                let lefts = slabs[in_slab(false, step, own_down, groups) + down * SIDE];
                #[unroll]
                for across in 0..blocks {
                    let rights = slabs[in_slab(true, step, own_across, groups) + across * SIDE];
                    #[unroll]
                    for row in 0..4usize {
                        let index = (4 * down + row) * blocks + across;
                        sums[index] = fma(Four::new(lefts.extract(row)), rights, sums[index]);
                    }
                }
            }
        }
        sync_cube();
    }

    #[unroll]
    for index in 0..comptime![4 * blocks * blocks] {
        let group_down = CUBE_POS_Y as usize * groups + index / (4 * blocks) * SIDE + own_down;
        let row = 4 * group_down + index / blocks % 4;
        let four = CUBE_POS_X as usize * groups + index % blocks * SIDE + own_across;
        if row < sizes.rows && four < sizes.width {
            let mut values = sums[index];
            if sizes.addend_rows > 0 {
                values += addend[row.min(sizes.addend_rows - 1) * sizes.width + four];
            }
            output[(CUBE_POS_Z as usize * sizes.rows + row) * sizes.width + four] = values;
        }
    }
}
