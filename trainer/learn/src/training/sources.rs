//! Reads the pairs of each corpus in a *recipe* (a run's TOML file): from local files, from its
//! publisher (its *upstream*), or from the generator of sentences in both genders. It also hashes
//! what was read, so that the run records exactly which data it had.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use doctora_core::text::differing_words;
use doctora_data::{
    corpus::{self, Focus, Pair, Upstream},
    counterfactual::Generator,
};
use doctora_files::{datasets, input, storage};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use super::recipe::{Corpus, Recipe};

#[derive(Serialize)]
pub struct Origin {
    /// Where the corpus was downloaded from; `None` if local files were used.
    pub url: Option<String>,
    /// The SHA-256 of each file, by the recipe's name for it or by its language.
    pub files: BTreeMap<String, String>,
}

impl Origin {
    pub fn name(&self) -> String {
        if let Some(url) = &self.url {
            return url.clone();
        }
        let files: Vec<&str> = self.files.keys().map(String::as_str).collect();
        files.join(" and ")
    }
}

pub struct Sources<'a> {
    pub recipe: &'a Recipe,
    /// The target language, which is the recipe's or else its parent's.
    pub target: &'a str,
}

impl Sources<'_> {
    /// Gives `take` each pair, in the recipe's direction.
    pub fn read(
        &self,
        corpus: &Corpus,
        rng: &mut ChaCha8Rng,
        take: impl FnMut(Pair),
    ) -> Result<Origin> {
        let columns = Columns::new(corpus, &self.recipe.source, self.target)?;
        if corpus.generated {
            return self.generate(rng, take);
        }
        let paths = self.locate_all(&corpus.files)?;
        let is_local = !paths.is_empty() && paths.iter().all(|path| path.exists());
        match &corpus.upstream {
            Some(upstream) if !is_local => self.read_upstream(upstream, &columns, take),
            _ => self.read_local(corpus, paths, &columns, take),
        }
    }

    fn read_upstream(
        &self,
        upstream: &Upstream,
        columns: &Columns,
        take: impl FnMut(Pair),
    ) -> Result<Origin> {
        let upstream = upstream.with_url(self.expand(&upstream.url));
        let paths = upstream.fetch(columns.languages)?;
        columns.read(&paths, take)?;

        let has_file_for_each_language = paths.len() == 2;
        let names = if has_file_for_each_language {
            columns.languages.map(String::from).into()
        } else {
            vec![columns.languages.join("-")]
        };
        Ok(Origin {
            url: Some(upstream.url),
            files: hashes(names, &paths)?,
        })
    }

    /// `paths` are where the corpus's `files` were found.
    fn read_local(
        &self,
        corpus: &Corpus,
        paths: Vec<PathBuf>,
        columns: &Columns,
        take: impl FnMut(Pair),
    ) -> Result<Origin> {
        let feminine_paths = self.locate_all(&corpus.feminine)?;
        if feminine_paths.is_empty() {
            columns.read(&paths, take)?;
        } else {
            let masculine = columns.read_all(&paths)?;
            let feminine = columns.read_all(&feminine_paths)?;
            interleave_genders(masculine, feminine, take)?;
        }

        let files = corpus.files.iter().chain(&corpus.feminine);
        let names = files
            .map(|file| self.expand(&file.to_string_lossy()))
            .collect();
        Ok(Origin {
            url: None,
            files: hashes(names, &[paths, feminine_paths].concat())?,
        })
    }

    /// Gives `take` the generated pairs. The hash of their text stands in for that of a file.
    fn generate(&self, rng: &mut ChaCha8Rng, mut take: impl FnMut(Pair)) -> Result<Origin> {
        ensure!(
            self.recipe.source == "en",
            "the generator's sentences are from English"
        );
        ensure!(
            !self.target.is_empty(),
            "the generator needs the model's target language; give it with --to or `target`"
        );
        let settings = &self.recipe.counterfactuals;
        let folder = settings
            .folder
            .as_ref()
            .map(|folder| self.recipe.folder.join(folder));
        let mut generator = Generator::new(self.target, folder.as_deref())?;
        if settings.extra_nouns > 0.0 {
            generator.forget_everyday_extras();
        }
        for path in self.locate_all(&settings.without)? {
            generator.forget_nouns_of(&input::read_all(&path)?.join("\n"));
        }

        let pairs = generator.pairs(settings, rng)?;
        let hash = storage::sha256(corpus::to_tsv(&pairs).as_bytes());
        for pair in pairs {
            take(pair);
        }
        Ok(Origin {
            url: None,
            files: BTreeMap::from([("generated".into(), hash)]),
        })
    }

    /// The recipe's test sets, and those of its preset that exist for its language.
    pub fn excluded_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = self.recipe.data.exclude.clone();
        for file in &self.recipe.preset_exclusions {
            if datasets::is_known(&self.expand(&file.to_string_lossy())) {
                files.push(file.clone());
            }
        }
        self.locate_all(&files)
    }

    fn locate_all(&self, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        files.iter().map(|file| self.locate(file)).collect()
    }

    fn locate(&self, file: &Path) -> Result<PathBuf> {
        let expanded = match file.to_str() {
            Some(name) => PathBuf::from(self.expand(name)),
            None => file.to_owned(),
        };
        datasets::locate(&self.recipe.folder, &expanded)
    }

    /// Fills in `{target}` and `{pair}`, which let one recipe serve several languages.
    fn expand(&self, name: &str) -> String {
        let mut pair = [self.recipe.source.as_str(), self.target];
        pair.sort_unstable();
        name.replace("{target}", self.target)
            .replace("{pair}", &pair.join("-"))
    }
}

