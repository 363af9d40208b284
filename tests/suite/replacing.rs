//! Outputs replace only what `host-train` wrote.

use crate::support::{beside_waves_model, folder, images, logs, npy, run};
use std::fs;

#[test]
fn a_users_file_is_kept_unless_forced_and_our_own_is_replaced() {
    let folder = beside_waves_model("replacing");
    logs::waves(&folder.join("data"), 3, 7);
    let train = "train data --members 1 --epochs 1 --coverage 1";
    let export = "export model.credal --format";
    let array = npy::bytes(npy::F64, [2, 2, 2], |_| 1.0);
    for (index, (line, name)) in [
        (format!("{export} rust --out DIR"), "model.rs"),
        (format!("{export} c --out DIR"), "model.h"),
        (format!("{export} c --out DIR"), "model.c"),
        (
            format!("{export} tflite --data data --out DIR"),
            "model.tflite",
        ),
        (
            "calibrate model.credal data --out DIR/notes.csv".into(),
            "notes.csv",
        ),
        (
            "predict model.credal data --logits-out DIR/x.npy".into(),
            "x.npy",
        ),
        (format!("{train} --out DIR"), "report.html"),
        (format!("{train} --out DIR"), "report.json"),
        (format!("{train} --out DIR"), "members.safetensors"),
        ("paper coin --quick --out DIR".into(), "coin.csv"),
        ("paper coin --quick --out DIR".into(), "coin.svg"),
    ]
    .into_iter()
    .enumerate()
    {
        let line = line.replace("DIR", &index.to_string());
        let out = folder.join(index.to_string());
        fs::create_dir(&out).unwrap();
        fs::write(out.join(name), &array).unwrap();
        run(&folder, &line).fails(&[name, "--force"]);
        assert_eq!(fs::read(out.join(name)).unwrap(), array);
        assert_eq!(fs::read_dir(&out).unwrap().count(), 1);
        run(&folder, &format!("{line} --force")).succeeds();
        assert_ne!(fs::read(out.join(name)).unwrap(), array);
        run(&folder, &line).succeeds();
    }
    fs::copy(folder.join("model.credal"), folder.join("other.credal")).unwrap();
    run(
        &folder,
        "predict model.credal data --logits-out other.credal",
    )
    .fails(&["--force"]);
}

#[test]
fn a_users_file_in_a_runs_folder_is_kept_unless_forced() {
    let folder = folder("replacing-runs");
    images::sets(&folder);
    let flags =
        "--network mlp --members 2 --runs 1 --quick --data-dir . --cache-dir cache --offline";
    for (experiment, name) in [
        ("arc", "model.credal"),
        ("arc", "members.safetensors"),
        ("arc", "logits-fashion-mnist.npy"),
        ("ood", "logits-kmnist.npy"),
    ] {
        let run_folder = folder.join(format!("out-{name}/ensemble/run-0"));
        let file = run_folder.join(name);
        fs::create_dir_all(&run_folder).unwrap();
        fs::write(&file, "notes").unwrap();
        let line = format!("paper {experiment} {flags} --out out-{name}");
        run(&folder, &line).fails(&[name, "--force"]);
        assert_eq!(fs::read(&file).unwrap(), b"notes");
        assert_eq!(fs::read_dir(&run_folder).unwrap().count(), 1);
        run(&folder, &format!("{line} --force")).succeeds();
        assert_ne!(fs::read(&file).unwrap(), b"notes");
        run(&folder, &line).succeeds();
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_written_is_refused_before_the_data_is_read() {
    // Not even root can write there.
    run(&folder("unwritable"), "train missing.csv --out /proc/out")
        .fails(&["cannot write /proc/out"]);
}
