//! `--alternatives`: adds a feminine translation to each line that leaves someone's gender open.
//! "The doctor left" does, and "The doctor left her bag" does not.

use doctora_core::{
    Error, Translation,
    gender::{Statement, Voices, find_everybody},
};
use doctora_engine::{Translator, workers::Workers};

/// Where the feminine translation differs, appends it after a tab.
pub fn add(
    translations: &mut [Translation],
    translator: &Translator,
    lines: &[String],
) -> Result<(), Error> {
    let open_lines: Vec<usize> = (0..lines.len())
        .filter(|&index| translations[index].fault.is_none() && leaves_gender_open(&lines[index]))
        .collect();
    let worker_count = if translator.device().is_cpu() {
        open_lines.len()
    } else {
        1
    };
    let workers = Workers::on_cores(worker_count);
    let alternatives = workers.map(&open_lines, |&index| {
        let masculine = &translations[index].text;
        pollster::block_on(translator.feminine_alternative(&lines[index], masculine))
    });
    for (&index, alternative) in open_lines.iter().zip(alternatives) {
        let feminine = alternative.map_err(|error| at_line(error, index))?;
        let text = &mut translations[index].text;
        if feminine != *text {
            text.push('\t');
            text.push_str(&feminine);
        }
    }
    Ok(())
}

fn leaves_gender_open(line: &str) -> bool {
    let everybody = find_everybody(line, Voices::default());
    everybody
        .iter()
        .any(|person| !matches!(person.gender, Statement::Stated(_)))
}

/// Each line is translated alone, so its error does not know its place among the others.
fn at_line(error: Error, line: usize) -> Error {
    match error {
        Error::TooLong { tokens, limit, .. } => Error::TooLong {
            line,
            tokens,
            limit,
        },
        other => other,
    }
}
