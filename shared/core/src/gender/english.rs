//! The English word lists, and the people that the detector looks for in English text: "pilot" and
//! "cook" in "The pilot paid the cook". A noun is *listed* if the English `nouns.tsv` has it.

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::LazyLock,
};

use super::{
    Naming,
    lists::{ByGender, EndingRule, GrammarFile, WordList, apply_first},
    words::{self, Word},
};
use crate::{
    Form, Language,
    languages::{files, lexicon},
};

/// The lists of `en/grammar.tsv`, which says what each is.
pub(super) struct Lists {
    pub determiners: WordList,
    singular_determiners: WordList,
    pub before_roles: WordList,
    pub titles: WordList,
    pub ranks: WordList,
    surnames: WordList,
    pub copulas: WordList,
    pub linking_verbs: WordList,
    pub auxiliaries: WordList,
    pub adverbs: WordList,
    pub apposition_links: WordList,
    pub after_objects: WordList,
    after_his: WordList,
    pub clause_words: WordList,
    pub subordinators: WordList,
    first_person: WordList,
    second_person: WordList,
    third_person_plural: WordList,
    pub plural_pronouns: WordList,
    pub subject_pronouns: WordList,
    pub other_pronouns: WordList,
    pub sure_person_endings: WordList,
    pub weak_person_endings: WordList,
    pub things: WordList,
    pub adjective_nouns: WordList,
    pub verb_nouns: WordList,
    pub modifiers: WordList,
    groups: WordList,
    pub collectives: WordList,
    pub prepositions: WordList,
    pub quantifiers: WordList,
    pub degrees: WordList,
    pub fillers: WordList,
    pub before_commands: WordList,
    pub hedges: WordList,
    pub praises: WordList,
    pub opinions: WordList,
    pub finite_verbs: WordList,
    pub irregular_pasts: WordList,
    pub appointments: WordList,
    pub before_places: WordList,
    pub complements: WordList,
    pub services: WordList,
    pub served_things: WordList,
    pub spellings: Vec<EndingRule>,
    pub singular_helpers: Vec<EndingRule>,
    pub singular_verbs: Vec<EndingRule>,
    pub plain_gendered_nouns: WordList,
    pub causatives: WordList,
    pub machines: WordList,
    pub before_machines: WordList,
    pub ships: WordList,
    pub posts: WordList,
    times: WordList,
    pub calls: WordList,
    pronouns: ByGender<WordList>,
    pub gender_adjectives: ByGender<WordList>,
    /// The nouns of `gendered.tsv` and of the lists "masculine nouns" and "feminine nouns".
    gendered_nouns: HashMap<String, Form>,
}

