//! `score`, and the reference values on the host and on the emulated board.

use crate::support::npy::{self, Layout};
use crate::support::{Run, folder, run};
use benches::reference::{self, MeasureValues, Reference};
use host_train::device::{Board, Firmware};
use std::fs;

/// Compares `found` with a reference case. A hull's value may be low by the width of its bracket,
/// which must be narrow.
fn check(case: &Reference, found: &MeasureValues) {
    for (name, error) in case.errors(found) {
        let gap = name
            .strip_suffix("au_upper_hull")
            .map_or(0.0, |loss| found[&format!("{loss}hull_gap")]);
        assert!(
            error <= 1e-5 + gap && gap < 1e-4,
            "{} {name}: {} for {}, gap {gap}",
            case.name,
            found[name],
            case.expected[name]
        );
    }
}

fn numbers(run: Run) -> Vec<MeasureValues> {
    let row = |row: std::collections::HashMap<String, String>| {
        row.into_iter()
            .map(|(name, cell)| (name, cell.parse().unwrap()))
            .collect()
    };
    run.rows().into_iter().map(row).collect()
}

#[test]
fn score_matches_every_reference_case() {
    let folder = folder("score");
    let mut cases = reference::cases().unwrap();
    cases.sort_by_key(|case| case.members[0].len());
    let mut checked = 0;
    for cases in cases.chunk_by(|a, b| a.members[0].len() == b.members[0].len()) {
        let mut text = "input,member".to_owned();
        text.extend((0..cases[0].members[0].len()).map(|class| format!(",p{class}")));
        for (input, case) in cases.iter().enumerate() {
            for (member, p) in case.members.iter().enumerate() {
                text += &format!("\n{input},{member}");
                text.extend(p.iter().map(|&p| format!(",{:e}", f64::from(p))));
            }
        }
        fs::write(folder.join("p.csv"), text).unwrap();
        for (case, found) in cases
            .iter()
            .zip(numbers(run(&folder, "score p.csv --measures all")))
        {
            check(case, &found);
            let entropy = case.expected["log_au_upper_hull"];
            assert!(
                (found["upper_entropy_less_hartley"] - (entropy - case.expected["hartley"])).abs()
                    < 1e-4
            );
            assert!(
                (found["upper_entropy_less_lower"] - (entropy - case.expected["log_au_lower"]))
                    .abs()
                    < 1e-4
            );
            checked += 1;
        }
    }
    assert_eq!(checked, 150);
}

#[test]
fn the_emulated_board_matches_every_reference_case_with_either_logarithm() {
    let cases = reference::cases().unwrap();
    for features in ["", "micromath"] {
        let found = reference::on_device(
            &Firmware {
                features,
                ..Firmware::new(Board::default())
            },
            &cases,
        )
        .unwrap();
        assert_eq!(found.len(), 150);
        cases
            .iter()
            .zip(&found)
            .for_each(|(case, found)| check(case, found));
    }
}

/// Logits that differ at every place, and are exact in `f32`.
fn logit([input, member, class]: [usize; 3]) -> f64 {
    ((input * 7 + member * 131 + class * class * 29 + input * class) % 97) as f64 / 16.0
}

#[test]
fn every_layout_of_an_array_gives_the_same_rows() {
    let folder = folder("layouts");
    let score = |descr, fortran| {
        // The array is long enough to be read in more than one block.
        fs::write(
            folder.join("a.npy"),
            npy::bytes(Layout { descr, fortran }, [23_000, 3, 4], logit),
        )
        .unwrap();
        run(&folder, "score a.npy --logits --measures losses")
            .succeeds()
            .out
    };
    let plain = score("<f4", false);
    assert_eq!(plain.lines().count(), 23_001);
    for (descr, fortran) in [("<f4", true), ("<f8", false), (">f8", true), (">f4", false)] {
        assert!(score(descr, fortran) == plain, "{descr} {fortran}");
    }
}

#[test]
fn a_thousand_classes_are_scored_but_for_the_exponential_measures() {
    let folder = folder("thousand");
    fs::write(
        folder.join("a.npy"),
        npy::bytes(npy::F64, [3, 70, 1000], logit),
    )
    .unwrap();
    for (input, row) in numbers(run(&folder, "score a.npy --logits"))
        .iter()
        .enumerate()
    {
        let members = (0..70)
            .map(|member| Vec::from_iter((0..1000).map(|class| logit([input, member, class]))));
        let set =
            host_train::evaluate::reference::ReferenceSet::from_logits(&Vec::from_iter(members));
        for &loss in credal_nostd::Loss::ALL {
            let exact = set.uncertainty(loss);
            let prefix = loss.name().replace('-', "_");
            let value = |name| row[&format!("{prefix}_{name}")];
            assert!(
                (value("eu") - exact.epistemic).abs() < 1e-4
                    && (value("au_upper") - exact.upper).abs() < 1e-4
            );
            assert!(
                value("au_upper_hull") > value("au_upper") && value("hull_gap") < 1e-3,
                "{row:?}"
            );
        }
    }
    let refusal =
        run(&folder, "score a.npy --logits --measures all").fails(&["1000 classes", "at most 20"]);
    assert_eq!(refusal.out, "");
}

