//! [`Translator`]: lines of English in, lines of translation out.
//!
//! A *system* is a base model with any *patches*, small files that change its weights. Its
//! *pipeline* is either unguarded, which returns what the model writes, or goes through the
//! *guard*, which keeps links, names and layout and checks each translation. A *mark*, `[+f]` or
//! `[+m]` in the English, tells a model that was trained on marks which gender to write. A person
//! is *unstated* if the English does not show their gender, as in "The doctor left". A guarded
//! system that takes marks also *verifies* the genders that it has written, and repairs them.

mod gaps;
mod genders;
mod judge;
pub(crate) mod patching;
mod prompt;
mod target;
mod unguarded;
pub mod vocabulary;
mod writer;

use std::sync::Arc;

use doctora_core::{
    Beam, Form, Patch,
    check::{Choices, Segment},
    error::{Error, Result},
    faithful::{Decoding, Guard, Pipeline, Translation},
    text::spelling::Speller,
    weights::Checkpoint,
};

pub use self::prompt::MAX_TOKENS;
use self::writer::Writer;
use crate::{
    Device,
    device::read,
    model::{Config, Transformer, Weights},
    reader::Reader,
    rehearsal::MadeUp,
    search::Draft,
    tokenizer::Tokenizer,
};

/// The [`Draft::pull`] that keeps a translation's wording, in logits. Two wordings of one meaning
/// mostly score closer than this, and the two genders further apart, so only the gender changes.
const SAME_WORDING_PULL: f32 = 1.0;

/// The contents of a model's files.
#[derive(Clone, Copy)]
pub struct ModelFiles<'a> {
    /// `config.json`
    pub config: &'a [u8],
    /// `tokenizer.json`, or what `SentencePieceFiles::convert` gives
    pub tokenizer: &'a [u8],
    /// `model.safetensors`
    pub weights: &'a [u8],
}

/// A base model with its patches and one target language. Clones share the weights.
#[derive(Clone)]
pub struct Translator {
    #[doc(hidden)]
    pub model: Transformer,
    #[doc(hidden)]
    pub source_tokenizer: Arc<Tokenizer>,
    #[doc(hidden)]
    pub target_tokenizer: Arc<Tokenizer>,
    /// The hash of the weights. A patch fits only if it names this hash.
    #[doc(hidden)]
    pub lineage: String,
    /// The base model's own lineage. `lineage` differs from it once a patch has replaced weights.
    #[doc(hidden)]
    pub first_lineage: String,
    #[doc(hidden)]
    pub config: Arc<Config>,
    /// The target language's code.
    target: Option<String>,
    /// The text before each source that asks the model for the target language.
    prefix: String,
    speller: Arc<Speller>,
    /// The learned reader, if the base model is the one that it was made for.
    reader: Option<Arc<Reader>>,
    #[doc(hidden)]
    pub takes_marks: bool,
    choices: Choices,
    pipeline: Pipeline,
}

impl Translator {
    /// Loads a model. `target` is a language code, needed if the model has several.
    pub fn load(files: ModelFiles, target: Option<&str>, device: &Device) -> Result<Self> {
        let checkpoint = Checkpoint::read(files.weights)?;
        Self::build(files, &checkpoint, &checkpoint.lineage, device)?.with_target(target)
    }

    /// A model with made-up weights in place of the files' own, to test a device with.
    #[doc(hidden)]
    pub fn made_up(files: ModelFiles, device: &Device) -> Result<Self> {
        Self::build(files, &MadeUp, "made up", device)
    }

    /// A translator that has no target language yet.
    fn build(
        files: ModelFiles,
        weights: &dyn Weights,
        lineage: &str,
        device: &Device,
    ) -> Result<Self> {
        let config = Config::parse(files.config)?;
        let model = config.build(weights, device)?;
        let tokenizers = Tokenizer::load(files.tokenizer, model.vocabulary_size())?;
        Ok(Self {
            reader: Reader::built_in(&model, &tokenizers.source, lineage)?.map(Arc::new),
            model,
            speller: Speller::new(tokenizers.target.alphabet(), None).into(),
            source_tokenizer: tokenizers.source,
            target_tokenizer: tokenizers.target,
            first_lineage: lineage.into(),
            lineage: lineage.into(),
            config: config.into(),
            target: None,
            prefix: String::new(),
            takes_marks: Config::takes_marks(files.config),
            choices: Choices::default(),
            pipeline: Pipeline::Unguarded,
        })
    }

    /// This system with one more patch. A patch made from other weights is refused.
    pub fn with_patch(&self, patch: &Patch) -> Result<Self> {
        if patch.lineage != self.lineage {
            return Err(Error::Lineage {
                patch: patch.lineage.clone(),
                model: self.lineage.clone(),
            });
        }
        let mut patched = self.clone();
        patching::apply(patch, &mut patched)?;
        Ok(patched)
    }

    /// The text before each source that asks the model for the target language.
    #[doc(hidden)]
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// Whether the model was trained to obey [`Form::mark`]. To other models, a mark is text like
    /// any other.
    pub fn takes_marks(&self) -> bool {
        self.takes_marks
    }

    /// This system, giving `form` to people whose gender a line leaves open.
    pub fn with_unstated(&self, form: Form) -> Result<Self> {
        self.with_choices(Choices {
            unstated: Some(form.into()),
            ..self.choices
        })
    }

