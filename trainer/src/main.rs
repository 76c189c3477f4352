//! The `doctora` command. Results go to stdout; progress, warnings and errors go to stderr.

mod allocator;
mod commands;
mod experiment;
mod site;

use std::{io, process::ExitCode};

use clap::Parser;
use doctora_files::{interrupts, say};
use doctora_systems::device;

fn main() -> ExitCode {
    device::quieten_drivers();
    let line = commands::Line::parse();
    let status_of_failure = line.status_of_failure();
    match interrupts::watch().and_then(|()| line.run()) {
        Ok(status) => status,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            say!("error: {error:#}");
            status_of_failure
        }
    }
}

/// Whether the reader of our output has gone, as in `doctora translate big.txt | head`, which is no
/// failure. Only the outermost error counts: a download's broken pipe is a failure, and is always
/// wrapped in context.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let outermost = error
        .chain()
        .next()
        .and_then(|cause| cause.downcast_ref::<io::Error>());
    outermost.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
