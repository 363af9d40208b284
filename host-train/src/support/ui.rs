//! Messages on standard error: steps, warnings and progress bars.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Mutex;

/// Tells the user what is happening, and keeps the warnings for the report.
#[derive(Debug, Default)]
pub struct Ui {
    loud: bool,
    warnings: Mutex<Vec<String>>,
    /// Every message so far, if they are being recorded.
    transcript: Option<Mutex<String>>,
}

impl Ui {
    /// Creates a `Ui` that prints to standard error. The default one prints nothing.
    pub fn terminal() -> Self {
        Self {
            loud: true,
            ..Self::default()
        }
    }

    /// Prints nothing, and keeps every message for [`transcript`](Self::transcript).
    pub fn recording() -> Self {
        Self {
            transcript: Some(Mutex::default()),
            ..Self::default()
        }
    }

    /// What a [`recording`](Self::recording) `Ui` would have printed so far.
    pub fn transcript(&self) -> String {
        let text = self.transcript.as_ref().and_then(|text| text.lock().ok());
        text.map(|text| text.clone()).unwrap_or_default()
    }

    /// Says what is being done, or what was understood.
    pub fn say(&self, message: impl Display) {
        if let Some(Ok(mut transcript)) = self.transcript.as_ref().map(Mutex::lock) {
            *transcript += &format!("{message}\n");
        }
        if self.loud {
            // A closed standard error is no reason to stop.
            let _ = writeln!(io::stderr(), "{message}");
        }
    }

    /// Says something that may make the results worse than they look.
    pub fn warn(&self, message: impl Display) {
        self.say(format_args!("warning: {message}"));
        if let Ok(mut warnings) = self.warnings.lock() {
            warnings.push(message.to_string());
        }
    }

    /// The warnings so far.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.lock().map(|w| w.clone()).unwrap_or_default()
    }

    /// Creates a progress bar of `steps` steps, which shows only on a terminal.
    pub fn bar(&self, name: impl Into<Cow<'static, str>>, steps: usize) -> ProgressBar {
        if !self.loud {
            return ProgressBar::hidden();
        }
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}")
            .expect("the template is valid");
        ProgressBar::new(steps as u64)
            .with_style(style)
            .with_message(name)
            .with_finish(ProgressFinish::AndClear)
    }
}

/// Formats a number with its noun, as in `1 window`, `2 windows` or `2 classes`.
pub fn count(number: usize, noun: &str) -> String {
    match number {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('s') => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

/// The first few `names`, quoted.
pub fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 12;
    let mut names = names.into_iter();
    let mut shown: Vec<_> = (names.by_ref().take(SHOWN))
        .map(|name| format!("{:?}", name.as_ref()))
        .collect();
    if let more @ 1.. = names.count() {
        shown.push(format!("and {more} more"));
    }
    shown.join(", ")
}

/// A share as a percentage with one decimal, or as many as it takes to show that it is not 0.
pub fn percent(share: f64) -> String {
    let decimals = if share > 0.0 {
        (-(100.0 * share).log10()).ceil().clamp(1.0, 9.0)
    } else {
        1.0
    };
    format!("{:.*}%", decimals as usize, 100.0 * share)
}

/// A share that was asked for or is promised, as a percentage with all its digits.
pub fn exact_percent(share: f64) -> String {
    let digits = format!("{:.12}", 100.0 * share);
    format!("{}%", digits.trim_end_matches('0').trim_end_matches('.'))
}
