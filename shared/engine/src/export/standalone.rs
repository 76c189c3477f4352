//! An export that needs nothing of Doctora. What Doctora does around a model goes into the
//! tokenizer's file as far as it can: spelling out marks, and restoring letters that the vocabulary
//! lacks.

use doctora_core::{
    Form,
    error::{Error, Result},
    languages::files,
    text::marks,
};
use serde_json::{Value, json};

use super::{Export, joined::TARGET_MARK};
use crate::{
    Translator,
    tokenizer::{OPENING_MARKS, WORD_START},
    translator::MAX_TOKENS,
};

const UNKNOWN: &str = "<unk>";

pub struct Standalone {
    pub export: Export,
    /// `generation_config.json`
    pub generation_config: Vec<u8>,
}

impl Translator {
    /// `config` is the base model's.
    #[doc(hidden)]
    pub async fn export_standalone(&self, config: &[u8]) -> Result<Standalone> {
        let (mut export, first_target_id) = if self.model.has_target_table {
            self.export_joined(config).await?
        } else {
            (self.export(config).await?, 0)
        };
        if !self.source_tokenizer.is_sentencepiece() {
            let mut tokenizer = parse_json(&export.tokenizer)?;
            self.add_reading_rules(&mut tokenizer);
            self.add_writing_rules(&mut tokenizer);
            export.tokenizer = tokenizer.to_string().into();
        }
        let generation = self.generation_config(&parse_json(&export.config)?, first_target_id);
        Ok(Standalone {
            export,
            generation_config: format!("{generation}\n").into(),
        })
    }

    /// Whether the decoder can write the tokens of its source, beside its own.
    pub fn copies(&self) -> bool {
        self.model.copyable > 0
    }

    /// Greedy search, among the tokens that Doctora's own search may write whatever the source is.
    fn generation_config(&self, config: &Value, first_target_id: u32) -> Value {
        let tokenizer = &self.target_tokenizer;
        let end_token = self.model.end_token;
        let unwritable = (0..tokenizer.size() as u32)
            .filter(|&token| token != end_token)
            .filter(|&token| token < self.model.copyable || !tokenizer.can_write(token))
            .map(|token| first_target_id + token);
        let suppressed: Vec<u32> = (0..first_target_id).chain(unwritable).collect();
        json!({
            "decoder_start_token_id": first_target_id + self.model.start_token,
            "eos_token_id": first_target_id + end_token,
            "pad_token_id": config["pad_token_id"],
            "max_length": MAX_TOKENS,
            "num_beams": 1,
            "suppress_tokens": suppressed,
        })
    }

    /// Straightens quotation marks, and spells out marks, as [`Self::prompt`] does.
    fn add_reading_rules(&self, tokenizer: &mut Value) {
        let mut steps = vec![replacement("[‘’]", "'"), replacement("[“”]", "\"")];
        if self.takes_marks {
            let prefix = self.prefix();
            for form in Form::BOTH {
                let mark = format!("(?i:{})", literal(form.mark()));
                let at_start = format!(r"\A{}\s*{mark}", literal(prefix));
                steps.push(replacement(
                    &at_start,
                    &format!("{prefix}{} ", marks::spell("", form)),
                ));
                let after_noun = marks::spell(form.mark(), Form::Masculine);
                steps.push(replacement(&mark, &format!(" {after_noun} ")));
            }
            steps.push(replacement(r"\s+", " "));
            steps.push(json!({ "type": "Strip", "strip_left": true, "strip_right": true }));
        }
        steps.extend(Some(tokenizer["normalizer"].take()).filter(|own| !own.is_null()));
        tokenizer["normalizer"] = json!({ "type": "Sequence", "normalizers": steps });
    }

    /// Joins pieces as [`crate::tokenizer::Tokenizer::decode`] does, and puts a letter for each
    /// unknown token. One that no rule explains becomes "�", so that it is not lost unnoticed.
    fn add_writing_rules(&self, tokenizer: &mut Value) {
        // A special token would be dropped before the rules saw it.
        if let Some(added) = tokenizer["added_tokens"].as_array_mut() {
            added.retain(|token| token["content"] != UNKNOWN);
        }
        let mut steps = vec![
            replacement(TARGET_MARK, ""),
            json!({ "type": "ByteFallback" }),
            json!({ "type": "Fuse" }),
        ];
        if self.model.copyable > 0 {
            // A copied word brings its space along, which must not follow an opening mark.
            let opening_marks = OPENING_MARKS.map(literal).join("|");
            steps.push(replacement(
                &format!("(?<={opening_marks}){WORD_START}"),
                "",
            ));
        }
        steps.extend([
            replacement(&format!("{WORD_START}+"), " "),
            replacement(r"\A | \z", ""),
            replacement(&format!("(?:{UNKNOWN})+"), "\u{fffd}"),
        ]);
        let rules = self
            .language()
            .map_or("", |language| files::GAPS.of(language));
        for (letter, pattern) in files::pairs(rules) {
            steps.push(replacement(&pattern.replace('_', "\u{fffd}"), letter));
        }
        tokenizer["decoder"] = json!({ "type": "Sequence", "decoders": steps });
    }
}

/// A step of a tokenizer's normalizer or decoder.
fn replacement(pattern: &str, text: &str) -> Value {
    json!({ "type": "Replace", "pattern": { "Regex": pattern }, "content": text })
}

/// A regular expression that matches `text`.
fn literal(text: &str) -> String {
    text.chars()
        .map(|character| format!(r"\x{{{:x}}}", u32::from(character)))
        .collect()
}

pub(super) fn parse_json(file: &[u8]) -> Result<Value> {
    serde_json::from_slice(file).map_err(|cause| Error::Config(cause.to_string()))
}
