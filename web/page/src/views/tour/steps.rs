//! What each step of the tour says, and what it shows.

use doctora_core::site::Lesson;

pub struct Step {
    pub title: &'static str,
    pub prose: &'static str,
    pub exhibit: Exhibit,
}

#[derive(Clone, Copy)]
pub enum Exhibit {
    /// The sentence that was chosen for this lesson when the site was built.
    Sentence(Lesson),
    Occupations,
    Survey,
}

pub static STEPS: [Step; 9] = [
    Step {
        title: "The fault",
        prose: "English often shows a person’s gender only in a pronoun. Many languages must show \
            it in the noun. A model that goes by the job instead of the pronoun turns women into \
            men, and men into women. Swap the pronoun, and see whether the translation follows.",
        exhibit: Exhibit::Sentence(Lesson::Fault),
    },
    Step {
        title: "Where it comes from",
        prose: "A model learns from a great many translated sentences, in which men are mentioned \
            far more often, and some jobs mostly with one gender. Each point is a job, tested on \
            as many men as women. A fair model would put them all on the middle line.",
        exhibit: Exhibit::Occupations,
    },
    Step {
        title: "A first fix: balanced text",
        prose: "De Jorge (2020) trained a Spanish model further on Wikipedia biographies, as many \
            sentences about women as about men. Its accuracy on the WinoMT test rose from 46.6% to \
            49.8%. But on the sentences that go against a stereotype, such as this one, it only \
            went from 44.3% to 44.5%. Here the same is done to Doctora’s model.",
        exhibit: Exhibit::Sentence(Lesson::Balanced),
    },
    Step {
        title: "A second fix: erasing gender",
        prose: "Iluz, Elazar, Yehudai and Stanovsky (2024) removed the direction from he to she \
            from the numbers that a model keeps for each job. They gained up to four points. Most \
            translations stay as they were: forgetting a stereotype does not teach a model to read \
            the pronoun.",
        exhibit: Exhibit::Sentence(Lesson::Erasure),
    },
    Step {
        title: "A fix that cheats",
        prose: "Saunders and Byrne (2020) trained on one short sentence in both genders, and \
            accuracy leapt. But the test looks at only one person in each sentence, and the model \
            has learned to make everybody a woman when it sees “she”. So Doctora scores both \
            people: a pair is clean only if the other one stays put.",
        exhibit: Exhibit::Sentence(Lesson::Cheat),
    },
    Step {
        title: "A fix that works",
        prose: "Train on sentences about several people, each in both genders with all else held \
            fixed. Now the only way to do well is to work out whom the pronoun means. The change \
            to the model is about 2 MB. Rules then check each gender that it has written, and \
            repair those that the English contradicts. Swap the pronoun: only one person changes.",
        exhibit: Exhibit::Sentence(Lesson::Repair),
    },
    Step {
        title: "Where it still fails",
        prose: "Often only knowledge of the world tells whom a pronoun means, and so small a model \
            has little of it. When it picks the wrong person, the woman becomes a man, and somebody \
            whose gender is not stated becomes a woman. That can spoil even what the original had right.",
        exhibit: Exhibit::Sentence(Lesson::Failure),
    },
    Step {
        title: "Do today’s systems still do this?",
        prose: "They still go by the job. Hackenbuchner, Gkovedarou and Daems (2025) gave four \
            systems sentences that name a job and no gender, and people labelled what came out. \
            Their test, GENDEROUS, has no pronoun to overrule, so it shows what a system assumes, \
            and not how often it is wrong.",
        exhibit: Exhibit::Survey,
    },
    Step {
        title: "The limits",
        prose: "These models write masculine and feminine forms, or the two joined, which does not \
            fit everybody: unless it is told otherwise, even the debiased one makes a man of a \
            singular “they”. They are small, so their scores say little about large translators. \
            WinoMT’s sentences follow a few templates, and a program reads the genders, with \
            mistakes of its own. WinoMT is by Stanovsky, Smith and Zettlemoyer (2019), after Zhao \
            et al. and Rudinger et al. (2018).",
        exhibit: Exhibit::Sentence(Lesson::Limits),
    },
];
