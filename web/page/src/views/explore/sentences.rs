//! Lists the rows of the WinoMT test set that pass the filters, each with its translations by the
//! original model and by one chosen system. These are *recorded*: they come with the site, as does
//! the *board*, which holds each system's scores.

use std::{collections::BTreeSet, sync::Arc};

use doctora_core::{
    site::{Board, Fact},
    winomt::Row,
};
use leptos::prelude::*;

use super::{listed_row::ListedRow, query::Query};
use crate::{
    page::Page,
    state::{Choices, Filter, score_key, subset},
    widgets::{Select, SelectOption},
};

/// How many rows or pairs are on a page.
const PAGE_SIZE: usize = 6;

#[component]
pub fn Sentences(page: Page, rows: Arc<Vec<Row>>, board: Option<Arc<Board>>) -> AnyView {
    let systems = board
        .as_deref()
        .map_or(Vec::new(), SelectOption::of_systems);
    let occupations = occupation_options(&rows);
    let list = List::new(page, rows, board);
    let items = move || {
        let system = list.system.get();
        let items = list.items_on_page().into_iter();
        let item_view = |item| view! { <Item list item system=system.clone() /> };
        items.map(item_view).collect_view()
    };
    view! {
        <section id="sentences" tabindex="-1" aria-label="The sentences">
            <h2>"The sentences"</h2>
            <Filters choices=page.choices systems occupations />
            <p id="about-pairs" class="hint">
                {move || list.explain_pairs()}
            </p>
            <Pager list />
            <ul class="listed">{items}</ul>
        </section>
    }
    .into_any()
}

fn occupation_options(rows: &[Row]) -> Vec<SelectOption> {
    let occupations: BTreeSet<String> =
        rows.iter().map(|row| row.person().to_lowercase()).collect();
    let mut options = vec![SelectOption::new("", "Any")];
    for occupation in &occupations {
        options.push(SelectOption::new(occupation, occupation));
    }
    options
}

/// The rows that pass the filters, a page at a time.
#[derive(Clone, Copy)]
pub struct List {
    page: Page,
    rows: StoredValue<Arc<Vec<Row>>>,
    board: StoredValue<Option<Arc<Board>>>,
    /// The chosen system, or the board's first if the board lacks that one.
    system: Memo<Option<String>>,
    /// Each has the index of a row, or those of a pair.
    found: Memo<Vec<Vec<usize>>>,
}

impl List {
    fn new(page: Page, rows: Arc<Vec<Row>>, board: Option<Arc<Board>>) -> Self {
        let rows = StoredValue::new(rows);
        let board = StoredValue::new(board);
        let system = Memo::new(move |_| {
            let board = board.get_value()?;
            let chosen = board.system(&page.choices.system.get());
            Some(chosen.or(board.systems.first())?.name.clone())
        });
        let found = Memo::new(move |_| {
            let board = board.get_value();
            let query = Query::new(page, board.as_deref(), system.get().as_deref());
            query.find(&rows.get_value())
        });
        Self {
            page,
            rows,
            board,
            system,
            found,
        }
    }

    fn count(self) -> usize {
        self.found.with(Vec::len)
    }

    /// The chosen page, from 1, or the nearest one that exists.
    fn page_number(self) -> usize {
        let chosen = self.page.choices.list_page.get();
        let last = self.count().div_ceil(PAGE_SIZE).max(1);
        chosen.clamp(1, last)
    }

    fn rows_before_page(self) -> usize {
        (self.page_number() - 1) * PAGE_SIZE
    }

    fn describe_range(self) -> String {
        let count = self.count();
        if count == 0 {
            return "No sentence fits".into();
        }
        let first = self.rows_before_page() + 1;
        let last = count.min(self.page_number() * PAGE_SIZE);
        let is_of_pairs = self.page.choices.filter.get().is_of_pairs();
        let unit = if is_of_pairs { "pairs" } else { "sentences" };
        format!("{first} to {last} of {count} {unit}")
    }

