//! The Spanish and French words that agree with somebody from outside that person's phrase:
//! "cansada" in "está cansada", "née" in "née à Lyon, elle chante", and "la primera" in "fue la
//! primera". A *copula* is a verb such as "to be", which such a word may follow.

use super::Romance;
use crate::gender::{
    lists::ByGender,
    signs::{Certainty, Inflection, Kind, Sentence, Sign, Subject},
    words::{Places, before_in_clause},
};

/// How many words before an adjective its noun may stand: "jugadora de baloncesto española".
const NOUN_REACH: usize = 6;

/// How many adjectives without a gender a list may start with.
const LIST_REACH: usize = 3;

impl Romance {
    pub(super) fn predicate(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        if let Some(sign) = self
            .one_of(sentence, index)
            .or_else(|| self.rank(sentence, index))
            .or_else(|| self.all_of_them(sentence, index))
        {
            return Some(sign);
        }
        let word = sentence.at(index);
        let adjective = self.forms.adjective(word, false)?;
        let is_since = word.starts_with("donné") && sentence.before(index) == "étant";
        if is_since
            || sentence.has_inner_capital(index)
            || self.is_determiner(sentence.before(index)) && sentence.before(index) != "l"
        {
            return None;
        }
        let (subject, mut certainty) = self.subject_of_adjective(sentence, index)?;
        let comes_before_noun =
            self.adjectives.gender_of(word).is_some() && certainty < Certainty::Sure;
        let is_preposition = sentence.before(index) == "y" && word == "compris";
        if (comes_before_noun && !self.ends_phrase(sentence, index + 1)) || is_preposition {
            return None;
        }
        let is_participle = self
            .verbs
            .perfect_auxiliaries
            .contains(sentence.before(index));
        // "Estás seguro de que" has an adjective, where "es seguro que" and "solo quiero" have none.
        let is_of_voice = matches!(subject, Subject::Speaker | Subject::Listener)
            && matches!(
                sentence.joined(index + 1),
                "de" | "que" | "desde" | "porque" | "cuando" | "sin" | "con"
            );
        if adjective.also == Some("adverb")
            && !is_participle
            && !is_of_voice
            && !self.ends_phrase(sentence, index + 1)
        {
            certainty = Certainty::Doubtful;
        }

        let mut inflections = Vec::new();
        for is_plural in [false, true] {
            let in_number = self
                .forms
                .adjective(word, is_plural)
                .filter(|adjective| adjective.is_plural == is_plural);
            if let Some(slots) =
                in_number.and_then(|adjective| sentence.slots(index..index + 1, &adjective.forms))
            {
                inflections.push(Inflection {
                    is_plural: Some(is_plural),
                    ..Inflection::plain(slots)
                });
            }
        }
        Some(Sign {
            inflections,
            certainty,
            ..Sign::agreeing(index..index + 1, subject, Vec::new())
        })
    }

    fn ends_phrase(&self, sentence: &Sentence, index: usize) -> bool {
        let word = sentence.joined(index);
        word.is_empty() || self.verbs.coordinators.contains(word) || matches!(word, "en" | "dans")
    }

    pub(super) fn subject_of_adjective(
        &self,
        sentence: &Sentence,
        index: usize,
    ) -> Option<(Subject, Certainty)> {
        let verbs = &self.verbs;
        let Some(before) = self.word_before_adverbs(sentence, index) else {
            return Some(self.subject_after_pause(sentence, index));
        };
        let word = sentence.at(before);
        if verbs.is_copula(word) {
            let is_reflexive = (1..=2)
                .any(|back| before >= back && self.reflexives.contains(sentence.at(before - back)));
            let has_object = self.is_determiner(sentence.joined(index + 1))
                && !sentence.at(index + 2).starts_with(char::is_numeric);
            let is_unchanging =
                verbs.unchanging_reflexives.contains(sentence.at(index)) || has_object;
            if is_reflexive && is_unchanging && !verbs.drops_subjects {
                return None;
            }
            // "Es necesario que" and "es justo decir" have no subject.
            let next = sentence.joined(index + 1);
            let is_infinitive = verbs.drops_subjects
                && next.len() > 3
                && ["ar", "er", "ir"]
                    .iter()
                    .any(|ending| next.ends_with(ending));
            let subject = self.subject_of_copula(sentence, before)?;
            let may_be_impersonal =
                subject == Subject::Unspoken && (is_infinitive || next == "que");
            return (!may_be_impersonal).then_some((subject, Certainty::Sure));
        }
        // "Sí misma" is the subject again.
        if matches!(
            word,
            "sí" | "mí" | "ti" | "yo" | "tú" | "él" | "ella" | "consigo" | "conmigo" | "contigo"
        ) && sentence.at(index).starts_with("mism")
        {
            let subject = match word {
                "mí" | "yo" | "conmigo" => Subject::Speaker,
                "ti" | "tú" | "contigo" => Subject::Listener,
                _ => sentence.subject_at(before).unwrap_or(Subject::Unspoken),
            };
            return Some((subject, Certainty::Likely));
        }
        if verbs.perfect_auxiliaries.contains(word) {
            return self.object_of_participle(sentence, before, index);
        }
        if verbs.all_prepositions.contains(word) && !matches!(word, "como" | "comme") {
            return None;
        }
        if verbs.coordinators.contains(word) {
            return Some(self.subject_after_pause(sentence, before + 1));
        }
        // A verb may have come first, with its pronoun after it: "êtes-vous prête ?"
        if let Some(subject) = self.subject_after_copula(sentence, before) {
            return Some((subject, Certainty::Sure));
        }
        // "Elle a l'air heureux" is as right as "heureuse".
        if word == "air" {
            return None;
        }
        if sentence
            .sign_at(before)
            .is_some_and(|sign| sign.kind == Kind::Agreeing)
            && self.ends_phrase(sentence, index + 1)
        {
            return Some((sentence.subject_at(before)?, Certainty::Likely));
        }
        if self.is_about_thing(sentence, index, before) {
            return None;
        }
        let mut earlier = before_in_clause(&sentence.words, index).take(NOUN_REACH);
        let noun = earlier.find(|&earlier| {
            sentence
                .noun_sign_at(earlier)
                .is_some_and(Sign::is_listed_noun)
        });
        let subject = noun.and_then(|noun| sentence.subject_at(noun));
        Some((subject.unwrap_or(Subject::Unspoken), Certainty::Doubtful))
    }

