//! Time columns, their units, and `--rate`.

use super::{hertz, lengths, load, refuses, refuses_as, text, training, with, write_one};
use host_train::dataset::{ExpectedForm, Rate, ReadOptions, TimeUnit};
use host_train::formats::Columns;

/// A log whose column `name` rises by `step` from `start`, and skips ten steps after 120 rows.
fn log(name: &str, start: f64, step: f64) -> String {
    text(&format!("{name},x,label"), 200, |row, x| {
        let ticks = row + 10 * usize::from(row >= 120);
        format!("{},{x},a", start + step * ticks as f64)
    })
}

#[test]
fn a_rate_is_stated_only_if_one_unit_fits() {
    for (name, start, step, rate) in [
        ("time (min)", 0.0, 0.5, Some(0.03333)),
        ("Time (h)", 0.0, 0.01, Some(0.02778)),
        ("time", 0.0, 20.0, Some(50.0)),
        ("time", 0.0, 0.01, Some(100.0)),
        ("time", 1.7e9, 10.0, Some(0.1)),
        ("time", 1.7e12, 500.0, Some(2.0)),
        ("board_time_us", 0.0, 500.0, Some(2000.0)),
        ("time", 0.203481, 1.0, Some(1.0)),
        ("time", 0.0, 500.0, None),
        ("time", 0.0, 10.0, None),
        ("time", 0.0, 0.5, None),
        ("time", 2e9, 2500.0, None),
    ] {
        let path = write_one("units.csv", log(name, start, step));
        let data = load(&path, &training(), ExpectedForm::Detect);
        assert_eq!(hertz(&data), rate, "{name} from {start} by {step}");
        assert_eq!(
            data.reading.time_step,
            rate.is_none().then_some(step as f32)
        );
        assert_eq!(lengths(&data), [120, 80]);
    }
}

#[test]
fn a_flag_settles_the_unit_unless_the_file_contradicts_it() {
    let micro = with(ReadOptions {
        time_unit: Some(TimeUnit::Us),
        ..ReadOptions::default()
    });
    let rate = |hertz| Columns {
        rate: Some(hertz),
        ..training()
    };
    let path = write_one("flagged.csv", log("time", 0.0, 500.0));
    for columns in [&micro, &rate(2000.0)] {
        let data = load(&path, columns, ExpectedForm::Detect);
        assert_eq!((hertz(&data), data.reading.time_step), (Some(2000.0), None));
    }
    refuses(&path, &rate(50.0), &["2 Hz and not 50 Hz", "--time-unit"]);
    let path = write_one("flagged.csv", log("time_ms", 0.0, 500.0));
    refuses(&path, &micro, &["--time-unit contradicts"]);
    refuses(&path, &rate(2000.0), &["2000 Hz", "at most 8 times"]);
}

#[test]
fn a_clock_of_another_name_is_never_a_channel() {
    let path = write_one("other.csv", log("hostTime", 0.0, 20.0));
    let data = load(&path, &training(), ExpectedForm::Detect);
    assert_eq!(data.channels, ["x"]);
    assert_eq!(data.reading.time.as_deref(), Some("hostTime"));

    let path = write_one("other.csv", log("tijd", 0.0, 40.0));
    refuses(&path, &training(), &["--time \"tijd\""]);
    let named = with(ReadOptions {
        time: Some("tijd".into()),
        ..ReadOptions::default()
    });
    assert_eq!(
        hertz(&load(&path, &named, ExpectedForm::Detect)),
        Some(25.0)
    );

    // A model's channels are known, so the column that is left can only be the clock.
    let model = Columns {
        channels: Some(vec!["x".into()]),
        ..Columns::default()
    };
    let at = |hertz| {
        let guessed = false;
        ExpectedForm::Stream(Some(Rate { hertz, guessed }))
    };
    assert_eq!(lengths(&load(&path, &model, at(25.0))), [120, 80]);
    refuses_as(&path, &model, at(50.0), &["is 25 Hz"]);
}