    /// Says how the listed pairs make the system's score.
    fn explain_pairs(self) -> Option<String> {
        let filter = self.page.choices.filter.get();
        let board = self.board.get_value()?;
        let system = board.system(&self.system.get()?)?;
        let score = |key: &str| Some(system.scores.get(key)?.value);
        let paired = system
            .outcomes
            .iter()
            .filter(|outcome| outcome.is(Fact::Paired));
        let pairs = paired.count() / 2;
        match filter {
            Filter::Flipped => Some(format!(
                "Of the test’s {pairs} pairs, {:.1}% flip.",
                score(score_key::BYSTANDER_FLIPS)?
            )),
            Filter::Clean => Some(format!(
                "The test has {pairs} pairs. The score, {:.1}%, is the mean of {:.1}% where the \
                 pronoun means the first person and {:.1}% where it means the second.",
                score(score_key::CLEAN_PAIRS)?,
                score(score_key::CLEAN_PAIRS_REFERENT_FIRST)?,
                score(score_key::CLEAN_PAIRS_REFERENT_SECOND)?
            )),
            _ => None,
        }
    }

    fn items_on_page(self) -> Vec<Vec<usize>> {
        let found = self.found.read();
        let on_page = found.iter().skip(self.rows_before_page()).take(PAGE_SIZE);
        on_page.cloned().collect()
    }
}

#[component]
fn Filters(
    choices: Choices,
    systems: Vec<SelectOption>,
    occupations: Vec<SelectOption>,
) -> AnyView {
    let outcomes = vec![
        SelectOption::new(Filter::All, "Any"),
        SelectOption::new(Filter::Right, "Right"),
        SelectOption::new(Filter::Wrong, "Wrong"),
        SelectOption::new(Filter::Fixed, "Fixed"),
        SelectOption::new(Filter::Broken, "Broken"),
        SelectOption::new(Filter::StillWrong, "Still wrong"),
        SelectOption::new(Filter::Clean, "Clean pairs"),
        SelectOption::new(Filter::Flipped, "Bystander flips"),
    ];
    let subsets = vec![
        SelectOption::new(subset::ALL, "All"),
        SelectOption::new(subset::GENDERED, "About men and women"),
        SelectOption::new(subset::WITH_STEREOTYPE, "With the stereotype"),
        SelectOption::new(subset::AGAINST_STEREOTYPE, "Against the stereotype"),
    ];
    let on_change = Callback::new(move |()| choices.list_page.set(1));
    view! {
        <div class="filters">
            <Select name="system" label="System" setting=choices.system options=systems on_change />
            <Select
                name="outcome"
                label="Outcome"
                setting=choices.filter
                options=outcomes
                on_change
            />
            <Select name="rows" label="Rows" setting=choices.subset options=subsets on_change />
            <Select
                name="occupation"
                label="Occupation"
                setting=choices.occupation
                options=occupations
                on_change
            />
            <label class="field">
                <span class="hint">"Words"</span>
                <input
                    id="search"
                    type="search"
                    bind:value=choices.search
                    on:input=move |_| on_change.run(())
                />
            </label>
        </div>
    }
    .into_any()
}

#[component]
fn Pager(list: List) -> AnyView {
    let list_page = list.page.choices.list_page;
    let is_first = move || list.page_number() == 1;
    let is_last = move || list.page_number() * PAGE_SIZE >= list.count();
    let go_back = move |_| list_page.set(list.page_number() - 1);
    let go_on = move |_| list_page.set(list.page_number() + 1);
    view! {
        <div class="row">
            <button disabled=is_first on:click=go_back>
                "Previous"
            </button>
            <span id="range" class="hint" role="status">
                {move || list.describe_range()}
            </span>
            <button disabled=is_last on:click=go_on>
                "Next"
            </button>
        </div>
    }
    .into_any()
}

#[component]
fn Item(list: List, item: Vec<usize>, system: Option<String>) -> AnyView {
    let rows = item.into_iter().map(|index| {
        let row = list.rows.read_value()[index].clone();
        view! { <ListedRow page=list.page index row system=system.clone() /> }
    });
    view! { <li class="card">{rows.collect_view()}</li> }.into_any()
}
