//! From a line to the tokens that the encoder reads. The *prompt* is the line as the model expects
//! it: after any prefix that asks for the target language, and with its marks spelled in words.
//!
//! A *mark* is `[+f]` or `[+m]`. After a noun it chooses that person's gender, so "The doctor [+f]
//! left" is read as "The doctor * female left". At the start of a line it chooses the gender of all
//! *unstated* people, those whose gender the English does not show.

use doctora_core::{
    Form,
    error::{Error, Result},
    text::{marks, source},
};

use super::Translator;

/// The longest sentence, in tokens: T5 was trained on no more.
pub const MAX_TOKENS: usize = 512;

impl Translator {
    /// The line with its quotes, spaces and capitals normalized, and the gender for its unstated
    /// people. A mark at the start of the line sets that gender, and is taken off.
    #[doc(hidden)]
    pub fn normalize(&self, line: &str) -> (String, Form) {
        if !self.takes_marks {
            return (source::normalize(line), self.unstated());
        }
        let line = marks::in_small_letters(line);
        let (unstated, rest) = Form::strip_mark(&line).unwrap_or((self.unstated(), &line));
        // `source::normalize` lowers a line that is all in capitals. The marks go through it in
        // capitals too, since the small "f" of `[+f]` would keep such a line from being recognised.
        let plain = source::normalize(&with_marks_in_capitals(rest));
        (marks::in_small_letters(&plain), unstated)
    }

    /// Normalized text as the encoder gets it.
    #[doc(hidden)]
    pub fn prompt(&self, text: &str, unstated: Form) -> String {
        let mut text = match self.config.truecasers() {
            Some(truecasers) => truecasers.source.apply(text),
            None => text.to_owned(),
        };
        let prefix = if self.source_tokenizer.names_its_language(&text) {
            ""
        } else {
            &self.prefix
        };
        if self.takes_marks {
            text = marks::spell(&text, unstated);
        }
        format!("{prefix}{text}")
    }

    /// The tokens of the prompt for `text`, with the end token. An error names `line` as the place.
    #[doc(hidden)]
    pub fn source_tokens(&self, text: &str, unstated: Form, line: usize) -> Result<Vec<u32>> {
        let mut tokens = self.source_tokenizer.encode(&self.prompt(text, unstated))?;
        tokens.push(self.model.source_end_token);
        if tokens.len() > MAX_TOKENS {
            return Err(Error::TooLong {
                line,
                tokens: tokens.len(),
                limit: MAX_TOKENS,
            });
        }
        Ok(tokens)
    }
}

fn with_marks_in_capitals(text: &str) -> String {
    let mut text = text.to_owned();
    for form in Form::BOTH {
        text = text.replace(form.mark(), &form.mark().to_uppercase());
    }
    text
}
