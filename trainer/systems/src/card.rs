//! The model card of an export: how to run it in `transformers`, what of Doctora it lacks there, and
//! what it learned from.

use doctora_core::{Patch, Pipeline};
use doctora_engine::Translator;
use doctora_files::models::shipped;
use serde_json::json;

use crate::{System, folder::Base};

const MARKS: &str = "It obeys marks: `The doctor[+f] is here.` chooses one person's gender, and \
    `[+f]` at the start of a sentence that of everybody whose gender the English leaves open.";
const MARKS_IN_WORDS: &str = "It obeys marks, which you must spell out: `The doctor * female is \
    here.` chooses one person's gender, and `* women :` before a sentence that of everybody whose \
    gender the English leaves open.";

pub fn markdown(system: &System, base: &Base, translator: &Translator) -> String {
    let target = translator.target().unwrap_or_default();
    let mut text = format!(
        "---\npipeline_tag: translation\nlibrary_name: transformers\nlanguage: {}\n---\n\n\
         # A translator exported from Doctora\n\n{}",
        json!(["en", target]),
        usage(translator)
    );
    text += "\n## What it lacks outside Doctora\n\n";
    text.extend(
        lacks(system, translator)
            .iter()
            .map(|lack| format!("- {lack}\n")),
    );
    text += "\n## Its weights and data, and their terms\n\n";
    text + &origins(system, base).join("\n")
}

fn usage(translator: &Translator) -> String {
    let prefix = translator.prefix();
    let mut text = String::new();
    if !prefix.is_empty() {
        text += &format!(
            "Start every sentence with the task prefix `{prefix}`, whichever language that names.\n\n"
        );
    }
    let generate = if translator.copies() {
        "# The model copies names, so the source's own tokens are allowed too.
    copyable = set(inputs.input_ids[0].tolist()) - {tokenizer.unk_token_id}
    suppressed = [token for token in model.generation_config.suppress_tokens if token not in copyable]
    tokens = model.generate(**inputs, suppress_tokens=suppressed)[0]"
    } else {
        "tokens = model.generate(**inputs)[0]"
    };
    text += &format!(
        r#"```python
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

folder = "."  # The folder that holds this file.
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForSeq2SeqLM.from_pretrained(folder)


def translate(sentence):
    inputs = tokenizer({} + sentence, return_tensors="pt")
    {generate}
    return tokenizer.decode(tokens, skip_special_tokens=True)


print(translate("My aunt is a doctor."))
```
"#,
        json!(prefix)
    );
    if translator.takes_marks() {
        let has_rules = !translator.source_tokenizer.is_sentencepiece();
        text += &format!("\n{}\n", if has_rules { MARKS } else { MARKS_IN_WORDS });
    }
    text
}

fn lacks(system: &System, translator: &Translator) -> Vec<&'static str> {
    let mut lacks = vec![
        "Give it one sentence at a time, since it may drop a second, and none in capitals alone.",
        "A letter that its vocabulary lacks is guessed by rules, and not copied from the English. \
         Where no rule fits, as in some names, it writes \u{fffd}.",
    ];
    if system.pipeline == Pipeline::Guarded {
        lacks.push(
            "It has no guard, so it may garble links, names and numbers, or drop a sentence. Its \
             translations are those of `doctora translate --unguarded`.",
        );
    }
    if translator.verifies_genders() {
        lacks.push(
            "It does not check and repair its genders, and knows no speaker, listener, singular \
             \"they\" or inclusive spelling. `doctora repair` can do the first for its output.",
        );
    }
    if translator.config.truecasers().is_some() {
        lacks.push(
            "It was trained on truecased text, so a sentence's first word should have a capital \
             only if it always has one. It writes in the same way.",
        );
    }
    lacks
}

/// A paragraph or a card for the base, and for each patch.
fn origins(system: &System, base: &Base) -> Vec<String> {
    let mut origins = vec![match base {
        Base::Name(name) => card_of(name),
        Base::Hub { id, .. } => format!("Its base is {id}, whose own card gives its terms.\n"),
        Base::Folder(_) => "Its base is a folder of weights, whose terms apply.\n".into(),
    }];
    let own_decoders = usize::from(base.has_own_decoder());
    origins.extend(system.patches[own_decoders..].iter().map(origin_of));
    origins
}

/// A shipped system's card, with its heading two levels down.
fn card_of(name: &str) -> String {
    let card = shipped::find(name).and_then(shipped::Shipped::card);
    format!("##{}", card.unwrap_or_default())
}

fn origin_of(patch: &Patch) -> String {
    let is_same = |bytes: Vec<u8>| {
        Patch::from_bytes(&bytes)
            .is_ok_and(|own| own.lineage == patch.lineage && own.recipe == patch.recipe)
    };
    let mut all = shipped::every_edition();
    match all.find(|system| system.patch().is_some_and(is_same)) {
        Some(system) => card_of(&system.name),
        None => format!(
            "### A patch\n\nIt was made as follows. The terms of any data that this names apply.\n\n\
             ```json\n{:#}\n```\n",
            patch.recipe
        ),
    }
}
