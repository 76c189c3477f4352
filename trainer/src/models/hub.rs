//! Model files from the Hugging Face hub, kept in the cache that `huggingface_hub` uses.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use ureq::{RequestBuilder, http::Method, typestate::WithoutBody};

use super::{catalogue::CATALOGUE, files};
use crate::{
    download::{Checksum, agent, download},
    storage::{self, variable},
};

/// One commit of a repository.
pub struct Snapshot {
    pub commit: String,
    /// Holds a form of each of [`files::PARTS`].
    pub folder: PathBuf,
}

/// Whether `text` has the form `owner/name` or `owner/name@revision`.
pub fn is_id(text: &str) -> bool {
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.chars().all(|character| character.is_ascii_alphanumeric() || "-_.".contains(character))
    };
    let (id, revision) = text.split_once('@').unwrap_or((text, "main"));
    id.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name) && is_name(revision))
}

/// Without a `revision`: the catalogue's, or else the main branch as it was when first downloaded.
pub fn snapshot(id: &str, revision: Option<&str>) -> Result<Snapshot> {
    let repository = Repository { id, folder: cache()?.join(format!("models--{}", id.replace('/', "--"))) };
    let pin = CATALOGUE.sources.get(id);
    let revision = revision.or(pin.map(|pin| pin.revision.as_str())).unwrap_or("main");
    let commit = repository.commit(revision).with_context(|| {
        format!(
            "{id} is no folder, and cannot be had from the hub; if it is a model, save config.json, the weights and \
                 the tokenizer's files from {}/{id}/tree/{revision} in a folder, and give that as the model",
            endpoint()
        )
    })?;
    let folder = repository.folder.join("snapshots").join(&commit);
    let is_there = |file: &&str| folder.join(file).is_file();
    let missing_parts = files::PARTS.iter().filter(|forms| !forms.iter().any(|form| form.iter().all(is_there)));
    let forms =
        missing_parts.flat_map(|forms| forms.iter().find(|form| !repository.lacks(&commit, form[0])).or(forms.first()));
    for file in Vec::from_iter(forms.flat_map(|form| form.iter().copied()).filter(|file| !is_there(file))) {
        let pinned = pin.filter(|pin| pin.revision == commit).and_then(|pin| pin.sha256.get(file));
        repository.fetch(&commit, file, pinned.map(String::as_str), &folder.join(file)).with_context(|| {
            format!("cannot download {file} of {id}; save {} in {}", repository.url(&commit, file), folder.display())
        })?;
    }
    Ok(Snapshot { commit, folder })
}

fn cache() -> Result<PathBuf> {
    match (variable("HF_HUB_CACHE"), variable("HF_HOME")) {
        (Some(cache), _) => Ok(cache.into()),
        (None, Some(home)) => Ok(Path::new(&home).join("hub")),
        (None, None) => Ok(storage::user_cache()?.join("huggingface/hub")),
    }
}

fn endpoint() -> String {
    variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into()).trim_end_matches('/').into()
}

fn is_hash(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn request(method: Method, url: &str) -> Result<RequestBuilder<WithoutBody>> {
    let offline = variable("HF_HUB_OFFLINE")
        .is_some_and(|value| ["1", "on", "true", "yes"].contains(&value.to_lowercase().as_str()));
    ensure!(!offline, "HF_HUB_OFFLINE is set");
    let request = if method == Method::HEAD { agent().head(url) } else { agent().get(url) };
    Ok(match variable("HF_TOKEN") {
        Some(token) => request.header("authorization", format!("Bearer {token}")),
        None => request,
    })
}

struct Repository<'a> {
    id: &'a str,
    folder: PathBuf,
}

/// What the hub says of a file before sending it.
struct Announcement {
    commit: String,
    /// SHA-256 for a large file, and git's id for a small one.
    etag: String,
}

impl Repository<'_> {
    fn url(&self, revision: &str, file: &str) -> String {
        format!("{}/{}/resolve/{revision}/{file}", endpoint(), self.id)
    }

    fn commit(&self, revision: &str) -> Result<String> {
        let reference = self.folder.join("refs").join(revision);
        let known = fs::read_to_string(&reference).unwrap_or(revision.into());
        if is_hash(known.trim(), 40) {
            return Ok(known.trim().into());
        }
        let commit = self.announcement(revision, files::CONFIG)?.commit;
        storage::write(&reference, commit.as_bytes())?;
        Ok(commit)
    }

    /// Any other failure will recur, and be reported, in the download.
    fn lacks(&self, commit: &str, file: &str) -> bool {
        let is_absent = |error: anyhow::Error| matches!(error.downcast_ref(), Some(ureq::Error::StatusCode(404)));
        self.announcement(commit, file).is_err_and(is_absent)
    }

    fn announcement(&self, revision: &str, file: &str) -> Result<Announcement> {
        let mut url = self.url(revision, file);
        // The hub's own redirects, as for a renamed repository, are followed. The one to its file
        // store is not: the checksum is on the redirect itself.
        for _ in 0..5 {
            let request = request(Method::HEAD, &url)?.config().max_redirects(0);
            let response = request.timeout_global(Some(Duration::from_secs(120))).build().call()?;
            let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
            if let Some(path) = header("location").filter(|location| location.starts_with('/')) {
                url = format!("{}{path}", endpoint());
                continue;
            }
            let etag = header("x-linked-etag")
                .or(header("etag"))
                .unwrap_or_default()
                .trim_start_matches("W/")
                .trim_matches('"');
            let commit = header("x-repo-commit").unwrap_or_default();
            ensure!(
                is_hash(commit, 40) && (is_hash(etag, 40) || is_hash(etag, 64)),
                "{url} does not answer like a model hub"
            );
            return Ok(Announcement { commit: commit.into(), etag: etag.into() });
        }
        bail!("{url} redirects endlessly")
    }

    fn fetch(&self, commit: &str, file: &str, pinned: Option<&str>, link: &Path) -> Result<()> {
        let etag = self.announcement(commit, file)?.etag;
        let blob = self.folder.join("blobs").join(&etag);
        if !blob.is_file() {
            let checksum = match pinned {
                Some(sha256) => Checksum::Sha256(sha256),
                None if etag.len() == 64 => Checksum::Sha256(&etag),
                None => Checksum::GitBlob(&etag),
            };
            download(request(Method::GET, &self.url(commit, file))?, &format!("{}/{file}", self.id), checksum, &blob)?;
        }
        fs::create_dir_all(self.folder.join("snapshots").join(commit))?;
        #[cfg(unix)]
        let linked = std::os::unix::fs::symlink(Path::new("../../blobs").join(&etag), link);
        #[cfg(not(unix))]
        let linked = fs::hard_link(&blob, link);
        // Another process may have made the same link meanwhile.
        if link.is_file() { Ok(()) } else { Ok(linked?) }
    }
}