pub(super) static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    let file = GrammarFile::strict(Language::English);
    let mut gendered_nouns = HashMap::new();
    for (masculine, feminine) in lexicon::gendered_nouns() {
        gendered_nouns.insert(masculine.to_lowercase(), Form::Masculine);
        gendered_nouns.insert(feminine.to_lowercase(), Form::Feminine);
    }
    let unpaired = file.words_by_gender("nouns");
    for form in Form::BOTH {
        gendered_nouns.extend(unpaired.get(form).iter().map(|noun| (noun.into(), form)));
    }
    Lists {
        determiners: file.words("determiners"),
        singular_determiners: file.words("singular determiners"),
        before_roles: file.words("before roles"),
        titles: file.words("titles"),
        ranks: file.words("ranks"),
        surnames: file.words("surnames"),
        copulas: file.words("copulas"),
        linking_verbs: file.words("linking verbs"),
        auxiliaries: file.words("auxiliaries"),
        adverbs: file.words("adverbs"),
        apposition_links: file.words("apposition links"),
        after_objects: file.words("after objects"),
        after_his: file.words("after his"),
        clause_words: file.words("clause words"),
        subordinators: file.words("subordinators"),
        first_person: file.words("first person"),
        second_person: file.words("second person"),
        third_person_plural: file.words("third person plural"),
        plural_pronouns: file.words("plural pronouns"),
        subject_pronouns: file.words("subject pronouns"),
        other_pronouns: file.words("other pronouns"),
        sure_person_endings: file.words("sure person endings"),
        weak_person_endings: file.words("weak person endings"),
        things: file.words("things"),
        adjective_nouns: file.words("adjective nouns"),
        verb_nouns: file.words("verb nouns"),
        modifiers: file.words("modifiers"),
        groups: file.words("groups"),
        collectives: file.words("collectives"),
        prepositions: file.words("prepositions"),
        quantifiers: file.words("quantifiers"),
        degrees: file.words("degrees"),
        fillers: file.words("fillers"),
        before_commands: file.words("before commands"),
        hedges: file.words("hedges"),
        praises: file.words("praises"),
        opinions: file.words("opinions"),
        finite_verbs: file.words("finite verbs"),
        irregular_pasts: file.words("irregular pasts"),
        appointments: file.words("appointments"),
        before_places: file.words("before places"),
        complements: file.words("complements"),
        services: file.words("services"),
        served_things: file.words("served things"),
        spellings: file.ending_rules("spellings"),
        singular_helpers: file.ending_rules("singular helpers"),
        singular_verbs: file.ending_rules("singular verbs"),
        plain_gendered_nouns: file.words("plain gendered nouns"),
        causatives: file.words("causatives"),
        machines: file.words("machines"),
        before_machines: file.words("before machines"),
        ships: file.words("ships"),
        posts: file.words("posts"),
        times: file.words("times"),
        calls: file.words("calls"),
        pronouns: file.words_by_gender("pronouns"),
        gender_adjectives: file.words_by_gender("adjectives"),
        gendered_nouns,
    }
});

impl Lists {
    /// The gender of a noun such as "aunt", "nuns" or "chairwoman".
    pub fn gendered(&self, word: &str) -> Option<Form> {
        if word.ends_with("woman") || word.ends_with("women") {
            return Some(Form::Feminine);
        }
        let singulars = [Some(word), word.strip_suffix('s'), word.strip_suffix("es")];
        let mut known = singulars
            .into_iter()
            .flatten()
            .filter(|&singular| singular != "miss" || word == "miss");
        known
            .find_map(|singular| self.gendered_nouns.get(singular))
            .copied()
    }

    /// Whether the word is one such as "committee", "families" or "everybody".
    pub fn is_group(&self, word: &str) -> bool {
        let singulars = [("", ""), ("s", ""), ("es", ""), ("ies", "y")];
        singulars.iter().any(|(plural, singular)| {
            word.strip_suffix(plural)
                .is_some_and(|stem| self.groups.contains(&format!("{stem}{singular}")))
        })
    }

    pub fn naming_of_pronoun(&self, word: &str) -> Option<Naming> {
        if self.pronouns.gender_of(word).is_some() {
            return Some(Naming::Pronoun);
        }
        let lists = [
            (&self.first_person, Naming::Speaker),
            (&self.second_person, Naming::Listener),
            (&self.third_person_plural, Naming::They),
        ];
        let found = lists.into_iter().find(|(list, _)| list.contains(word));
        found.map(|(_, naming)| naming)
    }

    /// Whether the word is a listed or gendered noun, a first name, or a form of "he" or "she".
    pub fn is_of_person(&self, word: &str) -> bool {
        self.pronouns.gender_of(word).is_some()
            || self.gendered(word).is_some()
            || is_listed(word)
            || FIRST_NAMES.contains_key(word)
    }
}

