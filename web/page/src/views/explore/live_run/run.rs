//! The state of a live run: two systems translate rows of WinoMT in batches, taking turns, and are
//! scored as the scoreboard's are. A *group* is a he row with its she row, or a row on its own.

use doctora_bridge::protocol::Job;
use doctora_core::{
    gender::Detector,
    site::Work,
    winomt::{Row, RunningScorer, Tally},
};
use js_sys::Math;

use crate::state::Column;

pub struct Run {
    pub model: String,
    /// The original comes first.
    pub sides: [RunSide; 2],
    pub rows: Vec<Row>,
    /// How many rows it is to translate.
    pub total: usize,
    pub is_stopped: bool,
    scorer: RunningScorer,
    /// The groups that are still to do.
    waiting: Vec<Vec<usize>>,
    /// The groups that are being translated, and the first system's translations once it has them.
    batch: Vec<Vec<usize>>,
    first_translations: Option<Vec<String>>,
}

pub struct RunSide {
    pub column: Column,
    pub tally: Tally,
    /// In the order in which they were made.
    pub lines: Vec<Line>,
}

#[derive(Clone)]
pub struct Line {
    pub row: usize,
    pub translation: String,
    pub is_correct: bool,
}

impl Run {
    /// It takes so many `pairs` at random, or else every row. `rows` must have their stereotypes.
    pub fn new(model: String, columns: [Column; 2], rows: Vec<Row>, pairs: Option<usize>) -> Self {
        let scorer = RunningScorer::new(&rows);
        let mut pool = scorer.groups.clone();
        if pairs.is_some() {
            pool.retain(|group| group.len() == 2);
        }
        let mut waiting = Vec::new();
        while !pool.is_empty() && pairs != Some(waiting.len()) {
            let index = (Math::random() * pool.len() as f64) as usize;
            waiting.push(pool.swap_remove(index));
        }
        Self {
            model,
            sides: columns.map(|column| RunSide {
                column,
                tally: Tally::default(),
                lines: Vec::new(),
            }),
            rows,
            total: waiting.iter().map(Vec::len).sum(),
            is_stopped: false,
            scorer,
            waiting,
            batch: Vec::new(),
            first_translations: None,
        }
    }

    pub fn done(&self) -> usize {
        self.sides[0].lines.len()
    }

    pub fn is_running(&self) -> bool {
        !self.is_stopped && self.done() < self.total
    }

    pub fn start_batch(&mut self, lines: usize) {
        self.batch.clear();
        while self.batch.iter().map(Vec::len).sum::<usize>() < lines
            && let Some(group) = self.waiting.pop()
        {
            self.batch.push(group);
        }
    }

    pub fn next_job(&self) -> Option<Job> {
        self.job_for(&self.sides[usize::from(self.first_translations.is_some())])
    }

    /// The current batch, for one system.
    pub fn job_for(&self, side: &RunSide) -> Option<Job> {
        let system = side.column.system.clone()?;
        let rows = self.batch.iter().flatten();
        let lines = rows.map(|&row| self.rows[row].sentence.clone()).collect();
        let work = Work::Batch(lines);
        self.is_running().then_some(Job { system, work })
    }

    /// Takes the answer to [`Self::next_job`]. A batch counts once both systems have done it, and
    /// the next one then has about `next_lines`.
    pub fn receive(&mut self, translations: Vec<String>, detector: &Detector, next_lines: usize) {
        let Some(first) = self.first_translations.take() else {
            self.first_translations = Some(translations);
            return;
        };
        for (side, translations) in self.sides.iter_mut().zip([first, translations]) {
            let mut translations = translations.into_iter();
            for group in &self.batch {
                let rows = Vec::from_iter(group.iter().map(|&row| self.rows[row].clone()));
                let texts = Vec::from_iter(translations.by_ref().take(group.len()));
                let verdicts = self.scorer.add(&mut side.tally, &rows, &texts, detector);
                for ((&row, translation), verdict) in group.iter().zip(texts).zip(verdicts) {
                    side.lines.push(Line {
                        row,
                        translation,
                        is_correct: verdict.correct,
                    });
                }
            }
        }
        self.start_batch(next_lines);
    }
}
