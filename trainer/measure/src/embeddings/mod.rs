//! A corpus's gender bias, seen through its word vectors. The measures are those of section 3.2 of
//! de Jorge (2020), which these files call *the thesis*.

mod analysis;
mod comparison;
mod direction;
mod lists;
mod report;
mod separability;
mod source;
mod table;
mod vocabulary;
mod weat;

pub use self::{
    analysis::Analysis,
    comparison::{Comparison, explain_sameness},
    lists::{ListFiles, Lists},
    report::html,
    source::Source,
};

/// A pair of words such as he and she, or each gender's stereotypical words.
struct ByGender<T> {
    male: T,
    female: T,
}

impl<T> ByGender<T> {
    fn both(&self) -> [&T; 2] {
        [&self.male, &self.female]
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The standard deviation of a sample. That of a single value is 0.
fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let degrees_of_freedom = values.len().max(2) - 1;
    (squares / degrees_of_freedom as f64).sqrt()
}
