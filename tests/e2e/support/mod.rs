pub mod browser;
pub mod host;
pub mod needs;
pub mod server;

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub fn repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap()
        .join(path)
        .display()
        .to_string()
}

/// What a script in `tests/reference` recorded.
pub fn expected(name: &str) -> Value {
    serde_json::from_slice(&fs::read(repository(&format!("tests/expected/{name}.json"))).unwrap())
        .unwrap()
}

pub fn tiny_model() -> String {
    repository("tests/fixtures/tiny-t5")
}

/// The config, tokenizer and int8 weights that a command has left in the cache.
pub fn cached_model(name_start: &str) -> [Vec<u8>; 3] {
    let variable = |name| {
        std::env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let user_cache =
        variable("XDG_CACHE_HOME").unwrap_or_else(|| std::env::home_dir().unwrap().join(".cache"));
    let models = fs::read_dir(
        variable("DOCTORA_CACHE")
            .unwrap_or(user_cache.join("doctora"))
            .join("models"),
    )
    .unwrap();
    let folder = models
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().starts_with(name_start))
        .unwrap();
    ["config.json", "tokenizer.json", "model.safetensors"]
        .map(|file| fs::read(folder.path().join(file)).unwrap())
}

/// Gives another cache the compiled wasm modules of the usual one.
pub fn copy_built_page(cache: &Path) {
    fs::create_dir_all(cache.join("page")).unwrap();
    for entry in fs::read_dir(doctora_files::storage::cache().unwrap().join("page")).unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), cache.join("page").join(entry.file_name())).unwrap();
    }
}

pub fn data(name: &str) -> PathBuf {
    needs::data_folder().join(name)
}

pub fn data_lines(name: &str) -> Vec<String> {
    fs::read_to_string(data(name))
        .unwrap()
        .lines()
        .map(String::from)
        .collect()
}

/// The binary, with a working folder of its own.
pub struct Doctora {
    folder: TempDir,
    variables: Vec<(&'static str, String)>,
}

pub struct Output {
    pub succeeded: bool,
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Doctora {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            variables: Vec::new(),
        }
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<String>) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn copy_tiny_model(&self, name: &str) {
        for file in ["config.json", "tokenizer.json", "model.safetensors"] {
            self.write(
                &format!("{name}/{file}"),
                fs::read(format!("{}/{file}", tiny_model())).unwrap(),
            );
        }
    }

    /// `arguments` is split at spaces. `$TINY` stands for the tiny model's folder, `$FIXTURES` for
    /// the fixtures', and `$DATA` for the public data's.
    pub fn command(&self, arguments: &str) -> Command {
        let expand = |argument: &str| {
            let argument = argument
                .replace("$TINY", &tiny_model())
                .replace("$FIXTURES", &repository("tests/fixtures"));
            argument.replace("$DATA/", data("").to_str().unwrap())
        };
        let mut command = Command::new(env!("CARGO_BIN_EXE_doctora"));
        command
            .args(arguments.split_whitespace().map(expand))
            .current_dir(&self.folder)
            .env("DOCTORA_DATA", needs::data_folder())
            .envs(self.variables.clone());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str, input: &str) -> Output {
        let mut child = self.command(arguments).spawn().unwrap();
        // A command that fails early closes its input, which is no failure of the test.
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(
            !stderr.contains("panicked"),
            "doctora {arguments}\n{stderr}"
        );
        Output {
            succeeded: output.status.success(),
            status: output.status.code(),
            stdout,
            stderr,
        }
    }

    /// Standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str, input: &str) -> String {
        let output = self.run(arguments, input);
        assert!(output.succeeded, "doctora {arguments}\n{}", output.stderr);
        output.stdout
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"), "")).unwrap()
    }

    /// The command must fail with `cause` in its message, and print no result.
    #[track_caller]
    pub fn fails(&self, arguments: &str, cause: &str) {
        let Output {
            succeeded,
            stdout,
            stderr,
            ..
        } = self.run(arguments, "he is here\n");
        assert!(
            !succeeded && stdout.is_empty() && stderr.contains(cause),
            "doctora {arguments}\nwanted {cause:?} in\n{stderr}{stdout}"
        );
    }
}

#[track_caller]
pub fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!(
        found
            .as_f64()
            .is_some_and(|found| (found - expected).abs() <= tolerance),
        "{found} is not {expected} ± {tolerance}"
    );
}
