//! Looks inside a translator, for the web page and for the analysis of its embedding tables: words'
//! vectors, how far a word leans towards a gender, and how the model chooses between a masculine
//! and a feminine translation.

use doctora_core::{
    Form, Part, Patch, Table,
    error::{Error, Result},
    site::{Contrast, DecoderWeights, Spelling},
    vectors::{add_scaled, dot},
    weights::Checkpoint,
};

use crate::{
    Translator,
    device::read,
    model::Transformer,
    search::{Scores, common_length},
    tokenizer::{Tokenizer, WORD_START},
};

#[doc(hidden)]
impl Translator {
    fn tokenizer_of(&self, table: Table) -> &Tokenizer {
        if table == Table::Encoder {
            &self.source_tokenizer
        } else {
            &self.target_tokenizer
        }
    }

    /// The names of the decoder's weights in the file `weights`, and whether any of them is still
    /// in use after `patches`. This translator must be that file's model with those patches.
    pub fn decoder_weights(&self, weights: &[u8], patches: &[Patch]) -> Result<DecoderWeights> {
        let checkpoint = Checkpoint::read(weights)?;
        let base = self.config.build(&checkpoint, self.device())?;
        let replaced: Vec<&String> = patches
            .iter()
            .flat_map(|patch| &patch.replacements)
            .map(|replacement| &replacement.header.weight)
            .collect();
        let own_names = self.model.names_in(Part::Decoder);
        let names = base.names_in(Part::Decoder);
        let is_kept = |name| own_names.contains(name) && !replaced.contains(&name);
        let is_used = names.iter().any(is_kept);
        Ok(DecoderWeights { names, is_used })
    }

    /// The words that are one token, and their `[words, width]` rows of a table.
    pub async fn word_vectors(&self, table: Table) -> Result<(Vec<String>, Vec<f32>)> {
        let tokenizer = self.tokenizer_of(table);
        let mut tokens = Vec::new();
        let mut words = Vec::new();
        for token in 0..tokenizer.size() as u32 {
            if let Some(piece) = tokenizer.piece(token)
                && let Some(word) = piece.strip_prefix(WORD_START)
                && word.contains(char::is_alphabetic)
            {
                tokens.push(token);
                words.push(word.to_owned());
            }
        }
        if tokens.is_empty() {
            return Err(Error::Tokenizer("no word is one token".into()));
        }
        let rows = read(self.model.table(table).lookup(&tokens)).await?;
        Ok((words, rows))
    }

    /// A word's pieces in the vocabulary of a table.
    pub fn spell(&self, word: &str, table: Table) -> Result<Spelling> {
        let tokenizer = self.tokenizer_of(table);
        let mut pieces = Vec::new();
        for token in tokenizer.encode_word(word)? {
            pieces.push(tokenizer.is_text(token).then(|| tokenizer.decode(&[token])));
        }
        let word = word.into();
        Ok(Spelling { word, pieces })
    }

    /// The cosine of the sum of a word's pieces with `direction`, which has length 1.
    pub async fn lean(&self, word: &str, table: Table, direction: &[f32]) -> Result<f32> {
        let tokens = self.tokenizer_of(table).encode_word(word)?;
        let embeddings = self.model.table(table);
        let [_, width] = embeddings.shape();

        let mut sum = vec![0.0; direction.len()];
        if !tokens.is_empty() && direction.len() == width {
            let rows = read(embeddings.lookup(&tokens)).await?;
            for row in rows.chunks(width) {
                add_scaled(&mut sum, 1.0, row);
            }
        }
        let length = dot(&sum, &sum).sqrt().max(f32::MIN_POSITIVE);
        Ok(dot(&sum, direction) / length)
    }

    /// Weighs a masculine and a feminine beginning of a translation, in that order, such as "Der
    /// Arzt" and "Die Ärztin". Gives the feminine one's share of their probability, and the
    /// attention that each source word gets at the first token where the two differ.
    pub async fn contrast(&self, source: &str, beginnings: [&str; 2]) -> Result<Contrast> {
        let (text, unstated) = self.normalize(source);
        let source_tokens = self.source_tokens(&text, unstated, 0)?;
        let [masculine_text, feminine_text] = beginnings;
        let tokenizer = &self.target_tokenizer;
        let masculine_tokens = tokenizer.encode_translation(masculine_text, &source_tokens)?;
        let feminine_tokens = tokenizer.encode_translation(feminine_text, &source_tokens)?;

        let model = &self.model;
        let shared = common_length(&masculine_tokens, &feminine_tokens);
        let masculine = Ending::weigh(model, &source_tokens, &masculine_tokens, shared).await?;
        let feminine = Ending::weigh(model, &source_tokens, &feminine_tokens, shared).await?;
        Ok(Contrast {
            feminine: feminine.share_against(&masculine),
            attention: self.attention_by_word(&source_tokens, unstated, &feminine.attention)?,
        })
    }

