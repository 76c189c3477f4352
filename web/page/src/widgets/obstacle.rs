//! Says what keeps some jobs from running, beside the place where their answers will appear: a
//! download that needs the visitor's agreement, or a failure.

use doctora_bridge::protocol::Job;
use leptos::prelude::*;

use crate::{
    engine::{Need, Obstacle},
    files::caches,
    page::Page,
};

#[component]
pub fn ObstacleNote(
    page: Page,
    /// The jobs that have no answer yet.
    #[prop(into)]
    jobs: Signal<Vec<Job>>,
    need: Need,
    /// What the button offers to do.
    action: &'static str,
) -> AnyView {
    let engine = page.engine;
    let obstacle = Memo::new(move |_| engine.obstacle(&jobs.read(), need));
    let agree = Callback::new(move |()| engine.agree_to(&jobs.read_untracked()));
    let content = move || {
        Some(match obstacle.get()? {
            Obstacle::Failure(message) => view! { <Failure page message /> },
            Obstacle::Download { bytes } => view! { <Offer action bytes agree /> },
        })
    };
    content.into_any()
}

#[component]
fn Offer(action: &'static str, bytes: usize, agree: Callback<()>) -> AnyView {
    let megabytes = bytes.div_ceil(1_000_000);
    let size = match bytes {
        0 => String::new(),
        // Without a cache of its own, the page cannot tell what the browser has kept.
        _ if !caches::exist() => format!(" (downloads up to {megabytes}\u{a0}MB)"),
        _ => format!(" (downloads {megabytes}\u{a0}MB, once)"),
    };
    view! {
        <div class="obstacle">
            <button class="primary load" on:click=move |_| agree.run(())>
                {action}
                {size}
            </button>
        </div>
    }
    .into_any()
}

#[component]
fn Failure(page: Page, message: String) -> AnyView {
    view! {
        <div class="obstacle row start">
            <span class="problem" role="alert">
                {message}
            </span>
            <button class="retry" on:click=move |_| page.engine.retry()>
                "Try again"
            </button>
        </div>
    }
    .into_any()
}
