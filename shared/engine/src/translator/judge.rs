//! The model as the [`Judge`] that chooses among the repairs which the rules propose.
//!
//! The rules ask one question at a time, and a GPU is quick only on many. So on a GPU the judge
//! *defers*: it notes each question and has no opinion, answers all of them together, and is then
//! asked again.

use std::{cell::RefCell, collections::HashMap};

use doctora_core::{
    Form,
    check::Judge,
    error::{Error, Result},
    gender::{Questions, Verdict},
    text::source::normalize,
};

use super::{MAX_TOKENS, Translator};
use crate::search::{Question, all_likelihoods, likelihoods};

impl Translator {
    /// The learned reader's verdicts on the words of each line. Without that reader, there are none.
    pub async fn verdicts(&self, lines: &[&str]) -> Result<Vec<Vec<Verdict>>> {
        let Some(reader) = &self.reader else {
            return Ok(vec![Vec::new(); lines.len()]);
        };
        let texts = Vec::from_iter(lines.iter().map(|line| Questions::about(line)));
        reader.answer(&texts).await
    }

    /// `None` for a text that is too long for the model, on which it has no opinion.
    fn question(
        &self,
        source: &str,
        unstated: Form,
        translations: &[String],
    ) -> Result<Option<Question>> {
        let (text, _) = self.normalize(source);
        let source = match self.source_tokens(&text, unstated, 0) {
            Err(Error::TooLong { .. }) => return Ok(None),
            tokens => tokens?,
        };
        let tokenizer = &self.target_tokenizer;
        let mut targets = Vec::new();
        for translation in translations {
            targets.push(tokenizer.encode_translation(&normalize(translation), &source)?);
        }
        let fits = targets.iter().all(|target| target.len() <= MAX_TOKENS);
        Ok(fits.then_some(Question { source, targets }))
    }
}

impl Judge for Translator {
    type Error = Error;

    async fn likelihoods(
        &self,
        source: &str,
        unstated: Form,
        translations: &[String],
    ) -> Result<Vec<f32>> {
        match self.question(source, unstated, translations)? {
            Some(question) => likelihoods(&self.model, &question.source, &question.targets).await,
            None => Ok(vec![0.0; translations.len()]),
        }
    }

    async fn read(&self, source: &str) -> Result<Vec<Verdict>> {
        Ok(self.verdicts(&[source]).await?.remove(0))
    }
}

pub(super) struct DeferringJudge<'a> {
    translator: &'a Translator,
    verdicts: HashMap<&'a str, Vec<Verdict>>,
    answers: HashMap<Question, Vec<f32>>,
    open: RefCell<Vec<Question>>,
}

impl<'a> DeferringJudge<'a> {
    /// It reads all the `sources` that it will be asked about at once.
    pub async fn new(translator: &'a Translator, sources: &[&'a str]) -> Result<Self> {
        let verdicts = translator.verdicts(sources).await?;
        Ok(Self {
            translator,
            verdicts: sources.iter().copied().zip(verdicts).collect(),
            answers: HashMap::new(),
            open: RefCell::default(),
        })
    }

    /// How many questions have been deferred since the last were answered.
    pub fn open_count(&self) -> usize {
        self.open.borrow().len()
    }

    pub async fn answer_all(&mut self) -> Result<()> {
        let questions = self.open.take();
        let answers = all_likelihoods(&self.translator.model, &questions).await?;
        self.answers.extend(questions.into_iter().zip(answers));
        Ok(())
    }
}

impl Judge for DeferringJudge<'_> {
    type Error = Error;

    async fn likelihoods(
        &self,
        source: &str,
        unstated: Form,
        translations: &[String],
    ) -> Result<Vec<f32>> {
        let translator = self.translator;
        if translator.device().is_cpu() {
            return translator.likelihoods(source, unstated, translations).await;
        }
        if let Some(question) = translator.question(source, unstated, translations)? {
            match self.answers.get(&question) {
                Some(answer) => return Ok(answer.clone()),
                None => self.open.borrow_mut().push(question),
            }
        }
        Ok(vec![0.0; translations.len()])
    }

    async fn read(&self, source: &str) -> Result<Vec<Verdict>> {
        Ok(self.verdicts.get(source).cloned().unwrap_or_default())
    }
}
