//! Messages on standard error: steps, warnings and progress bars.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::{self, Display};
use std::io::{self, Write};
use std::panic::Location;
use std::sync::Mutex;

/// Tells the user what is happening, and keeps the warnings for the report.
#[derive(Debug, Default)]
pub struct Ui {
    loud: bool,
    /// Whether warnings are only kept, and not printed.
    holds_warnings: bool,
    warnings: Mutex<Vec<String>>,
    /// Every message so far, if they are being recorded.
    transcript: Option<Mutex<String>>,
    /// What has been said so far, during [`once_each`](Self::once_each).
    repeats: Mutex<Option<Repeats>>,
}

/// The messages of work that is done in parts. A message is known by the line of code that says it.
#[derive(Default)]
struct Repeats {
    said: HashSet<&'static Location<'static>>,
    /// The warnings that count something, each with its sum so far.
    counted: Vec<(&'static Location<'static>, usize, CountedWarning)>,
}

type CountedWarning = Box<dyn Fn(usize) -> String + Send>;

impl fmt::Debug for Repeats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.said.fmt(f)
    }
}

impl Ui {
    /// Creates a `Ui` that prints to standard error. The default one prints nothing.
    pub fn terminal() -> Self {
        Self {
            loud: true,
            ..Self::default()
        }
    }

    /// Creates a `Ui` that prints like this one, except for its warnings.
    pub fn holding_warnings(&self) -> Self {
        Self {
            loud: self.loud,
            holds_warnings: true,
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
    #[track_caller]
    pub fn say(&self, message: impl Display) {
        if !self.is_repeated(Location::caller()) {
            self.print(message);
        }
    }

    fn print(&self, message: impl Display) {
        if let Some(Ok(mut transcript)) = self.transcript.as_ref().map(Mutex::lock) {
            *transcript += &format!("{message}\n");
        }
        if self.loud {
            // A closed standard error is no reason to stop.
            let _ = writeln!(io::stderr(), "{message}");
        }
    }

    /// Says something that may make the results worse than they look.
    #[track_caller]
    pub fn warn(&self, message: impl Display) {
        if self.is_repeated(Location::caller()) {
            return;
        }
        if !self.holds_warnings {
            self.print(format_args!("warning: {message}"));
        }
        if let Ok(mut warnings) = self.warnings.lock() {
            warnings.push(message.to_string());
        }
    }

    /// Warns of a `number` of things. `message` is given their sum over all parts of the work.
    #[track_caller]
    pub fn warn_of(&self, number: usize, message: impl Fn(usize) -> String + Send + 'static) {
        let site = Location::caller();
        if let Ok(Some(Repeats { counted, .. })) = self.repeats.lock().as_deref_mut() {
            match counted.iter_mut().find(|(other, ..)| *other == site) {
                Some((_, sum, _)) => *sum += number,
                None => counted.push((site, number, Box::new(message))),
            }
            return;
        }
        self.warn(message(number));
    }

    /// Runs `work` that goes through its data in parts, and says each of its messages only once.
    /// Warnings that count something come at the end.
    pub fn once_each<T>(&self, work: impl FnOnce() -> T) -> T {
        let replace = |new| std::mem::replace(&mut *self.repeats.lock().ok()?, new);
        replace(Some(Repeats::default()));
        let result = work();
        for (_, sum, message) in replace(None).unwrap_or_default().counted {
            self.warn(message(sum));
        }
        result
    }

    fn is_repeated(&self, site: &'static Location<'static>) -> bool {
        match self.repeats.lock().as_deref_mut() {
            Ok(Some(repeats)) => !repeats.said.insert(site),
            _ => false,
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

/// The flag `name` with a list of `values`, quoted so that it works when pasted into a shell.
pub fn flag(name: &str, values: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let values = values
        .into_iter()
        .map(|value| value.as_ref().replace(',', " "));
    let value = Vec::from_iter(values).join(",");
    // Without an equals sign, a value that starts with a dash passes for the next flag.
    let gap = if value.starts_with('-') { '=' } else { ' ' };
    match value.contains(['$', '`', '!', '"', '\\']) {
        true => format!("{name}{gap}'{}'", value.replace('\'', r"'\''")),
        false => format!("{name}{gap}\"{value}\""),
    }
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
