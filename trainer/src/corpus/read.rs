//! Two line-aligned files, TSV or CSV files, or one TMX file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use doctora_shared::Language;

use super::{Pair, gebio, tmx};
use crate::input::{self, Lines, Rows};

/// Gives `take` each pair in order. `languages` are the codes of the first and second column or file.
pub fn read(files: &[PathBuf], languages: [&str; 2], mut take: impl FnMut(Pair)) -> Result<()> {
    match files {
        [file] if is_tmx(file) => tmx::read(input::open(file)?, languages, take).with_context(|| input::name(file)),
        [file] => read_columns(file, languages, take),
        [_, ..] if files.iter().all(|file| is_table(file)) => {
            files.iter().try_for_each(|file| read_columns(file, languages, &mut take))
        }
        [first, second] if !is_tmx(first) && !is_tmx(second) => {
            let (mut sources, mut targets, mut count) = (gebio::sentences(first)?, gebio::sentences(second)?, 0);
            loop {
                match (sources.next().transpose()?, targets.next().transpose()?) {
                    (Some(source), Some(target)) => take(Pair::new(source, target)),
                    (None, None) => return Ok(()),
                    // Blank lines at the end of one file shift nothing.
                    (Some(line), None) | (None, Some(line)) if line.trim().is_empty() => continue,
                    (source, _) => {
                        let [short, long] = if source.is_none() { [first, second] } else { [second, first] }
                            .map(|file| input::name(file));
                        bail!("{short} ends after {count} lines, but {long} goes on");
                    }
                }
                count += 1;
            }
        }
        _ => {
            bail!(
                "a corpus is one TMX file, two files of lines, or files named .tsv or .csv; not these {} files",
                files.len()
            )
        }
    }
}

pub fn is_tmx(file: &Path) -> bool {
    file.to_string_lossy().to_lowercase().trim_end_matches(".gz").trim_end_matches(".xz").ends_with(".tmx")
}

fn is_table(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.contains(".tsv") || name.contains(".csv")
}

fn read_columns(file: &Path, languages: [&str; 2], take: impl FnMut(Pair)) -> Result<()> {
    read_rows(Rows::new(Lines::open(file)?)?, languages, take)
}

/// The columns that a heading names, or else the first two. Others, such as Tatoeba's credits, are ignored.
pub fn read_rows(rows: Rows, languages: [&str; 2], mut take: impl FnMut(Pair)) -> Result<()> {
    let (name, is_tabbed) = (rows.name.clone(), rows.is_tabbed());
    let (mut is_first, mut width, mut places) = (true, None, [0, 1]);
    for row in rows {
        let (number, cells) = row?;
        ensure!(
            is_tabbed || cells.len() == *width.get_or_insert(cells.len()),
            "{name}, line {number}: it has {} cells, unlike the first row; put a sentence with a comma or semicolon in quotes",
            cells.len()
        );
        let codes = Vec::from_iter(cells.iter().filter(|_| is_first).map(|cell| heading(cell, languages)));
        if codes.iter().flatten().count() > 1 {
            for (place, code) in places.iter_mut().zip(languages) {
                // A language that is not known need not be named.
                let named = codes.iter().position(|own| own.as_deref() == Some(code));
                let named = named.or(code.is_empty().then_some(*place));
                *place = named.with_context(|| format!("{name}, line {number}: the heading has no column {code}"))?;
            }
            ensure!(
                places[0] != places[1],
                "{name}, line {number}: the heading does not tell the two sides apart; remove it, and put them first"
            );
            continue;
        }
        let [Some(source), Some(target)] = places.map(|place| cells.get(place).cloned()) else {
            bail!("{name}, line {number}: there is no tab between the sentence and its translation")
        };
        // A title in one cell may stand above the heading.
        is_first &= target.trim().is_empty();
        take(Pair::new(source, target));
    }
    Ok(())
}

