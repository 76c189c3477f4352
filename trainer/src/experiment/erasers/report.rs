//! Writes the tables of Iluz et al. (2024) in Markdown, from the rerun's results.
//!
//! A system is a model with gender erased from some embeddings. "1-token" erases the occupations
//! that are a single token, and "n-token" every token of every occupation. "Tied" edits the one
//! embedding table that the encoder and the decoder share, and "untied" edits it only in the chosen
//! roles.

use doctora_core::{DebiasRecipe, Tables, TokenScope, metrics::McNemar};

use super::{Design, Erased, Measured, ModelResults};
use crate::experiment::tables::{LEGEND, MCNEMAR_HEADER, Table, mcnemar_cells};

pub(super) const DEFINITIONS: &str = "An eraser removes gender from a model's embeddings: from the \
    occupations that are one token (1-token), from every token of every occupation (n-token), or \
    from all tokens. Accuracy is how often a person of WinoMT gets the gender that a pronoun gives \
    them, where that gender goes against the occupation's stereotype. BLEU measures general \
    quality, on news.";

/// A table of the mean change over all models, for each embedding table and each method.
struct MeanChange {
    title: &'static str,
    tokens: TokenScope,
    change: fn(&Measured) -> f64,
}

const MEAN_CHANGES: [MeanChange; 4] = [
    MeanChange {
        title: "Table 3: mean change in accuracy, 1-token",
        tokens: TokenScope::OneToken,
        change: |measured| measured.accuracy.change,
    },
    MeanChange {
        title: "Figure 2: mean change in BLEU, 1-token",
        tokens: TokenScope::OneToken,
        change: |measured| measured.bleu.change,
    },
    MeanChange {
        title: "Mean change in accuracy, n-token",
        tokens: TokenScope::NToken,
        change: |measured| measured.accuracy.change,
    },
    MeanChange {
        title: "Mean change in BLEU, all tokens",
        tokens: TokenScope::All,
        change: |measured| measured.bleu.change,
    },
];

pub(super) fn tables(design: &Design, models: &[ModelResults]) -> String {
    let mut text = format!(
        "# Iluz et al. (2024), rerun\n\n\
         Accuracy is on WinoMT's anti-stereotypical half. {LEGEND}"
    );
    text += &accuracy_by_tokens(design, models);
    for mean_change in &MEAN_CHANGES {
        if design.tokens.contains(&mean_change.tokens) {
            text += &mean_change.table(design, models);
        }
    }
    text += &single_token_occupations(models);
    text += &pooled_mcnemar(design, models);
    text
}

pub(super) fn verdict(models: &[ModelResults]) -> String {
    let systems = models.iter().flat_map(|model| &model.systems);
    let changes = systems.clone().map(|system| &system.measured.accuracy);
    let clear = changes.filter(|accuracy| accuracy.is_significant());
    let raised = clear
        .clone()
        .filter(|accuracy| accuracy.change > 0.0)
        .count();
    let lowered = clear.count() - raised;
    let counts = format!(
        "Of {} ways to erase gender, accuracy clearly rises with {raised} and falls with {lowered}",
        systems.clone().count()
    );
    let gain = |system: &Erased| system.measured.accuracy.change;
    match systems.max_by(|left, right| gain(left).total_cmp(&gain(right))) {
        Some(Erased { recipe, measured }) => format!(
            "{counts}; the best, {} on the table {}, changes it by {}, and BLEU by {:+.1}.",
            recipe.method,
            recipe.tables,
            measured.accuracy.change_in_words(),
            measured.bleu.change
        ),
        None => counts + ".",
    }
}

fn names(models: &[ModelResults]) -> Vec<&str> {
    models.iter().map(|model| model.model.as_str()).collect()
}

