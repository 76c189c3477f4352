//! The tries at translating one passage (a piece of a line), and the choice among their results.
//!
//! Each try puts the passage to the model in one [`Way`]: as typed, *carried* (quoted inside a
//! fixed sentence), *searched* (with a wider beam), and so on. A translation with a *defect*, such
//! as a loop, is rejected. The others compete by *doubt*, a penalty for words that are missing or
//! added, where 0 is best and a repeated word costs 2.5. A *span* is text that must come through
//! unchanged. If "Rajesh is here." comes back without "Rajesh", that span is *lost*, and the same
//! way is tried again with an easier *stand-in*: "Tom is here."

use std::collections::BTreeSet;

use super::{
    Request,
    passage::Passage,
    stand_ins::{Restored, StandIns},
    verify::{Defect, Verdict, verify},
    ways::{Way, with_capitals, with_capitals_of_sentences},
};
use crate::{Language, text::words::words};

/// A later translation replaces the best so far only if it lowers the doubt by more than
/// `min(MARGIN, best doubt / 2)`.
const MARGIN: f32 = 2.0;
/// A passage's lost spans get new stand-ins at most this many times.
const MAX_CHANGES: usize = 3;

/// A translation with its spans put back, and what the checks made of it.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub text: String,
    pub verdict: Verdict,
}

/// What has been tried for one passage, and what came of it.
pub struct Attempts {
    pub passage: Passage,
    language: Option<Language>,
    /// Whether the passage was cut from the middle of a sentence, and so is given no capital.
    pub is_fragment: bool,
    stand_ins: StandIns,
    /// How often the stand-ins have been changed.
    changes: usize,
    /// Which of [`Way::ALL`] comes next.
    next_way: usize,
    /// Every translation so far, rejected or not.
    earlier: Vec<String>,
    /// The words that those translations left in English, which the searched ways then ban.
    left_in_english: BTreeSet<String>,
    /// The least doubtful translation that has no defect.
    pub best: Option<Candidate>,
    /// The first translation that had fewer sentences than the passage. When the passage is cut
    /// into sentences, those that were translated here may be reused.
    pub incomplete: Option<String>,
    /// `incomplete` again, if nothing seems to be missing from it and the model only joined
    /// sentences: "We have time. Come with us." as "Wir haben Zeit, komm mit uns." It is used if
    /// the sentences fail on their own.
    pub run_together: Option<String>,
}

impl Attempts {
    pub fn new(passage: Passage, language: Option<Language>) -> Self {
        let stand_ins = StandIns::new(&passage);
        Self {
            passage,
            language,
            is_fragment: false,
            stand_ins,
            changes: 0,
            next_way: 0,
            earlier: Vec::new(),
            left_in_english: BTreeSet::new(),
            best: None,
            incomplete: None,
            run_together: None,
        }
    }

    /// Whether there is a translation so good that no other need be tried.
    pub fn is_settled(&self) -> bool {
        self.best
            .as_ref()
            .is_some_and(|best| !best.verdict.is_doubtful)
    }

    /// The next way to try, if one is needed and left.
    pub fn way(&self) -> Option<Way> {
        let way = *Way::ALL.get(self.next_way)?;
        // The last resort is for a passage with no usable translation; mere doubt is not enough.
        let is_needed = if way == Way::CarriedAndSearched {
            self.best.is_none()
        } else {
            !self.is_settled()
        };
        is_needed.then_some(way)
    }

    /// What to ask the model, to try the passage in `way`.
    pub fn request(&self, way: Way) -> Request {
        let with_stand_ins = self.stand_ins.apply(&self.passage);
        let capitalised = with_capitals(&with_stand_ins, !self.is_fragment);
        let text = way.wrap(&capitalised, self.passage.has_stop());
        let mut banned = Vec::new();
        if way.is_searched() {
            for word in words(&text) {
                if self.left_in_english.contains(&word.lower) {
                    banned.push(text[word.range].into());
                }
            }
        }
        Request {
            text,
            banned,
            unstated: self.passage.unstated,
            line: self.passage.line,
        }
    }

