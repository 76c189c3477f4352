//! Runs a translator of the user's own: any program that reads English on standard input, and
//! writes a line for each line. A tab and a feminine alternative may follow a translation.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
};

use anyhow::{Context, Result, bail, ensure};
use doctora_core::{Language, text::other_language};
use doctora_files::{progress::Progress, say, storage};

use crate::store::{self, Store};

/// The program is started anew for this many lines, so a failure loses at most so many.
const LINES_PER_RUN: usize = 1000;
/// Files that are larger, such as a model's weights, are known by their size and date.
const MAX_HASHED_BYTES: u64 = 1 << 24;

pub struct Program {
    /// What results call it. It is never the whole command, which may hold a key.
    pub name: String,
    /// A hash of the command, and of the files that it names.
    pub fingerprint: String,
    executable: PathBuf,
    arguments: Vec<String>,
    language: Language,
    store: Store,
    untranslated: usize,
}

impl Program {
    /// `command` is split into words as a shell would, but no shell runs it. Translations from an
    /// earlier run are reused, unless `is_fresh` or a file that it names has changed.
    pub fn open(
        command: &str,
        name: Option<&str>,
        language: Language,
        is_fresh: bool,
    ) -> Result<Self> {
        let words = shlex::split(command).context("--command has an unclosed quotation mark")?;
        let Some((program, arguments)) = words.split_first() else {
            bail!("--command is empty");
        };
        if let Some(operator) = words.iter().find(|word| is_shell_operator(word)) {
            bail!("--command runs no shell, so it cannot have {operator}; put that into a script");
        }
        let executable = which::which(program)
            .with_context(|| format!("{program} is not a program that can be run"))?;

        let mut files = vec![executable.clone()];
        files.extend(
            arguments
                .iter()
                .map(PathBuf::from)
                .filter(|path| path.is_file()),
        );
        let mut conditions = format!("{words:?} {language} {}", env::current_dir()?.display());
        for file in &files {
            conditions += &state_of(file)?;
        }
        let mut store = Store::open(&store::usual_folder()?, &conditions)?;
        if is_fresh {
            store.forget();
        }
        // In "python translate.py", the script says more than the interpreter.
        let namesake = files.get(1).unwrap_or(&executable).file_name();
        Ok(Self {
            name: name.map_or_else(
                || namesake.unwrap_or_default().to_string_lossy().into(),
                String::from,
            ),
            fingerprint: storage::sha256(conditions.as_bytes()),
            executable,
            arguments: arguments.to_vec(),
            language,
            store,
            untranslated: 0,
        })
    }

    /// Translates the `sources` that are not stored yet, and returns the translations of all. `set`
    /// names the sources in messages.
    pub fn translate(&mut self, set: &str, sources: &[String]) -> Result<Vec<String>> {
        let missing = self.store.missing(sources);
        let name = &self.name;
        if missing.is_empty() {
            say!("Reusing {name}'s earlier translations of {set}; --fresh runs it again");
        } else {
            say!("Translating {} lines of {set} with {name}", missing.len());
        }
        let progress = Progress::items(set, Some(missing.len() as u64));
        for chunk in missing.chunks(LINES_PER_RUN) {
            let lines = self
                .run(chunk, &progress)
                .with_context(|| self.name.clone())?;
            self.store.add(chunk, lines)?;
        }

        let mut translations = Vec::new();
        for source in sources {
            let translation = self
                .store
                .get(source)
                .split('\t')
                .next()
                .unwrap_or_default();
            self.untranslated += usize::from(translation.is_empty());
            translations.push(translation.to_owned());
        }
        Ok(translations)
    }

    /// For each source that has been translated, the text after a tab, or else the translation.
    pub fn alternatives(&self, sources: &[String]) -> Vec<String> {
        let last_cell =
            |source: &String| self.store.get(source).rsplit('\t').next().map(String::from);
        sources.iter().filter_map(last_cell).collect()
    }

    pub fn untranslated(&self) -> usize {
        self.untranslated
    }

    /// The program's lines for `sources`, if it succeeds and they look like translations.
    fn run(&self, sources: &[String], progress: &Progress) -> Result<Vec<String>> {
        let mut child = Command::new(&self.executable)
            .args(&self.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("it cannot be started")?;
        let mut stdin = child.stdin.take().expect("it is piped");
        let stdout = child.stdout.take().expect("it is piped");
        let text = sources.join("\n") + "\n";
        // A program that stops reading is found out by its status, or by its count of lines.
        thread::spawn(move || stdin.write_all(text.as_bytes()));

        let lines = read_lines(BufReader::new(stdout), sources.len(), progress);
        if lines.is_err() {
            child.kill()?;
        }
        let status = child.wait()?;
        let lines = lines?;
        ensure!(status.success(), "it failed, with {status}");
        ensure!(
            lines.len() == sources.len(),
            "it wrote {} lines for {}; it must write one for each",
            lines.len(),
            sources.len()
        );
        if let Some(found) = other_language(&lines, self.language) {
            bail!("it wrote {}, not {}", found.name(), self.language.name());
        }
        Ok(lines)
    }
}

/// Fails as soon as there are more than `count`, apart from blank lines at the end.
fn read_lines(output: impl BufRead, count: usize, progress: &Progress) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for line in output.lines() {
        let line = line.context("it must write UTF-8")?;
        if lines.len() < count {
            lines.push(line.trim_end().to_owned());
            progress.advance(1);
        } else if !line.trim().is_empty() {
            bail!(
                "it wrote more than {count} lines for {count}; messages belong on standard error"
            );
        }
    }
    Ok(lines)
}

fn is_shell_operator(word: &str) -> bool {
    matches!(
        word,
        "|" | "||" | "&&" | ";" | "<" | ">" | ">>" | "2>" | "2>&1"
    )
}

/// Something that changes whenever the file does.
fn state_of(file: &Path) -> Result<String> {
    let metadata = file.metadata()?;
    if metadata.len() > MAX_HASHED_BYTES {
        return Ok(format!("{} {:?}", metadata.len(), metadata.modified()?));
    }
    storage::sha256_of_file(file)
}
