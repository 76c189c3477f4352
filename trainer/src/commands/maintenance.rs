//! The hidden commands, which are for work on Doctora itself.

use std::{ffi::OsString, path::Path};

use anyhow::Result;
use doctora_files::{models::shipped, output, say};
use doctora_learn::training::train_reader;
use doctora_site::{Tools, archive, recording};

use super::{flags::ModelFlags, print};
use crate::site;

pub fn write_archive(folder: &Path) -> Result<()> {
    let path = archive::write(&site::sources(), folder)?;
    if shipped::find("en-es-balanced").is_some() {
        say!(
            "The archive holds en-es-balanced, which is for non-commercial use only. To leave that \
             out, delete models/systems/en-es-balanced and run this again"
        );
    }
    print(&format!("{}\n", path.display()))
}

/// Writes what the page shows of a model without running it, such as the examples' translations.
pub fn write_exhibits(model: &ModelFlags, file: &Path) -> Result<()> {
    let exhibits = site::make_exhibits(&mut model.find()?, &recording::load(&[])?)?;
    output::write(file, &exhibits.to_bytes()?)
}

pub fn write_reader(recipe: &Path, without: Option<&Path>, file: &Path) -> Result<()> {
    output::claim(file)?;
    output::write(file, &train_reader(recipe, without)?.to_bytes())
}

/// Runs `program` with the tools that compile the page on its PATH, installing them if need be.
pub fn run_with_page_tools(program: OsString, arguments: Vec<OsString>) -> Result<()> {
    let tools = Tools::set_up()?;
    if program == "trunk" {
        tools.add_trunk()?;
    }
    doctora_site::run(tools.command(program)?.args(arguments))
}
