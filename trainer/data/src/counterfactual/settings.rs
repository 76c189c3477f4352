//! What a recipe can tell the generator, which fills *frames* (sentences with slots for people) to
//! make training pairs. A *mark*, `[+f]` or `[+m]` in the English, tells the model what gender to
//! write. A person is *stated* if the English shows their gender, as "she" does.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

/// A recipe's `counterfactuals` table.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// How many times each frame is filled on average, by the start of its file's path, as in
    /// `{ "frames/" = 2 }`. Where several entries match a file, they add up.
    pub rounds: BTreeMap<String, f64>,
    /// Like `rounds`, for frames filled in English alone, which teach the encoder whose gender is
    /// stated.
    pub reading: BTreeMap<String, f64>,
    /// How many times each of the natural sentences is used on average.
    #[serde(skip_serializing_if = "is_zero")]
    pub sentences: f64,
    /// The probability that a slot for any occupation gets one of the extra, rarer ones.
    #[serde(skip_serializing_if = "is_zero")]
    pub extra_nouns: f64,
    /// The probability that a mark follows one person's noun, as in `the baker[+f]`. In a frame
    /// where nobody is stated, the probability is the square root of this.
    pub marks: f64,
    /// The probability that a sentence starts with `[+f]`, which makes all unstated people
    /// feminine. If it is above 0, a sentence with nobody stated or marked always comes both with
    /// that mark and without it.
    pub feminine: f64,
    /// Files such as test sets. No occupation or role that occurs in them is used.
    pub without: Vec<PathBuf>,
    /// The user's own language data.
    pub folder: Option<PathBuf>,
}

/// A key that the first release lacks is left out of a run's fingerprint while it is not used.
fn is_zero(value: &f64) -> bool {
    *value == 0.0
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rounds: [("frames/".into(), 1.0)].into(),
            reading: BTreeMap::new(),
            sentences: 0.0,
            extra_nouns: 0.0,
            marks: 0.15,
            feminine: 0.15,
            without: Vec::new(),
            folder: None,
        }
    }
}
