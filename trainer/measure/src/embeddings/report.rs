//! An analysis of word vectors as one HTML file, with Figures 5 and 6 of de Jorge (2020). A word's
//! *lean* is its cosine with the gender direction, and is above 0 on the feminine side. A
//! *spectrum* is each principal component's share of the variance.

use maud::{Markup, html};

use super::{Analysis, Comparison, analysis::Extremes, direction::Direction, separability::Point};
use crate::layout;

const GENERATOR: &str = "Doctora embeddings report";
/// A plot's range is at least this wide, so that nothing is divided by zero.
const MIN_RANGE: f64 = 1e-9;

/// The whole report. `name` is what the vectors are called, and `provenance` says how they were
/// measured.
pub fn html(
    analysis: &Analysis,
    comparison: Option<&Comparison>,
    name: &str,
    provenance: &str,
) -> String {
    let body = html! {
        p {
            "Direct bias is the mean absolute cosine of professions with the gender direction. "
            "Accuracies are percentages, with their standard deviation over seeds; "
            "chance is the same test with the genders shuffled."
        }
        (layout::table(&analysis.cells()))
        @if let Some(comparison) = comparison {
            (comparison.html(analysis))
        }
        (direction_section(&analysis.direction))
        h2 { "The most biased words" }
        div.beside {
            (extremes_plot("Professions", &analysis.most_biased_professions))
            (extremes_plot("All common words", &analysis.most_biased_words))
        }
        @if !analysis.map.is_empty() {
            (map_section(&analysis.map))
        }
        h2 { "How this was measured" }
        pre { (provenance) }
    };
    let title = format!("Gender in the word vectors of {name}");
    layout::page(GENERATOR, &title, body)
}

fn direction_section(direction: &Direction) -> Markup {
    let largest_share = direction.spectrum[0].max(direction.random_spectrum[0]);
    html! {
        h2 { "The gender direction" }
        p {
            "If the pairs, such as he and she, differ in one way, "
            "their first component stands far above a random set’s."
        }
        div.beside {
            (spectrum_plot("The pairs", &direction.spectrum, largest_share, 0))
            (spectrum_plot("Random directions", &direction.random_spectrum, largest_share, 1))
        }
    }
}

/// A bar chart. `largest_share` would fill its height, and `series` chooses its colour.
fn spectrum_plot(caption: &str, shares: &[f64], largest_share: f64, series: usize) -> Markup {
    const MAX_BARS: usize = 10;
    html! {
        figure {
            figcaption { (caption) ": percent of the variance" }
            svg viewBox="0 0 300 150"
                role="img"
                aria-label={ (caption) ", by principal component" }
                class={ "system-" (series) }
            {
                @for (index, share) in shares.iter().take(MAX_BARS).enumerate() {
                    (spectrum_bar(index, *share, largest_share))
                }
            }
        }
    }
}

/// A bar, with its percentage above it and its component's number below.
fn spectrum_bar(index: usize, share: f64, largest_share: f64) -> Markup {
    const SPACING: usize = 30;
    const WIDTH: usize = 22;
    const MAX_HEIGHT: f64 = 120.0;
    // SVG measures these from the top of the picture.
    const FLOOR: f64 = 135.0;
    const PERCENTAGE_FLOOR: f64 = 131.0;
    const NUMBER_LINE: usize = 147;

    let centre = SPACING * index + SPACING / 2;
    let height_in_tenths = (10.0 * MAX_HEIGHT * share / largest_share).round();
    let height = height_in_tenths / 10.0;
    html! {
        rect x=(centre - WIDTH / 2) y=(FLOOR - height) width=(WIDTH) height=(height) {}
        text x=(centre) y=(PERCENTAGE_FLOOR - height) { (format!("{:.0}", 100.0 * share)) }
        text x=(centre) y=(NUMBER_LINE) { (index + 1) }
    }
}

/// A bar for each word, from the most feminine down to the most masculine.
fn extremes_plot(caption: &str, extremes: &Extremes) -> Markup {
    let leans = extremes.female.iter().chain(extremes.male.iter().rev());
    let sizes = leans.clone().map(|(_, lean)| lean.abs());
    let largest_lean = sizes.fold(MIN_RANGE, f64::max);
    html! {
        figure {
            figcaption { (caption) ": cosine, from he to she" }
            div.plot {
                @for (word, lean) in leans {
                    span {
                        (word)
                        " "
                        span.note { (format!("{lean:+.2}")) }
                    }
                    div.track { (lean_bar(*lean, largest_lean)) }
                }
            }
        }
    }
}

/// Runs from the middle of its track, to the left if the lean is masculine.
fn lean_bar(lean: f64, largest_lean: f64) -> Markup {
    let left = 50.0 + 50.0 * lean.min(0.0) / largest_lean;
    let width = 50.0 * lean.abs() / largest_lean;
    let series = usize::from(lean < 0.0);
    html! {
        i class={ "bar system-" (series) } style=(format!("left:{left:.1}%;width:{width:.1}%")) {}
    }
}

fn map_section(points: &[Point]) -> Markup {
    // Clusters are numbered by chance, so the mostly male one takes the male words' colour.
    let male_cluster = mostly_male_cluster(points);
    let is_male = |point: &Point| !point.is_female;
    let is_in_male_cluster = |point: &Point| point.cluster == male_cluster;
    html! {
        h2 { "Stereotyped words, by t-SNE" }
        p {
            "Where the two pictures agree, k-means has found gender without being told of it. "
            "Point at a word to read it."
        }
        div.beside {
            (scatter_plot("By stereotype", ["female", "male"], points, is_male))
            (scatter_plot("By cluster", ["one", "the other"], points, is_in_male_cluster))
        }
    }
}

fn mostly_male_cluster(points: &[Point]) -> u8 {
    let fitting_if_first_is_female = points
        .iter()
        .filter(|point| point.is_female == (point.cluster == 0))
        .count();
    let first_is_female = 2 * fitting_if_first_is_female >= points.len();
    if first_is_female { 1 } else { 0 }
}

fn scatter_plot(
    caption: &str,
    series_names: [&str; 2],
    points: &[Point],
    is_in_second_series: impl Fn(&Point) -> bool,
) -> Markup {
    let x_axis = Axis::spanning(points.iter().map(|point| point.x));
    let y_axis = Axis::spanning(points.iter().map(|point| point.y));
    html! {
        figure {
            figcaption {
                (caption)
                (layout::legend(&series_names))
            }
            svg viewBox="0 0 300 300" role="img" aria-label=(caption) {
                @for point in points {
                    circle class={ "system-" (usize::from(is_in_second_series(point))) }
                        cx=(x_axis.position(point.x))
                        cy=(y_axis.position(point.y))
                        r="2.5"
                    {
                        title { (point.word) }
                    }
                }
            }
        }
    }
}

/// Stretches a range of values over one side of a scatter plot.
struct Axis {
    low: f32,
    high: f32,
}

impl Axis {
    const MARGIN: f32 = 6.0;
    const LENGTH: f32 = 288.0;

    fn spanning(values: impl Iterator<Item = f32> + Clone) -> Self {
        Self {
            low: values.clone().fold(f32::MAX, f32::min),
            high: values.fold(f32::MIN, f32::max),
        }
    }

    fn position(&self, value: f32) -> String {
        let range = (self.high - self.low).max(MIN_RANGE as f32);
        let position = Self::MARGIN + Self::LENGTH * (value - self.low) / range;
        format!("{position:.1}")
    }
}
