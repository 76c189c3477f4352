//! The vocabulary of a decoder that *copies*. The source's tokens come first, with their own ids,
//! and the decoder's *own* tokens follow. A name is then written with the very tokens that it was
//! read in, so the decoder need not learn to spell it.

use std::sync::Arc;

use doctora_core::error::Result;

use super::{Tokenizer, WORD_START};

/// A copied word keeps the space that it has in the source, which is dropped after these.
pub(crate) const OPENING_MARKS: [&str; 4] = ["▁¿", "▁¡", "▁(", "▁\""];
/// A longer run of own tokens, such as a link, is copied in parts.
const MAX_COPIED_RUN: usize = 24;

/// Tokens of the source that stand for some own tokens.
struct Copied {
    tokens: Vec<u32>,
    /// How many own tokens they replace.
    replaced: usize,
}

impl Tokenizer {
    /// This vocabulary after that of `source`.
    pub fn after(self, source: Arc<Self>) -> Self {
        let mut pieces = vec![None; source.size()];
        pieces.extend(self.pieces);
        Self {
            pieces,
            // One token serves for the unknown letters of both vocabularies.
            unknown: source.unknown,
            source: Some(source),
            ..self
        }
    }

    /// The id here of a token of `inner`.
    pub(super) fn own_token(&self, inner_id: u32) -> u32 {
        let Some(source) = &self.source else {
            return inner_id;
        };
        let token = inner_id + source.size() as u32;
        match self.unknown {
            Some(unknown) if self.id("<unk>") == Some(token) => unknown,
            _ => token,
        }
    }

    /// The piece of a token that can only be copied.
    pub(super) fn copied_piece(&self, token: u32) -> Option<&str> {
        self.source.as_ref()?.piece(token)
    }

    /// Each way in which the decoder could write `word`: in its own tokens, and as a copy.
    pub fn encodings(&self, word: &str) -> Result<Vec<Vec<u32>>> {
        let mut encodings = vec![self.encode(word)?];
        if let Some(source) = &self.source {
            encodings.push(source.encode(word)?);
        }
        Ok(encodings)
    }

    /// The tokens in which the decoder writes `text` as a translation of `source`.
    pub fn encode_translation(&self, text: &str, source: &[u32]) -> Result<Vec<u32>> {
        self.with_copies(self.encode(text)?, source)
    }

    /// `own`, with each word copied that takes several own tokens and that `source` has too.
    pub fn with_copies(&self, own: Vec<u32>, source: &[u32]) -> Result<Vec<u32>> {
        if self.source.is_none() {
            return Ok(own);
        }
        let mut tokens = Vec::with_capacity(own.len());
        let mut place = 0;
        while place < own.len() {
            match self.longest_copy(&own, place, source)? {
                Some(copy) => {
                    tokens.extend(copy.tokens);
                    place += copy.replaced;
                }
                None => {
                    tokens.push(own[place]);
                    place += 1;
                }
            }
        }
        Ok(tokens)
    }

    /// The longest copy that starts at `own[start]`. It lies between spaces, cuts no run of letters
    /// and digits, and neither starts nor ends with punctuation: "COVID-19" in "(COVID-19),".
    fn longest_copy(&self, own: &[u32], start: usize, source: &[u32]) -> Result<Option<Copied>> {
        let piece_at = |place: usize| self.piece(*own.get(place)?);
        let is_in_word = |place: usize| {
            let before = place.checked_sub(1).and_then(piece_at).unwrap_or_default();
            let after = piece_at(place).unwrap_or_default();
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
        };
        if is_in_word(start) {
            return Ok(None);
        }
        let before: String = (start.saturating_sub(2)..start)
            .filter_map(piece_at)
            .collect();

        let mut longest = None;
        let mut text = String::new();
        for place in start..start + MAX_COPIED_RUN {
            match piece_at(place) {
                Some(piece) if place == start || !piece.starts_with(WORD_START) => text += piece,
                _ => break,
            }
            let word = text.trim_start_matches(WORD_START);
            let is_whole = word.starts_with(char::is_alphanumeric)
                && word.ends_with(char::is_alphanumeric)
                && !is_in_word(place + 1);
            if place > start
                && is_whole
                && let Some(tokens) = self.find_in_source(&text, &before, source)?
            {
                let replaced = place + 1 - start;
                longest = Some(Copied { tokens, replaced });
            }
        }
        Ok(longest)
    }