    /// In French a participle agrees with an object before its `auxiliary`: "on l'a nommée". But
    /// "me" may also be an indirect object, with which nothing agrees: "elle m'a parlé".
    fn object_of_participle(
        &self,
        sentence: &Sentence,
        auxiliary: usize,
        participle: usize,
    ) -> Option<(Subject, Certainty)> {
        let verb = sentence.at(auxiliary);
        let subject = match sentence.before(auxiliary) {
            "l" => return Some((Subject::Object, Certainty::Likely)),
            "m" => Subject::Speaker,
            "t" if !sentence.words[auxiliary - 1].hyphenated => Subject::Listener,
            "nous" if !verb.ends_with("ons") => Subject::Speaker,
            "vous" if !verb.ends_with("ez") => Subject::Listener,
            _ => return None,
        };
        let masculine = sentence.at(participle).trim_end_matches(['e', 's']);
        let mut direct = self.verbs.participles_with_objects.iter();
        let takes_person = direct.any(|listed| listed.trim_end_matches('s') == masculine);
        let has_other_object = self.is_determiner(sentence.joined(participle + 1));
        if takes_person && !has_other_object {
            Some((subject, Certainty::Sure))
        } else {
            Some((subject, Certainty::Doubtful))
        }
    }

    /// Whether an adjective that follows no copula is rather a verb, or belongs to a noun beside it.
    /// `before` is the word before it.
    fn is_about_thing(&self, sentence: &Sentence, index: usize, before: usize) -> bool {
        let word = sentence.at(index);
        let Some(adjective) = self.forms.adjective(word, false) else {
            return true;
        };
        let own = adjective.forms.find(|form| form == word);
        let has_noun_before = sentence.is_free(before)
            && own.is_some()
            && self.gender_of_determiner(sentence.before(before)) == own;
        adjective.also == Some("verb") || has_noun_before
    }

    fn subject_after_copula(&self, sentence: &Sentence, index: usize) -> Option<Subject> {
        let follows_copula = self.verbs.is_copula(sentence.before(index));
        self.pronoun_as_subject(sentence, index)
            .filter(|_| follows_copula)
    }

    /// For an adjective that opens a sentence, or follows a comma or "and".
    fn subject_after_pause(&self, sentence: &Sentence, index: usize) -> (Subject, Certainty) {
        let start = self
            .word_before_adverbs(sentence, index)
            .unwrap_or_else(|| {
                (0..=index)
                    .rfind(|&start| sentence.follows_pause(start))
                    .unwrap_or(0)
            });
        if sentence.opens_sentence(start) {
            let next = sentence.joined(index + 1);
            let stands_alone = next.is_empty()
                || self.verbs.all_prepositions.contains(next)
                || self.is_determiner(next)
                || self.verbs.coordinators.contains(next);
            return (
                Subject::Unspoken,
                if stands_alone {
                    Certainty::Sure
                } else {
                    Certainty::Doubtful
                },
            );
        }
        let last = start - 1;
        match (sentence.sign_at(last), sentence.subject_at(last)) {
            (Some(sign), Some(subject)) if !matches!(sign.kind, Kind::Pronoun { .. }) => {
                (subject, sign.certainty.min(Certainty::Likely))
            }
            // The list may have begun with an adjective that shows no gender: "calme et souriante".
            _ if let Some(subject) = self.subject_of_list(sentence, last) => {
                (subject, Certainty::Sure)
            }
            _ if sentence.follows_pause(start) && sentence.words[last].capitalised => {
                (Subject::Name(last), Certainty::Likely)
            }
            _ => (Subject::Unspoken, Certainty::Doubtful),
        }
    }

