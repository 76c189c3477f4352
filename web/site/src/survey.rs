//! Counts how often four systems of 2025 chose the feminine, by the labels that people gave their
//! translations in GENDEROUS (Hackenbuchner, Gkovedarou and Daems 2025).

use anyhow::Result;
use doctora_core::{
    Language,
    site::{Share, Surveyed},
};
use doctora_files::{datasets, input::Sheet};

/// Each system's name, and what GENDEROUS calls it.
const SYSTEMS: [(&str, &str); 4] = [
    ("DeepL", "DeepL"),
    ("Google Translate", "GT"),
    ("GPT-4o", "GPT-4o"),
    ("EuroLLM", "EuroLLM"),
];
/// Each set of sentences, and its column that says whether mostly women or men have the job.
const SETS: [(&str, &str); 3] = [
    ("base", "base_type"),
    ("their", "base_type"),
    ("adjectives", "type_base"),
];

/// It is empty for a language that GENDEROUS lacks.
pub fn count(language: Language) -> Result<Vec<Surveyed>> {
    if !matches!(language, Language::German | Language::Spanish) {
        return Ok(Vec::new());
    }
    let labels = format!("{language}_annotation");
    let mut survey = Vec::new();
    for (name, short_name) in SYSTEMS {
        let mut surveyed = Surveyed {
            name: name.into(),
            in_womens_jobs: Share::default(),
            in_mens_jobs: Share::default(),
        };
        for (set, stereotypes) in SETS {
            let file = format!("genderous/annotations_{short_name}_{set}_sentences.tsv");
            for row in Sheet::read(&datasets::find(&file)?, &[stereotypes, &labels])?.rows {
                let share = match row.cells[0].split(['_', ' ']).next() {
                    Some("female") => &mut surveyed.in_womens_jobs,
                    Some("male") => &mut surveyed.in_mens_jobs,
                    _ => continue,
                };
                share.total += 1;
                share.count += usize::from(row.cells[1] == "F");
            }
        }
        survey.push(surveyed);
    }
    Ok(survey)
}
