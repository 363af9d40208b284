//! Records a device's sensor into a new CSV log.

use super::Port;
use super::field::RemoteSensor;
use crate::formats::LogFormat;
use crate::support::files;
use crate::support::ui::{Ui, count};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// This many equal samples in a row show a stuck sensor, as they do to the firmware.
const STUCK_AFTER: usize = 32;

/// The settings of one recording.
pub struct Recorder<'a> {
    /// A new `.csv` file, or a folder for a new file that is named after the label.
    pub out: &'a Path,
    pub label: Option<&'a str>,
    pub group: Option<&'a str>,
    pub duration: Duration,
}

/// Counts of the samples written so far, and of the faults among them.
#[derive(Default)]
struct SampleCounts {
    samples: usize,
    gaps: usize,
    /// The most equal samples in a row.
    longest_repeat: usize,
    /// The time, in periods, of a sample that follows without a gap.
    next_time: u64,
    last_sample: Vec<i16>,
    /// The number of times in a row that `last_sample` has come.
    repeats: usize,
}

impl Recorder<'_> {
    /// Fails if the log cannot be written, or would replace a file.
    pub fn check_destination(&self) -> Result<()> {
        ensure!(
            !(self.names_file() && self.out.exists()),
            "{} is there already; name a new file, or a folder",
            self.out.display()
        );
        files::check_folder(self.folder())
    }

    /// Records from the device on `port`. After an error the file stays, unless it has no samples.
    pub fn run(&self, port: &mut Port, ui: &Ui) -> Result<()> {
        let sensor = RemoteSensor::of(port)?;
        let (path, file) =
            (self.create()).with_context(|| format!("cannot write {}", self.out.display()))?;
        ui.say(format_args!("Writing {}", path.display()));
        let mut counts = SampleCounts::default();
        let result = self.write(port, &sensor, file, &mut counts, ui);
        let samples = count(counts.samples, "sample");
        if result.is_err() && counts.samples == 0 {
            fs::remove_file(path)?;
            return result;
        }
        result
            .with_context(|| format!("stopped after {samples}, which {} keeps", path.display()))?;
        ui.say(format_args!("Wrote {samples} to {}", path.display()));
        Ok(())
    }

    fn names_file(&self) -> bool {
        files::has_extension(self.out, "csv")
    }

    fn folder(&self) -> &Path {
        match self.names_file() {
            true => files::folder_of(self.out),
            false => self.out,
        }
    }

    fn create(&self) -> io::Result<(PathBuf, File)> {
        fs::create_dir_all(self.folder())?;
        match self.names_file() {
            true => Ok((self.out.into(), File::create_new(self.out)?)),
            false => create_numbered(self.out, self.label.unwrap_or("unlabelled")),
        }
    }

    /// Writes whole rows to `file` as they come, and adds them to `counts`.
    fn write(
        &self,
        port: &mut Port,
        sensor: &RemoteSensor,
        mut file: File,
        counts: &mut SampleCounts,
        ui: &Ui,
    ) -> Result<()> {
        let label = ("label".into(), self.label.unwrap_or_default().into());
        let group = self.group.map(|group| ("group".into(), group.into()));
        let format = LogFormat {
            channels: sensor.channels.clone(),
            period_us: Some(sensor.period_us.into()),
            constants: [label].into_iter().chain(group).collect(),
        };
        let wanted = self.duration.as_micros().div_ceil(sensor.period_us.into()) as usize;
        ui.say(format_args!(
            "Recording {} at {} Hz",
            sensor.channels.join(", "),
            (1e8 / f64::from(sensor.period_us)).round() / 100.0
        ));
        let bar = ui.bar("Recording", wanted);
        file.write_all(&format.header()?)?;
        sensor.record(port, wanted, |start, values| {
            file.write_all(&format.rows(start, values)?)
                .context("cannot write the file")?;
            counts.add(start, values, sensor.channels.len());
            bar.set_position(counts.samples as u64);
            Ok(())
        })?;
        bar.finish_and_clear();
        counts.warn(ui);
        Ok(file.sync_all()?)
    }
}

impl SampleCounts {
    /// Counts the samples in `values`, the first of which came at the time `start`.
    fn add(&mut self, start: u64, values: &[i16], channels: usize) {
        let samples = values.len() / channels;
        self.samples += samples;
        self.gaps += usize::from(start != self.next_time);
        self.next_time = start + samples as u64;
        for sample in values.chunks(channels) {
            if sample != self.last_sample {
                self.last_sample = sample.to_vec();
                self.repeats = 0;
            }
            self.repeats += 1;
            self.longest_repeat = self.longest_repeat.max(self.repeats);
        }
    }

    fn warn(&self, ui: &Ui) {
        if self.gaps > 0 {
            ui.warn(format_args!(
                "samples are missing in {}; the times show where, and no window will span them",
                count(self.gaps, "place")
            ));
        }
        if self.longest_repeat >= STUCK_AFTER {
            ui.warn(format_args!(
                "{} samples in a row are the same, so the sensor was stuck; record this again",
                self.longest_repeat
            ));
        }
    }
}

/// Creates the first of `label-1.csv`, `label-2.csv` and so on that is new.
fn create_numbered(folder: &Path, label: &str) -> io::Result<(PathBuf, File)> {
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
