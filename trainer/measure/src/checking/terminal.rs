//! A check's findings as a linter would print them.

use std::io::{self, Write};

use doctora_core::{check::Kind, text::composed};

use super::{Checked, Located};
use crate::layout;

/// How many people the table of assumed genders has, unless all are asked for.
const TOP_PEOPLE: usize = 10;

pub fn write(checked: &Checked, lists_assumed: bool, out: &mut impl Write) -> io::Result<()> {
    for located in &checked.findings {
        if lists_assumed || located.finding.kind == Kind::Misgendered {
            writeln!(
                out,
                "{}",
                describe(
                    &checked.document.name,
                    &located.finding.kind.to_string(),
                    located
                )
            )?;
        }
    }
    writeln!(out, "{}", checked.summary())?;
    if checked.assumed().total() > 0 {
        let table = checked.assumed_table(if lists_assumed {
            usize::MAX
        } else {
            TOP_PEOPLE
        });
        let printable: Vec<[String; 3]> = table
            .into_iter()
            .map(|row| row.map(|cell| on_one_line(&cell)))
            .collect();
        write!(out, "\n{}", layout::columns(&printable))?;
        if !lists_assumed {
            writeln!(out, "\n--assumed lists them.")?;
        }
    }
    Ok(())
}

/// The place and the reason, the two texts with the words underlined, and the proposal.
pub fn describe(file: &str, label: &str, located: &Located) -> String {
    let Located {
        segment,
        unit,
        finding,
    } = located;
    let translation = unit.translation();
    let columns = |offset: usize| composed(&translation[..offset]).chars().count();
    let mut underline = String::new();
    for span in &finding.spans {
        underline += &" ".repeat(columns(span.start).saturating_sub(underline.len()));
        underline += &"^".repeat(columns(span.end).saturating_sub(underline.len()));
    }
    let mut lines = vec![
        format!(
            "{file}, segment {segment} ({}): {label}: {}",
            unit.place, finding.reason
        ),
        format!("  English      {}", unit.source),
        format!("  Translation  {translation}"),
        format!("               {underline}"),
    ];
    let heading = if finding.kind == Kind::Misgendered {
        "Proposed"
    } else {
        "Otherwise"
    };
    lines.extend(
        located
            .proposal()
            .map(|proposal| format!("  {heading:11}  {proposal}")),
    );
    lines.iter().map(|line| on_one_line(line) + "\n").collect()
}

/// A control character in a user's text could also command the terminal.
fn on_one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}
