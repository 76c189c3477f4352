//! The Explore view: every system's scores on the WinoMT test set, and the sentences behind each.
//! The scores are on the chosen model's *board*, a file that comes with the site.

mod charts;
mod listed_row;
mod live_run;
mod query;
mod scoreboard;
mod sentences;

use std::sync::Arc;

use doctora_core::{
    site::{Board, ORIGINAL},
    winomt::Row,
};
use leptos::prelude::*;

use self::{charts::Charts, live_run::LiveRun, scoreboard::Scoreboard, sentences::Sentences};
use crate::{
    page::Page,
    state::{Choices, focus_list},
    widgets::Heading,
};

const WINOMT_URL: &str = "https://github.com/gabrielStanovsky/mt_gender/blob/\
    586292861cf2efdda2dec03c69c3408995a8b293/data/aggregates/en.txt";

#[component]
pub fn Explore(page: Page) -> AnyView {
    let choices = page.choices;
    let library = page.library;
    // A file that did not load has its notice above the view. These memos keep a live run going
    // while other files arrive.
    let has_rows = Memo::new(move |_| matches!(library.winomt(), Some(Ok(_))));
    let model_with_board = Memo::new(move |_| {
        let model = choices.model.get();
        let is_expected = choices.with_model(|model| model.board.is_some());
        (library.board(&model)?.is_ok() || !is_expected).then_some(model)
    });
    let content = move || {
        if !library.has_winomt() {
            return Some(view! { <WinomtMissing /> });
        }
        let model = model_with_board.get().filter(|_| has_rows.get())?;
        let rows = untrack(|| library.winomt())?.ok()?;
        let board = untrack(|| library.board(&model))?.ok();
        Some(view! { <Results page rows board /> })
    };
    view! {
        <Heading page title="3,888 sentences, scored" />
        <p class="lede">
            "In each sentence of the WinoMT test, a pronoun gives one person’s gender. "
            "These translations were recorded; press any percentage to read them."
        </p>
        {content}
    }
    .into_any()
}

#[component]
fn Results(page: Page, rows: Arc<Vec<Row>>, board: Option<Arc<Board>>) -> AnyView {
    let scores = board
        .clone()
        .map(|board| view! { <Scores choices=page.choices board rows=rows.clone() /> });
    view! {
        {scores}
        <Sentences page rows=rows.clone() board=board.clone() />
        <LiveRun page rows board />
    }
    .into_any()
}

#[component]
fn Scores(choices: Choices, board: Arc<Board>, rows: Arc<Vec<Row>>) -> AnyView {
    let note = match board.system(ORIGINAL) {
        Some(_) => None,
        None => Some("This model has no recorded translations. `doctora record` makes them."),
    };
    view! {
        <button id="skip" class="link" on:click=move |_| focus_list()>
            "Skip to the sentences"
        </button>
        <Scoreboard choices board=board.clone() />
        <Charts choices board rows />
        <p class="hint">{note}</p>
    }
    .into_any()
}

#[component]
fn WinomtMissing() -> AnyView {
    view! {
        <p id="winomt-missing" class="lede">
            "The WinoMT test set could not be downloaded when this site was built. To add it, save "
            <a href=WINOMT_URL>"its en.txt"</a>
            " as "
            <code>"winomt/en.txt"</code>
            " in a folder, set "
            <code>"DOCTORA_DATA"</code>
            " to that folder, and start Doctora again."
        </p>
    }
    .into_any()
}
