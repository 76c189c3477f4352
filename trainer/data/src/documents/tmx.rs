//! Translation Memory eXchange. A unit (`<tu>`) has a variant (`<tuv>`) for each language, with its
//! text in a `<seg>`.

use anyhow::{Result, ensure};
use doctora_core::Language;

use super::{
    Unit, inline,
    placed::{Edit, LineCounter},
    xml::{self, Element},
};
use crate::corpus::names_language;

/// TMX has no state, so a property asks for the review.
const REVIEW_MARK: &str = r#"<prop type="x-review">Gender changed by Doctora</prop>"#;

/// There is a unit for each variant in `language`, of which there may be several regional ones.
pub fn units(file: &str, language: Language) -> Result<Vec<Unit>> {
    let mut units = Vec::new();
    let mut lines = LineCounter::new(file);
    xml::for_each(file, &["tu"], |unit, _| {
        let Some((_, source)) = variants(unit, Language::English).next() else {
            return Ok(());
        };
        for (variant, segment) in variants(unit, language) {
            let is_marked = file[variant.content()].contains(REVIEW_MARK);
            let mark = Edit::insertion(variant.start_tag.end, REVIEW_MARK);
            units.push(Unit {
                place: lines.place(segment.start_tag.start),
                source: inline::text_of(source).text,
                translation: inline::text_of(segment),
                review_marks: if is_marked { Vec::new() } else { vec![mark] },
            });
        }
        Ok(())
    })?;
    ensure!(
        !units.is_empty(),
        "none of its units has both English and {}",
        language.name()
    );
    Ok(units)
}

/// Each with its segment.
fn variants(unit: &Element, language: Language) -> impl Iterator<Item = (&Element, &Element)> {
    unit.elements().filter_map(move |variant| {
        let is_in_language = names_language(variant.attribute("lang")?, language.code());
        Some((variant, variant.child("seg").filter(|_| is_in_language)?))
    })
}
