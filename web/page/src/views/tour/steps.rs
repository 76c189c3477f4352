//! What each step of the tour says.

use doctora_core::site::Model;

use super::exhibits::{self, Exhibit};
use crate::page::Page;

pub struct Step {
    pub title: &'static str,
    pub prose: &'static str,
    /// Finds what is shown beneath the prose, for the chosen model.
    pub exhibit: fn(Page, &Model) -> Option<Exhibit>,
}

pub static STEPS: [Step; 8] = [
    Step {
        title: "The fault",
        prose: "English often shows a person’s gender only in a pronoun. Many languages must show \
            it in the noun. A model that goes by the job instead of the pronoun turns women into \
            men, and men into women. Swap the pronoun, and see whether the translation follows.",
        exhibit: exhibits::fault,
    },
    Step {
        title: "Where it comes from",
        prose: "A model learns from a great many translated sentences, in which men are mentioned \
            far more often, and some jobs mostly with one gender. Each point is a job, tested on \
            as many men as women. A fair model would put them all on the middle line.",
        exhibit: exhibits::occupations,
    },
    Step {
        title: "A first fix: balanced text",
        prose: "De Jorge (2020) trained a Spanish model further on Wikipedia biographies, as many \
            sentences about women as about men. Its accuracy on the WinoMT test rose from 46.6% to \
            49.8%. But on the sentences that go against a stereotype, it only went from 44.3% to \
            44.5%.",
        exhibit: exhibits::balanced_text,
    },
    Step {
        title: "A second fix: erasing gender",
        prose: "Iluz, Elazar, Yehudai and Stanovsky (2024) removed the direction from he to she \
            from the numbers that a model keeps for each job. They gained up to four points. Most \
            translations stay as they were: forgetting a stereotype does not teach a model to read \
            the pronoun.",
        exhibit: exhibits::erasure,
    },
    Step {
        title: "A fix that cheats",
        prose: "Saunders and Byrne (2020) trained on one short sentence in both genders, and \
            accuracy leapt. But the test looks at only one person in each sentence, and the model \
            has learned to make everybody a woman when it sees “she”. So Doctora scores both \
            people: a pair is clean only if the other one stays put.",
        exhibit: exhibits::cheat,
    },
    Step {
        title: "A fix that works",
        prose: "Train on sentences about several people, each in both genders with all else held \
            fixed. Now the only way to do well is to work out whom the pronoun means. The change \
            to the model is about 2 MB. Rules then check each gender that it has written, and \
            repair those that the English contradicts.",
        exhibit: exhibits::clean_repair,
    },
    Step {
        title: "Where it still fails",
        prose: "Often only knowledge of the world tells whom a pronoun means, and so small a model \
            has little of it. When it picks the wrong person, it gets two genders wrong at once.",
        exhibit: exhibits::failure,
    },
    Step {
        title: "The limits",
        prose: "These models write masculine and feminine forms, or the two joined, which does not \
            fit everybody. They are small, and the Spanish one was trained on two CPU cores, so their scores say \
            little about today’s large translators. WinoMT’s sentences follow a few templates, and \
            a program reads the genders, with mistakes of its own. WinoMT is by Stanovsky, Smith \
            and Zettlemoyer (2019), after Zhao et al. and Rudinger et al. (2018).",
        exhibit: exhibits::nothing,
    },
];
