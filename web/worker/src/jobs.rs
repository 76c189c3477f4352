//! Does one job on a loaded model: a translation, or one of the other kinds of [`Work`].
//!
//! The text may hold marks, which choose a person's gender, as in `The nurse[+m] left`. They are
//! removed for a model that was not taught them.

use doctora_bridge::protocol::{Answer, Work, unmarked};
use doctora_core::{Beam, Error, Fault, check::Choices};
use doctora_engine::Translator;
use js_sys::Date;

/// The last translation, which is given to the next as a guess that speeds it up. The page has two
/// systems translate each text, and the second mostly repeats the first.
#[derive(Default)]
pub struct Draft {
    /// The target language, and the source text without its marks.
    key: String,
    translation: String,
}

impl Draft {
    /// The translation if it has this key, and otherwise an empty text.
    fn get(&self, key: &str) -> &str {
        if self.key == key {
            &self.translation
        } else {
            ""
        }
    }
}

/// Does `work` with `translator`. A translation also replaces `draft`.
pub async fn run(work: Work, translator: &Translator, draft: &mut Draft) -> Result<Answer, Error> {
    match work {
        Work::Translate {
            text,
            beam,
            choices,
        } => translate(&text, beam, &following(choices, translator), draft).await,
        Work::Alternative {
            text,
            translation,
            choices,
        } => {
            let translator = following(choices, translator);
            let mut lines = Vec::new();
            for (source, translated) in text.lines().zip(translation.lines()) {
                lines.push(translator.feminine_alternative(source, translated).await?);
            }
            Ok(Answer::Alternative(lines.join("\n")))
        }
        Work::Contrast { text, beginnings } => {
            let source = source_for(translator, &text);
            let [masculine, feminine] = &beginnings;
            let contrast = translator.contrast(&source, [masculine, feminine]).await?;
            Ok(Answer::Contrast(contrast))
        }
        Work::Words {
            table,
            words,
            direction,
        } => {
            let mut views = Vec::new();
            for word in &words {
                views.push(translator.view_word(word, table, &direction).await?);
            }
            Ok(Answer::Words(views))
        }
    }
}

/// A model that takes no marks cannot follow any choices, and stays as it is.
fn following(choices: Choices, translator: &Translator) -> Translator {
    translator
        .with_choices(choices)
        .unwrap_or_else(|_| translator.clone())
}

async fn translate(
    text: &str,
    beam: Beam,
    translator: &Translator,
    draft: &mut Draft,
) -> Result<Answer, Error> {
    let started = Date::now();
    let key = format!("{:?} {}", translator.target(), unmarked(text).trim());
    let source = source_for(translator, text);
    let source_lines: Vec<&str> = source.lines().collect();
    let lines = translator
        .translate_lines(&source_lines, beam, draft.get(&key))
        .await?;

    let mut faults: Vec<Fault> = lines.iter().filter_map(|line| line.fault).collect();
    faults.sort();
    faults.dedup();
    let texts: Vec<String> = lines.into_iter().map(|line| line.text).collect();
    let translation = texts.join("\n");
    *draft = Draft {
        key,
        translation: translation.clone(),
    };
    Ok(Answer::Translation {
        text: translation,
        faults,
        milliseconds: Date::now() - started,
    })
}

/// The text, with its marks only if the translator was taught them.
fn source_for(translator: &Translator, text: &str) -> String {
    if translator.takes_marks() {
        text.into()
    } else {
        unmarked(text)
    }
}
