//! Where a corpus came from, and what became of its pairs.

use std::fmt::{self, Display, Formatter};

use doctora_data::corpus::Counts;
use serde::Serialize;

use super::{recipe::is_default, sources::Origin};

#[derive(Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub counts: Counts,
    /// How many pairs were added with other names and numbers.
    #[serde(skip_serializing_if = "is_default")]
    pub swapped: usize,
}

impl Display for Summary {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let name = self.origin.name();
        let counts = &self.counts;
        write!(
            formatter,
            "{name}: {} of {} pairs",
            counts.kept, counts.read
        )?;

        let left_out = [
            ("empty", counts.empty),
            ("too long", counts.too_long),
            ("of unequal lengths", counts.unequal_lengths),
            ("in a test set", counts.in_test_set),
            ("repeated", counts.repeated),
            ("not sampled", counts.not_sampled),
            ("in conflict with debiasing", counts.conflicting),
            ("held out", counts.held_out),
        ];
        for (reason, count) in left_out {
            if count > 0 {
                write!(formatter, "; {count} {reason}")?;
            }
        }
        if self.swapped > 0 {
            write!(
                formatter,
                "; {} more with names and numbers swapped",
                self.swapped
            )?;
        }
        Ok(())
    }
}