/// The code of the language that a column's heading stands for.
fn heading(cell: &str, [source, target]: [&str; 2]) -> Option<String> {
    let cell = cell.trim().to_lowercase();
    let mut languages = <Language as strum::VariantArray>::VARIANTS.iter();
    match cell.as_str() {
        "source" | "src" => Some(source.into()),
        "target" | "tgt" | "trg" | "translation" => Some(target.into()),
        code if !code.is_empty() && [source, target].contains(&code) => Some(code.into()),
        _ => languages
            .find(|language| cell == language.to_string() || cell == language.name().to_lowercase())
            .map(Language::to_string),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_heading_never_makes_one_column_both_sides() {
        let read_as = |heading: &str, languages| {
            let (file, mut pairs) = (tempfile::NamedTempFile::new()?, Vec::new());
            std::fs::write(&file, format!("{heading}\n1\tcat\tgatto"))?;
            read(&[file.path().into()], languages, |pair| pairs.push([pair.source, pair.target])).map(|()| pairs)
        };
        assert_eq!(read_as("id\tsource\ttarget", ["en", ""]).unwrap(), [["cat", "gatto"]]);
        assert!(read_as("id\tsource\ttarget", ["en", "en"]).is_err());
        assert!(read_as("id\tEnglish\tFrench", ["en", ""]).is_err());
    }

    fn read_files(files: &[(&str, &[u8])]) -> Result<Vec<[String; 2]>> {
        let folder = tempfile::tempdir()?;
        let paths = files
            .iter()
            .map(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).map(|()| folder.path().join(name)));
        let mut pairs = Vec::new();
        read(&paths.collect::<Result<Vec<_>, _>>()?, ["en", "de"], |pair| pairs.push([pair.source, pair.target]))?;
        Ok(pairs)
    }

    #[test]
    fn every_format_gives_the_same_pairs() {
        let tsv = "English\tGerman\r\nTom & I\tTom & ich\tcredit\r\n\r\nDoor\tTür".as_bytes();
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(tsv).unwrap();
        let (gzip, xz) = (gzip.finish().unwrap(), liblzma::encode_all(tsv, 1).unwrap());
        let tmx = r#"<tmx><body>
            <tu><tuv xml:lang="de-DE"><seg>Tom &amp; ich</seg></tuv><tuv xml:lang="EN"><seg>Tom <bpt>&lt;b></bpt>&amp; I</seg></tuv></tu>
            <tu><tuv xml:lang="en"><seg>Alone</seg></tuv><tuv xml:lang="fr"><seg>Seul</seg></tuv></tu>
            <tu><tuv lang="en"><note>x</note><seg><![CDATA[Door]]></seg></tuv><tuv lang="de"><seg>Tu&#776;r</seg></tuv></tu>
            </body></tmx>"#;
        for files in [
            &[("a.tsv", tsv)][..],
            &[("a.csv", "en;de\nSource;Target\n\"Tom & I\";Tom & ich\nDoor;Tür".as_bytes())],
            &[("a.tsv", "id\tGerman\ten\n1\tTom & ich\tTom & I\n2\tTür\tDoor".as_bytes())],
            &[("a.tsv.gz", &gzip)],
            &[("a.tsv.xz", &xz)],
            &[("a.TMX", tmx.as_bytes())],
            &[("a.en", b"Tom & I\nDoor\n\n"), ("a.de", "Tom & ich\nTür".as_bytes())],
        ] {
            assert_eq!(read_files(files).unwrap(), [["Tom & I", "Tom & ich"], ["Door", "Tür"]], "{}", files[0].0);
        }
        for (files, cause) in [
            (&[("a.tsv", &b"a\tb\nc;d"[..])][..], "line 2: there is no tab"),
            (&[("a.csv", b"a,b\nc,d,e")], "line 2: it has 3 cells"),
            (&[("a.tsv", b"English\tFrench\nyes\toui")], "no column de"),
            (&[("a.en", b"a\nb\n"), ("a.de", b"a\n")], "a.de ends after 1 lines"),
            (&[("a.xz", &xz[..xz.len() - 9])], "cannot read"),
            (&[("a.tmx", &tmx.as_bytes()[..tmx.len() - 20])], "cut short"),
        ] {
            let error = format!("{:#}", read_files(files).unwrap_err());
            assert!(error.contains(cause), "{error}");
        }
    }
}