#[test]
fn wide_floats_keep_their_vote_and_their_tiny_probabilities() {
    let folder = folder("wide-floats");
    let text =
        "input,member,p0,p1\n0,a,0.4999999999,0.5000000001\n0,b,1,0\n1,a,1,1e-60\n1,b,0.5,0.5\n";
    fs::write(folder.join("p.csv"), text).unwrap();
    let rows = numbers(run(&folder, "score p.csv"));
    assert_eq!(rows[0]["zero_one_eu"], 1.0);
    assert!((rows[1]["log_eu"] - (30.0 * 10_f64.log2() - 1.0)).abs() < 1e-3);
}

#[test]
fn an_abstention_can_name_its_classes() {
    let folder = folder("sets");
    fs::write(
        folder.join("p.csv"),
        "input,member,p0,p1,p2\nx,0,0.5,0.4,0.1\nx,1,0.3,0.2,0.5\n",
    )
    .unwrap();
    let row = &run(&folder, "score p.csv --measures sets,intervals").rows()[0];
    let cells = [
        "input",
        "class",
        "interval_set",
        "maximal_set",
        "p1_lower",
        "p1_upper",
    ]
    .map(|name| &row[name]);
    assert_eq!(cells, ["x", "0", "0 1 2", "0 2", "0.200000", "0.400000"]);
}

#[test]
fn bad_outputs_are_refused_with_their_place() {
    let folder = folder("bad-outputs");
    let csv = |rows: &str| format!("input,member,p0,p1\n{rows}").into_bytes();
    let array = npy::bytes(npy::F64, [2, 2, 2], |[input, member, _]| {
        if input + member == 2 { f64::NAN } else { 0.5 }
    });
    for (name, bytes, words) in [
        (
            "a.csv",
            csv("0,0,0.5,0.5\n\n0,1,0.7,0.7\n"),
            &["line 4", "sum to 1", "--logits"][..],
        ),
        ("a.csv", csv("0,0,1.5,-0.5\n"), &["line 2", "negative"]),
        ("a.csv", csv("0,0,1,-1e-60\n"), &["line 2", "negative"]),
        ("a.csv", csv("0,0,nan,1\n"), &["line 2", "NaN"]),
        ("a.csv", csv("0,0,1,x\n"), &["line 2", "\"p1\""]),
        (
            "a.csv",
            csv("0,0,1,0\n1,0,1,0\n0,1,1,0\n"),
            &["line 4", "sort the rows"],
        ),
        ("a.csv", csv("0,0,1,0\n0,0,1,0\n"), &["line 3", "twice"]),
        ("a.csv", csv(""), &["no rows"]),
        (
            "a.csv",
            b"input,member,p0,p2\n".to_vec(),
            &["line 1", "header"],
        ),
        ("a.npy", array.clone(), &["input 1, member 1", "NaN"]),
        ("a.npy", array[..array.len() - 1].to_vec(), &["truncated"]),
        (
            "a.npy",
            npy::bytes(npy::F64, [4, 2], |_| 0.5),
            &["(inputs, members, classes)"],
        ),
        (
            "a.npy",
            npy::bytes(npy::F64, [4, 0, 2], |_| 0.5),
            &["empty"],
        ),
        (
            "a.npy",
            npy::bytes(npy::F64, [4, 2, 1], |_| 1.0),
            &["two classes"],
        ),
        (
            "a.npy",
            npy::bytes(npy::I64, [1, 1, 2], |_| 1.0),
            &["integers"],
        ),
        ("a.npy", b"hello".to_vec(), &["not a .npy"]),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
        run(&folder, &format!("score {name}"))
            .fails(words)
            .says(&[name]);
    }
}

#[test]
fn integer_logits_take_a_scale_for_each_member() {
    let folder = folder("integers");
    fs::write(
        folder.join("real.npy"),
        npy::bytes(npy::F64, [50, 2, 4], logit),
    )
    .unwrap();
    let steps = |index: [usize; 3]| logit(index) * [16.0, 64.0][index[1]] - 40.0;
    fs::write(
        folder.join("int.npy"),
        npy::bytes(npy::I64, [50, 2, 4], steps),
    )
    .unwrap();
    let real = numbers(run(&folder, "score real.npy --logits --measures losses"));
    let integer = numbers(run(
        &folder,
        "score int.npy --scale 0.0625,0.015625 --measures losses",
    ));
    assert_eq!(integer.len(), 50);
    for (real, integer) in real.iter().flatten().zip(integer.iter().flatten()) {
        assert!((real.1 - integer.1).abs() < 1e-5, "{real:?} {integer:?}");
    }
    run(&folder, "score int.npy --scale 1,1,1").fails(&["2 members but 3 scales"]);
    run(&folder, "score real.npy --scale 1").fails(&["whole numbers"]);
}
