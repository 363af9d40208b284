//! Teaches a sensor application over the link.

use super::Port;
use crate::dataset::spelt_like;
use crate::support::ui::{Ui, list};
use anyhow::{Context, Result, bail, ensure};
use credal_nostd::Model;
use credal_nostd::link::{Enrolled, Request, Response, Step};
use std::thread;
use std::time::Duration;

/// Takes one `step` on the device, and returns what it then says of its enrolment.
pub fn take(port: &mut Port, step: Step) -> Result<Enrolled> {
    match port.ask(&Request::EnrolSensor(step))?[..] {
        [Response::Enrolled(enrolled)] => Ok(enrolled),
        _ => bail!("the device did not say what it has learnt"),
    }
}

/// Makes the device forget all that it has learnt.
pub fn clear(port: &mut Port) -> Result<Enrolled> {
    take(port, Step::Clear)
}

/// Gives the device a lesson of the class `name`. Returns that class's index, the number of windows
/// that it has at least learnt from, and what the device then holds.
pub fn teach(
    port: &mut Port,
    model: &Model<'_>,
    name: &str,
    duration: Duration,
    ui: &Ui,
) -> Result<(usize, u16, Enrolled)> {
    let classes = usize::from(take(port, Step::Ask)?.classes);
    let name = spelt_like(model.labels(), name);
    let added = name
        .parse()
        .ok()
        .filter(|class| (model.classes()..classes).contains(class));
    let class = (model.labels().position(|label| label == name))
        .or((name == "new").then_some(classes))
        .or(added)
        .with_context(|| {
            format!(
                "{name:?} is not `new`, the number of a class that the device has added, or one of {}",
                list(model.labels())
            )
        })?;
    take(
        port,
        Step::Begin {
            class: class as u16,
        },
    )?;
    ui.say(format_args!("Learning for {} s", duration.as_secs_f64()));
    thread::sleep(duration);
    let windows = take(port, Step::Ask)?.lesson_windows;
    let enrolled = take(port, Step::Finish)?;
    let windows =
        windows.context("the lesson was cut short, by a reset of the device or by its buttons")?;
    ensure!(
        windows > 0,
        "the device had no window to learn from; check its sensor, and give it more --seconds"
    );
    Ok((class, windows, enrolled))
}
