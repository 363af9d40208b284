//! Labels, groups and splits that come from the names of files and folders.

use super::{assert_says, labels, like, load, load_saying, training, write};
use crate::support::logs;
use host_train::dataset::{ExpectedForm, Grouped, LabelSource};
use host_train::formats::{Columns, PresetSplit};
use host_train::support::ui::Ui;
use std::path::PathBuf;

/// Six logs of each class without a column of labels, at the paths that `path` makes of a label
/// and a number.
fn unlabelled(name: &str, path: impl Fn(&str, usize) -> String) -> PathBuf {
    let random = &mut logs::random(0);
    let mut files = Vec::new();
    for (label, hertz) in logs::CLASSES {
        for index in 0..6 {
            let log = logs::log(&logs::wave(hertz, 40, random), "");
            files.push((
                path(label, index),
                log.replace(",label", "").replace(",\n", "\n"),
            ));
        }
    }
    write(name, files)
}

#[test]
fn labels_come_from_folders_or_prefixes_and_the_other_folders_are_groups() {
    for (pattern, label_source, says, groups) in [
        ("LABEL/N.csv", None, "its folder", 18),
        (
            "LABEL/by-PLACE/N.csv",
            None,
            "\"by-0\", \"by-1\", \"by-2\" are the groups",
            3,
        ),
        ("LABEL_0N.tsv", None, "its prefix", 18),
        (
            "hallPLACE/LABEL.165N.csv",
            None,
            "\"hall2\" are the groups",
            3,
        ),
        (
            "hallPLACE/LABEL_xN.txt",
            Some(LabelSource::FirstWord),
            "are the groups",
            3,
        ),
    ] {
        let folder = unlabelled("names", |label, index| {
            pattern
                .replace("LABEL", label)
                .replace('N', &index.to_string())
                .replace("PLACE", &(index % 3).to_string())
        });
        let columns = Columns {
            label_source,
            ..training()
        };
        let data = load_saying(&folder, &columns, ExpectedForm::Detect, &[says]);
        assert_eq!(data.labels(), ["fast", "medium", "slow"], "{pattern}");
        for (recording, label) in data.recordings.iter().zip(labels(&data)) {
            assert!(recording.source.contains(label), "{pattern}");
        }

        let ui = Ui::recording();
        data.check_for_training(&ui);
        assert_says(&ui.transcript(), &["never change: \"fixed\""]);

        let (remembered, form) = like(&data);
        let again = load(&folder, &remembered, form);
        assert_eq!(labels(&again), labels(&data), "{pattern}");
        assert_eq!(
            [data, again].map(|data| Grouped::new(data).count()),
            [groups; 2],
            "{pattern}"
        );
    }
}

#[test]
fn parts_that_are_all_named_as_such_make_a_split_and_are_no_labels() {
    for (parts, spare) in [
        (["train", "val", "test"], Some("val")),
        (["Training", "Training", "valid"], None),
    ] {
        let folder = unlabelled("parts", |label, index| {
            format!("{}/{label}/{index}.csv", parts[index % 3])
        });
        let split = PresetSplit::detect(&folder).unwrap();
        assert_eq!(split.training, folder.join(parts[0]));
        assert_eq!(split.test, folder.join(parts[2]));
        assert_eq!(split.spare, spare.map(|name| folder.join(name)));

        let (remembered, form) = like(&load(&split.training, &training(), ExpectedForm::Detect));
        assert_eq!(
            load(&folder, &remembered, form).labels(),
            ["fast", "medium", "slow"]
        );
    }

    let table = logs::table(&["a", "b"], 80, 0.5, 0);
    let folder = write(
        "parts",
        ["train.csv", "test.csv"].map(|name| (name.into(), &table)),
    );
    assert_eq!(
        PresetSplit::detect(&folder).unwrap().test,
        folder.join("test.csv")
    );
}

#[test]
fn a_class_named_train_makes_no_split() {
    let classes = ["bus", "train", "walk"];
    let folder = unlabelled("vehicles", |label, index| {
        format!("{}/{label}/{index}.csv", classes[index % 3])
    });
    assert!(PresetSplit::detect(&folder).is_none());
    let says = ["its folder: \"bus\", \"train\", \"walk\""];
    assert_eq!(
        load_saying(&folder, &training(), ExpectedForm::Detect, &says).labels(),
        classes
    );
}

#[test]
fn names_from_macos_beside_typed_ones_give_the_same_classes_and_groups() {
    let folder = unlabelled("accented", |label, index| {
        let accent = ["\u{e9}", "e\u{301}"][index % 2];
        let person = ["ann", "bob"][index % 2];
        format!("{person}/{label}{accent}.{index}.csv")
    });
    let columns = Columns {
        label_source: Some(LabelSource::Prefix),
        ..training()
    };
    let words = ["\"ann\", \"bob\" are the groups"];
    let data = load_saying(&folder, &columns, ExpectedForm::Detect, &words);
    assert_eq!(data.labels(), ["fast\u{e9}", "medium\u{e9}", "slow\u{e9}"]);
}
