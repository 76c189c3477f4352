//! Scatter plots in HTML, so that they fit any width. A point can be pressed, but is no stop for the
//! keyboard, so a page must offer another way to whatever that does.

use leptos::prelude::*;

/// Where the ticks are, as shares of an axis.
const TICKS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// The room that a label needs, in percent of the plot.
const LABEL_WIDTH: f64 = 25.0;
const LABEL_HEIGHT: f64 = 7.0;
/// From this percentage of the plot's width on, a label goes to the left of its point.
const RIGHT_PART: f64 = 60.0;

#[derive(Clone, Copy)]
pub struct Axis {
    pub title: &'static str,
    pub low: f64,
    pub high: f64,
}

impl Axis {
    pub const fn of_percentages(title: &'static str) -> Self {
        Self {
            title,
            low: 0.0,
            high: 100.0,
        }
    }

    /// How far along the axis a value lies, in percent.
    fn position(self, value: f64) -> f64 {
        100.0 * (value - self.low) / (self.high - self.low)
    }

    fn value_at(self, share: f64) -> f64 {
        self.low + share * (self.high - self.low)
    }
}

pub struct Point {
    pub name: String,
    pub x: f64,
    pub y: f64,
    pub class: &'static str,
    pub is_labelled: bool,
}

/// Where a point is drawn, in percent of the plot.
#[derive(Clone, Copy)]
pub struct Place {
    left: f64,
    bottom: f64,
}

impl Place {
    fn has_room_to_the_right(self, labelled: &[Self]) -> bool {
        let is_in_the_way = |other: &Self| {
            other.left > self.left
                && other.left < self.left + LABEL_WIDTH
                && (other.bottom - self.bottom).abs() < LABEL_HEIGHT
        };
        self.left < RIGHT_PART && !labelled.iter().any(is_in_the_way)
    }
}

#[component]
pub fn Scatter(
    across: Axis,
    up: Axis,
    points: Vec<Point>,
    /// Gets the name of the point that was pressed.
    on_pick: Callback<String>,
) -> AnyView {
    let place_of = |point: &Point| Place {
        left: across.position(point.x),
        bottom: up.position(point.y),
    };
    let labelled: Vec<Place> = points
        .iter()
        .filter(|point| point.is_labelled)
        .map(place_of)
        .collect();
    let dots = points.into_iter().map(|point| {
        let place = place_of(&point);
        let is_label_right = place.has_room_to_the_right(&labelled);
        view! { <Dot point place is_label_right on_pick /> }
    });
    view! {
        <div class="scatter">
            <p class="hint up">"↑ " {up.title}</p>
            <Ticks class="ticks vertical" axis=up />
            <div class="area">{dots.collect_view()}</div>
            <Ticks class="ticks" axis=across />
            <p class="hint across">{across.title} " →"</p>
        </div>
    }
    .into_any()
}

#[component]
fn Ticks(class: &'static str, axis: Axis) -> AnyView {
    let ticks = TICKS.map(|share| view! { <span>{axis.value_at(share).to_string()}</span> });
    view! {
        <div class=class aria-hidden="true">
            {ticks}
        </div>
    }
    .into_any()
}

#[component]
fn Dot(point: Point, place: Place, is_label_right: bool, on_pick: Callback<String>) -> AnyView {
    let label_side = if is_label_right { "" } else { "left" };
    let class = format!("point {} {label_side}", point.class);
    let style = format!("left:{:.1}%;bottom:{:.1}%", place.left, place.bottom);
    let title = format!("{}: {:.1}, {:.1}", point.name, point.x, point.y);
    let name = point.name;
    let label = point
        .is_labelled
        .then(|| view! { <span>{name.clone()}</span> });
    let pick = move |_| on_pick.run(name.clone());
    view! {
        <span class=class style=style role="img" aria-label=title.clone() title=title on:click=pick>
            {label}
        </span>
    }
    .into_any()
}
