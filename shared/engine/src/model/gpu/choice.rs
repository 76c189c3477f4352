//! Chooses the next tokens on a GPU, so that their scores (logits) need not be copied from it. Each
//! cube takes one translation's row of logits, which has a *column* for each token of a shortlist.

use burn::tensor::{Int, Tensor as Burn};
use cubecl::prelude::*;

use super::{
    buffer::{Buffer, Four, UNITS, full_cube},
    packed::{Packed, unpack},
};
use crate::device::Device;

/// In place of a column's token: it may not be written, but has its share of the probability.
const BANNED: i32 = -1;
/// In place of a column's token: its probability goes to the others.
const IMPOSSIBLE: i32 = -2;
/// Below every logit. Shaders need not support infinity.
const LOWEST: f32 = -1e30;
const HIGHEST: f32 = 1e30;
/// The units' results are brought together in this many teams, of this many units each.
const TEAM: usize = 16;

/// The tokens that each row may choose from. The kernels give a token as a float, which is exact in
/// any vocabulary, and a negative one where no token has a finite logit.
pub struct Ballot {
    /// For each column, its token, or why there is none.
    tokens: Buffer,
    /// `[rows, copied]`: whether a row's own source has the token of one of the first columns.
    owned: Buffer,
    copied: usize,
}

impl Ballot {
    /// `tokens` has each column's token. `allowed` says of every token whether it may be written.
    pub fn new(
        tokens: impl Iterator<Item = u32>,
        allowed: &[bool],
        impossible: Option<u32>,
        device: &Device,
    ) -> Self {
        let entry = |token: u32| match token {
            _ if Some(token) == impossible => IMPOSSIBLE,
            _ if allowed[token as usize] => token as i32,
            _ => BANNED,
        };
        let entries: Vec<i32> = tokens.map(entry).collect();
        let tokens = Buffer::of_integers(&Burn::<1, Int>::from_data(&entries[..], &device.burn));
        Self {
            owned: tokens.clone(),
            tokens,
            copied: 0,
        }
    }

    /// This ballot for rows with these `sources`, which may have the `copied` tokens of the first
    /// columns only if their source does.
    pub fn for_sources(&self, sources: &[&[u32]], copied: &[u32], device: &Device) -> Self {
        let mut owned = self.owned.clone();
        if !copied.is_empty() {
            let mut flags = vec![0; sources.len() * copied.len()];
            for (row, source) in flags.chunks_mut(copied.len()).zip(sources) {
                for column in source.iter().flat_map(|token| copied.binary_search(token)) {
                    row[column] = 1;
                }
            }
            owned = Buffer::of_integers(&device.indices(flags));
        }
        Self {
            tokens: self.tokens.clone(),
            owned,
            copied: copied.len(),
        }
    }

    /// Writes each row's best token into column `step` of `history`, which is `[rows, steps]`. With
    /// a `table` that has a row for each column, it returns the chosen rows, which spares a dispatch.
    pub fn choose(
        &self,
        logits: &Burn<2>,
        history: &Buffer,
        step: usize,
        table: Option<&Packed>,
    ) -> Option<Burn<2>> {
        let [rows, columns] = logits.dims();
        let width = table.map_or(4, |table| table.shape()[1]);
        let embeddings = history.empty([rows, width]);
        choice_kernel::launch(
            history.client(),
            CubeCount::Static(rows as u32, 1, 1),
            full_cube(),
            Buffer::of(logits).arg(),
            self.tokens.arg(),
            self.owned.arg(),
            table.map_or(self.tokens.clone(), Packed::buffer).arg(),
            history.arg(),
            embeddings.arg(),
            ColumnsLaunch::new(columns, self.copied),
            step,
            history.size() / rows,
            table.map_or(0, |_| width / 4),
        );
        table.map(|_| embeddings.tensor())
    }

    /// `[rows, count, 2]`: each row's best tokens, best first, and their log-probabilities.
    pub fn rank(&self, logits: &Burn<2>, count: usize) -> Burn<3> {
        let [rows, columns] = logits.dims();
        let ranked = self.tokens.empty([rows, count, 2]);
        ranking_kernel::launch(
            ranked.client(),
            CubeCount::Static(rows as u32, 1, 1),
            full_cube(),
            Buffer::of(logits).arg(),
            self.tokens.arg(),
            self.owned.arg(),
            ranked.arg(),
            ColumnsLaunch::new(columns, self.copied),
            count,
        );
        ranked.tensor()
    }

    /// The log-probability of the token in one of `wanted` columns for each row.
    pub fn log_probabilities(&self, logits: &Burn<2>, wanted: &Burn<1, Int>) -> Burn<1> {
        let [rows, columns] = logits.dims();
        let found = self.tokens.empty([rows]);
        probability_kernel::launch(
            found.client(),
            CubeCount::Static(rows as u32, 1, 1),
            full_cube(),
            Buffer::of(logits).arg(),
            self.tokens.arg(),
            self.owned.arg(),
            Buffer::of_integers(wanted).arg(),
            found.arg(),
            ColumnsLaunch::new(columns, self.copied),
        );
        found.tensor()
    }
}

#[derive(CubeLaunch, CubeType)]
struct Columns {
    count: usize,
    copied: usize,
}

/// A column, or -1 for none, with its logit.
#[derive(CubeType)]
struct Found {
    logit: f32,
    column: i32,
}

/// What a column holds for this cube's row.
#[cube]
fn entry(tokens: &[i32], owned: &[u32], columns: &Columns, column: usize) -> i32 {
    let is_foreign = column < columns.copied && owned[CUBE_POS * columns.copied + column] == 0;
    select(is_foreign, IMPOSSIBLE, tokens[column])
}

