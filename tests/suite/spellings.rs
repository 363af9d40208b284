//! One log, as people and their programs save it.

use crate::support::{beside_waves_model, folder, logs, read_json, run};
use std::fs;

/// The rows of a clean log, without its header.
fn cells() -> Vec<Vec<String>> {
    let rows = logs::rows(&logs::wave(5.0, 130, &mut logs::random(3)), "médium", 0, 20);
    rows.lines()
        .map(|row| row.split(',').map(String::from).collect())
        .collect()
}

fn text(header: &str, row: impl Fn(&[String]) -> String) -> String {
    String::from_iter(
        [header.to_owned()]
            .into_iter()
            .chain(cells().iter().map(|cells| row(cells) + "\n")),
    )
}

fn timed(name: &str, spell: fn(f64) -> String) -> String {
    let header = format!("{name},tiny,large,fixed,label\n");
    text(&header, |row| {
        format!(
            "{},{}",
            spell(row[0].parse::<f64>().unwrap() / 1000.0),
            row[1..].join(",")
        )
    })
}

#[test]
fn every_spelling_gives_the_clean_files_result() {
    let folder = beside_waves_model("spellings");
    let clean = text(&format!("{}\n", logs::HEADER), |row| row.join(","));
    let german = clean.replace(',', ";").replace('.', ",");
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        Vec::from_iter(
            format!("\u{FEFF}{}", clean.replace(',', "\t"))
                .encode_utf16()
                .flat_map(unit),
        )
    };
    let texts = [
        german.clone(),
        format!(
            "sep=;\n{}",
            german.replace(";9", ";9.").replace(";8", ";8.")
        ),
        german.replace(';', "\t"),
        text("time_ms,tiny,large,fixed,label\n", |row| {
            format!("\"{}\"", row.join("\",\"").replace('.', ","))
        }),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")),
        clean.replace('\n', "\r"),
        clean.replace('\n', ",\n\n,,,,,\n"),
        clean.replace(',', " , "),
        format!("Logger 7, firmware 2.1\n\n{clean}"),
        format!("Bench test,,,,\nRate,50,,,\n,,,,\n{clean}"),
        format!("# made by savetxt\n# {clean}# end\n"),
        text("time_ms,tiny,large,fixed,label\nms,V,Pa,V,\n", |row| {
            row.join(",")
        }),
        text("", |row| row.join(",")),
        text("", |row| row[1..].join("\t")),
        text("LABEL,Fixed,TINY,Time (ms),large\n", |row| {
            [4, 3, 1, 0, 2].map(|at| &*row[at]).join(",")
        }),
        text(",time_ms,tiny,large,fixed,label\n", |row| {
            format!("7,{}", row.join(","))
        }),
        timed("Time [s]", |seconds| format!("{seconds:.2}")),
        timed("timeStamp", |seconds| {
            format!("{:.0}", 1.7e12 + seconds * 1e3)
        }),
        timed("time_us", |seconds| format!("{:.0}", seconds * 1e6)),
        timed("datetime", |seconds| {
            format!("2024-03-01T09:15:{seconds:06.3}Z")
        }),
        timed("Date,Uhrzeit", |seconds| {
            format!("01.03.2024,09:15:{seconds:06.3}")
        }),
        timed("when", |seconds| format!("3/1/2024 9:15:{seconds:05.2} PM")),
    ];
    let windows = Vec::from_iter(german.chars().map(|c| c as u8));
    let files = texts.map(String::into_bytes).into_iter().chain([
        windows,
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ]);
    let predict = |bytes: &[u8]| {
        fs::write(folder.join("log.csv"), bytes).unwrap();
        run(&folder, "predict model.credal log.csv")
    };
    let expected = predict(clean.as_bytes()).succeeds().out;
    assert!(expected.contains("log.csv,64,médium,medium"), "{expected}");
    for bytes in files {
        let found = predict(&bytes);
        let start = String::from_utf8_lossy(&bytes[..200]);
        assert!(
            found.out == expected && !found.err.contains("warning"),
            "{start}\n{found:?}"
        );
    }
    // The spelt times are read, and not just passed over.
    let slow = timed("when", |seconds| format!("09:15:{:06.3}", 2.0 * seconds));
    predict(slow.as_bytes()).fails(&["25 Hz"]);
}

#[test]
fn what_is_ambiguous_is_refused_and_a_flag_settles_it() {
    let folder = folder("ambiguous");
    let rows = String::from_iter((0..60).map(|row| {
        format!(
            "{}.{:03};{};{}\n",
            1 + row % 2,
            row * 37 % 100,
            row % 7,
            row % 2
        )
    }));
    fs::write(folder.join("t.csv"), format!("a;b;label\n{rows}")).unwrap();
    let train = |flags: &str| {
        run(
            &folder,
            &format!("train t.csv --epochs 1 --members 1 --out out {flags}"),
        )
    };
    let step = || {
        read_json(folder.join("out/report.json"))["model"]["channels"][0]["step"]
            .as_f64()
            .unwrap()
    };
    train("").fails(&["t.csv, line 2", "1 or 1000", "--decimal"]);
    train("--decimal comma").succeeds();
    assert_eq!(step(), 1.0);
    train("--decimal point").succeeds();
    assert!(step() < 0.01);

    fs::write(folder.join("t.csv"), rows.replace(';', ",")).unwrap();
    train("").fails(&["--label"]).says(&["there is no header"]);
    train("--label 3")
        .succeeds()
        .says(&["\"column1\", \"column2\""]);
    let rows = run(&folder, "predict out/model.credal t.csv").rows();
    assert_eq!((rows.len(), &*rows[1]["label"]), (60, "1"));
    fs::write(folder.join("t.csv"), "1,2,3,4\n5,6,7,8\n").unwrap();
    run(&folder, "predict out/model.credal t.csv").fails(&["no header", "4 columns", "--ignore"]);
}

#[test]
fn no_column_or_row_is_lost_without_a_word() {
    let folder = folder("lost-columns");
    let table = String::from_utf8(logs::table(&["a", "b"], 80, 0.5, 0)).unwrap();
    let write = |text: &str| fs::write(folder.join("t.csv"), text).unwrap();
    let train = |flags| {
        run(
            &folder,
            &format!("train t.csv --epochs 1 --coverage 0.8 --out out {flags}"),
        )
        .succeeds()
    };
    write(&format!(
        "{}# paused, battery low, resumed\n1,1,NaN\n",
        table.replace("u,v", "t,rh")
    ));
    train("").says(&["1 channel", "\"t\" hold times", "1 row without a label"]);
    train("--channels t,rh").says(&["2 channels", "2 classes"]);

    // Channels that numbers name, in another order.
    write(&table.replace("u,v", "410,435"));
    train("");
    let predict = |text| {
        write(text);
        run(&folder, "predict out/model.credal t.csv").rows()
    };
    let rows = predict("435,410\n0.1,1.1\n0.2,0.1\n");
    assert!(rows.len() == 2 && rows == predict("1.1,0.1\n0.1,0.2\n"));

    for (label, whole) in [("low", 3), ("high", 9)] {
        let rows = String::from_iter((0..40).map(|row| format!("{whole},{}\n", row * 37 % 100)));
        fs::create_dir_all(folder.join("one")).unwrap();
        fs::write(
            folder.join(format!("one/{label}.csv")),
            format!("Druck\n{rows}"),
        )
        .unwrap();
    }
    run(
        &folder,
        "train one --decimal comma --table --epochs 1 --out out",
    )
    .succeeds()
    .says(&["1 channel (\"Druck\")"]);
}