/// Which way round a corpus's columns or files lie.
struct Columns<'a> {
    /// In the corpus's own order.
    languages: [&'a str; 2],
    /// Whether the recipe's target language comes first.
    is_reversed: bool,
}

impl<'a> Columns<'a> {
    fn new(corpus: &'a Corpus, source: &'a str, target: &'a str) -> Result<Self> {
        let languages = match &corpus.languages {
            Some([first, second]) => [first.as_str(), second.as_str()],
            None => [source, target],
        };
        ensure!(
            languages == [source, target] || languages == [target, source],
            "a corpus in {} cannot teach {source} to {target}",
            languages.join(" and ")
        );
        Ok(Self {
            languages,
            is_reversed: languages != [source, target],
        })
    }

    /// Gives `take` each pair, in the recipe's direction.
    fn read(&self, paths: &[PathBuf], mut take: impl FnMut(Pair)) -> Result<()> {
        corpus::read(paths, self.languages, |pair| {
            if self.is_reversed {
                take(Pair::new(pair.target, pair.source));
            } else {
                take(pair);
            }
        })
    }

    fn read_all(&self, paths: &[PathBuf]) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        self.read(paths, |pair| pairs.push(pair))?;
        Ok(pairs)
    }
}

/// Gives `take` each masculine pair and then its feminine version. The words in which their
/// translations differ become each pair's `focus`, the words that always count in the loss.
fn interleave_genders(
    masculine: Vec<Pair>,
    feminine: Vec<Pair>,
    mut take: impl FnMut(Pair),
) -> Result<()> {
    ensure!(
        masculine.len() == feminine.len(),
        "a corpus has {} pairs, but its feminine version {}",
        masculine.len(),
        feminine.len()
    );
    for (mut his, mut hers) in masculine.into_iter().zip(feminine) {
        let [his_words, her_words] = differing_words(&his.target, &hers.target);
        his.focus = Focus::on(&his.target, &his_words);
        hers.focus = Focus::on(&hers.target, &her_words);
        take(his);
        take(hers);
    }
    Ok(())
}

/// The SHA-256 of each of `paths`, under the name at the same place in `names`.
fn hashes(names: Vec<String>, paths: &[PathBuf]) -> Result<BTreeMap<String, String>> {
    let mut hashes = BTreeMap::new();
    for (name, path) in names.into_iter().zip(paths) {
        hashes.insert(name, storage::sha256_of_file(path)?);
    }
    Ok(hashes)
}
