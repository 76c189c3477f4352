//! The likeliest token at every step.

use doctora_core::error::Result;

use super::{
    Search,
    chooser::{Chooser, Row},
};

pub(super) async fn search(search: &Search<'_>, sources: &[&[u32]]) -> Result<Vec<Vec<u32>>> {
    let mut cache = search.start(sources, 1);
    let chooser = Chooser::new(search, sources);
    let mut targets = vec![Vec::new(); sources.len()];
    // This is the index of the sentence in each row of the cache. A finished sentence leaves both
    // this list and the cache.
    let mut running: Vec<usize> = (0..sources.len()).collect();
    loop {
        let rows = running.iter().map(|&sentence| Row {
            source: sources[sentence],
            target: &targets[sentence],
        });
        let rows: Vec<Row> = rows.collect();
        let next_tokens = chooser.next_tokens(&rows, &mut cache).await?;

        let mut kept_rows = Vec::new();
        for (row, tokens) in next_tokens.into_iter().enumerate() {
            let target = &mut targets[running[row]];
            let limit = search.length_limit(sources[running[row]]);
            let end = tokens.iter().position(|&id| id == search.model.end_token);
            target.extend(&tokens[..end.unwrap_or(tokens.len())]);
            target.truncate(limit);
            if end.is_none() && target.len() < limit {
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
