//! Makes a recording, the file from which the page shows scores without running a model. For the
//! model and each debiased variant of it, the file holds the translations of the WinoMT test set,
//! and BLEU on news.

use anyhow::Result;
use doctora_core::{Beam, metrics, site::Score};
use doctora_engine::{Debiaser, Device};
use doctora_files::test_sets;
use doctora_site::recording::{self, Recorded, Recordings};
use doctora_systems::{System, cache::CachedTranslator, device};

use super::{target_language, variants};

/// Returns the contents of the recording's file. BLEU is measured on at most `news_lines` lines. A
/// variant that `known` holds with the same settings is not translated again.
pub fn record(
    model: &mut System,
    device: &Device,
    news_lines: usize,
    mut known: Recordings,
) -> Result<Vec<u8>> {
    let rows = Vec::from_iter(
        test_sets::winomt("full")?
            .into_iter()
            .map(|row| row.sentence),
    );
    let [source_file, reference_file] = test_sets::news(target_language(model)?)?;
    let sources = test_sets::evenly(&test_sets::lines(source_file)?, news_lines);
    let news_lines = sources.len();
    let references = [test_sets::evenly(
        &test_sets::lines(reference_file)?,
        news_lines,
    )];

    let mut systems = Recordings::new();
    let on_cpu = model.load(&Device::cpu())?;
    variants::for_each(model, &mut Debiaser::new(&on_cpu), |name, key, system| {
        let pipeline = system.pipeline;
        let is_alike = |recorded: &Recorded| {
            recorded.news_lines == news_lines && recorded.pipeline == pipeline
        };
        if let Some(recorded) = known.remove(&key).filter(is_alike) {
            systems.insert(key, recorded);
            return Ok(());
        }
        let mut translator = CachedTranslator::open(system, device, Beam::GREEDY)?;
        let news = translator.translate(&format!("news ({name})"), &sources)?;
        let bleu = Score::new(&metrics::bleu(&news, &references));
        let winomt = translator.translate(&format!("WinoMT ({name})"), &rows)?;
        systems.insert(
            key,
            Recorded {
                name: name.into(),
                pipeline,
                winomt,
                bleu,
                news_lines,
            },
        );
        Ok(())
    })?;
    recording::pack(systems, device::describe(device))
}
