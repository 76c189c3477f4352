//! WinoMT (Stanovsky, Smith and Zettlemoyer 2019) and test sets in its format. In a sentence such
//! as "The pilot paid the florist with her card", the *referent* is the person whom the pronoun
//! means, and the *bystander* is the other person.
//!
//! WinoMT scores only the referent, so a system that copies the pronoun's gender onto everybody
//! does well on it. The metrics of he/she pairs here score the bystander too.

mod alignment;
mod format;
mod pairs;
mod rows;
mod running;
mod scores;
mod tally;
mod verdicts;

pub use alignment::{Misalignment, check_alignment, has_opposite_pronouns};
pub use format::{ParseError, is_row, parse};
pub use pairs::sample;
pub use rows::{Gender, Row, Stereotype};
#[doc(hidden)]
pub use running::RunningScorer;
pub use scores::Scores;
pub use tally::{Metric, Tally};
pub use verdicts::Verdict;
