//! Tables for the terminal, and reports as HTML files that need nothing else. `maud` escapes all
//! text.

pub mod plot;

use maud::{DOCTYPE, Markup, PreEscaped, html};

/// A table for the terminal. The first column stands to the left, and the others to the right.
pub fn columns(rows: &[impl AsRef<[String]>]) -> String {
    let mut text = String::new();
    for row in rows {
        for (column, cell) in row.as_ref().iter().enumerate() {
            let width = column_width(rows, column);
            if column == 0 {
                text += &format!("{cell:width$}");
            } else {
                text += &format!("  {cell:>width$}");
            }
        }
        text.push('\n');
    }
    text
}

fn column_width(rows: &[impl AsRef<[String]>], column: usize) -> usize {
    let widths = rows.iter().map(|row| row.as_ref()[column].chars().count());
    widths.max().unwrap_or(0)
}

pub fn p_value(p: f64) -> String {
    if p < 0.001 {
        "<0.001".into()
    } else {
        format!("{p:.3}")
    }
}

/// A whole HTML document, with its styles inside. `generator` goes into the meta tag of that name.
pub fn page(generator: &str, title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="generator" content=(generator);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                (body)
            }
        }
    };
    page.into_string()
}

/// An HTML table whose first row is the heading. A row whose first cell starts with a space is
/// shown as a part of the row above.
pub fn table(rows: &[impl AsRef<[String]>]) -> Markup {
    html! {
        div.scroll {
            table {
                tr {
                    @for heading in rows[0].as_ref() {
                        th scope="col" { (heading) }
                    }
                }
                @for row in &rows[1..] {
                    (table_row(row.as_ref()))
                }
            }
        }
    }
}

fn table_row(cells: &[String]) -> Markup {
    let label = &cells[0];
    html! {
        tr {
            th scope="row" .part[label.starts_with(' ')] { (label) }
            @for cell in &cells[1..] {
                td { (cell) }
            }
        }
    }
}

/// The key to the colours of a plot of one or two series.
pub fn legend(names: &[&str]) -> Markup {
    html! {
        @for (series, name) in names.iter().enumerate() {
            " "
            span.key {
                i class={ "dot system-" (series) } {}
                (name)
            }
        }
    }
}
