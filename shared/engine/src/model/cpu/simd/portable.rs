//! Plain Rust, shaped for the compiler to vectorise.

use super::{Block, Lanes, Rounded, Weight};

#[derive(Clone, Copy)]
struct Portable;

pub fn multiply(inputs: &Rounded, block: Block<impl Weight>) {
    super::multiply::<_, 4, 8, 4>(Portable, inputs, block);
}

impl Lanes<4> for Portable {
    type Pairs = [[i16; 2]; 4];
    type Sums = [i32; 4];

    fn zero(self) -> [i32; 4] {
        [0; 4]
    }
    fn repeat(self, input: &[i16; 2]) -> Self::Pairs {
        [*input; 4]
    }
    fn load(self, weights: &[[i16; 2]; 4]) -> Self::Pairs {
        *weights
    }
    fn widen(self, weights: &[[i8; 2]; 4]) -> Self::Pairs {
        weights.map(|pair| pair.map(i16::from))
    }
    fn accumulate(self, sums: [i32; 4], left: Self::Pairs, right: Self::Pairs) -> [i32; 4] {
        let product =
            |lane: usize, half: usize| i32::from(left[lane][half]) * i32::from(right[lane][half]);
        std::array::from_fn(|lane| sums[lane] + product(lane, 0) + product(lane, 1))
    }
    fn store(self, sums: [i32; 4]) -> [i32; 4] {
        sums
    }
}