    /// The subject of the adjectives that end with the word `last`, if a copula comes before them.
    fn subject_of_list(&self, sentence: &Sentence, last: usize) -> Option<Subject> {
        let mut index = last;
        for _ in 0..LIST_REACH {
            let is_plain_word =
                sentence.at(index).chars().count() > 3 && !sentence.words[index].capitalised;
            if !is_plain_word {
                return None;
            }
            match self.word_before_adverbs(sentence, index) {
                Some(before) if self.verbs.is_copula(sentence.at(before)) => {
                    return self.subject_of_copula(sentence, before);
                }
                None if sentence.gap_before(index).contains(',') => index -= 1,
                _ => return None,
            }
        }
        None
    }

    /// The index of the last word before `index` in its clause that is no adverb.
    fn word_before_adverbs(&self, sentence: &Sentence, index: usize) -> Option<usize> {
        let is_adverb = |index: usize| {
            let word = sentence.at(index);
            let is_un_peu =
                matches!(word, "un") && matches!(sentence.at(index + 1), "peu" | "poco");
            self.verbs.is_adverb(word)
                || self.degrees.contains(word)
                || is_un_peu
                || self.verbs.is_quantifier(word)
        };
        before_in_clause(&sentence.words, index).find(|&before| !is_adverb(before))
    }

    /// Whom the phrase that starts at the word `start` is about, if it follows a copula or the like.
    pub(super) fn subject_of_predicate(
        &self,
        sentence: &Sentence,
        start: usize,
    ) -> Option<Subject> {
        let before = self.word_before_adverbs(sentence, start)?;
        let word = sentence.at(before);
        if self.verbs.is_copula(word) {
            // "C'est une actrice" names its subject only in the English.
            let is_presented = matches!(sentence.before(before), "c" | "ce");
            return self
                .subject_of_copula(sentence, before)
                .or(is_presented.then_some(Subject::Unspoken));
        }
        let is_role = self.verbs.appointments.contains(word) || matches!(word, "como" | "comme");
        is_role
            .then_some(Subject::Unspoken)
            .or_else(|| self.subject_after_copula(sentence, before))
    }

    /// `None` if it is a thing.
    fn subject_of_copula(&self, sentence: &Sentence, copula: usize) -> Option<Subject> {
        let verbs = &self.verbs;
        let mut first_verb = copula;
        let mut last = None;
        for index in before_in_clause(&sentence.words, copula) {
            let word = sentence.at(index);
            let is_subject = (verbs.speakers.contains(word) || verbs.listeners.contains(word))
                && !(index > 0
                    && !sentence.before(index).is_empty()
                    && self.pronoun_as_subject(sentence, index - 1).is_some());
            if !is_subject && (verbs.is_copula(word) || verbs.perfect_auxiliaries.contains(word)) {
                first_verb = index;
            } else if is_subject || !(verbs.clitics.contains(word) || verbs.is_adverb(word)) {
                last = Some(index);
                break;
            } else if verbs.drops_subjects && matches!(word, "le" | "les") {
                // "Le fue concedida la medalla" is about the medal.
                return None;
            }
        }
        let verb = sentence.at(first_verb);
        if verbs.drops_subjects && verbs.copulas_of_speaker.contains(verb) {
            return Some(Subject::Speaker);
        }
        if verbs.drops_subjects && verbs.copulas_of_listener.contains(verb) {
            return Some(Subject::Listener);
        }
        let Some(last) = last else {
            return Some(Subject::Unspoken);
        };
        if let Some(subject) = self.pronoun_as_subject(sentence, last) {
            return Some(subject);
        }
        let word = sentence.at(last);
        if verbs.impersonal_subjects.contains(word) {
            return None;
        }
        if matches!(word, "que" | "qui") && matches!(sentence.before(last), "lo" | "ce") {
            return None;
        }
        if matches!(word, "que" | "qui" | "quien")
            && let Some(subject) = self.antecedent(sentence, last)
        {
            return Some(subject);
        }
        if verbs.open_copulas.contains(verb) || verbs.clause_words.contains(word) {
            return Some(Subject::Unspoken);
        }
        self.subject_that_opens_clause(sentence, last)
    }