#[cube]
fn token_at(tokens: &[i32], column: i32) -> f32 {
    f32::cast_from(select(
        column < 0,
        column,
        tokens[column.max(0i32) as usize],
    ))
}

/// Among equal logits, the first column comes first, as on the CPU.
#[cube]
fn is_ahead(logit: f32, column: i32, other_logit: f32, other_column: i32) -> bool {
    logit > other_logit || (logit == other_logit && column < other_column)
}

/// The best of [`TEAM`] entries of shared memory, from `first` on and `stride` apart.
#[cube]
fn best_in_team(logits: &[f32], columns: &[i32], first: usize, stride: usize) -> Found {
    let mut logit = logits[first];
    let mut column = columns[first];
    for member in 1..TEAM {
        let place = first + member * stride;
        if is_ahead(logits[place], columns[place], logit, column) {
            logit = logits[place];
            column = columns[place];
        }
    }
    Found { logit, column }
}

/// The row's best column that may be written, and that comes after the given logit and column.
#[cube]
fn best_after(
    logits: &[f32],
    tokens: &[i32],
    owned: &[u32],
    columns: &Columns,
    last_logit: f32,
    last_column: i32,
) -> Found {
    let unit = UNIT_POS as usize;
    let mut best_logit = f32::new(LOWEST);
    let mut best_column = (-1i32).runtime();
    for column in range_stepped(unit, columns.count, UNITS) {
        let logit = logits[CUBE_POS * columns.count + column];
        if logit > best_logit
            && is_ahead(last_logit, last_column, logit, column as i32)
            && entry(tokens, owned, columns, column) >= 0
        {
            best_logit = logit;
            best_column = column as i32;
        }
    }

    let mut best_logits = Shared::<[f32]>::new_slice(UNITS);
    let mut best_columns = Shared::<[i32]>::new_slice(UNITS);
    best_logits[unit] = best_logit;
    best_columns[unit] = best_column;
    sync_cube();
    if unit < TEAM {
        let of_team = best_in_team(&best_logits, &best_columns, unit, TEAM);
        best_logits[unit] = of_team.logit;
        best_columns[unit] = of_team.column;
    }
    sync_cube();
    let found = best_in_team(&best_logits, &best_columns, 0usize, 1usize);
    sync_cube();
    found
}

/// The table has a row for each column, with `words` words of weights; 0 if there is no table.
#[cube(launch)]
fn choice_kernel(
    logits: &[f32],
    tokens: &[i32],
    owned: &[u32],
    table: &[u32],
    history: &mut [f32],
    embeddings: &mut [Four],
    columns: &Columns,
    step: usize,
    steps: usize,
    words: usize,
) {
    let best = best_after(logits, tokens, owned, columns, f32::new(HIGHEST), 0i32);
    if UNIT_POS == 0 {
        history[CUBE_POS * steps + step] = token_at(tokens, best.column);
    }
    let row = best.column.max(0i32) as usize;
    for word in range_stepped(UNIT_POS as usize, words, UNITS) {
        embeddings[CUBE_POS * words + word] = unpack(table, row, word, words + 1);
    }
}

/// What is taken from a logit to make it a log-probability.
#[cube]
fn normaliser(logits: &[f32], tokens: &[i32], owned: &[u32], columns: &Columns) -> f32 {
    let unit = UNIT_POS as usize;
    let mut best = f32::new(LOWEST);
    let mut sum = 0.0f32;
    for column in range_stepped(unit, columns.count, UNITS) {
        if entry(tokens, owned, columns, column) != IMPOSSIBLE {
            let logit = logits[CUBE_POS * columns.count + column];
            let higher = best.max(logit);
            sum = sum * (best - higher).exp() + (logit - higher).exp();
            best = higher;
        }
    }

    let mut bests = Shared::<[f32]>::new_slice(UNITS);
    let mut sums = Shared::<[f32]>::new_slice(UNITS);
    bests[unit] = best;
    sums[unit] = sum;
    sync_cube();
    // Only the first unit's result is used.
    if unit == 0 {
        for other in 1..UNITS {
            let higher = best.max(bests[other]);
            sum = sum * (best - higher).exp() + sums[other] * (bests[other] - higher).exp();
            best = higher;
        }
    }
    best + sum.ln()
}

#[cube(launch)]
fn ranking_kernel(
    logits: &[f32],
    tokens: &[i32],
    owned: &[u32],
    ranked: &mut [f32],
    columns: &Columns,
    count: usize,
) {
    let whole = normaliser(logits, tokens, owned, columns);
    let mut logit = f32::new(HIGHEST);
    let mut column = 0i32;
    for place in 0..count {
        let found = best_after(logits, tokens, owned, columns, logit, column);
        logit = found.logit;
        column = found.column;
        if UNIT_POS == 0 {
            let first = 2 * (CUBE_POS * count + place);
            ranked[first] = token_at(tokens, column);
            ranked[first + 1] = logit - whole;
        }
    }
}

#[cube(launch)]
fn probability_kernel(
    logits: &[f32],
    tokens: &[i32],
    owned: &[u32],
    wanted: &[u32],
    found: &mut [f32],
    columns: &Columns,
) {
    let whole = normaliser(logits, tokens, owned, columns);
    if UNIT_POS == 0 {
        found[CUBE_POS] = logits[CUBE_POS * columns.count + wanted[CUBE_POS] as usize] - whole;
    }
}
