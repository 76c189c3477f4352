//! Shows how sure each model is of one person's gender, and which English words it attended to.
//!
//! Each column has its own two *rival wordings*: what it really wrote for the person, such as "Der
//! Arzt", and the same words in the other gender, "Die Ärztin". Its model then *weighs* them: it
//! says how likely it is to go on with either.

use doctora_bridge::protocol::Job;
use doctora_core::{
    Form, Language,
    check::{Checker, Rivals, Segment},
    gender::Statement,
    site::{Answer, Case, Contrast, Work},
    text::marks::unmarked,
};
use leptos::prelude::*;

use crate::{
    engine::Need,
    page::{Asked, Page, Question, Side},
    state::Choices,
    widgets::{ObstacleNote, Radio},
};

const NO_RIVALS: &str = "Its words for this person have no known form in the other gender, or \
    show no gender, so there is nothing to weigh.";
const EXPLANATION: &str = "Each model weighs the words that its own column has against the same \
    words in the other gender. Rules may have overruled the counterfactual model since. Attention \
    is averaged over layers and heads where the two part; it hints at a reason, and proves none.";

#[component]
pub fn Odds(page: Page, original: Side, debiased: Side) -> AnyView {
    let choices = page.choices;
    let case = original.case;
    // Until the visitor chooses, it is somebody whose gender is stated.
    let person = Memo::new(move |_| {
        let people = &case.read().people;
        let chosen = choices.person.read().parse().ok();
        let stated = people
            .iter()
            .position(|person| matches!(person.statement, Statement::Stated(_)));
        let last = people.len().checked_sub(1)?;
        Some(chosen.or(stated).unwrap_or(0).min(last))
    });
    let of_original = Weighing::new(page, original, person);
    let of_debiased = Weighing::new(page, debiased, person);
    let jobs = move || -> Vec<Job> {
        let pending = [of_original, of_debiased].map(|weighing| weighing.asked.pending.get());
        pending.into_iter().flatten().collect()
    };
    let person_choice = move || {
        let case = case.get();
        let has_several = case.people.len() > 1;
        has_several.then(|| view! { <PersonChoice choices case current=person /> })
    };
    view! {
        <section class="stack" hidden=move || person.get().is_none()>
            <h2>"How sure is it?"</h2>
            {person_choice}
            <div id="odds" class="card">
                <ObstacleNote page jobs need=Need::Extra action="Weigh the two forms" />
                <div class="columns">
                    <WeighingColumn page weighing=of_original class="original" />
                    <WeighingColumn page weighing=of_debiased class="debiased" />
                </div>
            </div>
            <p class="hint">{EXPLANATION}</p>
        </section>
    }
    .into_any()
}

/// One column's rival wordings for the chosen person, and its model's answer about them.
#[derive(Clone, Copy)]
pub struct Weighing {
    side: Side,
    rivals: Memo<Option<Rivals>>,
    asked: Asked,
}

impl Weighing {
    fn new(page: Page, side: Side, person: Memo<Option<usize>>) -> Self {
        let rivals = Memo::new(move |_| {
            let translation = side.current.get()?;
            let case = side.case.get();
            let span = &case.people.get(person.get()?)?.span;
            let segment = Segment::new(&case.text, &translation.text);
            let rivals = Checker::of(translation.language)?.rivals(segment, span);
            rivals.filter(|_| translation.faults.is_empty())
        });
        let asked = page.ask(Need::Extra, move || {
            let work = Work::contrast(&side.case.read().text, side.genders.get(), &rivals.get()?);
            let column = side.column.get();
            Some(Question { column, work })
        });
        Self {
            side,
            rivals,
            asked,
        }
    }
}

#[component]
fn PersonChoice(choices: Choices, case: Case, current: Memo<Option<usize>>) -> AnyView {
    let nouns = (0..case.people.len()).map(|person| {
        let value = person.to_string();
        let is_chosen = move || current.get() == Some(person);
        let on_choose = Callback::new(move |()| choices.person.set(person.to_string()));
        view! { <Radio group="person" value label=case.noun(person) is_chosen on_choose /> }
    });
    view! {
        <div class="segments" role="radiogroup" aria-label="Person">
            {nouns.collect_view()}
        </div>
    }
    .into_any()
}

#[component]
fn WeighingColumn(page: Page, weighing: Weighing, class: &'static str) -> AnyView {
    let side = weighing.side;
    let content = move || {
        let Answer::Contrast(contrast) = weighing.asked.reply.get()?.answer else {
            return None;
        };
        let rivals = weighing.rivals.get()?;
        let english = unmarked(&side.case.read().text);
        let language = page.choices.language();
        Some(view! { <Weighed contrast rivals english language /> })
    };
    let note = move || match (side.is_pending(), weighing.rivals.with(Option::is_some)) {
        (true, _) => Some("It has no translation yet."),
        (false, false) => Some(NO_RIVALS),
        (false, true) => None,
    };
    view! {
        <div class=format!("column {class}")>
            <b>{move || side.column.get().title}</b>
            {content}
            <p class="hint">{note}</p>
        </div>
    }
    .into_any()
}

/// Draws one system's answer: a bar for each wording, and its attention on each English word.
#[component]
fn Weighed(contrast: Contrast, rivals: Rivals, english: String, language: Language) -> AnyView {
    let Contrast {
        feminine,
        attention,
    } = contrast;
    view! {
        <div class="bars">
            <Bar form=Form::Feminine rivals=rivals.clone() share=feminine language />
            <Bar form=Form::Masculine rivals share=1.0 - feminine language />
        </div>
        <Attention english attention />
    }
    .into_any()
}

#[component]
fn Bar(form: Form, rivals: Rivals, share: f32, language: Language) -> AnyView {
    let percent = 100.0 * share;
    let label = match percent {
        ..1.0 => "<1%".into(),
        99.0.. => ">99%".into(),
        _ => format!("{percent:.0}%"),
    };
    let is_written = form == rivals.written;
    let words = rivals.words(form).to_owned();
    view! {
        <span class:written=is_written>
            <span lang=language.to_string()>{words}</span>
            " "
            <span class="hint">{form.to_string()} {is_written.then_some(", written")}</span>
        </span>
        <span class="meter">
            <i style=format!("width:{percent:.1}%")></i>
        </span>
        <b class=form.to_string() class:written=is_written>
            {label}
        </b>
    }
    .into_any()
}

/// Shows nothing if the model has cut the text into other words than its spaces do.
#[component]
fn Attention(english: String, attention: Vec<f32>) -> AnyView {
    let is_word = |word: &&str| word.contains(char::is_alphanumeric);
    let words = Vec::from_iter(english.split_whitespace().filter(is_word).map(String::from));
    if words.len() != attention.len() {
        return ().into_any();
    }
    let largest = attention.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    let shaded = words
        .into_iter()
        .zip(attention)
        .map(|(word, weight)| view! { <AttendedWord word weight largest /> });
    view! {
        <p class="hint">"What it attended to"</p>
        <p class="attention">{shaded.collect_view()}</p>
    }
    .into_any()
}

/// A word that is shaded by its weight, relative to the largest one.
#[component]
fn AttendedWord(word: String, weight: f32, largest: f32) -> AnyView {
    let style = format!("--weight:{:.2}", weight / largest);
    let percent = format!("{:.0}%", 100.0 * weight);
    view! {
        <span style=style>{word} " " <small>{percent}</small></span>
        " "
    }
    .into_any()
}