    fn pronoun_as_subject(&self, sentence: &Sentence, index: usize) -> Option<Subject> {
        let word = sentence.at(index);
        if self.verbs.speakers.contains(word) {
            Some(Subject::Speaker)
        } else if self.verbs.listeners.contains(word) {
            Some(Subject::Listener)
        } else if sentence.is_subject_pronoun(index) {
            sentence.subject_at(index)
        } else if matches!(word, "il" | "elle" | "ils" | "elles" | "él" | "ella")
            && sentence.is_free(index)
            && !self.verbs.all_prepositions.contains(sentence.before(index))
        {
            // Nouns are read before pronouns, so this one has no sign yet.
            Some(Subject::Unspoken)
        } else {
            None
        }
    }

    /// The noun before the relative pronoun at the word `index`.
    fn antecedent(&self, sentence: &Sentence, index: usize) -> Option<Subject> {
        let last = index.checked_sub(1)?;
        sentence
            .noun_sign_at(last)
            .filter(|sign| sign.is_listed_noun())?;
        sentence.subject_at(last)
    }

    /// The subject of a verb after the word `last`, which is no pronoun.
    fn subject_that_opens_clause(&self, sentence: &Sentence, last: usize) -> Option<Subject> {
        let verbs = &self.verbs;
        let opens = |&index: &usize| {
            sentence.follows_pause(index) || verbs.clause_words.contains(sentence.before(index))
        };
        let clause = (0..=last).rfind(opens).unwrap_or(0);
        for index in clause..=last {
            // A phrase after a preposition is no subject: "tras la guerra fue elegida".
            let before = if index == clause {
                ""
            } else {
                sentence.before(index)
            };
            let word = sentence.at(index);
            if verbs.all_prepositions.contains(before)
                || verbs.all_prepositions.contains(word)
                || self.is_determiner(before)
            {
                continue;
            }
            if sentence
                .noun_sign_at(index)
                .is_some_and(|sign| sign.words.start == index)
            {
                return sentence.subject_at(index);
            }
            if self.is_determiner(word) {
                return None;
            }
        }
        let is_name = sentence.words[last].capitalised
            && !verbs.all_prepositions.contains(sentence.before(last));
        (is_name || verbs.drops_subjects).then_some(Subject::Unspoken)
    }

    /// "Una" in "una de las primeras médicas".
    fn one_of(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        if !matches!(sentence.joined(index + 1), "de" | "des" | "d") {
            return None;
        }
        let slots = self
            .verbs
            .one_of
            .iter()
            .find_map(|forms| sentence.slots(index..index + 1, forms))?;
        Sign::one_of(sentence, index..index + 1, vec![Inflection::plain(slots)])
    }

    /// "Toutes" in "nous sommes toutes là", which stands apart from its subject.
    fn all_of_them(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let mut quantifiers = self.verbs.quantifiers.iter();
        let slots = quantifiers.find_map(|forms| sentence.slots(index..index + 1, forms))?;
        let verb = self.word_before_adverbs(sentence, index)?;
        let word = sentence.at(verb);
        let follows_verb =
            self.verbs.is_copula(word) || self.verbs.perfect_auxiliaries.contains(word);
        // In "nous les avons tous vus" and "tous les jours", it is about something else.
        let has_own_word = self.is_determiner(sentence.before(verb))
            || self.is_determiner(sentence.joined(index + 1));
        if !follows_verb || has_own_word || !sentence.at(index).ends_with('s') {
            return None;
        }
        let subject = self.subject_of_copula(sentence, verb)?;
        Some(Sign {
            inflections: vec![Inflection {
                is_plural: Some(true),
                ..Inflection::plain(slots)
            }],
            ..Sign::agreeing(index..index + 1, subject, Vec::new())
        })
    }

    /// "La primera" in "fue la primera en llegar", which has no noun.
    fn rank(&self, sentence: &Sentence, index: usize) -> Option<Sign> {
        let word = sentence.at(index);
        let next = sentence.joined(index + 1);
        let has_no_noun = next.is_empty()
            || self.verbs.all_prepositions.contains(next)
            || self.verbs.clause_words.contains(next);
        if !self.verbs.ranks.contains(word) || !has_no_noun {
            return None;
        }
        let adjective = self.forms.adjective(word, false);
        let forms = adjective.map_or_else(
            || ByGender::from_fn(|_| word.to_owned()),
            |adjective| adjective.forms,
        );
        let mut opening = self
            .opening(sentence, index, forms.clone(), false)
            .filter(|opening| opening.has_determiner)?;
        opening
            .slots
            .extend(sentence.slots(index..index + 1, &forms)?);
        let subject = self.subject_of_predicate(sentence, opening.start);
        let sign = Sign::agreeing(
            opening.start..index + 1,
            subject.unwrap_or(Subject::Unspoken),
            opening.slots,
        );
        Some(sign.with_certainty(if subject.is_some() {
            Certainty::Sure
        } else {
            Certainty::Doubtful
        }))
    }
}
