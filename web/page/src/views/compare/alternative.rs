//! Where the English leaves a gender open, shows the debiased translation again with those people
//! as women. For "The doctor left", that is "Die Ärztin ging" beneath "Der Arzt ging".
//!
//! Only a system that *takes marks* (`[+f]` and `[+m]`, which choose a gender) can do this.

use doctora_core::{
    gender::Reading,
    site::{Answer, Judged, Verdict, Work},
};
use leptos::prelude::*;

use crate::{
    engine::Need,
    page::{Asked, JudgedTranslation, Page, Question, Side},
    widgets::JudgedText,
};

#[derive(Clone, Copy)]
pub struct Alternative {
    pub asked: Asked,
    /// It is `None` if there is none yet, or none that is sound and differs from the translation.
    pub current: Memo<Option<JudgedTranslation>>,
    /// Whether the translation, or else its alternative, is a moment away.
    is_imminent: Memo<bool>,
}

impl Alternative {
    pub fn new(page: Page, debiased: Side) -> Self {
        let is_wanted = Memo::new(move |_| {
            debiased.column.read().takes_marks
                && debiased.genders.get().unstated.is_none()
                && debiased.case.read().leaves_a_gender_open()
        });
        let asked = page.ask(Need::Extra, move || {
            let translation = debiased.current.get()?;
            (is_wanted.get() && translation.faults.is_empty()).then(|| Question {
                column: debiased.column.get(),
                work: Work::Alternative {
                    text: debiased.case.get().text,
                    translation: translation.text,
                    choices: debiased.genders.get(),
                },
            })
        });
        let current = Memo::new(move |_| {
            let Answer::Alternative(text) = asked.reply.get()?.answer else {
                return None;
            };
            let is_new = text != debiased.current.get()?.text;
            let judged = page.judge(&debiased.case.get(), text, Vec::new())?;
            (is_new && judged.people.iter().all(is_sound)).then_some(judged)
        });
        let is_imminent = Memo::new(move |_| {
            is_wanted.get() && (debiased.asked.is_imminent.get() || asked.is_imminent.get())
        });
        Self {
            asked,
            current,
            is_imminent,
        }
    }
}

fn is_sound(person: &Judged) -> bool {
    let is_malformed = matches!(
        person.mention.reading,
        Reading::Conflicting | Reading::Invented
    );
    person.verdict != Verdict::Wrong && !is_malformed
}

#[component]
pub fn FeminineAlternative(page: Page, alternative: Alternative) -> AnyView {
    // The last alternative stays, faded, for the moment that the next takes. Otherwise everything
    // below it would jump twice at each keystroke.
    let shown = Memo::new(move |last: Option<&Option<JudgedTranslation>>| {
        if !alternative.is_imminent.get() {
            return alternative.current.get();
        }
        let language = page.choices.language();
        last?.clone().filter(|last| last.language == language)
    });
    let is_busy = move || alternative.is_imminent.get().to_string();
    let content = move || {
        let translation = shown.get()?;
        Some(view! {
            <div id="alternative" class="column aside">
                <p class="hint">"The English leaves a gender open. In the feminine:"</p>
                <div class="translation" aria-busy=is_busy>
                    <JudgedText translation />
                </div>
            </div>
        })
    };
    content.into_any()
}
