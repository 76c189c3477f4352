//! Draws each step's *exhibit*: the sentence, the plot or the table beneath its prose. A *fix* is a
//! debiasing method.

use doctora_core::site::{Lesson, Model, ORIGINAL, Share, Surveyed};
use leptos::prelude::*;

use super::steps::Exhibit;
use crate::{
    page::{Page, Side},
    state::{Filter, Listing, View, method_name, score_key, subset},
    widgets::{English, OccupationsPlot, SideBySide, SideColumn, SwapButton},
};

impl Exhibit {
    fn exists_for(self, model: &Model) -> bool {
        match self {
            Self::Sentence(lesson) => model.showcase.lessons.contains_key(&lesson),
            Self::Occupations => model.board.is_some(),
            Self::Survey => !model.survey.is_empty(),
        }
    }
}

#[component]
pub fn ExhibitView(page: Page, exhibit: Exhibit) -> AnyView {
    let content = move || {
        if !page.choices.with_model(|model| exhibit.exists_for(model)) {
            return view! { <Elsewhere page exhibit /> };
        }
        match exhibit {
            Exhibit::Sentence(lesson) => view! { <Sentence page lesson /> },
            Exhibit::Occupations => view! { <Occupations page /> },
            Exhibit::Survey => view! { <Survey page /> },
        }
    };
    content.into_any()
}

/// Leads to a language that has the exhibit, if there is one.
#[component]
fn Elsewhere(page: Page, exhibit: Exhibit) -> AnyView {
    let other = page.library.with_manifest(|manifest| {
        let mut models = manifest.models.iter();
        Some(models.find(|model| exhibit.exists_for(model))?.name.clone())
    });
    let button = other.map(|name| {
        let label = page.library.label_of(&name);
        view! {
            <button
                id="elsewhere"
                class="primary"
                on:click=move |_| page.choices.choose_model(name.clone())
            >
                "Show it in "
                {label}
            </button>
        }
    });
    let own_label = page.library.label_of(&page.choices.model.get_untracked());
    view! {
        <p class="row start">
            <span>"This site has nothing recorded for this step in " {own_label} "."</span>
            {button}
        </p>
    }
    .into_any()
}

#[component]
fn Occupations(page: Page) -> AnyView {
    let choices = page.choices;
    let plot = move || {
        let board = page.library.board(&choices.model.get())?.ok()?;
        let rows = page.library.winomt()?.ok()?;
        let system = board.system(ORIGINAL)?.clone();
        Some(view! { <OccupationsPlot choices board system rows /> })
    };
    plot.into_any()
}

/// A sentence with the original's translation, and with that of the lesson's fix.
#[component]
fn Sentence(page: Page, lesson: Lesson) -> AnyView {
    let choices = page.choices;
    let chosen = untrack(|| choices.with_model(|model| model.showcase.lessons[&lesson].clone()));
    let text = RwSignal::new(chosen);
    let case = Memo::new(move |_| page.case_of(&text.get()));
    let original = Side::new(page, case, move || choices.named(ORIGINAL));
    let columns = match lesson.fix() {
        Some(fix) => {
            let debiased = Side::new(page, case, move || choices.named(fix.name()));
            view! { <SideBySide page original debiased /> }
        }
        None => view! { <SideColumn page side=original class="original" /> },
    };
    let english = move || view! { <English case=case.get() /> };
    let fixed_score = lesson
        .fix()
        .map(|fix| view! { <ScoreButton page system=fix.name() /> });
    view! {
        <div class="card">
            <div class="source row">{english} <SwapButton text /></div>
            {columns}
        </div>
        <p class="hint">
            "This sentence was chosen to show the point. One sentence proves nothing."
        </p>
        <div class="row start">
            <ScoreButton page system=ORIGINAL />
            {fixed_score}
        </div>
    }
    .into_any()
}

/// A system's scores on WinoMT, as a button that lists its sentences.
#[component]
fn ScoreButton(page: Page, system: &'static str) -> AnyView {
    let list = move |_| {
        page.choices.list(Listing {
            system: system.into(),
            filter: Filter::All,
            subset: subset::ALL,
            occupation: None,
        });
    };
    let button = move || {
        let summary = summarise_scores(page, system)?;
        Some(view! {
            <button on:click=list>
                <b>{method_name(system)}</b>
                {summary}
            </button>
        })
    };
    button.into_any()
}

fn summarise_scores(page: Page, system: &str) -> Option<String> {
    let board = page.library.board(&page.choices.model.get())?.ok()?;
    let scores = &board.system(system)?.scores;
    let accuracy = scores.get(score_key::ACCURACY)?.value;
    let clean_pairs = scores.get(score_key::CLEAN_PAIRS)?.value;
    Some(format!(
        " on WinoMT: accuracy {accuracy:.1}%, clean pairs {clean_pairs:.1}%"
    ))
}

#[component]
fn Survey(page: Page) -> AnyView {
    let choices = page.choices;
    let survey = untrack(|| choices.with_model(|model| model.survey.clone()));
    let lines = survey
        .into_iter()
        .map(|system| view! { <SurveyLine system /> });
    view! {
        <div class="card">
            <table id="survey">
                <caption>"Sentences that came out feminine"</caption>
                <thead>
                    <tr>
                        <th scope="col">"System"</th>
                        <th scope="col">"In “women’s” jobs"</th>
                        <th scope="col">"In “men’s” jobs"</th>
                    </tr>
                </thead>
                <tbody>{lines.collect_view()}</tbody>
            </table>
        </div>
        <button id="to-check-own" class="primary" on:click=move |_| choices.go_to(View::Check)>
            "Check your own translator"
        </button>
    }
    .into_any()
}

#[component]
fn SurveyLine(system: Surveyed) -> AnyView {
    let describe = |Share { count, total }| format!("{count} of {total}");
    view! {
        <tr>
            <th scope="row">{system.name}</th>
            <td>{describe(system.in_womens_jobs)}</td>
            <td>{describe(system.in_mens_jobs)}</td>
        </tr>
    }
    .into_any()
}
