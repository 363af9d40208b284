//! Refusals name the file, the line and the cause, and damage nothing.

use crate::support::{HOST_TRAIN, Run, WAVES, beside_waves_model, folder, logs, run};
use std::fs;
use std::process::Command;

#[test]
fn a_table_that_cannot_be_learnt_from_is_refused_and_nothing_is_written() {
    let folder = folder("bad-tables");
    let cases: [(&[u8], &[&str]); _] = [
        (
            b"a,b,label\n1,oops,x\n3,?,y\n1,2,x\n3,4,y\n",
            &["line 2", "\"oops\""],
        ),
        (b"1,2,3\n4,5,6\n", &["no header", "--label"]),
        (b"a,b,kind\n1,2,3\n", &["--label"]),
        (b"a,b,label\n1,2,x\n3,4,x\n", &["at least two"]),
        (b"a,group,label\n1,me,x\n3,me,y\n", &["one group"]),
    ];
    for (text, words) in cases {
        fs::write(folder.join("t.csv"), text).unwrap();
        run(&folder, "train t.csv --out out")
            .fails(words)
            .says(&["t.csv"]);
        assert!(!folder.join("out").exists());
    }
}

#[test]
fn bad_flags_and_paths_are_refused_and_the_earlier_model_stays() {
    let model = || fs::read(WAVES.join("out/model.credal")).unwrap();
    let before = model();
    for (flags, words) in [
        ("--label nope", &["no column \"nope\"", "\"tiny\""][..]),
        ("--group nope", &["no column \"nope\""]),
        ("--window 400", &["400 samples", "has 320"]),
        ("--window 0", &["--window"]),
        ("--members 65", &["1..=64"]),
        ("--coverage 80", &["such as 0.8"]),
        ("--false-alarms NaN", &["such as 0.01"]),
        ("--test nowhere", &["cannot read nowhere"]),
    ] {
        run(&WAVES, &format!("train train --out out {flags}")).fails(words);
    }
    run(&WAVES, "train train --out out/model.credal").fails(&["not a folder"]);
    run(&WAVES, "train out --out out").fails(&["no other layout of JSON"]);
    run(
        &WAVES,
        "predict out/model.credal test --logits-out out/model.credal",
    )
    .fails(&["is an input"]);
    run(
        &WAVES,
        "predict out/model.credal test --logits-out test/fast-0.csv",
    )
    .fails(&["is an input"]);
    assert!(before == model());
}

#[test]
fn a_write_that_fails_part_way_replaces_nothing() {
    let folder = folder("blocked");
    fs::write(folder.join("t.csv"), logs::table(&["a", "b"], 40, 0.5, 0)).unwrap();
    fs::create_dir_all(folder.join("out/model.credal")).unwrap();
    fs::write(folder.join("out/report.json"), "earlier").unwrap();
    run(&folder, "train t.csv --epochs 1 --coverage 0.8 --out out")
        .fails(&["cannot write out/model.credal"]);
    assert_eq!(
        fs::read_to_string(folder.join("out/report.json")).unwrap(),
        "earlier"
    );
    assert_eq!(fs::read_dir(folder.join("out")).unwrap().count(), 2);
}

/// A limit on a file's size kills the process part-way, or with that signal ignored fails the write
/// as a full disk does.
#[test]
fn a_kill_or_a_full_disk_leaves_the_earlier_outputs_whole() {
    let folder = folder("full-disk");
    fs::write(folder.join("t.csv"), logs::table(&["a", "b"], 80, 0.5, 0)).unwrap();
    run(&folder, "train t.csv --epochs 1 --coverage 0.8 --out out").succeeds();
    let names = [
        "members.safetensors",
        "report.json",
        "report.html",
        "model.credal",
    ];
    let outputs = || names.map(|name| fs::read(folder.join("out").join(name)).unwrap());
    let before = outputs();
    for (trap, code) in [("trap '' XFSZ;", Some(1)), ("", None)] {
        // The first two files fit, and the page does not.
        let script = format!(
            "{trap} ulimit -f 16; exec \"$0\" train t.csv --epochs 1 --members 1 --hidden 4 --coverage 0.8 --out out"
        );
        let failed = Run::of(
            Command::new("sh")
                .args(["-c", &script, HOST_TRAIN])
                .current_dir(&folder),
        );
        assert_eq!(failed.code, code, "{failed:?}");
        if code.is_some() {
            failed.says(&["cannot write out/report.html"]);
            assert_eq!(
                fs::read_dir(folder.join("out")).unwrap().count(),
                names.len()
            );
        }
        assert!(outputs() == before);
    }
}

