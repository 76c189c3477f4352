//! Reads and checks a user's folder of language data (`docs/guides/add-nouns-or-a-language.md`). It
//! holds tables of words, and *frames*: sentences with slots for people, such as
//! `The {A} closed {A:his|her} book.`, from which training data is made.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use doctora_core::{
    Language,
    languages::{
        files::{FACTS, GRAMMAR, NOUNS},
        lexicon::{NO_FORM, NounClass},
        own::{self, OwnData, OwnLanguage},
        rows::{self, Row},
    },
};
use walkdir::WalkDir;

use crate::input;

/// The subfolder that has a folder for each language.
const LANGUAGES: &str = "languages";
const TABLES: [&str; 8] = [
    "nouns.tsv",
    "kin.tsv",
    "determiners.tsv",
    "declensions.tsv",
    "names.tsv",
    "gendered.tsv",
    "adjectives.tsv",
    "pronouns.tsv",
];

pub enum OwnFolder {
    /// Its rows and frames join the built-in ones.
    Current(OwnData),
    /// Version 1 had no `languages` subfolder. Each of its files replaces the built-in one of its
    /// path, and a file of frames has all languages, under a path such as `frames/garden.txt`.
    Version1(OwnData),
}

struct TextFile {
    /// From its folder, with slashes.
    name: String,
    text: String,
}

/// Reads `folder` in whichever of the two layouts it has.
pub fn read(folder: &Path) -> Result<OwnFolder> {
    let read = if folder.join(LANGUAGES).is_dir() {
        read_current(&folder.join(LANGUAGES)).map(OwnFolder::Current)
    } else {
        read_version_1(folder).map(OwnFolder::Version1)
    };
    read.with_context(|| folder.display().to_string())
}

/// Adds a folder's data to the languages, for the rest of this command.
pub fn join(folder: &Path) -> Result<()> {
    let OwnFolder::Current(data) = read(folder)? else {
        bail!(
            "{} has no folder named {LANGUAGES}, with a folder in it for each language",
            folder.display()
        );
    };
    own::join(data);
    Ok(())
}

fn text_files(folder: &Path) -> Result<Vec<TextFile>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.context("cannot read the folder")?.into_path();
        ensure!(
            !is_workbook_of_table(&path),
            "{} is a workbook; save it as CSV in UTF-8",
            path.display()
        );
        if !is_text_file(&path) {
            continue;
        }
        let relative = path.strip_prefix(folder)?;
        let name = relative.to_string_lossy().replace('\\', "/");
        let text = input::read_all(&path)?.join("\n");
        files.push(TextFile { name, text });
    }
    Ok(files)
}

fn is_text_file(path: &Path) -> bool {
    // Editors and macOS leave hidden files beside the real ones.
    let name = path.file_name().unwrap_or_default();
    let is_hidden = name.to_string_lossy().starts_with('.');
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    !is_hidden && matches!(extension.to_str(), Some("tsv" | "csv" | "txt"))
}

/// Whether it is a file such as `nouns.xlsx`, with no table saved from it beside it.
fn is_workbook_of_table(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let as_table = path.with_extension("tsv");
    matches!(extension.to_str(), Some("xlsx" | "xls" | "ods"))
        && TABLES.iter().any(|table| as_table.ends_with(table))
        && !as_table.exists()
        && !path.with_extension("csv").exists()
}

