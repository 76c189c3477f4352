//! Keeps the last translation, as a guess that speeds up the next. The page has two systems
//! translate each text, and the second mostly repeats the first.

use doctora_bridge::protocol::Job;
use doctora_core::{
    Language,
    site::{Answer, Work},
    text::marks::unmarked,
};

#[derive(Default)]
pub struct Draft {
    /// The target language, and the source text without its marks.
    key: Option<(Language, String)>,
    translation: String,
}

impl Draft {
    /// It is empty unless the last translation was of the same text.
    pub fn for_job(&self, job: &Job) -> &str {
        if self.key == key_of(job) {
            &self.translation
        } else {
            ""
        }
    }

    pub fn keep(&mut self, job: &Job, answer: &Answer) {
        if let Answer::Translation { text, .. } = answer {
            self.key = key_of(job);
            self.translation.clone_from(text);
        }
    }
}

fn key_of(job: &Job) -> Option<(Language, String)> {
    let Work::Translate { text, .. } = &job.work else {
        return None;
    };
    Some((job.system.language, unmarked(text).trim().into()))
}