#[test]
fn each_limit_is_refused_before_any_training() {
    let folder = folder("limits");
    let line = |cell: fn(usize) -> String| Vec::from_iter((0..4097).map(cell)).join(",");
    fs::write(
        folder.join("wide.csv"),
        format!(
            "{},label\n{},a\n",
            line(|n| format!("c{n}")),
            line(|n| n.to_string())
        ),
    )
    .unwrap();
    let rows = String::from_iter((0..4097).map(|n| format!("{},c{n}\n", n % 9)));
    fs::write(folder.join("classes.csv"), format!("a,label\n{rows}")).unwrap();
    fs::File::create(folder.join("huge.csv"))
        .unwrap()
        .set_len((2 << 30) + 1)
        .unwrap();
    for (flags, words) in [
        ("wide.csv", ["4096 channels", "4097"]),
        ("classes.csv", ["4096", "4097 classes"]),
        ("huge.csv", ["huge.csv", "2 GiB"]),
        ("wide.csv --window 16385", ["--window", "16384"]),
        ("wide.csv --members 65", ["--members", "64"]),
    ] {
        assert!(
            !run(&folder, &format!("train {flags} --out out"))
                .fails(&words)
                .err
                .contains("Training")
        );
    }
    fs::remove_file(folder.join("huge.csv")).unwrap();
}

#[test]
fn a_bad_model_file_is_refused() {
    let folder = beside_waves_model("bad-models");
    let good = fs::read(folder.join("model.credal")).unwrap();
    let changed = |index: usize| [&good[..index], &[good[index] ^ 4], &good[index + 1..]].concat();
    for (bytes, cause) in [
        (good[..good.len() / 2].to_vec(), "truncated"),
        (changed(900), "damaged"),
        ([&good[..], b"\n"].concat(), "damaged"),
        (changed(4), "newer release"),
        (b"a,b\n".to_vec(), "not a .credal"),
    ] {
        fs::write(folder.join("bad.credal"), bytes).unwrap();
        run(&folder, "inspect bad.credal").fails(&["bad.credal", cause]);
    }
}

#[test]
fn a_mistyped_label_is_located_and_does_not_shrink_the_window() {
    let folder = folder("mistyped");
    logs::waves(&folder, 3, 0);
    let text = fs::read_to_string(folder.join("slow-1.csv")).unwrap();
    fs::write(
        folder.join("slow-1.csv"),
        format!("{}\n", &text[..text.len() - 2]),
    )
    .unwrap();
    run(&folder, "train . --out out").fails(&[
        "\"slo\"",
        "data row 320 of slow-1.csv",
        "128 samples",
    ]);
}

#[test]
fn what_would_flatter_or_mislead_gets_a_warning() {
    let folder = folder("warnings");
    let rows =
        (0..90).map(|row| format!("{row},{},{}\n", row % 3, ["Walk", "walk", "run"][row % 3]));
    fs::write(
        folder.join("t.csv"),
        "seq,u,label\n".to_owned() + &String::from_iter(rows),
    )
    .unwrap();
    let line = "train t.csv --channels seq,u --test t.csv --epochs 1 --coverage 0.8 --out out";
    run(&folder, line)
        .succeeds()
        .says(&["\"Walk\" and \"walk\"", "test data shares 90 rows"]);
    fs::write(folder.join("new.csv"), "seq,u\n1,1\n1,1.5\n").unwrap();
    run(&folder, "predict out/model.credal new.csv")
        .succeeds()
        .says(&["rounds 1.5 at data row 2"]);
}

#[test]
fn predict_holds_data_to_the_models_rate_and_channels() {
    let folder = beside_waves_model("rates");
    let rows = logs::rows(&logs::wave(5.0, 90, &mut logs::random(0)), "x", 0, 10);
    fs::write(folder.join("fast.csv"), format!("{}\n{rows}", logs::HEADER)).unwrap();
    run(&folder, "predict model.credal fast.csv").fails(&["100 Hz", "model's is 50 Hz"]);
    fs::write(folder.join("a.csv"), "tiny,large,label\n1,2,x\n").unwrap();
    run(&folder, "predict model.credal a.csv").fails(&["a.csv, line 1", "no column \"fixed\""]);
}
