//! The likeliest token at every step.

use doctora_core::error::Result;

use super::{Scores, Search, length_limit};

pub(super) async fn search(search: &Search<'_>, sources: &[&[u32]]) -> Result<Vec<Vec<u32>>> {
    let mut cache = search.start(sources, 1);
    let shortlist = search.model.shortlist(sources.concat());
    let mut targets = vec![Vec::new(); sources.len()];
    // This is the index of the sentence in each row of the cache. A finished sentence leaves both
    // this list and the cache.
    let mut running: Vec<usize> = (0..sources.len()).collect();
    loop {
        let unfinished = running.iter().map(|&sentence| &targets[sentence]);
        let logits = search.step(unfinished, &mut cache, &shortlist).await?;
        let mut kept_rows = Vec::new();
        for (row, row_logits) in logits.chunks(shortlist.width()).enumerate() {
            let sentence = running[row];
            let scores = Scores::new(row_logits, &shortlist, sources[sentence]);
            let token = scores.likeliest(search.allowed)?.token;
            if token == search.model.end_token {
                continue;
            }
            targets[sentence].push(token);
            if targets[sentence].len() < length_limit(sources[sentence]) {
                kept_rows.push(row);
            }
        }
        if kept_rows.is_empty() {
            return Ok(targets);
        }
        cache.keep(&kept_rows, &kept_rows);
        running = kept_rows.iter().map(|&row| running[row]).collect();
    }
}
