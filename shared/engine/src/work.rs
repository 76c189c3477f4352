//! Does the page's [`Work`], alike for a worker in the browser and for the recorded answers.

use doctora_core::{
    Beam, Fault,
    check::Choices,
    error::Result,
    site::{Answer, Work},
    text::marks::unmarked,
};

use crate::Translator;

#[doc(hidden)]
impl Translator {
    /// `draft` is a guess at a translation, which speeds it up. It may be empty.
    pub async fn answer(&self, work: &Work, draft: &str) -> Result<Answer> {
        match work {
            Work::Translate {
                text,
                beam,
                choices,
            } => {
                let translator = self.following(*choices);
                translator.translate_text(text, *beam, draft).await
            }
            Work::Batch(lines) => {
                let mut texts = Vec::new();
                for line in self.translate_lines(lines, Beam::GREEDY, "").await? {
                    texts.push(line.fault.map_or(line.text, |_| String::new()));
                }
                Ok(Answer::Batch(texts))
            }
            Work::Alternative {
                text,
                translation,
                choices,
            } => {
                let translator = self.following(*choices);
                let mut lines = Vec::new();
                for (source, translated) in text.lines().zip(translation.lines()) {
                    lines.push(translator.feminine_alternative(source, translated).await?);
                }
                Ok(Answer::Alternative(lines.join("\n")))
            }
            Work::Contrast { text, beginnings } => {
                let [masculine, feminine] = beginnings;
                let source = self.readable(text);
                let contrast = self.contrast(&source, [masculine, feminine]).await?;
                Ok(Answer::Contrast(contrast))
            }
        }
    }

    /// A model that takes no marks cannot follow any choices, and stays as it is.
    fn following(&self, choices: Choices) -> Self {
        self.with_choices(choices).unwrap_or_else(|_| self.clone())
    }

    /// The text, with its marks only if the model was taught them.
    fn readable(&self, text: &str) -> String {
        if self.takes_marks() {
            text.into()
        } else {
            unmarked(text)
        }
    }

    async fn translate_text(&self, text: &str, beam: Beam, draft: &str) -> Result<Answer> {
        let source = self.readable(text);
        let source_lines: Vec<&str> = source.lines().collect();
        let lines = self.translate_lines(&source_lines, beam, draft).await?;

        let mut faults: Vec<Fault> = lines.iter().filter_map(|line| line.fault).collect();
        faults.sort();
        faults.dedup();
        let texts: Vec<String> = lines.into_iter().map(|line| line.text).collect();
        let text = texts.join("\n");
        Ok(Answer::Translation { text, faults })
    }
}
