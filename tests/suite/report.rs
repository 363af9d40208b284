//! Tests of `report.html`, and of users' text in all that is written.

use crate::support::{DEMO, folder, logs, number, read_json, run};
use std::fs;

/// The cells of the table row that starts with `name`, below the heading `title`.
fn row(page: &str, title: &str, name: &str) -> Vec<String> {
    let section = page.split_once(&format!("<h2>{title}</h2>")).unwrap().1;
    let row = section
        .split_once(&format!("<tr><th>{name}</th>"))
        .unwrap()
        .1;
    let cells = row.split_once("</tr>").unwrap().0.split_terminator("</td>");
    cells
        .map(|cell| cell.split_once('>').unwrap().1.into())
        .collect()
}

#[test]
fn the_page_opens_with_the_answer_and_agrees_with_predict() {
    let page = fs::read_to_string(DEMO.0.join("report.html")).unwrap();
    let test = &read_json(DEMO.0.join("report.json"))["test"];
    let [coverage, error] = ["coverage", "error_accepted"].map(|key| 100.0 * number(&test[key]));
    let answer = format!(
        "<body><h1>The model accepts {coverage:.1}% of the windows, and {error:.1}% of those are wrong (estimated, not certified); it takes"
    );
    assert!(page.contains(&answer), "{answer}");
    // There are two charts, and an example of each of seven classes.
    assert_eq!(page.matches("<svg").count(), 2 + 7);
    for outside in ["<script", "src=", "href=", "url(", "NaN"] {
        assert!(!page.contains(outside), "{outside}");
    }

    let rows = run(&DEMO.0, "predict model.credal test").rows();
    let answer = |row: &std::collections::HashMap<String, String>| match &*row["verdict"] {
        "accept" => row["class"].clone(),
        reason => reason.into(),
    };
    let columns = "ABD ER FEL IR PEN ROW TRAP bad-input unfamiliar disagreement ambiguous";
    for label in columns.split(' ').take(7) {
        let count = |column| match rows
            .iter()
            .filter(|row| row["label"] == label && answer(row) == column)
            .count()
        {
            0 => "·".to_owned(),
            count => count.to_string(),
        };
        assert_eq!(
            row(&page, "Answers and abstentions", label),
            Vec::from_iter(columns.split(' ').map(count))
        );
    }
    let wearer = rows
        .iter()
        .filter(|row| row["source"].starts_with("09"))
        .count();
    assert_eq!(row(&page, "By group", "9")[0], wearer.to_string());
    // A decision comes every 64 samples at 50 Hz.
    let wrong = rows
        .iter()
        .filter(|row| row["verdict"] == "accept" && row["class"] != row["label"])
        .count();
    let hourly = format!("{:.1}", wrong as f64 / (rows.len() as f64 * 1.28 / 3600.0));
    assert_eq!(
        row(&page, "False alarms", "a wrong answer accepted")[..2],
        [wrong.to_string(), hourly]
    );
}

#[test]
fn the_answer_says_what_is_certified_unmet_or_within_a_budget() {
    let folder = folder("answers");
    fs::write(
        folder.join("t.csv"),
        logs::table(&["2", "10", "7", "30"], 1200, 1.1, 0),
    )
    .unwrap();
    let page = |flags: &str, path: &str| {
        run(
            &folder,
            &format!("train t.csv --epochs 5 {flags} --out out"),
        );
        fs::read_to_string(folder.join(path).join("report.html")).unwrap()
    };
    let certified = page("--max-error 0.1 --certify --flash 64K", "out");
    assert!(
        certified.contains("certified at 95% confidence)")
            && certified.contains("it fits the budget")
    );
    assert!(
        certified.contains("<th>2</th><th>7</th><th>10</th><th>30</th>")
            && certified.contains("in 1,000 rows")
    );
    fs::write(
        folder.join("turned.csv"),
        logs::table(&["30", "7", "10", "2"], 200, 1.1, 1),
    )
    .unwrap();
    let refuted = page("--max-error 0.1 --certify --test turned.csv", "out");
    assert!(
        refuted.contains("(above the calibration's bound of at most 10%")
            && refuted.contains("Warning: on the test data")
    );
    assert!(page("--max-error 0.0001 --certify", "out/unmet").contains("the target was not met"));
}

#[test]
fn labels_and_file_names_stay_text() {
    let folder = folder("markup");
    let labels = [
        "</svg><script>x()</script>",
        "=cmd|'/c calc'!A1",
        "-1",
        "\"grün\" & co",
    ];
    fs::create_dir(folder.join("data")).unwrap();
    for (index, take) in (0..4).flat_map(|index| (0..3).map(move |take| (index, take))) {
        let wave = logs::wave(2.0 + 4.0 * index as f64, 200, &mut logs::random(take));
        let label = format!("\"{}\"", labels[index].replace('"', "\"\""));
        fs::write(
            folder.join(format!("data/@<img>{index}{take}.csv")),
            logs::log(&wave, &label),
        )
        .unwrap();
    }
    run(&folder, "train data --epochs 1 --coverage 0.8 --out out").succeeds();
    let page = fs::read_to_string(folder.join("out/report.html")).unwrap();
    assert!(!page.contains("<script") && !page.contains("<img"));
    for text in [
        "&lt;/svg&gt;&lt;script&gt;",
        "@&lt;img&gt;",
        "&quot;grün&quot; &amp; co",
    ] {
        assert!(page.contains(text), "{text}");
    }

    let rows = run(
        &folder,
        "select out/model.credal data --top 99 --out picked",
    )
    .rows();
    let found = std::collections::BTreeSet::from_iter(rows.iter().map(|row| &*row["label"]));
    assert_eq!(
        found,
        [labels[0], "'=cmd|'/c calc'!A1", "-1", labels[3]].into()
    );
    assert!(
        rows.iter()
            .all(|row| row["source"].starts_with("'@<img>") && !row["class"].starts_with('='))
    );
    let saved = fs::read_dir(folder.join("picked"))
        .unwrap()
        .map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap());
    assert!(!String::from_iter(saved).contains(",=cmd"));
    let again = run(&folder, "evaluate out/model.credal picked").succeeds();
    assert!(!again.err.contains("no class"), "{}", again.err);
}
