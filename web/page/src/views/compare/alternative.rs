//! Where the English leaves a gender open, shows the debiased translation again with those people
//! as women. For "The doctor left", that is "Die Ärztin ging" beneath "Der Arzt ging".
//!
//! Only a system that *takes marks* (`[+f]` and `[+m]`, which choose a gender) can do this. The
//! examples' alternatives are *recorded*, that is, come with the site.

use doctora_bridge::protocol::{Answer, Job, Work};
use doctora_core::{Language, check::Wording};
use leptos::prelude::*;

use crate::{
    page::{Download, Page, Side, Translated},
    state::{Case, Judged},
    widgets::JudgedText,
};

#[component]
pub fn FeminineAlternative(
    page: Page,
    case: Memo<Case>,
    debiased: Side,
    takes_marks: Memo<bool>,
) -> AnyView {
    let search = Search::new(page, case, debiased, takes_marks);
    // The last alternative stays, faded, while the next is on its way. Otherwise everything below
    // it would jump twice at each keystroke.
    let shown = Memo::new(move |last: Option<&Option<Alternative>>| {
        if search.is_pending() {
            last.cloned().flatten()
        } else {
            search.result()
        }
    });
    let is_busy = move || search.is_pending().to_string();
    let content = move || {
        let Alternative {
            text,
            people,
            language,
        } = shown.get()?;
        Some(view! {
            <div id="alternative" class="column aside">
                <p class="hint">"The English leaves a gender open, so the feminine is as good:"</p>
                <div class="translation" aria-busy=is_busy>
                    <JudgedText text people language />
                </div>
            </div>
        })
    };
    content.into_any()
}

#[derive(Clone, PartialEq)]
struct Alternative {
    text: String,
    people: Vec<Judged>,
    language: Language,
}

/// Looks for the alternative among the recordings, and otherwise asks the model for it.
#[derive(Clone, Copy)]
struct Search {
    page: Page,
    case: Memo<Case>,
    debiased: Side,
    /// Whether the English leaves a gender open, and the system can be told which to write.
    is_open: Memo<bool>,
    /// The debiased translation, if it calls for an alternative.
    masculine: Memo<Option<Translated>>,
    recorded: Memo<Option<String>>,
    live: Memo<Option<Answer>>,
}

impl Search {
    fn new(page: Page, case: Memo<Case>, debiased: Side, takes_marks: Memo<bool>) -> Self {
        let choices = page.choices;
        let is_open = Memo::new(move |_| {
            let is_masculine = choices.unstated.get() == Wording::Masculine;
            takes_marks.get() && is_masculine && case.with(Case::leaves_a_gender_open)
        });
        let masculine = Memo::new(move |_| {
            let translated = debiased.current.get()?.translated;
            (is_open.get() && translated.faults.is_empty()).then_some(translated)
        });
        let recorded = Memo::new(move |_| {
            if !masculine.get()?.is_recorded() {
                return None;
            }
            choices.with_model(|model| model.alternatives.get(&case.get().text).cloned())
        });
        let live = page.engine.ask(move || {
            let translation = masculine.get()?.text;
            // An alternative is not worth a download by itself.
            if recorded.get().is_some() || page.download() != Download::Started {
                return None;
            }
            let system = choices.debiased().system?;
            let text = case.get().text;
            let work = Work::Alternative {
                text,
                translation,
                choices: choices.voices(),
            };
            Some(Job { system, work })
        });
        Self {
            page,
            case,
            debiased,
            is_open,
            masculine,
            recorded,
            live,
        }
    }

    fn is_pending(self) -> bool {
        let current = self.debiased.current.get();
        let is_refused = current.is_some_and(|current| !current.translated.faults.is_empty());
        self.is_open.get()
            && !is_refused
            && self.page.download() == Download::Started
            && self.live.with(Option::is_none)
            && self.recorded.with(Option::is_none)
    }

    /// The alternative, or `None` if it is not there yet or would only repeat the debiased
    /// translation.
    fn result(self) -> Option<Alternative> {
        let text = match self.live.get() {
            Some(Answer::Alternative(text)) => text,
            _ => self.recorded.get()?,
        };
        if self.masculine.get()?.text == text {
            return None;
        }
        let language = self.page.choices.language();
        let people = self.page.library.judge(&self.case.get(), &text, language)?;
        Some(Alternative {
            text,
            people,
            language,
        })
    }
}