    /// Tokens of `source` that spell `text` after the pieces `before`. The source may have the word
    /// with a space before it where the translation has none, or the other way round.
    fn find_in_source(&self, text: &str, before: &str, source: &[u32]) -> Result<Option<Vec<u32>>> {
        let find = |text: &str| -> Result<Option<Vec<u32>>> {
            let Some(tokenizer) = &self.source else {
                return Ok(None);
            };
            let tokens = tokenizer.split(text)?;
            let is_there = source.windows(tokens.len()).any(|run| run == tokens);
            Ok(is_there.then_some(tokens))
        };
        if let Some(tokens) = find(text)? {
            return Ok(Some(tokens));
        }
        if let Some(word) = text.strip_prefix(WORD_START) {
            let space = self.id(&WORD_START.to_string());
            let both = space.zip(find(word)?);
            return Ok(both.map(|(space, tokens)| [vec![space], tokens].concat()));
        }
        if ends_in_opening_mark(before.as_bytes()) {
            return find(&format!("{WORD_START}{text}"));
        }
        Ok(None)
    }
}

/// `pieces` are joined pieces, as UTF-8.
pub(super) fn ends_in_opening_mark(pieces: &[u8]) -> bool {
    OPENING_MARKS
        .iter()
        .any(|mark| pieces.ends_with(mark.as_bytes()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// A vocabulary of these pieces, which have spaces between them.
    fn vocabulary(pieces: &str) -> Tokenizer {
        let pieces = ["<unk>"].into_iter().chain(pieces.split(' '));
        let scored: Vec<_> = pieces.map(|piece| json!([piece, -1.0])).collect();
        let json = json!({
            "pre_tokenizer": { "type": "Metaspace", "replacement": "▁", "prepend_scheme": "always" },
            "added_tokens": [{
                "id": 0, "content": "<unk>", "special": true,
                "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
            }],
            "model": { "type": "Unigram", "unk_id": 0, "vocab": scored },
        });
        Tokenizer::parse(json.to_string().as_bytes(), scored.len()).unwrap()
    }

    #[test]
    fn words_of_the_source_are_copied_whole_and_read_back() {
        let source = Arc::new(vocabulary("▁Oslo Oslo ▁no ▁( ▁B -12 ▁Mu oz ) ,"));
        let own = vocabulary("▁ ▁no ▁en ¿ ? ( ) , - O s l o B 1 2 M u ñ z").after(source.clone());
        // A copied token is shown in angle brackets.
        for [english, spanish, expected] in [
            ["Oslo, no", "no en Oslo,", "▁no ▁en <▁Oslo> ,"],
            ["no", "en Oslo", "▁en ▁ O s l o"],
            ["Oslo", "Oslos", "▁ O s l o s"],
            ["Oslo", "¿Oslo?", "▁ ¿ <▁Oslo> ?"],
            ["(Oslo)", "en Oslo", "▁en ▁ <Oslo>"],
            ["B-12", "(B-12)", "▁ ( <▁B> <-12> )"],
        ] {
            let english_tokens = source.encode(english).unwrap();
            let tokens = own.encode_translation(spanish, &english_tokens).unwrap();
            let show = |&token: &u32| match own.copied_piece(token) {
                Some(piece) => format!("<{piece}>"),
                None => own.piece(token).unwrap().to_owned(),
            };
            assert_eq!(Vec::from_iter(tokens.iter().map(show)).join(" "), expected);
            assert_eq!(own.decode(&tokens), spanish);
        }

        let with_unknown_letter = source.encode("Muñoz").unwrap();
        let tokens = own.encode_translation("Muñoz", &with_unknown_letter);
        assert_eq!(tokens.unwrap(), with_unknown_letter);
    }
}