    /// Judges the model's answer to [`Self::request`], and keeps it if it is the best so far. The
    /// next try is then either the same way with new stand-ins, or the next way.
    pub fn receive(&mut self, way: Way, output: &str) {
        let output = with_capitals_of_sentences(&self.passage.text, way.unwrap(output).trim());
        let translation = self.with_its_edges(&output);
        let restored = self.stand_ins.restore(&translation, self.language);
        let mut verdict = verify(&self.passage, &restored, self.language);
        if self.is_confirmed(way, &restored, &verdict) {
            // The translation is trusted, and no further way is tried.
            verdict.defect = None;
            self.next_way = Way::ALL.len();
        }
        self.remember(&restored, &verdict);

        // New stand-ins are worth a try if lost spans are the only defect. A span that the model
        // cannot copy may also cause another defect, such as a loop, so the first change of
        // stand-ins is made whatever the defect is.
        let may_blame_spans = verdict.defect == Some(Defect::LostSpan) || self.changes == 0;
        self.offer(Candidate {
            text: restored.text,
            verdict,
        });
        if !restored.lost.is_empty() && may_blame_spans && self.changes < MAX_CHANGES {
            self.stand_ins.change(&restored.lost, &self.passage);
            self.changes += 1;
        } else {
            self.advance();
        }
    }

    /// Whether the carried try has given the very translation that an earlier try gave. A model may
    /// answer a short line with unrelated text that it knows by heart, but not when the line is
    /// carried. So such a translation is trusted, even if the dictionary finds it unrelated.
    fn is_confirmed(&self, way: Way, restored: &Restored, verdict: &Verdict) -> bool {
        // It must have several words: a lone word that the model makes up may come out alike twice.
        let is_said_again = way == Way::Carried
            && restored.text.contains(' ')
            && self.earlier.contains(&restored.text);
        let is_whole = restored.lost.is_empty() && verdict.english.is_empty();
        is_said_again && is_whole && matches!(verdict.defect, None | Some(Defect::Unrelated))
    }

    /// Keeps what later tries, and the passage's parts, can use of a translation.
    fn remember(&mut self, restored: &Restored, verdict: &Verdict) {
        self.left_in_english.extend(verdict.english.iter().cloned());
        self.earlier.push(restored.text.clone());
        if verdict.defect == Some(Defect::LostSentence) && self.incomplete.is_none() {
            self.incomplete = Some(restored.text.clone());
            if !verdict.is_doubtful && restored.lost.is_empty() {
                self.run_together = Some(restored.text.clone());
            }
        }
    }

    /// `output`, made to start and end as the source does. It ends in a full stop only if the
    /// source ends in punctuation, and it starts with a small letter if the source is a label in
    /// small letters.
    pub fn with_its_edges(&self, output: &str) -> String {
        if self.passage.has_stop() {
            return with_stop_of(&self.passage.text, output);
        }
        let output = output.strip_suffix('.').unwrap_or(output);
        let first_word = output.split(' ').next().unwrap_or_default();
        if self.is_small_label() && !self.keeps_capital(first_word) {
            return first_word.to_lowercase() + &output[first_word.len()..];
        }
        output.into()
    }

    /// Whether the source is no sentence but a label, as on a form, in small letters: "first name".
    fn is_small_label(&self) -> bool {
        let source = &self.passage.text;
        source.starts_with(char::is_lowercase) && !source.contains(['.', '!', '?'])
    }

    /// Whether `word` keeps its capital at the start of a label. Any word does in German, where it
    /// may be a noun, and so does a word that was copied from the model's input, such as a name.
    fn keeps_capital(&self, word: &str) -> bool {
        let capital_nouns = self
            .language
            .and_then(|language| language.fact("capital nouns"));
        capital_nouns.is_some() || self.stand_ins.apply(&self.passage).contains(word)
    }

    /// Moves on to the next way that suits the passage.
    fn advance(&mut self) {
        self.next_way += 1;
        while let Some(way) = Way::ALL.get(self.next_way)
            && !way.suits(&self.passage, self.language)
        {
            self.next_way += 1;
        }
    }

    /// Judges a translation that is no answer to a request, such as one joined from the passage's
    /// parts. `text` has the real spans, and no stand-ins.
    pub fn judge(&self, text: &str) -> Candidate {
        let restored = StandIns::none(&self.passage).restore(text, self.language);
        Candidate {
            text: text.into(),
            verdict: verify(&self.passage, &restored, self.language),
        }
    }

    /// Keeps `candidate` if it has no defect, and is clearly better than the best so far.
    pub fn offer(&mut self, candidate: Candidate) {
        let is_better = |best: &Candidate| {
            let margin = MARGIN.min(best.verdict.doubt / 2.0);
            best.verdict.doubt - candidate.verdict.doubt > margin
        };
        if candidate.verdict.defect.is_none() && self.best.as_ref().is_none_or(is_better) {
            self.best = Some(candidate);
        }
    }
}

/// `output` with the final stop of `source`, if it ends in no punctuation of its own.
fn with_stop_of(source: &str, output: &str) -> String {
    let mut stopped = output.to_owned();
    if let Some(stop @ ('.' | '!' | '?')) = source.chars().last()
        && output.ends_with(char::is_alphanumeric)
    {
        stopped.push(stop);
    }
    stopped
}
