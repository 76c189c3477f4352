//! Puts a site together from offers, which are the models that the page shows.
//!
//! A site has three parts: the page with recorded translations, the models' weights, and the two
//! workers that translate live. [`write`] publishes them at once. A server calls
//! [`Builder::start_page`] and then [`Builder::go_live`], which publish each part when it is ready.
//! To publish is to write the manifest, from which the page learns what the site has.

use std::{fs, panic, path::Path, thread};

use anyhow::Result;
use doctora_core::site::{CARDS_PATH, Live, Manifest, Readiness};
use doctora_files::{datasets, input, models::shipped, output, say};
use walkdir::WalkDir;

use crate::{
    assets,
    folder::SiteFolder,
    modules::{self, Module, SiteFile},
    offer::Offer,
    sources::Sources,
};

pub struct Builder {
    folder: SiteFolder,
    manifest: Manifest,
}

/// Writes a whole site. The manifest is replaced last, so an earlier site that is being served
/// stays usable.
pub fn write(offers: &[Offer], sources: &Sources, out: &Path) -> Result<()> {
    let mut builder = Builder::new(out)?;
    builder.add_recorded(offers)?;
    builder.add_weights(offers)?;
    for module in Module::ALL {
        builder.add_files(module.build(sources)?)?;
    }
    builder.publish(Live::on_both(Readiness::Ready))
}

/// Completes the folder `out`, into which the `trunk` tool has compiled the page. No worker is
/// compiled, since that takes long: the site gets those that `cargo demo` has built before.
pub fn write_for_trunk(offers: &[Offer], sources: &Sources, out: &Path) -> Result<()> {
    // The site is built in the cache and copied, since `out` holds files that Doctora did not
    // write.
    let site = output::served_sites()?.join("trunk");
    let mut builder = Builder::new(&site)?;
    builder.add_recorded(offers)?;
    builder.add_files(modules::static_files(&sources.root()?)?)?;

    let mut cpu = builder.add_worker(Module::CpuWorker.last_built(), "live translation");
    if cpu == Readiness::Ready {
        cpu = readiness_after(builder.add_weights(offers), cpu);
    }
    let gpu = builder.add_worker(Module::GpuWorker.last_built(), "WebGPU");
    builder.publish(Live { cpu, gpu })?;

    for entry in WalkDir::new(&site) {
        let entry = entry?;
        let place = out.join(entry.path().strip_prefix(&site)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(place)?;
        } else if !place.ends_with("index.html") {
            // The tool's own index.html stays, since it has a script that reloads the page.
            fs::copy(entry.path(), place)?;
        }
    }
    Ok(())
}

/// A worker can translate only if the weights have been added too.
fn readiness_after(weights_added: Result<()>, worker: Readiness) -> Readiness {
    match weights_added {
        Ok(()) => worker,
        Err(error) => {
            say!("warning: the page has only recorded translations: {error:#}");
            Readiness::NoWeights
        }
    }
}

impl Builder {
    pub fn new(out: &Path) -> Result<Self> {
        let live = Live::on_both(Readiness::Building);
        let manifest = Manifest {
            models: Vec::new(),
            winomt: None,
            files: Default::default(),
            live,
        };
        Ok(Self {
            folder: SiteFolder::claim(out)?,
            manifest,
        })
    }

    /// Publishes the page with its recorded translations, which are scored while it compiles.
    pub fn start_page(&mut self, offers: &[Offer], sources: &Sources) -> Result<()> {
        let (page, recordings_added) =
            at_the_same_time(|| Module::Page.build(sources), || self.add_recorded(offers));
        recordings_added?;
        self.add_files(page?)?;
        self.publish(Live::on_both(Readiness::Building))
    }

    /// Publishes live translation on the CPU, and then on WebGPU. After a failure, the page keeps
    /// its recorded translations, and tells the visitor what it lacks.
    pub fn go_live(&mut self, offers: &[Offer], sources: &Sources, url: &str) -> Result<()> {
        let (worker, weights_added) = at_the_same_time(
            || Module::CpuWorker.build(sources),
            || self.add_weights(offers),
        );
        let cpu = readiness_after(weights_added, self.add_worker(worker, "live translation"));
        if cpu != Readiness::Ready {
            // The page always starts on the CPU, so WebGPU alone would be of no use.
            return self.publish(Live::on_both(cpu));
        }
        self.publish(Live {
            cpu,
            gpu: Readiness::Building,
        })?;
        say!("Live translation on the CPU is ready at {url}");

        let gpu = self.add_worker(Module::GpuWorker.build(sources), "WebGPU");
        self.publish(Live { cpu, gpu })?;
        if gpu == Readiness::Ready {
            say!("Live translation on WebGPU is ready at {url}");
        }
        Ok(())
    }

    fn add_worker(&mut self, built: Result<Vec<SiteFile>>, purpose: &str) -> Readiness {
        match built.and_then(|files| self.add_files(files)) {
            Ok(()) => Readiness::Ready,
            Err(error) => {
                say!("warning: the page will lack {purpose}: {error:#}");
                Readiness::NoWorker
            }
        }
    }

    /// Adds all that needs no model to run: WinoMT, the recordings, their scores and the cards.
    fn add_recorded(&mut self, offers: &[Offer]) -> Result<()> {
        match datasets::find(datasets::WINOMT) {
            Ok(path) => {
                self.folder
                    .add_file(datasets::WINOMT, &input::read_bytes(&path)?)?;
                self.manifest.winomt = Some(datasets::WINOMT.into());
            }
            Err(error) => say!(
                "warning: the page will have only its example sentences, and no WinoMT: {error:#}"
            ),
        }
        for offer in offers {
            let model =
                assets::add_recorded(offer, self.manifest.winomt.is_some(), &mut self.folder)?;
            self.manifest.models.push(model);
        }
        // The model cards start with a byte-order mark, since static hosts name no encoding.
        self.folder.add_file(
            CARDS_PATH,
            format!("\u{feff}{}", shipped::cards()).as_bytes(),
        )
    }

    /// It follows `add_recorded`, which has listed the models in the manifest.
    fn add_weights(&mut self, offers: &[Offer]) -> Result<()> {
        for (offer, model) in offers.iter().zip(&mut self.manifest.models) {
            model.files = Some(assets::add_weights(offer, &mut self.folder)?);
        }
        Ok(())
    }

    fn add_files(&mut self, files: Vec<SiteFile>) -> Result<()> {
        files
            .iter()
            .try_for_each(|file| self.folder.add_file(&file.name, &file.bytes))
    }

    fn publish(&mut self, live: Live) -> Result<()> {
        self.manifest.live = live;
        self.manifest.files = self.folder.files.clone();
        let json = serde_json::to_vec(&self.manifest)?;
        self.folder.write_manifest(&json)
    }
}

/// Runs two jobs, and returns the result of each.
fn at_the_same_time<First, Second: Send>(
    first: impl FnOnce() -> First,
    second: impl FnOnce() -> Second + Send,
) -> (First, Second) {
    thread::scope(|scope| {
        let thread = scope.spawn(second);
        let first_result = first();
        let second_result = thread
            .join()
            .unwrap_or_else(|cause| panic::resume_unwind(cause));
        (first_result, second_result)
    })
}
