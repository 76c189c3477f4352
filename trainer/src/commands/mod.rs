//! The command line. Each command's flags and its work are in a file of its own.

mod check;
mod corpus;
mod counterfactuals;
mod debias;
mod devices;
mod embeddings;
mod evaluate;
mod experiment;
mod export;
mod finetune;
mod flags;
mod maintenance;
mod record;
mod repair;
mod review;
mod score;
mod serve;
mod site;
mod sources;
mod train;
mod translate;

use std::{
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::CommandFactory;
use clap_complete::Shell;
use doctora_engine::Translator;
use doctora_files::{input, output, own_languages};
use doctora_systems::trial::{self, Trial};
use encoding_rs::Encoding;
use serde_json::Value;

use self::flags::ModelFlags;

/// Translate, debias and measure gender bias in machine translation
#[derive(clap::Parser)]
#[command(
    name = "doctora",
    version,
    after_help = "Examples:
  doctora serve
  echo 'My aunt is a doctor.' | doctora translate --model en-de-debiased
  doctora check --lang de translations.tsv"
)]
pub struct Line {
    #[command(subcommand)]
    command: Command,
    /// Replace outputs that Doctora did not write, or that have been changed since. An input is
    /// never replaced
    #[arg(long, global = true)]
    overwrite: bool,
    /// Read your text files in this encoding, such as windows-1252 [default: UTF-8, or what a file
    /// declares]
    #[arg(long, global = true, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// Your own nouns and frames, in DIR/languages/CODE; they join the built-in ones
    #[arg(long, global = true, value_name = "DIR")]
    folder: Option<PathBuf>,
}

fn parse_encoding(name: &str) -> Result<&'static Encoding> {
    let name = name.to_lowercase().replace("latin-", "latin");
    Encoding::for_label_no_replacement(name.as_bytes())
        .context("give a name such as windows-1252, koi8-r or utf-16le")
}

impl Line {
    /// The exit status if the command fails. `check` keeps 1 for a translation that is at fault.
    pub fn status_of_failure(&self) -> ExitCode {
        match self.command {
            Command::Check(_) => check::FAILED.into(),
            _ => ExitCode::FAILURE,
        }
    }

    pub fn run(self) -> Result<ExitCode> {
        if self.overwrite {
            output::allow_overwriting();
        }
        if let Some(encoding) = self.encoding {
            input::set_encoding(encoding);
        }
        self.command.run(self.folder.as_deref())
    }
}

