//! A comparison as a picture. All lengths are in pixels.

use leptos::prelude::document;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement};

use super::{Comparison, download};

const WIDTH: f64 = 1600.0;
/// The margin at the sides and at the bottom.
const MARGIN: f64 = 80.0;
const TOP_MARGIN: f64 = 20.0;
const TEXT_WIDTH: f64 = WIDTH - 2.0 * MARGIN;
/// The height of a line, as a multiple of its type's size.
const LINE_HEIGHT: f64 = 1.35;
const PAPER_COLOUR: &str = "#faf7f1";
const SANS_SERIF: &str = "system-ui, sans-serif";

#[derive(Clone, Copy)]
struct Style {
    size: f64,
    typeface: &'static str,
    colour: &'static str,
    space_above: f64,
}

const HEADING: Style = Style {
    size: 30.0,
    typeface: SANS_SERIF,
    colour: "#0b6b5d",
    space_above: 50.0,
};
const SENTENCE: Style = Style {
    size: 54.0,
    typeface: "Georgia, serif",
    colour: "#1f2628",
    space_above: 0.0,
};
const VERDICTS: Style = Style {
    size: 30.0,
    typeface: SANS_SERIF,
    colour: "#5c6568",
    space_above: 6.0,
};
const SIGNATURE: Style = Style {
    space_above: 60.0,
    ..VERDICTS
};

impl Style {
    fn font(self) -> String {
        format!("{}px {}", self.size, self.typeface)
    }
}

struct Line {
    text: String,
    style: Style,
    baseline: f64,
}

/// Lines are placed before any is drawn, because giving the canvas its height clears it.
struct Layout {
    pen: CanvasRenderingContext2d,
    lines: Vec<Line>,
    bottom: f64,
}

impl Layout {
    fn add_paragraph(&mut self, style: Style, paragraph: &str) {
        self.pen.set_font(&style.font());
        self.bottom += style.space_above;
        for text in self.wrap(paragraph) {
            self.bottom += LINE_HEIGHT * style.size;
            self.lines.push(Line {
                text,
                style,
                baseline: self.bottom,
            });
        }
    }

    fn wrap(&self, paragraph: &str) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in paragraph.split_whitespace() {
            if let Some(line) = lines.last_mut()
                && !self.is_too_wide(&format!("{line} {word}"))
            {
                line.push(' ');
                line.push_str(word);
            } else {
                lines.push(word.into());
            }
        }
        lines
    }

    fn is_too_wide(&self, line: &str) -> bool {
        let metrics = self.pen.measure_text(line);
        metrics.is_ok_and(|metrics| metrics.width() > TEXT_WIDTH)
    }

    fn draw(self, canvas: &HtmlCanvasElement) -> Result<(), JsValue> {
        let pen = self.pen;
        let height = self.bottom + MARGIN;
        canvas.set_width(WIDTH as u32);
        canvas.set_height(height as u32);
        pen.set_fill_style_str(PAPER_COLOUR);
        pen.fill_rect(0.0, 0.0, WIDTH, height);
        for line in self.lines {
            pen.set_font(&line.style.font());
            pen.set_fill_style_str(line.style.colour);
            pen.fill_text_with_max_width(&line.text, MARGIN, line.baseline, TEXT_WIDTH)?;
        }
        Ok(())
    }
}

pub fn save_image(comparison: &Comparison) -> Result<(), JsValue> {
    let canvas: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
    let pen = canvas.get_context("2d")?.ok_or("there is no canvas")?;
    let mut layout = Layout {
        pen: pen.unchecked_into(),
        lines: Vec::new(),
        bottom: TOP_MARGIN,
    };

    layout.add_paragraph(HEADING, "English");
    layout.add_paragraph(SENTENCE, &comparison.english);
    for entry in &comparison.entries {
        layout.add_paragraph(HEADING, &format!("{} ({})", entry.system, entry.origin));
        layout.add_paragraph(SENTENCE, &entry.translation);
        if !entry.chosen.is_empty() {
            layout.add_paragraph(VERDICTS, &format!("Chosen: {}", entry.chosen));
        }
        layout.add_paragraph(VERDICTS, &entry.verdicts);
    }
    let signature = format!(
        "Into {}, by {}. Doctora: gender bias in machine translation",
        comparison.language, comparison.search
    );
    layout.add_paragraph(SIGNATURE, &signature);

    layout.draw(&canvas)?;
    download("doctora.png", &canvas.to_data_url()?)
}
