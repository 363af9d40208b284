//! Edge Impulse's samples, and the `.ts` files of the UEA and UCR archives.

use super::{
    hertz, labels, lengths, like, load, load_saying, refuses_as, training, values, write_one,
};
use host_train::dataset::{ExpectedForm, Form};
use serde_json::json;

#[test]
fn an_edge_impulse_sample_needs_numbers_and_the_models_rate() {
    let sample = |last: f64, interval: u8| {
        let payload = json!({
            "interval_ms": interval,
            "sensors": [{"name": "accX"}, {"name": "accY"}],
            "values": [[1, 2], [last, last]],
        });
        write_one("impulse.json", json!({"payload": payload}).to_string())
    };
    let data = load(&sample(3.0, 20), &training(), ExpectedForm::Detect);
    assert_eq!(data.channels, ["accX", "accY"]);
    assert_eq!(values(&data), [1.0, 2.0, 3.0, 3.0]);
    assert_eq!(hertz(&data), Some(50.0));

    let (columns, form) = like(&data);
    let says = ["impulse.json: sample 1 lacks a finite number"];
    assert_eq!(
        values(&load_saying(&sample(f64::NAN, 20), &columns, form, &says)),
        [1.0, 2.0]
    );
    refuses_as(&sample(3.0, 10), &columns, form, &["100 Hz"]);
}

#[test]
fn even_series_are_windows_and_uneven_ones_are_a_stream() {
    let series = |lines: &str| {
        let header = "# waves\n@problemName W\n@timeStamps false\n@classLabel true a b\n@data\n";
        load(
            &write_one("series.ts", header.to_owned() + lines),
            &training(),
            ExpectedForm::Detect,
        )
    };
    let even = series("1,2:3,4:a\r\n5,6:7,8:b\r\n");
    assert_eq!(even.form, Form::Windows(2));
    assert_eq!(values(&even), [1.0, 3.0, 2.0, 4.0, 5.0, 7.0, 6.0, 8.0]);
    assert_eq!(labels(&even), ["a", "b"]);
    let uneven = series("1,2,3:4,5,6:a\r\n5,6:7,8:b\r\n");
    assert_eq!(uneven.form, Form::Stream);
    assert_eq!(lengths(&uneven), [3, 2]);

    let (columns, form) = like(&even);
    for (text, words) in [
        (
            "@classLabel true a\n@data\n1,?:2,3:a\n",
            ["line 3", "\"?\""],
        ),
        (
            "@classLabel true a\n@data\n1,2:a\n",
            ["line 3", "1 channels"],
        ),
        ("@timeStamps true\n", ["line 1", "time stamps"]),
    ] {
        refuses_as(&write_one("series.ts", text), &columns, form, &words);
    }
}