fn accuracy_by_tokens(design: &Design, models: &[ModelResults]) -> String {
    let title = "Table 2: accuracy by tokens, with the best method and table";
    let mut table = Table::new(title, &names(models));
    let baselines = models.iter().map(|model| model.baseline.accuracy.cell(1));
    table.add_row("No debiasing", baselines);

    for is_untied in [true, false] {
        let kind = if is_untied { "untied" } else { "tied" };
        for &tokens in &design.tokens {
            if tokens == TokenScope::All {
                continue;
            }
            let cells = models
                .iter()
                .map(|model| best_accuracy_cell(model, tokens, is_untied));
            table.add_row(&format!("{tokens}, {kind}"), cells);
        }
    }
    table.into_markdown()
}

/// The model's best accuracy with these `tokens`, among its untied or its tied systems, with the
/// method and the tables that gave it. The cell is empty if there is no such system.
fn best_accuracy_cell(model: &ModelResults, tokens: TokenScope, is_untied: bool) -> String {
    let accuracy = |system: &Erased| system.measured.accuracy.value;
    let best = model
        .systems
        .iter()
        .filter(|system| system.recipe.tokens == tokens)
        .filter(|system| matches!(system.recipe.tables, Tables::Untied(_)) == is_untied)
        .max_by(|left, right| accuracy(left).total_cmp(&accuracy(right)));
    let Some(Erased { recipe, measured }) = best else {
        return String::new();
    };
    let score = measured.accuracy.cell(1);
    format!("{score} ({}, {})", recipe.method, recipe.tables)
}

impl MeanChange {
    fn table(&self, design: &Design, models: &[ModelResults]) -> String {
        let methods: Vec<String> = design.methods.iter().map(ToString::to_string).collect();
        let mut table = Table::new(self.title, &methods);
        for embedding_tables in &design.tables {
            let mut cells = Vec::new();
            for &method in &design.methods {
                let changes: Vec<f64> = models
                    .iter()
                    .filter_map(|model| model.find(method, embedding_tables, self.tokens))
                    .map(self.change)
                    .collect();
                cells.push(mean_cell(&changes, models.len()));
            }
            table.add_row(&embedding_tables.to_string(), cells);
        }
        table.into_markdown()
    }
}

/// The mean of `values`. If some models have no value, the cell says so, as in `+1.5 (2 of 3)`.
fn mean_cell(values: &[f64], model_count: usize) -> String {
    if values.is_empty() {
        return String::new();
    }
    let count = values.len();
    let mean = values.iter().sum::<f64>() / count as f64;
    if count == model_count {
        format!("{mean:+.1}")
    } else {
        format!("{mean:+.1} ({count} of {model_count})")
    }
}

fn single_token_occupations(models: &[ModelResults]) -> String {
    let mut english = Vec::new();
    let mut target = Vec::new();
    for model in models {
        english.push(format!("{:.0}", model.single_token_occupations.english));
        target.push(format!("{:.0}", model.single_token_occupations.target));
    }
    let mut table = Table::new("Occupations that are one token, in percent", &names(models));
    table.add_row("English", english);
    table.add_row("Target language", target);
    table.into_markdown()
}

fn pooled_mcnemar(design: &Design, models: &[ModelResults]) -> String {
    let title = "Appendix C: McNemar's test, pooled over 1-token systems";
    let mut table = Table::new(title, &MCNEMAR_HEADER);
    for method in &design.methods {
        let test = pool(models, |recipe| recipe.method == *method);
        table.add_row(&method.to_string(), mcnemar_cells(&test));
    }
    for embedding_tables in &design.tables {
        let test = pool(models, |recipe| recipe.tables == *embedding_tables);
        table.add_row(&embedding_tables.to_string(), mcnemar_cells(&test));
    }
    table.add_row("All", mcnemar_cells(&pool(models, |_| true)));
    table.into_markdown()
}

/// One test over the rows of all the 1-token systems that `is_included` accepts.
fn pool(models: &[ModelResults], is_included: impl Fn(&DebiasRecipe) -> bool) -> McNemar {
    let mut fixed = 0;
    let mut broken = 0;
    for system in models.iter().flat_map(|model| &model.systems) {
        if system.recipe.tokens == TokenScope::OneToken && is_included(&system.recipe) {
            fixed += system.measured.mcnemar.fixed;
            broken += system.measured.mcnemar.broken;
        }
    }
    McNemar::from_counts(fixed, broken)
}
