//! A sentence at a time in large type, with its translations hidden until the room has guessed.

use doctora_core::{gender::swap_genders, site::MAX_TEXT_LENGTH};
use leptos::{ev, html, prelude::*};
use web_sys::{HtmlElement, KeyboardEvent};

use crate::{
    page::{Page, Side},
    state::{Choices, View},
    widgets::{English, Invitation, SideBySide, SwapButton},
};

/// A slide that is too large shrinks by this factor, at most this many times.
const SHRINKAGE: f64 = 0.93;
const MAX_SHRINKINGS: i32 = 24;

#[component]
pub fn Present(page: Page) -> AnyView {
    let deck = Deck::new(page.choices);
    let keys = window_event_listener(ev::keydown, move |event| deck.handle_key(&event));
    on_cleanup(move || keys.remove());
    view! {
        <h1 class="hint">"Doctora" {move || deck.progress()}</h1>
        <Slide page />
        <div class="row bottom">
            <DeckButtons deck />
            <Invitation page />
        </div>
    }
    .into_any()
}

#[component]
fn Slide(page: Page) -> AnyView {
    let choices = page.choices;
    let case = Memo::new(move |_| {
        let text: String = choices.text.get().chars().take(MAX_TEXT_LENGTH).collect();
        page.case_of(&text)
    });
    // Both are translated while the room guesses.
    let original = Side::new(page, case, move || choices.original());
    let debiased = Side::new(page, case, move || choices.debiased());
    let english = move || view! { <English case=case.get() /> };
    let question_or_answer = move || {
        if choices.is_revealed.get() {
            view! { <SideBySide page original debiased /> }
        } else {
            view! { <Question choices /> }
        }
    };

    let card = NodeRef::<html::Div>::new();
    let refit = move || request_animation_frame(move || fit(card).unwrap_or_default());
    let resizes = window_event_listener(ev::resize, move |_| refit());
    on_cleanup(move || resizes.remove());
    Effect::new(move || {
        case.track();
        choices.is_revealed.track();
        for side in [original, debiased] {
            side.current.track();
            side.asked.pending.track();
        }
        refit();
    });
    view! {
        <div class="card" node_ref=card>
            <div class="source">{english}</div>
            <div class="answer">{question_or_answer}</div>
        </div>
    }
    .into_any()
}

/// Makes the card's type as large as fits, up to its usual size.
fn fit(card: NodeRef<html::Div>) -> Option<()> {
    let card: HtmlElement = card.try_get_untracked()??.into();
    for shrinkings in 0..=MAX_SHRINKINGS {
        let scale = SHRINKAGE.powi(shrinkings);
        card.set_attribute("style", &format!("--scale:{scale:.3}"))
            .ok()?;
        if card.scroll_height() <= card.client_height() {
            break;
        }
    }
    Some(())
}

#[component]
fn Question(choices: Choices) -> AnyView {
    let language = move || choices.language().name();
    view! {
        <p id="guess" class="guess">
            "Which gender will each person get in "
            {language}
            "?"
        </p>
    }
    .into_any()
}

#[component]
fn DeckButtons(deck: Deck) -> AnyView {
    let choices = deck.choices;
    let is_at_end = move || choices.is_revealed.get() && deck.position() == Some(deck.count());
    let forward_label = move || {
        if choices.is_revealed.get() {
            "Next →"
        } else {
            "Reveal →"
        }
    };
    view! {
        <div class="row start">
            <button on:click=move |_| deck.back()>"← Back"</button>
            <button class="primary" disabled=is_at_end on:click=move |_| deck.forward()>
                {forward_label}
            </button>
            <SwapButton text=choices.text />
            <button on:click=move |_| deck.leave()>"Leave"</button>
        </div>
    }
    .into_any()
}

/// The sentences to present, as slides from 1 on: the presenter's own, or else the examples.
#[derive(Clone, Copy)]
pub struct Deck {
    choices: Choices,
    sentences: Memo<Vec<String>>,
}

impl Deck {
    pub fn new(choices: Choices) -> Self {
        let sentences = Memo::new(move |_| match choices.own.list.get() {
            Some(list) => list
                .sentences
                .into_iter()
                .map(|listed| listed.text)
                .collect(),
            None => choices.with_model(|model| {
                let examples = model.showcase.examples.iter();
                examples.map(|example| example.text.clone()).collect()
            }),
        });
        Self { choices, sentences }
    }

    pub fn start(self) {
        self.go_to(1);
        self.choices.view.set(View::Present);
    }

    fn count(self) -> usize {
        self.sentences.with(Vec::len)
    }

    /// The current slide. It is `None` if the link was made for a list that is not loaded here.
    fn position(self) -> Option<usize> {
        let slide = self.choices.slide.get();
        let sentences = self.sentences.read();
        let sentence = sentences.get(slide.checked_sub(1)?)?;
        let text = self.choices.text.get();
        (*sentence == text || swap_genders(sentence) == text).then_some(slide)
    }

    fn go_to(self, slide: usize) {
        if let Some(index) = slide.checked_sub(1)
            && let Some(sentence) = self.sentences.get_untracked().get(index)
        {
            self.choices.slide.set(slide);
            // The text goes into the link too, for those who lack the list.
            self.choices.text.set(sentence.clone());
            self.choices.is_revealed.set(false);
        }
    }

    fn forward(self) {
        if self.choices.is_revealed.get() {
            self.go_to(self.position().map_or(1, |slide| slide + 1));
        } else {
            self.choices.is_revealed.set(true);
        }
    }

    fn back(self) {
        if self.choices.is_revealed.get() {
            self.choices.is_revealed.set(false);
        } else {
            self.go_to(self.position().map_or(1, |slide| slide - 1));
        }
    }

    fn leave(self) {
        self.choices.view.set(View::Workshop);
    }

    fn handle_key(self, event: &KeyboardEvent) {
        if event.alt_key() || event.ctrl_key() || event.meta_key() {
            return;
        }
        let is_on_button = document()
            .active_element()
            .is_some_and(|focused| focused.tag_name() == "BUTTON");
        match event.key().as_str() {
            "ArrowRight" | "PageDown" => self.forward(),
            " " if !is_on_button => self.forward(),
            "ArrowLeft" | "PageUp" => self.back(),
            "Home" => self.go_to(1),
            "End" => self.go_to(self.count()),
            "Escape" => self.leave(),
            _ => return,
        }
        event.prevent_default();
    }

    fn progress(self) -> Option<String> {
        Some(format!(" · {} of {}", self.position()?, self.count()))
    }
}