#[derive(clap::Subcommand)]
enum Command {
    Translate(translate::Translate),
    Check(check::Check),
    Repair(repair::Repair),
    Debias(debias::Debias),
    Counterfactuals(counterfactuals::Counterfactuals),
    Finetune(finetune::Finetune),
    Train(train::Train),
    Export(export::Export),
    Evaluate(evaluate::Evaluate),
    Sources(sources::Sources),
    Score(score::Score),
    Review(review::Review),
    Experiment(experiment::Experiment),
    Corpus(corpus::Corpus),
    Embeddings(embeddings::Embeddings),
    Record(record::Record),
    Site(site::Site),
    Serve(serve::Serve),
    Devices(devices::Devices),
    /// Print the script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(doctora completions bash)")]
    Completions {
        shell: Shell,
    },
    /// Write a release archive, with this binary and the built page
    #[command(hide = true)]
    Archive {
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Write what the page shows of a shipped base, for its folder in `models/systems`
    #[command(hide = true)]
    Exhibits {
        #[command(flatten)]
        model: ModelFlags,
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Train the learned reader, for `models/reader`
    #[command(hide = true)]
    TrainReader {
        recipe: PathBuf,
        /// A test set whose people the reader must never see
        #[arg(long, value_name = "FILE")]
        without: Option<PathBuf>,
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Run a program with the page's wasm tools on its PATH (for work on Doctora itself)
    #[command(hide = true)]
    WithPageTools {
        program: OsString,
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
}

impl Command {
    fn run(self, folder: Option<&Path>) -> Result<ExitCode> {
        // `counterfactuals` hands `--folder` to its generator, which reads it as it would a
        // recipe's folder, and so also accepts the older format of version 1. For every other
        // command, the folder's languages join the built-in ones here.
        let reads_folder_itself = matches!(self, Self::Counterfactuals(_));
        if !reads_folder_itself && let Some(folder) = folder {
            own_languages::join(folder)?;
        }
        let outcome = match self {
            Self::Translate(command) => command.run(),
            Self::Check(command) => return command.run(),
            Self::Repair(command) => command.run(),
            Self::Debias(command) => command.run(),
            Self::Counterfactuals(command) => command.run(folder),
            Self::Finetune(command) => command.run(),
            Self::Train(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Evaluate(command) => command.run(),
            Self::Sources(command) => command.run(),
            Self::Score(command) => command.run(),
            Self::Review(command) => command.run(),
            Self::Experiment(command) => command.run(),
            Self::Corpus(command) => command.run(),
            Self::Embeddings(command) => command.run(),
            Self::Record(command) => command.run(),
            Self::Site(command) => command.run(),
            Self::Serve(command) => command.run(),
            Self::Devices(command) => command.run(),
            Self::Completions { shell } => print_completions(shell),
            Self::Archive { out } => maintenance::write_archive(&out),
            Self::Exhibits { model, out } => maintenance::write_exhibits(&model, &out),
            Self::TrainReader {
                recipe,
                without,
                out,
            } => maintenance::write_reader(&recipe, without.as_deref(), &out),
            Self::WithPageTools { program, arguments } => {
                maintenance::run_with_page_tools(program, arguments)
            }
        };
        outcome.map(|()| ExitCode::SUCCESS)
    }
}

fn print_completions(shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Line::command(), "doctora", &mut script);
    print(&String::from_utf8(script)?)
}

/// Writes to stdout. Unlike `print!`, it does not panic on a closed pipe.
fn print(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn print_json(json: &Value) -> Result<()> {
    print(&format!("{json:#}\n"))
}

/// Tries a model on a few sentences, and says what is wrong if it looks broken.
fn find_fault(translator: &Translator) -> Result<Option<String>> {
    Ok(Trial::run(translator, &trial::SENTENCES)?.fault())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use clap::Parser;
    use walkdir::WalkDir;

    use super::*;

    #[test]
    fn every_command_is_consistent_and_its_help_has_an_example() {
        Line::command().debug_assert();
        assert_has_examples(&Line::command());
    }

    #[test]
    fn every_command_in_the_manual_parses() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        let mut count = 0;
        let manual = ["README.md", "docs", "models"].map(|name| WalkDir::new(root.join(name)));
        for entry in manual.into_iter().flatten() {
            let path = entry.unwrap().into_path();
            if path.extension().is_none_or(|extension| extension != "md") {
                continue;
            }
            for words in commands_in(&fs::read_to_string(&path).unwrap()) {
                count += 1;
                if let Err(error) = Line::try_parse_from(&words) {
                    assert!(
                        !error.use_stderr(),
                        "{}: {words:?}\n{error}",
                        path.display()
                    );
                }
            }
        }
        assert!(count > 50, "only {count} commands were found");
    }

    /// The words of each `doctora` command in the code blocks, up to any pipe or redirection.
    fn commands_in(markdown: &str) -> Vec<Vec<String>> {
        let joined = markdown.replace("\\\n", " ");
        let blocks = joined.split("```").skip(1).step_by(2);
        let mut commands = Vec::new();
        for line in blocks.flat_map(str::lines) {
            let words = shlex::split(line.trim_start_matches("$ ")).unwrap_or_default();
            let parts = words.split(|word| ["|", ">", "<", "&&"].contains(&word.as_str()));
            let is_ours = |part: &&[String]| part.first().is_some_and(|word| word == "doctora");
            commands.extend(parts.filter(is_ours).map(<[String]>::to_vec));
        }
        commands
    }

    fn assert_has_examples(command: &clap::Command) {
        let help = command.get_after_help().cloned().unwrap_or_default();
        let has_example = help.to_string().contains("doctora ");
        assert!(has_example, "{}", command.get_name());
        for subcommand in command.get_subcommands() {
            if !subcommand.is_hide_set() {
                assert_has_examples(subcommand);
            }
        }
    }
}
