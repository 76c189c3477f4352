//! Beam search with the defaults of `transformers`. A *hypothesis* is a candidate translation,
//! which is *open* until it has its end token, and each sentence keeps `width` open ones. They are
//! ranked by mean log-probability, and a sentence ends when its best open hypothesis is behind all
//! `width` finished ones.

use doctora_core::error::{Error, Result};

use super::{
    Search,
    chooser::{Chooser, Row},
    scores::Choice,
};

#[derive(Clone, Default)]
struct Hypothesis {
    tokens: Vec<u32>,
    log_probability: f32,
    /// The cache row that holds all its tokens but the last.
    row: usize,
}

/// A hypothesis with one more token.
struct Candidate<'a> {
    parent: &'a Hypothesis,
    token: u32,
    log_probability: f32,
    /// The cache row that holds the parent's tokens.
    row: usize,
}

struct Finished {
    tokens: Vec<u32>,
    /// The mean log-probability of its tokens.
    score: f32,
}

struct Sentence<'s> {
    source: &'s [u32],
    /// Best first.
    open: Vec<Hypothesis>,
    /// Best first.
    finished: Vec<Finished>,
}

pub(super) async fn search(
    search: &Search<'_>,
    sources: &[&[u32]],
    width: usize,
) -> Result<Vec<Vec<u32>>> {
    let mut cache = search.start(sources, width);
    let chooser = Chooser::new(search, sources);
    let mut sentences: Vec<Sentence> = sources.iter().map(|source| Sentence::new(source)).collect();
    let mut running: Vec<&mut Sentence> = sentences.iter_mut().collect();
    loop {
        let rows = running.iter().flat_map(|sentence| sentence.rows());
        let rows: Vec<Row> = rows.collect();
        // One choice may be the end token, and `width` others are needed to stay open.
        let choices = chooser.rank(&rows, width + 1, &mut cache).await?;
        let mut choices = choices.into_iter().enumerate();
        for sentence in &mut running {
            sentence.advance(search, choices.by_ref(), width)?;
        }

        let kept_sentences: Vec<usize> = (0..running.len())
            .filter(|&index| running[index].is_running())
            .collect();
        running.retain(|sentence| sentence.is_running());
        if running.is_empty() {
            break;
        }
        let open = running.iter().flat_map(|sentence| &sentence.open);
        let kept_rows: Vec<usize> = open.map(|hypothesis| hypothesis.row).collect();
        cache.keep(&kept_sentences, &kept_rows);
    }
    Ok(sentences.into_iter().map(Sentence::into_best).collect())
}

impl<'s> Sentence<'s> {
    fn new(source: &'s [u32]) -> Self {
        Self {
            open: vec![Hypothesis::default()],
            finished: Vec::new(),
            source,
        }
    }

    fn is_running(&self) -> bool {
        !self.open.is_empty()
    }

    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.open.iter().map(|hypothesis| Row {
            source: self.source,
            target: &hypothesis.tokens,
        })
    }

    fn into_best(mut self) -> Vec<u32> {
        self.finished.swap_remove(0).tokens
    }

    /// Takes a cache row and its choices for each open hypothesis, and leaves `width` open ones or none.
    fn advance(
        &mut self,
        search: &Search,
        rows: impl Iterator<Item = (usize, Vec<Choice>)>,
        width: usize,
    ) -> Result<()> {
        let parents = std::mem::take(&mut self.open);
        let length = parents[0].tokens.len() + 1;
        let candidates = ranked_candidates(&parents, rows);

        let end_token = search.model.end_token;
        for (rank, candidate) in candidates.into_iter().enumerate() {
            let is_finished =
                candidate.token == end_token || length == search.length_limit(self.source);
            // As in `transformers`, only the best `width` candidates may finish.
            if is_finished && rank < width {
                self.finished.push(Finished {
                    tokens: candidate.tokens(end_token),
                    score: candidate.log_probability / length as f32,
                });
            } else if !is_finished && self.open.len() < width {
                self.open.push(Hypothesis {
                    tokens: candidate.tokens(end_token),
                    log_probability: candidate.log_probability,
                    row: candidate.row,
                });
            }
        }
        self.finished
            .sort_by(|left, right| right.score.total_cmp(&left.score));
        self.finished.truncate(width);

        self.fill_or_end(length, width);
        if self.open.is_empty() && self.finished.is_empty() {
            return Err(Error::NotFinite);
        }
        Ok(())
    }

    /// Leaves `width` open hypotheses if the best of them is ahead of the last of `width` finished
    /// ones, and otherwise none. Each open one has `length` tokens.
    fn fill_or_end(&mut self, length: usize, width: usize) {
        let to_beat = match self.finished.get(width - 1) {
            Some(last) => last.score,
            None => f32::NEG_INFINITY,
        };
        match self.open.first() {
            Some(best) if best.log_probability / length as f32 > to_beat => {
                // The cache needs `width` rows for every sentence. If the vocabulary gave too few
                // candidates, copies that can never win fill the rest.
                let filler = Hypothesis {
                    log_probability: f32::NEG_INFINITY,
                    ..best.clone()
                };
                self.open.resize(width, filler);
            }
            _ => self.open.clear(),
        }
    }
}

impl Candidate<'_> {
    /// Its tokens, without any end token.
    fn tokens(&self, end_token: u32) -> Vec<u32> {
        if self.token == end_token {
            return self.parent.tokens.clone();
        }
        [self.parent.tokens.as_slice(), &[self.token]].concat()
    }
}

/// The likeliest ways to extend `parents`, best first. It takes one of `rows` for each parent.
fn ranked_candidates(
    parents: &[Hypothesis],
    rows: impl Iterator<Item = (usize, Vec<Choice>)>,
) -> Vec<Candidate<'_>> {
    let mut candidates = Vec::new();
    for (parent, (row, choices)) in parents.iter().zip(rows) {
        for choice in choices {
            candidates.push(Candidate {
                parent,
                token: choice.token,
                log_probability: parent.log_probability + choice.logit,
                row,
            });
        }
    }
    candidates.sort_by(|left, right| right.log_probability.total_cmp(&left.log_probability));
    candidates
}
