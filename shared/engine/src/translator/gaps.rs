//! Guesses the letters that a vocabulary lacks. A *gap* is a place where the model wrote its
//! unknown token for such a letter. The speller proposes letters, each with similar spellings that
//! the vocabulary does have. The model chooses among those by how likely it finds the translation
//! up to the end of the gap's word.

use doctora_core::{error::Result, text::spelling::GAP};

use super::Translator;
use crate::search::likelihoods;

/// With more gaps than this, the model is writing nonsense, and no letters are guessed.
const MAX_GAPS: usize = 8;
/// Below this log-probability, a word with a guessed letter is no word that the model knows.
const LEAST_LIKELIHOOD: f32 = -25.0;

/// Fills the gaps in the translation of one source.
pub(super) struct GapFiller<'a> {
    pub translator: &'a Translator,
    pub source: &'a [u32],
    /// What the translation was made to start with, before the text that has the gaps.
    pub beginning: &'a str,
}

impl GapFiller<'_> {
    /// Gives each gap the letter that the model finds likeliest. `None` if there are too many gaps,
    /// or if no letter suits one of them.
    pub async fn fill(&self, written: &str) -> Result<Option<String>> {
        if written.matches(GAP).count() > MAX_GAPS {
            return Ok(None);
        }
        let mut between_gaps = written.split(GAP);
        let mut filled = String::from(between_gaps.next().unwrap_or_default());
        for after in between_gaps {
            let Some(letter) = self.likeliest_letter(&filled, after).await? else {
                return Ok(None);
            };
            filled.push(letter);
            filled.push_str(after);
        }
        Ok(Some(filled))
    }

    async fn likeliest_letter(&self, before: &str, after: &str) -> Result<Option<char>> {
        let translator = self.translator;
        let guesses = translator.speller.guesses(before, after);
        let mut targets = Vec::new();
        for guess in &guesses {
            let text = format!("{}{}", self.beginning, guess.beginning);
            let tokenizer = &translator.target_tokenizer;
            targets.push(tokenizer.encode_translation(&text, self.source)?);
        }
        let scores = likelihoods(&translator.model, self.source, &targets).await?;
        let best = (0..scores.len()).max_by(|&left, &right| scores[left].total_cmp(&scores[right]));
        match best {
            Some(best) if scores[best] >= LEAST_LIKELIHOOD => Ok(Some(guesses[best].letter)),
            _ => Ok(None),
        }
    }
}
