//! `inspect` on data, the report's examples, and `predict` on more files than it holds at once.

use super::{assert_says, text, write};
use crate::support::{WAVES, beside_waves_model, logs, run};
use serde_json::json;
use std::fs;

#[test]
fn inspect_shows_what_would_be_read() {
    let log = |end: &str| {
        text("time_ms,x,y", 200, |row, x| {
            format!("{},{x},{}", 20 * row, -x)
        }) + end
    };
    let files = [
        ("ann-run", ""),
        ("ann-sit", ""),
        ("bo-run", "4000,0."),
        ("bo-sit", ""),
    ];
    let folder = write(
        "inspect",
        files.map(|(name, end)| (format!("data/{name}.csv"), log(end))),
    );
    let line = "inspect data --names {group}-{label}";
    let facts = run(&folder, &format!("{line} --json")).json();
    assert_eq!(
        (&facts["form"], &facts["rate_hz"]),
        (&json!("stream"), &json!(50.0))
    );
    assert_eq!(
        (&facts["channels"], &facts["groups"]),
        (&json!(["x", "y"]), &json!(["ann", "bo"]))
    );
    assert_eq!(
        facts["classes"][1],
        json!({"label": "sit", "recordings": 2, "samples": 400, "groups": 2})
    );
    assert_eq!(
        facts["recordings"][2],
        json!({"source": "bo-run.csv", "index": 0, "label": "run", "group": 1, "samples": 200})
    );
    assert_eq!(facts["problems"].as_array().unwrap().len(), 1);
    let words = [
        "50 Hz",
        "\"x\", \"y\"",
        "4 of 200 samples",
        "Problems",
        "bo-run.csv, line 202",
    ];
    assert_says(&run(&folder, line).succeeds().out, &words);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);

    let unlabelled = run(&folder, "inspect data/ann-run.csv").succeeds().out;
    assert_says(&unlabelled, &["no label", "no column holds the labels"]);
}

#[test]
fn the_report_draws_each_channel_of_an_example_of_each_class() {
    let page = fs::read_to_string(WAVES.join("out/report.html")).unwrap();
    let section = page.split_once("The data as it was read").unwrap().1;
    let section = section.split_once("</section>").unwrap().0;
    let figures = Vec::from_iter(section.split("<figure>").skip(1));
    let model = run(&WAVES, "inspect out/model.credal --json").json();
    let labels = model["classes"].as_array().unwrap();
    assert_eq!(figures.len(), labels.len());
    for (figure, label) in figures.iter().zip(labels) {
        assert_says(
            figure,
            &[
                &format!("<strong>{}</strong>", label.as_str().unwrap()),
                "data row",
            ],
        );
        assert_eq!(figure.matches("<polyline").count(), 3);
    }
}

#[test]
fn predict_in_parts_gives_each_files_own_rows_and_one_warning() {
    let folder = beside_waves_model("parts");
    let rows = logs::rows(&logs::wave(5.0, 4000, &mut logs::random(0)), "slow", 0, 20);
    // A long comment makes a file large, and costs no time.
    let log = format!(
        "{}\n{rows}# {}\n80000,0.",
        logs::HEADER,
        "-".repeat(900_000)
    );
    fs::create_dir(folder.join("many")).unwrap();
    for index in 10..26 {
        fs::write(folder.join(format!("many/{index}.csv")), &log).unwrap();
    }
    let one = run(&folder, "predict model.credal many/10.csv")
        .succeeds()
        .out;
    let all = run(&folder, "predict model.credal many --logits-out logits.npy").succeeds();
    let (header, rows) = one.split_once('\n').unwrap();
    let expected = (10..26).map(|index| rows.replace("10.csv", &format!("{index}.csv")));
    assert_eq!(
        all.out,
        format!("{header}\n{}", String::from_iter(expected))
    );
    assert_eq!(all.err.lines().count(), 1, "{}", all.err);
    assert_says(&all.err, &["16 damaged rows", "10.csv"]);
    let logits = crate::support::npy::read(&folder.join("logits.npy"));
    assert!(
        logits
            .chunks(logits.len() / 16)
            .all(|file| *file == logits[..file.len()])
    );
}
