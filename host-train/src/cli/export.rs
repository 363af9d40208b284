//! `export`.

use crate::ui::Ui;
use crate::{export, files};
use anyhow::Result;
use credal_nostd::Model;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A .credal file
    model: PathBuf,
    /// What to write
    #[arg(long)]
    format: Format,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The files' name, and in C the start of every symbol
    #[arg(long, default_value = "model", value_parser = identifier)]
    name: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// model.rs, with the model's bytes, labels and sizes
    Rust,
    /// model.h and model.c, with the same for the C API
    C,
}

fn identifier(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match is_plain
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.to_lowercase().starts_with("credal")
    {
        true => Ok(text.into()),
        false => Err(
            "give a letter and then letters, digits or _; names that start with credal are the library's",
        ),
    }
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let bytes = files::read_model(&args.model)?;
    let model = Model::parse(&bytes)?;
    files::check_folder(&args.out)?;
    let file = |extension, text: String| {
        (
            args.out.join(&args.name).with_extension(extension),
            text.into(),
        )
    };
    let sources = match args.format {
        Format::Rust => vec![file("rs", export::rust::source(&model, &bytes))],
        Format::C => vec![
            file("h", export::c::header(&model, &args.name)),
            file("c", export::c::source(&model, &bytes, &args.name)),
        ],
    };
    files::write_all(&sources)?;
    for (path, _) in sources {
        ui.say(format_args!("Wrote {}", path.display()));
    }
    Ok(())
}