fn read_current(languages: &Path) -> Result<OwnData> {
    let mut data = OwnData::default();
    for TextFile { name, text } in text_files(languages)? {
        let table_name = name.replace(".csv", ".tsv");
        let components: Vec<&str> = table_name.split('/').collect();
        if let Some(language) = Language::from_label(components[0])
            && language.code() != components[0]
        {
            bail!(
                "{LANGUAGES}/{} must be named {language} to add to {}",
                components[0],
                language.name()
            );
        }
        match components[..] {
            [code, table] if TABLES.contains(&table) => {
                let rows = read_table(&text, code, table)
                    .with_context(|| format!("{LANGUAGES}/{name}"))?;
                data.tables.entry(table_name).or_default().extend(rows);
            }
            [code, file] if [FACTS.name, GRAMMAR.name].contains(&file) => {
                add_values(&mut data, code, file, &text)
                    .with_context(|| format!("{LANGUAGES}/{name}"))?;
            }
            [_, _, frames] if frames.ends_with(".txt") => {
                data.frames.insert(name, text);
            }
            _ => bail!(
                "{LANGUAGES}/{name} is out of place; a language's folder holds {} and \
                 frames/*.txt, and a new language's also facts.tsv and grammar.tsv",
                TABLES.join(", ")
            ),
        }
    }
    ensure!(
        !data.tables.is_empty() || !data.frames.is_empty() || data.language.is_some(),
        "{LANGUAGES} holds no table and no frames"
    );
    check_english(&data)?;
    check_starts(&data)?;
    if let Some(language) = &data.language {
        check_language(language).with_context(|| format!("{LANGUAGES}/{}", language.code))?;
    }
    Ok(data)
}

/// Reads a new language's file that has a key and its value on each line.
fn add_values(data: &mut OwnData, code: &str, file: &str, text: &str) -> Result<()> {
    let built_in = Language::from_code(code).filter(|&language| language != Language::Own);
    if let Some(language) = built_in {
        bail!(
            "{} is built in, and this file of it cannot be changed",
            language.name()
        );
    }
    let language = data.language.get_or_insert_with(|| OwnLanguage {
        code: code.into(),
        values: BTreeMap::new(),
    });
    ensure!(
        language.code == code,
        "a folder can add one language, and this one has {} too",
        language.code
    );
    // These files have no heading, and a table's reader needs one.
    let separator = if text.contains('\t') { '\t' } else { ',' };
    let values = language.values.entry(file.into()).or_default();
    for row in rows::parse(&format!("key{separator}value\n{text}"))? {
        let Some((key, value)) = row.get("key").zip(row.get("value")) else {
            bail!("line {}: it needs a key, a tab and a value", row.line - 1);
        };
        values.insert(key.to_lowercase(), value.into());
    }
    Ok(())
}

fn check_language(language: &OwnLanguage) -> Result<()> {
    let fact = |key: &str| language.values.get(FACTS.name)?.get(key);
    for key in ["name", "frequent words"] {
        ensure!(fact(key).is_some(), "facts.tsv needs the key {key:?}");
    }
    ensure!(
        fact("grammar").is_some_and(|grammar| grammar == "romance"),
        "facts.tsv needs the key \"grammar\" with the value romance; a language of another family \
         must be built into Doctora to be scored"
    );
    let grammar = language
        .values
        .get(GRAMMAR.name)
        .context("it has no grammar.tsv")?;
    for key in grammar.keys() {
        ensure!(
            is_romance_key(key),
            "grammar.tsv has the key {key:?}, which neither Spanish's nor French's has"
        );
    }
    Ok(())
}

fn is_romance_key(key: &str) -> bool {
    let has_key = |language| GRAMMAR.value(language, key).is_some();
    // No built-in language needs this list.
    key == "cluster starts" || has_key(Language::Spanish) || has_key(Language::French)
}

/// A noun whose `start` is misspelt would get the wrong determiner.
fn check_starts(data: &OwnData) -> Result<()> {
    for (name, rows) in &data.tables {
        let code = name.split('/').next().unwrap_or_default();
        let determiners = data.tables.get(&format!("{code}/determiners.tsv"));
        let cells = determiners.into_iter().flatten().flat_map(Row::cells);
        let mut known = BTreeSet::from(["consonant", "vowel"]);
        known.extend(cells.filter_map(|(column, _)| Some(column.split_once(" before a ")?.1)));
        for row in rows {
            let mut starts = row.get("start").unwrap_or_default().split_whitespace();
            if let Some(unknown) = starts.find(|start| !known.contains(start)) {
                bail!(
                    "{LANGUAGES}/{name}: line {}: the start {unknown:?} is none of {}",
                    row.line,
                    Vec::from_iter(known).join(", ")
                );
            }
        }
    }
    Ok(())
}