    /// This system, with genders for the speaker, the listener and the other people whose gender a
    /// line leaves open. The model knows only the last, so the rest needs the guarded pipeline.
    pub fn with_choices(&self, choices: Choices) -> Result<Self> {
        if !self.takes_marks {
            return Err(Error::NoMarks);
        }
        Ok(Self {
            choices,
            ..self.clone()
        })
    }

    /// This system, with another pipeline. A translator starts unguarded.
    pub fn with_pipeline(&self, pipeline: Pipeline) -> Self {
        Self {
            pipeline,
            ..self.clone()
        }
    }

    pub fn pipeline(&self) -> Pipeline {
        self.pipeline
    }

    pub fn device(&self) -> &Device {
        &self.model.device
    }

    /// Whether one embedding table serves the encoder, the decoder and the output.
    pub fn has_tied_tables(&self) -> bool {
        self.model.tied
    }

    /// One translation for each line. A line without letters is returned as it is.
    ///
    /// A guarded translator returns the source for what it cannot translate;
    /// [`Self::translate_lines`] tells where it did.
    pub async fn translate(&self, lines: &[impl AsRef<str>], beam: Beam) -> Result<Vec<String>> {
        self.translate_like(lines, beam, "").await
    }

    /// As [`Self::translate`], but greedy search of a single line is faster the more its
    /// translation resembles `draft`, which may be another system's.
    pub async fn translate_like(
        &self,
        lines: &[impl AsRef<str>],
        beam: Beam,
        draft: &str,
    ) -> Result<Vec<String>> {
        let translations = self.translate_lines(lines, beam, draft).await?;
        let texts = translations.into_iter().map(|translation| translation.text);
        Ok(texts.collect())
    }

    /// As [`Self::translate_like`], with the reason (the fault) wherever the guard left text
    /// untranslated. `draft` may be empty.
    pub async fn translate_lines(
        &self,
        lines: &[impl AsRef<str>],
        beam: Beam,
        draft: &str,
    ) -> Result<Vec<Translation>> {
        let draft = Draft {
            tokens: &self.target_tokenizer.encode(draft)?,
            pull: 0.0,
        };
        self.run(lines, beam, draft).await
    }

    /// `translation` of `line`, with the people whose gender the line leaves open in the feminine.
    /// A verified system changes just their words. Otherwise the line is translated again, and its
    /// wording stays wherever the model has no clear preference for another. Where there is no
    /// faithful alternative, `translation` itself is returned.
    pub async fn feminine_alternative(&self, line: &str, translation: &str) -> Result<String> {
        let feminine = self.with_unstated(Form::Feminine)?;
        if !self.leaves_gender_open(line).await? {
            return Ok(translation.into());
        }
        let inflected = feminine.verify(&[[line, translation]]).await?.remove(0);
        if inflected != translation {
            return Ok(inflected);
        }
        let draft = Draft {
            tokens: &self.target_tokenizer.encode(translation)?,
            pull: SAME_WORDING_PULL,
        };
        let alternative = feminine.run(&[line], Beam::GREEDY, draft).await?.remove(0);
        let is_only_reworded = self.checker().is_some_and(|checker| {
            !checker.is_second_form(Segment::new(line, translation), &alternative.text)
        });
        if alternative.fault.is_some() || is_only_reworded {
            return Ok(translation.into());
        }
        Ok(alternative.text)
    }

    async fn run(
        &self,
        lines: &[impl AsRef<str>],
        beam: Beam,
        draft: Draft<'_>,
    ) -> Result<Vec<Translation>> {
        let writer = Writer {
            translator: self,
            draft,
        };
        match self.pipeline {
            Pipeline::Unguarded => unguarded::translate(writer, lines, beam).await,
            Pipeline::Guarded => {
                let guard = Guard {
                    model: &writer,
                    language: self.language(),
                    takes_marks: self.takes_marks,
                    unstated: self.unstated(),
                    beam,
                };
                self.translate_and_verify(&guard, lines).await
            }
        }
    }

    /// The model's own tokens for each line, with no preparation of the text and no respelling.
    /// They are what `generate` gives in `transformers`, without the start and end tokens.
    pub async fn generate(&self, lines: &[impl AsRef<str>], beam: Beam) -> Result<Vec<Vec<u32>>> {
        let mut sources = Vec::new();
        for (line, text) in lines.iter().enumerate() {
            sources.push(self.source_tokens(text.as_ref(), self.unstated(), line)?);
        }
        let writer = Writer {
            translator: self,
            draft: Draft::default(),
        };
        let decoding = Decoding {
            beam,
            beginning: "",
        };
        writer.search(&sources, decoding, &[]).await
    }

    /// The `[tokens, vocabulary]` scores before each token of `target` and its end, for comparison
    /// with other programs.
    #[doc(hidden)]
    pub async fn logits(&self, source: &str, target: &str) -> Result<Vec<f32>> {
        let model = &self.model;
        let mut inputs = vec![model.start_token];
        inputs.extend(self.target_tokenizer.encode(target)?);
        let source_tokens = self.source_tokens(source, self.unstated(), 0)?;
        let mut cache = model.encode(&[&source_tokens]);
        let states = model.decode(&inputs, 1, &mut cache);
        read(model.logits(states)).await
    }
}
