//! Doctora as a library, for native code and wasm. It takes bytes and text, and touches no file,
//! network, terminal or DOM.
//!
//! The text side is always there. The model side needs a back end: the feature `cpu`, `gpu` or
//! `webgpu`.
//!
//! Reading a person's gender off any system's translation:
//!
//! ```
//! use doctora_shared::{
//!     Form, Language,
//!     gender::{Detector, Reading, Statement, find_people},
//! };
//!
//! let english = "The doctor packed her bag.";
//! let doctor = find_people(english).remove(0);
//! assert_eq!(doctor.gender, Statement::Stated(Form::Feminine));
//!
//! let detector = Detector::new(Language::German).unwrap();
//! let found = detector.detect(english, &[doctor.span], "Der Arzt packte ihre Tasche.");
//! assert_eq!(found[0].reading, Reading::Male);
//! ```

pub use doctora_core::{
    Beam, DebiasRecipe, Error, Fault, Form, InvalidSetting, Language, Method, Part, Patch,
    Pipeline, Table, Tables, TokenScope, Translation, weights::quantize,
};
#[cfg(all(any(feature = "cpu", feature = "gpu"), not(target_family = "wasm")))]
pub use doctora_engine::Debiaser;
/// Translating a line:
///
/// ```
/// use doctora_shared::{Beam, Device, ModelFiles, Translator};
///
/// let read = |file| std::fs::read(format!("../tests/fixtures/tiny-t5/{file}"));
/// let files = ModelFiles {
///     config: &read("config.json")?,
///     tokenizer: &read("tokenizer.json")?,
///     weights: &read("model.safetensors")?,
/// };
/// let translator = Translator::load(files, Some("de"), &Device::cpu())?;
/// let translations = pollster::block_on(translator.translate(&["she is here"], Beam::GREEDY))?;
/// assert_eq!(translations, ["sie ist hier"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[cfg(any(feature = "cpu", feature = "gpu"))]
#[doc(inline)]
pub use doctora_engine::Translator;
#[cfg(any(feature = "cpu", feature = "gpu"))]
pub use doctora_engine::{Device, Export, ModelFiles, SentencePieceFiles};

/// Finds the people of an English sentence in its translation, and reads the gender that it gives
/// them.
pub mod gender {
    pub use doctora_core::gender::{Detector, Mention, Person, Reading, Statement, find_people};
}

/// Finds and repairs misgendering in any system's translation.
///
/// ```
/// use doctora_shared::{
///     Language,
///     check::{Checker, Choices, Kind, Segment, apply},
/// };
///
/// let segment = Segment::new("The surgeon washed her hands.", "Der Chirurg wusch ihre Hände.");
/// let findings = Checker::of(Language::German).unwrap().check(segment, Choices::default());
/// assert_eq!(findings[0].kind, Kind::Misgendered);
/// assert_eq!(apply(segment.translation, &findings[0].changes), "Die Chirurgin wusch ihre Hände.");
/// ```
pub mod check {
    pub use doctora_core::check::{
        Change, Checker, Choices, Finding, Judge, Kind, MAX_SEGMENT_BYTES, NoJudge, Repair,
        Segment, Wording, apply,
    };
}

/// Translation quality and gender accuracy, with their uncertainty.
pub mod metrics {
    pub use doctora_core::metrics::{
        BLEU_SIGNATURE, CHRF_SIGNATURE, Comparison, Estimate, GenEval, McNemar, RESAMPLES, SEED,
        bleu, chrf, share, uses_wrong_gender,
    };
}

/// Work on plain text, before and after translation.
pub mod text {
    pub use doctora_core::text::{Shift, differing_words, identify};
}

/// WinoMT (Stanovsky, Smith and Zettlemoyer 2019) and test sets in its format.
pub mod winomt {
    pub use doctora_core::winomt::{
        Gender, Metric, Misalignment, ParseError, Row, Scores, Stereotype, Tally, Verdict,
        check_alignment, is_row, parse, sample,
    };
}