/// First names in small letters, with the gender that each suggests, if it suggests one.
pub(super) static FIRST_NAMES: LazyLock<HashMap<String, Option<Form>>> = LazyLock::new(|| {
    let mut names = HashMap::new();
    for (group, list) in files::pairs(files::FIRST_NAMES.english()) {
        let form = group.parse().ok();
        names.extend(list.split(' ').map(|name| (name.to_lowercase(), form)));
    }
    // These go in from last to first, so that a user's own, which come first, win.
    for (masculine, feminine) in Vec::from_iter(lexicon::first_names()).into_iter().rev() {
        names.insert(masculine.to_lowercase(), Some(Form::Masculine));
        names.insert(feminine.to_lowercase(), Some(Form::Feminine));
    }
    names
});

/// The English nouns for people that fit any gender, in small letters and with spaces for hyphens.
#[derive(Default)]
pub(super) struct PersonNouns {
    pub singular: HashSet<String>,
    /// Each with its singular.
    pub plural: HashMap<String, String>,
    /// Those that always have a capital, such as "Italian". Most are adjectives too.
    pub capitalised: HashSet<String>,
    /// The most common ones, which every language translates.
    core: HashSet<String>,
}

pub(super) static NOUNS: LazyLock<PersonNouns> = LazyLock::new(|| {
    let mut nouns = PersonNouns::default();
    for noun in lexicon::english_nouns() {
        let singular = key_of(noun.word);
        if let Some(plural) = noun.plural {
            nouns.plural.insert(key_of(plural), singular.clone());
        }
        if noun.word.starts_with(char::is_uppercase) && noun.word.ends_with(char::is_lowercase) {
            nouns.capitalised.insert(singular.clone());
        }
        if noun.is_core {
            nouns.core.insert(singular.clone());
        }
        nouns.singular.insert(singular);
    }
    nouns
});

impl PersonNouns {
    fn has(&self, noun: &str) -> bool {
        self.singular.contains(noun) || self.plural.contains_key(noun)
    }

    /// `noun` as it is listed, if it is: "neighbor" for "neighbour".
    pub fn spelling_of(&self, noun: &str) -> Option<String> {
        let spellings = [noun.to_owned(), apply_first(&LISTS.spellings, noun)];
        spellings.into_iter().find(|spelling| self.has(spelling))
    }
}

/// An English noun as [`NOUNS`] spells it.
pub(super) fn key_of(noun: &str) -> String {
    let words: Vec<String> = words::split(noun)
        .into_iter()
        .map(|word| word.text)
        .collect();
    words.join(" ")
}

/// The byte ranges of the singular nouns that name a person. A determiner must stand at most two
/// words before one, since "cook", "guard" and "patient" are often no nouns.
pub(crate) fn people(sentence: &str) -> Vec<Range<usize>> {
    let words = words::split(sentence);
    let mut people: Vec<Range<usize>> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let end_of_previous = people.last().map_or(0, |previous| previous.end);
        if word.span.start < end_of_previous {
            continue;
        }
        let Some(noun) = singular_noun_at(&words[index..]) else {
            continue;
        };
        let is_someone = noun.len() == 1 && word.text == "someone";
        let has_determiner = words[index.saturating_sub(2)..index]
            .iter()
            .filter(|before| before.span.start >= end_of_previous)
            .any(|before| LISTS.singular_determiners.contains(&before.text));
        if is_someone || has_determiner {
            let last_word = &noun[noun.len() - 1];
            people.push(word.span.start..last_word.span.end);
        }
    }
    people
}

/// The listed noun of two words, or else of one, that `words` start with.
fn singular_noun_at(words: &[Word]) -> Option<&[Word]> {
    match words {
        [first, second, ..] if is_listed(&format!("{} {}", first.text, second.text)) => {
            Some(&words[..2])
        }
        [first, ..] if is_listed(&first.text) => Some(&words[..1]),
        _ => None,
    }
}

/// Whether this is a listed singular noun for a person. It must be in small letters.
pub(crate) fn is_listed(noun: &str) -> bool {
    NOUNS.singular.contains(noun)
}

