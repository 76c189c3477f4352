//! All of Doctora that needs no Burn, the deep-learning framework, for native code and wasm. It
//! takes bytes and text, and touches no file, network, terminal or DOM.
//!
//! Other programs use it through `doctora-shared`, which exports the names that are kept stable.

pub mod check;
pub mod container;
pub mod error;
pub mod everyday;
pub mod faithful;
pub mod gender;
pub mod languages;
pub mod margin;
pub mod metrics;
pub mod patch;
pub mod sentences;
pub mod settings;
pub mod site;
pub mod table;
pub mod text;
pub mod vectors;
pub mod weights;
pub mod winomt;

#[cfg(test)]
mod properties;

pub use error::Error;
pub use faithful::{Fault, Pipeline, Translation};
pub use languages::Language;
pub use patch::Patch;
pub use settings::{Beam, DebiasRecipe, InvalidSetting, Method, Part, Table, Tables, TokenScope};
pub use text::marks::Form;
