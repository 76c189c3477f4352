//! Makes the patches that change a vocabulary before training: more *pieces* (the texts of tokens),
//! or a new vocabulary for the decoder. Each new piece needs a row in the embedding tables. That
//! row starts as the mean row of the tokens with which the *parent*, the model that training goes
//! on from, spells the piece.

use std::collections::HashMap;

use doctora_core::{
    Patch,
    error::{Error, Result},
    patch::{
        replacement::{Replacement, ReplacementHeader, Values},
        vocabulary::{TARGET_TABLE, Vocabulary, added_name},
    },
    text::spelling::Speller,
};
use doctora_engine::{
    Translator,
    model::Matrix,
    tokenizer::{Tokenizer, WORD_START},
    translator::vocabulary::check_changeable,
};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{byte_pairs, examples::WordEncoder, host};

/// How much of a new word's row comes from the source word that it most often translates.
const TRANSLATION_SHARE: f32 = 0.6;

/// Makes each of `pieces` one token. A piece that starts a word starts with a space.
pub fn add_pieces(parent: &Translator, pieces: &[String]) -> Result<Patch> {
    check_changeable(parent)?;
    let tokenizer = &parent.source_tokenizer;
    let wanted: Vec<String> = pieces.iter().map(|piece| as_stored(piece)).collect();
    let missing = tokenizer.missing_pieces(&wanted)?;
    if missing.is_empty() {
        return Err(Error::Training(
            "the vocabulary has all of those pieces already".into(),
        ));
    }
    let longer = tokenizer.with_pieces(&missing, parent.model.vocabulary_size())?;
    for piece in &wanted {
        if missing.contains(piece) && longer.split(piece)?.len() != 1 {
            return Err(Error::Training(format!(
                "this vocabulary's merges cannot reach the piece {piece:?}"
            )));
        }
    }

    let mut replacements: Vec<Replacement> = Vec::new();
    for table in parent.model.clone().tables_mut() {
        let name = added_name(table.name());
        // Tied tables have one name, and share their new rows.
        if replacements.iter().any(|known| known.header.weight == name) {
            continue;
        }
        let mut rows = Vec::new();
        for piece in &missing {
            rows.push(spelled_row(piece, tokenizer, table)?);
        }
        replacements.push(replacement(name, rows));
    }
    Ok(patch(parent, Vocabulary::Added(missing), replacements))
}

/// The target language's letters that `parent` cannot write, if its vocabulary can take more pieces.
pub fn missing_letters(parent: &Translator) -> Vec<String> {
    if check_changeable(parent).is_err() || parent.source_tokenizer.is_sentencepiece() {
        return Vec::new();
    }
    let speller = Speller::new(parent.target_tokenizer.alphabet(), parent.language());
    speller.missing_letters().map(String::from).collect()
}

/// `piece` as a vocabulary has it: with composed letters, and [`WORD_START`] for a space.
fn as_stored(piece: &str) -> String {
    let mark_space = |letter| if letter == ' ' { WORD_START } else { letter };
    piece.nfc().map(mark_space).collect()
}

/// What a decoder for a new language is to be like.
pub struct NewTarget<'a> {
    pub language: &'a str,
    /// The most pieces of its own.
    pub size: usize,
    /// The numbers of the parent's layers that it keeps, if not all.
    pub layers: Option<Vec<usize>>,
    /// Whether it can also write the tokens of its source.
    pub copies: bool,
}

/// Gives the decoder a vocabulary of its own, which is learned from the targets of `pairs`.
pub fn new_target(parent: &Translator, wanted: NewTarget, pairs: &[[&str; 2]]) -> Result<Patch> {
    check_changeable(parent)?;
    let texts = pairs.iter().map(|&[source, target]| {
        if wanted.copies {
            without_shared_names(target, source)
        } else {
            target.to_owned()
        }
    });
    let texts: Vec<String> = texts.collect();
    let learned = byte_pairs::learn(wanted.size, texts.iter().map(String::as_str))?;
    let tokenizer = Tokenizer::parse(learned.json.as_bytes(), learned.size)?;
    let sources = likeliest_sources(&parent.source_tokenizer, &tokenizer, pairs)?;

    let model = &parent.model;
    let mut rows = Vec::new();
    for token in 0..learned.size as u32 {
        rows.push(match tokenizer.piece(token) {
            Some(piece) => target_row(parent, piece, sources.get(&token).copied())?,
            None if Some(token) == tokenizer.id("</s>") => output_row(parent, model.end_token)?,
            None => output_row(parent, model.start_token)?,
        });
    }
    let table_name = if wanted.copies {
        added_name(TARGET_TABLE)
    } else {
        TARGET_TABLE.into()
    };
    let table = replacement(table_name, rows);
    let vocabulary = Vocabulary::Target {
        tokenizer: learned.json,
        size: learned.size,
        language: wanted.language.into(),
        via: parent.target().map(String::from),
        layers: wanted.layers,
        copies: wanted.copies,
    };
    Ok(patch(parent, vocabulary, vec![table]))
}