/// A translation of a noun that English lacks would do nothing, and is probably misspelt.
fn check_english(data: &OwnData) -> Result<()> {
    let mut english = rows::parse(NOUNS.english())?;
    english.extend(data.tables.get("en/nouns.tsv").cloned().unwrap_or_default());
    let known: HashSet<&str> = english.iter().filter_map(|row| row.get("word")).collect();
    for (name, rows) in &data.tables {
        if !name.ends_with("/nouns.tsv") {
            continue;
        }
        for row in rows {
            if let Some(word) = row.get("english")
                && !known.contains(word)
            {
                bail!(
                    "{LANGUAGES}/{name}: line {}: {word:?} is not among the English nouns; add it \
                     to {LANGUAGES}/en/nouns.tsv",
                    row.line
                );
            }
        }
    }
    Ok(())
}

fn read_table(text: &str, code: &str, table: &str) -> Result<Vec<Row>> {
    let rows = rows::parse(text)?;
    ensure!(
        !rows.is_empty(),
        "it has no rows; the first line names the columns, and the rows follow it"
    );
    for row in &rows {
        check_row(row, code, table).with_context(|| format!("line {}", row.line))?;
    }
    Ok(rows)
}

fn check_row(row: &Row, code: &str, table: &str) -> Result<()> {
    match table {
        "nouns.tsv" => check_noun(row, code),
        "gendered.tsv" | "adjectives.tsv" | "pronouns.tsv" if code == "en" => {
            bail!("this table is for the languages that English is translated into")
        }
        "gendered.tsv" => check_noun(row, code),
        "adjectives.tsv" | "pronouns.tsv" => {
            let has_both = row.get("masculine").and(row.get("feminine")).is_some();
            ensure!(has_both, "it needs a masculine and a feminine");
            let has_role = matches!(row.get("role"), Some("subject" | "object" | "owner"));
            ensure!(
                has_role || table != "pronouns.tsv",
                "the role is subject, object or owner"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

fn check_noun(row: &Row, code: &str) -> Result<()> {
    let cell = |column: &str| {
        row.get(column)
            .with_context(|| format!("it has nothing under the heading {column:?}"))
    };
    if code == "en" {
        cell("word")?;
        return Ok(());
    }
    cell("english")?;
    let masculine = cell("masculine")?;
    let feminine = cell("feminine")?;
    ensure!(
        masculine != NO_FORM || feminine != NO_FORM,
        "it has neither a masculine nor a feminine"
    );
    let is_known = row
        .get("flag")
        .is_none_or(|flag| flag.parse::<NounClass>().is_ok());
    ensure!(is_known, "the flag is blank, fixed, weak or adjectival");
    Ok(())
}

fn read_version_1(folder: &Path) -> Result<OwnData> {
    let mut data = OwnData::default();
    for TextFile { name, text } in text_files(folder)? {
        if name.ends_with(".csv") {
            continue;
        }
        ensure!(
            name.matches('/').count() == 1,
            "{name} is out of place; put it in {LANGUAGES}/CODE"
        );
        if name.ends_with(".txt") {
            data.frames.insert(name, text);
        } else {
            let rows = read_version_1_table(&text).with_context(|| name.clone())?;
            data.tables.insert(name, rows);
        }
    }
    Ok(data)
}

/// The last comment before the rows names the columns.
fn read_version_1_table(text: &str) -> Result<Vec<Row>> {
    let mut columns = Vec::new();
    let mut rows = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let content = line.trim_start_matches('#').trim_end();
        let cells: Vec<String> = content.split('\t').map(String::from).collect();
        if line.starts_with('#') && rows.is_empty() {
            columns = cells;
        } else if !line.starts_with('#') && !line.trim().is_empty() {
            ensure!(
                !columns.is_empty(),
                "its language's folder belongs in a folder named {LANGUAGES}"
            );
            ensure!(
                cells.len() == columns.len(),
                "line {number}: {} columns, where the comment above names {}",
                cells.len(),
                columns.len()
            );
            rows.push(Row::new(number, &columns, &cells));
        }
    }
    Ok(rows)
}