/// Whether the listed `noun` is an uncommon one.
pub(crate) fn is_rare_noun(noun: &str) -> bool {
    !NOUNS.core.contains(noun)
}

/// Whether the listed `noun` surely names a person where the text has it as `written`.
pub(crate) fn surely_names_person(noun: &str, written: &str) -> bool {
    let lists = [&LISTS.adjective_nouns, &LISTS.verb_nouns, &LISTS.modifiers];
    let may_be_in_name =
        written.starts_with(char::is_uppercase) && !NOUNS.capitalised.contains(noun);
    !may_be_in_name && !lists.iter().any(|list| list.contains(noun))
}

/// The gender of "he", "herself" and the like. `word` must be in small letters.
pub(crate) fn pronoun_gender(word: &str) -> Option<Form> {
    LISTS.pronouns.gender_of(word)
}

/// The places where `phrase` stands as whole words, in any letter case.
pub(crate) fn mentions(sentence: &str, phrase: &str) -> impl Iterator<Item = Range<usize>> {
    let spans = sentence
        .char_indices()
        .map(move |(start, _)| start..start + phrase.len());
    spans.filter(move |span| {
        let Some(found) = sentence.get(span.clone()) else {
            return false;
        };
        found.eq_ignore_ascii_case(phrase)
            && !sentence[..span.start].ends_with(char::is_alphanumeric)
            && !sentence[span.end..].starts_with(char::is_alphanumeric)
    })
}

/// The words of `text`. A surname that would otherwise state a gender, as in "Dr. King", is left
/// blank.
pub(super) fn without_surnames(text: &str) -> Vec<Word> {
    let mut words = words::split(text);
    for index in 1..words.len() {
        let previous = &words[index - 1];
        let word = &words[index];
        let follows_title = LISTS.titles.contains(&previous.text);
        let follows_first_name = previous.capitalised
            && !word.opens_clause
            && !LISTS.determiners.contains(&previous.text);
        let may_be_surname = word.capitalised && LISTS.surnames.contains(&word.text);
        if may_be_surname && (follows_title || follows_first_name) {
            words[index].text.clear();
        }
    }
    words
}

/// Whether this is the verb "miss", which the lexicon would take for the title.
pub(super) fn is_verb_miss(word: &Word) -> bool {
    word.text == "miss" && !word.capitalised
}

/// Whether the "her" or "his" at `index` is followed by what it owns, as in "I saw her car" and
/// unlike in "I saw her today".
pub(super) fn owns_something(words: &[Word], index: usize) -> bool {
    let Some(next) = words::next_in_clause(words, index) else {
        return false;
    };
    let follows_preposition = words::previous_in_clause(words, index)
        .is_some_and(|before| LISTS.prepositions.contains(before));
    let owns_place = follows_preposition && matches!(next, "home" | "back");
    if owns_place || (words[index].text == "his" && LISTS.after_his.contains(next)) {
        return true;
    }
    // "Her very first" and "her last coin" own something, unlike "her very well" and "her last week".
    if let Some(after_next) = words::next_in_clause(words, index + 1) {
        let is_first = next == "very" && matches!(after_next, "first" | "last" | "own" | "best");
        if is_first || (next == "last" && !LISTS.times.contains(after_next)) {
            return true;
        }
    }
    let starts_something_else = next == "to"
        || LISTS.determiners.contains(next)
        || LISTS.clause_words.contains(next)
        || LISTS.subordinators.contains(next)
        || LISTS.after_objects.contains(next);
    !starts_something_else
}

#[cfg(test)]
mod tests {
    use super::people;

    #[test]
    fn nouns_are_found_whole_and_verbs_are_not() {
        let sentence = "The old bus driver was patient, and let someone guard my niece's CEO.";
        let spans = people(sentence);
        let nouns: Vec<&str> = spans.into_iter().map(|span| &sentence[span]).collect();
        assert_eq!(nouns, ["bus driver", "someone", "CEO"]);
    }
}