/// `target` without the names that `source` has too. They will be copied, and need no pieces.
fn without_shared_names(target: &str, source: &str) -> String {
    let is_shared_name = |word: &str| {
        let bare = word.trim_matches(|letter: char| !letter.is_alphanumeric());
        bare.starts_with(char::is_uppercase) && source.contains(bare)
    };
    let words = target.split(' ').filter(|word| !is_shared_name(word));
    words.collect::<Vec<_>>().join(" ")
}

/// The starting row of a new target piece. If the piece starts a word, its row is moved towards
/// that of `source`, the token that it most often translates.
fn target_row(parent: &Translator, piece: &str, source: Option<u32>) -> Result<Vec<f32>> {
    let mut row = spelled_row(piece, &parent.source_tokenizer, &parent.model.output_table)?;
    if let Some(source) = source
        && piece.starts_with(WORD_START)
    {
        for (value, source_value) in row.iter_mut().zip(output_row(parent, source)?) {
            *value += TRANSLATION_SHARE * (source_value - *value);
        }
    }
    Ok(row)
}

fn output_row(parent: &Translator, token: u32) -> Result<Vec<f32>> {
    host(&parent.model.output_table.lookup(&[token]))
}

/// The mean row of the tokens that spell `piece`. If one of those is unknown, the tokens that spell
/// it without its accents count too.
fn spelled_row(piece: &str, tokenizer: &Tokenizer, table: &Matrix) -> Result<Vec<f32>> {
    let mut tokens = tokenizer.split(piece)?;
    if tokens.iter().any(|&token| tokenizer.is_unknown(token)) {
        let unaccented: String = piece
            .nfd()
            .filter(|&character| !is_combining_mark(character))
            .collect();
        tokens.extend(tokenizer.split(&unaccented)?);
    }
    host(&table.lookup(&tokens).mean_dim(0))
}

/// For each target token, the source token that it most likely translates. That is the one with the
/// highest Dice coefficient: `2 · pairs with both / (pairs with one + pairs with the other)`.
fn likeliest_sources(
    source_tokenizer: &Tokenizer,
    target_tokenizer: &Tokenizer,
    pairs: &[[&str; 2]],
) -> Result<HashMap<u32, u32>> {
    let source_size = source_tokenizer.size();
    // A token counts once in each pair that has it.
    let mut source_tokens_of_pair = Vec::new();
    let mut source_counts = vec![0u32; source_size];
    let mut pairs_of_target = HashMap::<u32, Vec<usize>>::new();
    let mut sources = WordEncoder::new(source_tokenizer, 0);
    let mut targets = WordEncoder::new(target_tokenizer, 0);
    for (index, [source, target]) in pairs.iter().enumerate() {
        let source_tokens = distinct_tokens(&mut sources, source)?;
        for &token in &source_tokens {
            source_counts[token as usize] += 1;
        }
        source_tokens_of_pair.push(source_tokens);
        for token in distinct_tokens(&mut targets, target)? {
            pairs_of_target.entry(token).or_default().push(index);
        }
    }

    let mut likeliest = HashMap::new();
    for (target, its_pairs) in pairs_of_target {
        let mut together = vec![0u32; source_size];
        for &index in &its_pairs {
            for &source in &source_tokens_of_pair[index] {
                together[source as usize] += 1;
            }
        }
        // This is half of the coefficient, which ranks the tokens alike.
        let dice = |source: usize| {
            let apart = source_counts[source] as usize + its_pairs.len();
            together[source] as f32 / apart as f32
        };
        let best = (0..source_size).max_by(|&left, &right| dice(left).total_cmp(&dice(right)));
        if let Some(source) = best {
            likeliest.insert(target, source as u32);
        }
    }
    Ok(likeliest)
}

fn distinct_tokens(encoder: &mut WordEncoder, text: &str) -> Result<Vec<u32>> {
    let mut tokens = encoder.encode(text)?;
    // The last one is the end token.
    tokens.pop();
    tokens.sort_unstable();
    tokens.dedup();
    Ok(tokens)
}

fn replacement(weight: String, rows: Vec<Vec<f32>>) -> Replacement {
    let header = ReplacementHeader {
        weight,
        shape: [rows.len(), rows[0].len()],
    };
    Replacement {
        header,
        values: Values::Floats(rows.concat()),
    }
}

fn patch(parent: &Translator, vocabulary: Vocabulary, replacements: Vec<Replacement>) -> Patch {
    Patch {
        vocabulary: Some(vocabulary),
        replacements,
        ..Patch::empty(&parent.lineage, serde_json::Value::Null)
    }
}
