//! The settings of an *eraser*, a method that edits embeddings: which tokens it edits, and in which
//! tables.

use std::collections::BTreeSet;

use doctora_core::{Table, Tables, TokenScope};
use leptos::prelude::*;

use super::{controls::Group, inputs::Segment};
use crate::state::{Choices, scope_name, table_name};

#[component]
pub fn EraserControls(choices: Choices) -> AnyView {
    let about_scope = move || explain_scope(choices.tokens.get());
    let about_tables = move || explain_tables(choices.tables_in_force());
    view! {
        <Group legend="Tokens" hint=about_scope>
            <div class="segments">
                <ScopeRadio choices scope=TokenScope::OneToken />
                <ScopeRadio choices scope=TokenScope::NToken />
                <ScopeRadio choices scope=TokenScope::All />
            </div>
        </Group>
        <Group legend="Embedding table" hint=about_tables>
            <div class="segments">
                <TableCheckbox choices table=Table::Encoder />
                <TableCheckbox choices table=Table::DecoderInput />
                <TableCheckbox choices table=Table::DecoderOutput />
            </div>
            <Show when=move || choices.can_tie()>
                <div class="segments">
                    <TiedRadio choices tables=Tables::Tied label="Tied, English" />
                    <TiedRadio choices tables=Tables::TiedTarget label="Tied, target" />
                </div>
            </Show>
        </Group>
    }
    .into_any()
}

#[component]
fn ScopeRadio(choices: Choices, scope: TokenScope) -> AnyView {
    let label = scope_name(scope);
    let value = scope.to_string();
    view! { <Segment group="tokens" setting=choices.tokens value label /> }.into_any()
}

#[component]
fn TiedRadio(choices: Choices, tables: Tables, label: &'static str) -> AnyView {
    let value = tables.to_string();
    view! { <Segment group="table" setting=choices.tables value label /> }.into_any()
}

#[component]
fn TableCheckbox(choices: Choices, table: Table) -> AnyView {
    let label = table_name(table);
    let is_checked = move || untied_tables(choices).contains(&table);
    let toggle = move |_| {
        let mut tables = untied_tables(choices);
        let was_checked = !tables.insert(table);
        // The last table stays on, or there would be nothing to compare.
        if was_checked && tables.len() > 1 {
            tables.remove(&table);
        }
        choices.tables.set(Tables::Untied(tables));
    };
    view! {
        <label>
            <input
                type="checkbox"
                name="table"
                value=table.to_string()
                on:change=toggle
                prop:checked=is_checked
            />
            <span>{label}</span>
        </label>
    }
    .into_any()
}

fn untied_tables(choices: Choices) -> BTreeSet<Table> {
    match choices.tables_in_force() {
        Tables::Untied(tables) => tables,
        Tables::Tied | Tables::TiedTarget => BTreeSet::new(),
    }
}

fn explain_scope(scope: TokenScope) -> &'static str {
    match scope {
        TokenScope::OneToken => "Only occupations that the model knows as one piece.",
        TokenScope::NToken => {
            "Every piece of every occupation, although other words share those pieces."
        }
        TokenScope::All => "The whole vocabulary. Expect some damage.",
    }
}

fn explain_tables(tables: Tables) -> &'static str {
    match tables {
        Tables::Untied(_) => {
            "Where words are read in, read back, and chosen. Combine any of the three."
        }
        Tables::Tied => {
            "One table serves in all three places, as in the paper’s code. English words are \
             edited."
        }
        Tables::TiedTarget => {
            "One table serves in all three places, as in the paper’s code. Translated words are \
             edited."
        }
    }
}
