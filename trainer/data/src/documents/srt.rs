//! SubRip subtitles. A *cue* is a number, a line with its start and end, and its text. The cues of
//! two languages are paired by their times, since translators merge and split them.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::{
    Unit,
    placed::{Placed, lines},
};

struct Cue {
    line: usize,
    milliseconds: Range<u64>,
    text: Placed,
}

pub fn units(english: &str, text: &str) -> Result<Vec<Unit>> {
    let mut sources = cues(english).context("the English")?;
    sources.sort_by_key(|cue| cue.milliseconds.start);
    let mut units = Vec::new();
    for cue in cues(text)? {
        let first =
            sources.partition_point(|source| source.milliseconds.end <= cue.milliseconds.start);
        let near = sources[first..]
            .iter()
            .take_while(|source| source.milliseconds.start < cue.milliseconds.end);
        let texts: Vec<&str> = near
            .filter(|source| are_simultaneous(source, &cue))
            .map(|source| source.text.text.as_str())
            .collect();
        units.push(Unit {
            place: format!("line {}", cue.line),
            source: texts.join(" "),
            translation: cue.text,
            ..Unit::default()
        });
    }
    let paired = units.iter().filter(|unit| !unit.source.is_empty()).count();
    ensure!(
        2 * paired > units.len(),
        "most of its cues are shown at other times than the English ones; are they of the same cut?"
    );
    Ok(units)
}

/// Whether they share at least half of the shorter one's time.
fn are_simultaneous(left: &Cue, right: &Cue) -> bool {
    let [left, right] = [&left.milliseconds, &right.milliseconds];
    let shared = left
        .end
        .min(right.end)
        .saturating_sub(left.start.max(right.start));
    let length = |times: &Range<u64>| times.end.saturating_sub(times.start);
    2 * shared >= length(left).min(length(right))
}

fn cues(text: &str) -> Result<Vec<Cue>> {
    let spans: Vec<Range<usize>> = lines(text).collect();
    let line_at = |index: usize| {
        spans
            .get(index)
            .map_or("", |span| text[span.clone()].trim())
    };
    let mut cues: Vec<Cue> = Vec::new();
    for (index, span) in spans.iter().enumerate() {
        let line = line_at(index);
        let is_number = line.parse::<u64>().is_ok() && line_at(index + 1).contains("-->");
        if line.contains("-->") && line.starts_with(|first: char| first.is_ascii_digit()) {
            let milliseconds = timing(line)
                .with_context(|| format!("line {}: cannot read these times", index + 1))?;
            cues.push(Cue {
                line: index + 2,
                milliseconds,
                text: Placed::default(),
            });
        } else if let Some(cue) = cues.last_mut().filter(|_| !line.is_empty() && !is_number) {
            if !cue.text.text.is_empty() {
                cue.text.push_fixed(" ");
            }
            cue.text.push(&text[span.clone()], span.clone());
        }
    }
    ensure!(
        !cues.is_empty(),
        "it has no subtitles, which start with a line such as 00:00:01,000 --> 00:00:02,500"
    );
    Ok(cues)
}

pub fn is_timing(line: &str) -> bool {
    timing(line).is_some()
}

/// A position on the screen may follow the times.
fn timing(line: &str) -> Option<Range<u64>> {
    let (start, rest) = line.split_once("-->")?;
    Some(milliseconds(start.trim())?..milliseconds(rest.split_whitespace().next()?)?)
}

fn milliseconds(time: &str) -> Option<u64> {
    let (clock, fraction) = time.split_once([',', '.'])?;
    let mut seconds = 0;
    for part in clock.split(':').take(3) {
        seconds = 60 * seconds + u64::from(part.parse::<u16>().ok()?);
    }
    Some(1000 * seconds + u64::from(fraction.parse::<u16>().ok()?))
}