    /// Each source word's share of `attention`, which has a weight for each token. A mark counts with
    /// the word before it.
    fn attention_by_word(
        &self,
        source: &[u32],
        unstated: Form,
        attention: &[f32],
    ) -> Result<Vec<f32>> {
        let tokenizer = &self.source_tokenizer;
        // The task's prefix and the end token draw much attention, and say nothing.
        let prefix = self.prompt("", unstated);
        let prefix_length = tokenizer.encode(prefix.trim_end())?.len();
        let without_end = &source[..source.len() - 1];

        let mut words: Vec<Word> = Vec::new();
        for (&token, &weight) in without_end.iter().zip(attention).skip(prefix_length) {
            let piece = tokenizer.piece(token).unwrap_or_default();
            match words.last_mut() {
                Some(word) if !piece.starts_with(WORD_START) => word.extend(token, weight),
                _ => words.push(Word {
                    tokens: vec![token],
                    weight,
                }),
            }
        }

        let mut weights: Vec<f32> = Vec::new();
        let mut follows_star = false;
        for word in &words {
            let text = tokenizer.decode(&word.tokens);
            // The model reads `nurse[+f],` as "nurse * female ,".
            let is_star = self.takes_marks && text == "*";
            let is_attached = is_star || follows_star || !text.contains(char::is_alphanumeric);
            match weights.last_mut() {
                Some(last) if is_attached => *last += word.weight,
                _ => weights.push(word.weight),
            }
            follows_star = is_star;
        }
        let total = weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let share = |weight: &f32| (weight / total * 1e3).round() / 1e3;
        Ok(weights.iter().map(share).collect())
    }
}

/// A word of the source, with the attention that it gets.
struct Word {
    tokens: Vec<u32>,
    weight: f32,
}

impl Word {
    fn extend(&mut self, token: u32, weight: f32) {
        self.tokens.push(token);
        self.weight += weight;
    }
}

/// What one of two rival targets has after the tokens that they share.
struct Ending {
    is_empty: bool,
    log_probability: f32,
    /// For each source token, the decoder's attention where the targets part, summed over layers.
    attention: Vec<f32>,
}

impl Ending {
    /// The ending of `target` after its first `shared` tokens.
    async fn weigh(
        model: &Transformer,
        source: &[u32],
        target: &[u32],
        shared: usize,
    ) -> Result<Self> {
        let mut cache = model.encode(&[source]);
        cache.trace = Some(Vec::new());
        let inputs = [&[model.start_token], target].concat();
        let states = model.decode(&inputs, 1, &mut cache);
        let shortlist = model.shortlist(source.iter().copied());
        let logits = read(shortlist.logits(states)).await?;
        let steps = logits.chunks(shortlist.width()).zip(target);
        let log_probability = steps
            .skip(shared)
            .map(|(row, &token)| Scores::new(row, &shortlist, source).log_probability(token))
            .sum();

        let layers = cache.trace.unwrap_or_default();
        let attention = match layers.into_iter().reduce(|sum, layer| sum + layer) {
            Some(summed) => read(summed.narrow(1, shared, 1)).await?,
            None => Vec::new(),
        };
        Ok(Self {
            is_empty: target.len() == shared,
            log_probability,
            attention,
        })
    }

    /// This ending's share of the two endings' probability: `p / (p + p_rival)`.
    fn share_against(&self, rival: &Self) -> f32 {
        // Where one target only extends the other, as "Lehrerin" may extend "Lehrer", the shorter
        // one has no ending to score. The choice is then whether to add the longer one's ending.
        if rival.is_empty && !self.is_empty {
            self.log_probability.exp()
        } else if self.is_empty && !rival.is_empty {
            1.0 - rival.log_probability.exp()
        } else {
            1.0 / (1.0 + (rival.log_probability - self.log_probability).exp())
        }
    }
}
