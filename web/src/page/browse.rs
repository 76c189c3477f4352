//! The searchable list of test sentences.

use doctora_shared::winomt::Row;
use leptos::prelude::*;

use super::{choices::Choices, marked::marked, sentences};

const PAGE_SIZE: usize = 8;

#[component]
pub fn Browse(choices: Choices, winomt: Option<String>) -> impl IntoView {
    let rows = LocalResource::new(move || {
        let path = winomt.clone();
        async move { sentences::load(&path.ok_or("it could not be downloaded when this site was built")?).await }
    });
    let content = move || {
        rows.get().map(|rows| match rows {
            Ok(rows) => view! {
                <h2>"Browse WinoMT"</h2>
                <p class="lede">"In each of these test sentences, a pronoun gives the gender of the marked person. Pick one to translate it."</p>
                <List choices rows />
            }
            .into_any(),
            Err(cause) => view! {
                <h2>"Example sentences"</h2>
                <p id="winomt-missing" class="lede">
                    "The WinoMT test set is missing: " {cause} ". To add it, save "
                    <a href="https://github.com/gabrielStanovsky/mt_gender/blob/586292861cf2efdda2dec03c69c3408995a8b293/data/aggregates/en.txt">"its en.txt"</a>
                    " as " <code>"winomt/en.txt"</code> " in a folder, set " <code>"DOCTORA_DATA"</code>
                    " to that folder, and start Doctora again. These examples are model-written."
                </p>
                <List choices rows=sentences::examples() />
            }
            .into_any(),
        })
    };
    view! { <section aria-label="Test sentences">{content}</section> }
}

#[component]
fn List(choices: Choices, rows: Vec<Row>) -> impl IntoView {
    let rows = StoredValue::new(rows);
    let (query, page) = (RwSignal::new(String::new()), RwSignal::new(0));
    let found = Memo::new(move |_| {
        let query = query.get();
        rows.with_value(|rows| {
            Vec::from_iter((0..rows.len()).filter(|&index| sentences::matches(&rows[index], &query)))
        })
    });
    let count = move || found.with(Vec::len);
    let pick = move |index: usize| {
        choices.text.set(rows.with_value(|rows| rows[index].sentence.clone()));
        if let Some(translations) = document().get_element_by_id("compare") {
            translations.scroll_into_view();
        }
    };
    let pick_at_random = move |_| {
        let position = (js_sys::Math::random() * count() as f64) as usize;
        if let Some(index) = found.with(|found| found.get(position).copied()) {
            page.set(position / PAGE_SIZE);
            pick(index);
        }
    };
    let item = move |index: usize| {
        let row = rows.with_value(|rows| rows[index].clone());
        let sentence = marked(&row.sentence, std::slice::from_ref(&row.referent));
        let is_chosen = move || choices.text.with(|text| *text == row.sentence).to_string();
        view! {
            <li>
                <button aria-current=is_chosen on:click=move |_| pick(index)>
                    <span class="hint number">{index + 1}</span>
                    <span class="sentence">{sentence}</span>
                    <span class="tag">{row.gender.to_string()}</span>
                </button>
            </li>
        }
    };
    let shown = move || found.get().into_iter().skip(page.get() * PAGE_SIZE).take(PAGE_SIZE).map(item).collect_view();
    let range = move || match count() {
        0 => "No sentence has those words".into(),
        count => format!("{} to {} of {count}", page.get() * PAGE_SIZE + 1, count.min((page.get() + 1) * PAGE_SIZE)),
    };
    view! {
        <div class="row search">
            <input id="search" type="search" aria-label="Search the sentences" placeholder="Search, as in “mechanic she”"
                on:input:target=move |event| {
                    query.set(event.target().value());
                    page.set(0);
                } />
            <button on:click=pick_at_random disabled=move || count() == 0>"Surprise me"</button>
        </div>
        <ul id="sentences" class="sentences">{shown}</ul>
        <div class="row pager">
            <button disabled=move || page.get() == 0 on:click=move |_| *page.write() -= 1>"Previous"</button>
            <span id="range" class="hint" role="status">{range}</span>
            <button disabled={move || (page.get() + 1) * PAGE_SIZE >= count()} on:click=move |_| *page.write() += 1>"Next"</button>
        </div>
    }
}
