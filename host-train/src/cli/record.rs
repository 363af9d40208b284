//! `record`.

use super::port::{LineArgs, seconds};
use crate::device::Port;
use crate::device::field::Sensor;
use crate::formats::LogFormat;
use crate::support::files;
use crate::support::ui::{Ui, count};
use anyhow::{Context, Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// As the firmware counts.
const STUCK_AFTER: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    /// The board's serial port, such as /dev/ttyACM0 or COM3
    #[arg(long)]
    port: String,
    /// The class of what is recorded [default: none, for `select` or `predict`]
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    label: Option<String>,
    /// The wearer, machine or session, for a column named group
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    group: Option<String>,
    /// How long to record. What has come is kept if you stop it earlier
    #[arg(long, value_name = "S", default_value = "10", value_parser = seconds)]
    seconds: Duration,
    /// A folder for a new file named after the label, or the name of a new .csv file
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    line: LineArgs,
}

pub fn run(args: &Args, ui: &Ui) -> Result<()> {
    let is_file = files::has_extension(&args.out, "csv");
    ensure!(
        !(is_file && args.out.exists()),
        "{} is there already; name a new file, or a folder",
        args.out.display()
    );
    let folder = args.out.parent().filter(|_| is_file).unwrap_or(&args.out);
    files::check_folder(folder)?;
    args.line.with(&args.port, ui, |port| {
        let sensor = Sensor::of(port)?;
        let created = fs::create_dir_all(folder).and_then(|()| match is_file {
            true => Ok((args.out.clone(), File::create_new(&args.out)?)),
            false => numbered(folder, args.label.as_deref().unwrap_or("unlabelled")),
        });
        let (path, file) =
            created.with_context(|| format!("cannot write {}", args.out.display()))?;
        ui.say(format_args!("Writing {}", path.display()));
        let mut samples = 0;
        match record(args, port, &sensor, &file, &mut samples, ui) {
            Ok(()) => ui.say(format_args!(
                "Wrote {} to {}",
                count(samples, "sample"),
                path.display()
            )),
            Err(error) if samples == 0 => {
                drop(file);
                fs::remove_file(path)?;
                return Err(error);
            }
            Err(error) => {
                return Err(error.context(format!(
                    "stopped after {}, which {} keeps",
                    count(samples, "sample"),
                    path.display()
                )));
            }
        }
        Ok(())
    })
}

/// Writes whole rows as they come, and counts them in `samples`.
fn record(
    args: &Args,
    port: &mut Port,
    sensor: &Sensor,
    mut file: &File,
    samples: &mut usize,
    ui: &Ui,
) -> Result<()> {
    let label = ("label".into(), args.label.clone().unwrap_or_default());
    let group = args.group.clone().map(|group| ("group".into(), group));
    let format = LogFormat {
        channels: sensor.channels.clone(),
        period_us: Some(sensor.period_us.into()),
        constants: [label].into_iter().chain(group).collect(),
    };
    let channels = sensor.channels.len();
    let wanted = args.seconds.as_micros().div_ceil(sensor.period_us.into()) as usize;
    ui.say(format_args!(
        "Recording {} at {} Hz",
        sensor.channels.join(", "),
        (1e8 / f64::from(sensor.period_us)).round() / 100.0
    ));
    let bar = ui.bar("Recording", wanted);
    let mut next = 0;
    let mut gaps = 0;
    let mut previous = Vec::new();
    let mut repeats = 0;
    let mut longest = 0;
    file.write_all(&format.header()?)?;
    sensor.record(port, wanted, |start, values| {
        file.write_all(&format.rows(start, values)?)
            .context("cannot write the file")?;
        let count = values.len() / channels;
        gaps = gaps + usize::from(start != next);
        next = start + count as u64;
        *samples = *samples + count;
        for sample in values.chunks(channels) {
            repeats = if sample == previous { repeats + 1 } else { 1 };
            previous = sample.to_vec();
            longest = longest.max(repeats);
        }
        bar.inc(count as u64);
        Ok(())
    })?;
    bar.finish_and_clear();
    if gaps > 0 {
        ui.warn(format_args!(
            "samples are missing in {}; the times show where, and no window will span them",
            count(gaps, "place")
        ));
    }
    if longest >= STUCK_AFTER {
        ui.warn(format_args!(
            "{longest} samples in a row are the same, so the sensor was stuck; record this again"
        ));
    }
    Ok(file.sync_all()?)
}

/// The first of `label-1.csv`, `label-2.csv` and so on that is new.
fn numbered(folder: &Path, label: &str) -> io::Result<(PathBuf, File)> {
    let plain = |c: char| if c.is_alphanumeric() { c } else { '_' };
    let stem = String::from_iter(label.chars().take(40).map(plain));
    let mut number = 0;
    loop {
        number += 1;
        let path = folder.join(format!("{stem}-{number}.csv"));
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            file => return Ok((path, file?)),
        }
    }
}
