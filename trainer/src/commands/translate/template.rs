//! `doctora translate` on an XLIFF or PO file: it fills in the missing translations.

use std::io::{self, Write};

use anyhow::{Result, anyhow};
use doctora_core::{Beam, Error};
use doctora_data::documents::Template;
use doctora_engine::Translator;
use doctora_files::{progress::Progress, say};
use doctora_systems::batch;

/// Prints the whole file. A segment that cannot be translated faithfully stays empty.
pub fn fill_and_print(
    template: &Template,
    name: &str,
    translator: &Translator,
    beam: Beam,
) -> Result<()> {
    let mut lines = Vec::new();
    let mut places = Vec::new();
    for blank in &template.blanks {
        lines.extend(blank.english.split('\n').map(String::from));
        places.resize(lines.len(), &blank.place);
    }
    let progress = Progress::items("Lines translated", Some(lines.len() as u64));
    let translated =
        batch::translate(translator, &lines, beam, &progress).map_err(|error| match error {
            Error::TooLong { line, .. } => anyhow!("{name}, {}: {error}", places[line]),
            error => error.into(),
        })?;
    drop(progress);

    let mut translated = translated.into_iter();
    let mut translations = Vec::new();
    for blank in &template.blanks {
        let own: Vec<_> = translated
            .by_ref()
            .take(blank.english.split('\n').count())
            .collect();
        let texts: Vec<&str> = own.iter().map(|line| line.text.as_str()).collect();
        let text = texts.join("\n");
        let problem = match own.iter().find_map(|line| line.fault) {
            Some(fault) => Some(fault.to_string()),
            None => (!blank.can_take(&text)).then(|| "the model lost one of its tags".into()),
        };
        if let Some(problem) = &problem {
            say!(
                "warning: {name}, {}: left untranslated: {problem}",
                blank.place
            );
        }
        translations.push(problem.is_none().then_some(text));
    }
    let filled = translations.iter().flatten().count();
    say!(
        "Filled in {filled} of {} missing translations, and marked them for review.",
        translations.len()
    );
    Ok(io::stdout().write_all(&template.filled(&translations)?)?)
}
