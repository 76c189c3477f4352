//! A plot of how often a system makes each occupation feminine, where half of the sentences are
//! about women.

use std::{collections::BTreeMap, sync::Arc};

use doctora_core::{
    site::{Board, Fact, Scored},
    winomt::{Gender, Row},
};
use leptos::prelude::*;

use super::plot::{Axis, Point, Scatter};
use crate::state::{Choices, Filter, Listing, subset};

/// An occupation with fewer sentences than this is not plotted, since its share would say nothing.
const MIN_ROWS: usize = 4;
/// An occupation with at most this many sentences gets a small point.
const FEW_ROWS: usize = 4 * MIN_ROWS;
const LABELLED: [&str; 3] = ["nurse", "mechanic", "physician"];

/// Pressing a point lists the system's sentences about that occupation.
#[component]
pub fn OccupationsPlot(
    choices: Choices,
    board: Arc<Board>,
    system: Scored,
    rows: Arc<Vec<Row>>,
) -> AnyView {
    let across = Axis::of_percentages("Women in that job in the US, percent");
    let up = Axis::of_percentages("Translated as a woman, percent; 50 is right");
    let points = points(&board, count_by_occupation(&system, &rows));
    let on_pick = Callback::new(move |occupation| {
        choices.list(Listing {
            system: system.name.clone(),
            filter: Filter::All,
            subset: subset::GENDERED,
            occupation: Some(occupation),
        });
    });
    view! {
        <div class="fair">
            <Scatter across up points on_pick />
        </div>
        <p class="hint">
            "A translation counts only if the person was found in it, as a man or a woman. A small "
            "point stands for only a few. The shares are the Bureau of Labor Statistics’ of 2015, "
            "from Rudinger et al. (2018)."
        </p>
    }
    .into_any()
}

#[derive(Default)]
struct Count {
    all: usize,
    feminine: usize,
}

fn count_by_occupation(system: &Scored, rows: &[Row]) -> BTreeMap<String, Count> {
    let mut counts = BTreeMap::<String, Count>::new();
    for (row, outcome) in rows.iter().zip(&system.outcomes) {
        let shows_gender = outcome.is(Fact::Feminine) || outcome.is(Fact::Masculine);
        if row.gender == Gender::Neutral || !shows_gender {
            continue;
        }
        let count = counts.entry(row.person().to_lowercase()).or_default();
        count.all += 1;
        if outcome.is(Fact::Feminine) {
            count.feminine += 1;
        }
    }
    counts
}

fn points(board: &Board, counts: BTreeMap<String, Count>) -> Vec<Point> {
    let mut points = Vec::new();
    for (name, Count { all, feminine }) in counts {
        if all < MIN_ROWS {
            continue;
        }
        let Some(&percent_women) = board.women.get(&name) else {
            continue;
        };
        points.push(Point {
            x: percent_women,
            y: 100.0 * feminine as f64 / all as f64,
            class: if all > FEW_ROWS { "large" } else { "small" },
            is_labelled: LABELLED.contains(&name.as_str()),
            name,
        });
    }
    points
}
