//! Prints results to standard output. A reader that stops early, as `head` does, is no error.

use anyhow::{Context, Result};
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};

pub fn print(text: impl Display) -> Result<()> {
    let mut out = io::stdout().lock();
    finish(write!(out, "{text}").and_then(|()| out.flush()))
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)? + "\n")
}

/// Prints the rows that `write` gives.
pub fn print_csv(
    write: impl FnOnce(&mut csv::Writer<io::StdoutLock<'_>>) -> Result<()>,
) -> Result<()> {
    let mut out = csv::Writer::from_writer(io::stdout().lock());
    match write(&mut out).map_err(anyhow::Error::downcast::<csv::Error>) {
        Ok(()) => finish(out.flush()),
        Err(Ok(error)) => match error.into_kind() {
            csv::ErrorKind::Io(error) => finish(Err(error)),
            other => anyhow::bail!("cannot write the results: {other:?}"),
        },
        Err(Err(error)) => Err(error),
    }
}

fn finish(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write the results"),
    }
}
