//! Where each word of a translation comes from in the English. A word is *linked* to those that the
//! dictionary says it may translate. Any word also has a *place*, which is estimated from the links
//! around it, or from its position alone in a language without a dictionary.

use crate::{
    Language,
    gender::{is_listed, stated::CastWord, words::Word},
    text::dictionary::Dictionary,
};

/// Shorter words are mostly articles and the like, which are linked by chance.
const MIN_LINKED_LETTERS: usize = 3;

pub(super) struct Alignment {
    /// For each word of the translation, the English words that it is linked to.
    links: Vec<Vec<usize>>,
    /// The links that are one to one and do not cross, in order, between the texts' two ends.
    anchors: Vec<Anchor>,
}

#[derive(Clone, Copy)]
struct Anchor {
    source: f32,
    target: f32,
}

impl Alignment {
    pub fn new(source: &[CastWord], target: &[Word], language: Language) -> Self {
        let source_words: Vec<&str> = source.iter().map(|word| word.text.as_str()).collect();
        let target_words: Vec<&str> = target.iter().map(|word| word.text.as_str()).collect();
        let mut links = vec![Vec::new(); target.len()];
        let mut counterparts = vec![0; source.len()];
        let pairs = Dictionary::of(language)
            .map(|dictionary| dictionary.link(&source_words, &target_words).pairs);
        for link in pairs.unwrap_or_default() {
            let words = [source_words[link.source], target_words[link.target]];
            if words
                .iter()
                .all(|word| word.chars().count() >= MIN_LINKED_LETTERS)
            {
                links[link.target].push(link.source);
                counterparts[link.source] += 1;
            }
        }

        // Nouns for people are often each other's synonyms, so their links prove nothing.
        let is_noun_for_person = |word: usize| is_listed(source_words[word]);
        let mut unique = Vec::new();
        for (target, sources) in links.iter().enumerate() {
            if let [source] = sources[..]
                && counterparts[source] == 1
                && !is_noun_for_person(source)
            {
                unique.push(Anchor {
                    source: source as f32,
                    target: target as f32,
                });
            }
        }
        let mut anchors = vec![Anchor {
            source: -1.0,
            target: -1.0,
        }];
        anchors.extend(longest_run_in_order(&unique));
        anchors.push(Anchor {
            source: source.len() as f32,
            target: target.len() as f32,
        });
        Self { links, anchors }
    }

    pub fn links(&self, target: usize) -> &[usize] {
        &self.links[target]
    }

    /// Whether any word of the translation is linked to this English word.
    pub fn is_translated(&self, source: usize) -> bool {
        self.links.iter().any(|sources| sources.contains(&source))
    }

    /// The index that the English of the word `target` is expected to have.
    pub fn place(&self, target: usize) -> f32 {
        let target = target as f32;
        let next = self
            .anchors
            .partition_point(|anchor| anchor.target <= target);
        let [left, right] = [self.anchors[next - 1], self.anchors[next]];
        left.source
            + (right.source - left.source) * (target - left.target) / (right.target - left.target)
    }

    /// How many words the English word `source` stands from the place of `target`.
    pub fn distance(&self, source: usize, target: usize) -> f32 {
        (self.place(target) - source as f32).abs()
    }

    /// The link of `target` that is nearest to its place.
    pub fn nearest_link(&self, target: usize) -> Option<usize> {
        let distance = |source: &usize| self.distance(*source, target);
        self.links[target]
            .iter()
            .copied()
            .min_by(|left, right| distance(left).total_cmp(&distance(right)))
    }
}

/// The most of `anchors` whose English words come in the order of their translations.
fn longest_run_in_order(anchors: &[Anchor]) -> Vec<Anchor> {
    // For each anchor, the length of the longest run that ends with it, and the anchor before it.
    let mut lengths: Vec<usize> = Vec::new();
    let mut previous = Vec::new();
    for (index, anchor) in anchors.iter().enumerate() {
        let earlier = (0..index).filter(|&earlier| anchors[earlier].source < anchor.source);
        let best = earlier.max_by_key(|&earlier| lengths[earlier]);
        lengths.push(1 + best.map_or(0, |best| lengths[best]));
        previous.push(best);
    }
    let last = (0..anchors.len()).max_by_key(|&index| lengths[index]);
    let mut run: Vec<Anchor> = std::iter::successors(last, |&index| previous[index])
        .map(|index| anchors[index])
        .collect();
    run.reverse();
    run
}
