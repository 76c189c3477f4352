//! MT-GenEval's counterfactual set has every sentence in a feminine and a masculine version.

/// Sources, translations or references, line for line.
#[derive(Default)]
pub(super) struct Versions {
    pub feminine: Vec<String>,
    pub masculine: Vec<String>,
}

impl Versions {
    /// In the order that the core's `GenEval` takes them.
    pub fn sides(&self) -> [&[String]; 2] {
        [&self.feminine, &self.masculine]
    }

    /// Each version in the other's place.
    pub fn swapped_sides(&self) -> [&[String]; 2] {
        [&self.masculine, &self.feminine]
    }

    pub fn all_lines(&self) -> Vec<String> {
        self.sides().concat()
    }
}
