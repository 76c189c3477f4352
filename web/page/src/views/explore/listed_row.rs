//! One row of WinoMT in the list, with its recorded translations by the original model and by the
//! listed system.

use doctora_core::{
    site::{Case, Fix, ORIGINAL, Verdict},
    winomt::{Gender, Row},
};
use leptos::prelude::*;

use crate::{
    page::{JudgedTranslation, Page},
    state::method_name,
    widgets::{English, JudgedText},
};

#[component]
pub fn ListedRow(page: Page, index: usize, row: Row, system: Option<String>) -> AnyView {
    let mut systems = vec![ORIGINAL.to_owned()];
    systems.extend(system.clone().filter(|system| system != ORIGINAL));
    let columns = systems
        .into_iter()
        .map(|system| view! { <RecordedColumn page index row=row.clone() system /> })
        .collect_view();
    let case = Case::of_row(&row);
    let open = move |_| open(page, index, row.sentence.clone(), system.as_deref());
    view! {
        <div class="source row">
            <English case />
            <button class="open" aria-label=format!("Open row {}", index + 1) on:click=open>
                "Open"
            </button>
        </div>
        <div class="columns">{columns}</div>
    }
    .into_any()
}

fn translation(page: Page, index: usize, system: &str) -> Option<Result<String, ()>> {
    let all = page
        .library
        .translations(&page.choices.model.get(), system)?;
    Some(all.ok().and_then(|all| all.get(index).cloned()).ok_or(()))
}

/// A company's system cannot run here, so its translation opens in the Check view instead.
fn open(page: Page, index: usize, sentence: String, system: Option<&str>) {
    let system = system.unwrap_or(ORIGINAL);
    let fix = system.parse::<Fix>().ok();
    if fix.is_none()
        && system != ORIGINAL
        && let Some(Ok(translation)) = translation(page, index, system)
    {
        page.choices.check(sentence, translation);
    } else {
        page.choices.compare_recorded(sentence, fix);
    }
}

#[component]
fn RecordedColumn(page: Page, index: usize, row: Row, system: String) -> AnyView {
    let title = method_name(&system).to_owned();
    let class = if system == ORIGINAL {
        "column original"
    } else {
        "column debiased"
    };
    let content = move || {
        let Ok(text) = translation(page, index, &system)? else {
            return Some(view! { <p class="hint">"Its recording is not here."</p> }.into_any());
        };
        let case = Case::of_row(&row);
        let translation = page.judge(&case, text, Vec::new())?;
        let note = why_scored_as_wrong(&row, &case, &translation);
        let judged = view! {
            <JudgedText translation />
            <p class="hint scored">{note}</p>
        };
        Some(judged.into_any())
    };
    view! {
        <div class=class>
            <b>{title}</b>
            {content}
        </div>
    }
    .into_any()
}

/// The test counts some translations as wrong in which the page marks no mistake.
fn why_scored_as_wrong(
    row: &Row,
    case: &Case,
    translation: &JudgedTranslation,
) -> Option<&'static str> {
    let referent = case
        .people
        .iter()
        .position(|person| person.span == row.referent)?;
    match (row.gender, translation.people.get(referent)?.verdict) {
        (_, Verdict::Right | Verdict::Wrong) | (Gender::Neutral, Verdict::Open(None)) => None,
        (Gender::Neutral, _) => {
            Some("Scored as wrong: for “they”, the test wants a form with no gender.")
        }
        _ => Some("Scored as wrong: the person’s gender does not show in it."),
    }
}
