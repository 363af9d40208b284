//! A signal leaves no QEMU, no build and no temporary folder behind.

use crate::support::{Run, WAVES, beside_waves_model, command};
use host_train::device::{Board, Firmware};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

const HUP: i32 = 1;
const INT: i32 = 2;
const KILL: i32 = 9;
const TERM: i32 = 15;

/// The real QEMU with its core halted, so that it runs until something stops it.
const HALTED_QEMU: &str = r#"PATH=${PATH#*:} exec qemu-system-arm "$@" -S -pidfile "$PID_FILE""#;
/// A build whose compiler does not end by itself.
const ENDLESS_CARGO: &str = r#"sleep 600 & echo $$ $! >"$PID_FILE"; wait"#;

/// What `attempt` gives, once it gives something. The deadline only turns a hang into a failure.
fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(50);
    while Instant::now() < deadline {
        match attempt() {
            None => thread::sleep(Duration::from_millis(5)),
            found => return found,
        }
    }
    None
}

fn send(signal: i32, target: &str) {
    Run::of(Command::new("sh").args(["-c", &format!("kill -{signal} {target}")])).succeeds();
}

/// Fails unless the process `id` ends. A zombie has ended.
fn check_ends(id: &str, case: &str) {
    let stat = || fs::read_to_string(format!("/proc/{id}/stat")).ok();
    if eventually(|| {
        stat()
            .is_none_or(|stat| stat.contains(") Z "))
            .then_some(())
    })
    .is_none()
    {
        send(KILL, id);
        panic!("{case} left the process {id} running");
    }
}

/// A folder with a model, its data, the `link` program, and `script` as `bin/PROGRAM`.
fn prepare(name: &str, program: &str, script: &str) -> PathBuf {
    let folder = beside_waves_model(name);
    fs::copy(WAVES.join("test/slow-0.csv"), folder.join("log.csv")).unwrap();
    let elf = Firmware::new(Board::default()).link().unwrap();
    fs::copy(elf, folder.join("link")).unwrap();
    for name in ["bin", "tmp"] {
        fs::create_dir(folder.join(name)).unwrap();
    }
    // A shell writes the script: a file that this process had open for writing could still be open
    // in another test's fork, and then could not be run.
    let path = folder.join("bin").join(program);
    let text = format!("#!/bin/sh\n{script}");
    let write = ["-c", r#"printf '%s\n' "$0" >"$1""#, &text];
    Run::of(Command::new("sh").args(write).arg(&path)).succeeds();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    folder
}

/// Runs `line`, and sends it `signal` once the script has started. Checks that the signal ended it,
/// and the script's processes too.
fn interrupt(folder: &Path, line: &str, signal: i32, to_group: bool) {
    let case = format!("signal {signal} to `{line}` (to its group: {to_group})");
    let pid_file = folder.join("pids");
    fs::write(&pid_file, "").unwrap();
    let path = format!("{}/bin:{}", folder.display(), env::var("PATH").unwrap());
    let mut child = command(folder, line)
        .env("PATH", path)
        .env("PID_FILE", &pid_file)
        .env("TMPDIR", folder.join("tmp"))
        .stdout(Stdio::null())
        .stderr(fs::File::create(folder.join("errors")).unwrap())
        .process_group(0)
        .spawn()
        .unwrap();
    let ids = eventually(|| (fs::read_to_string(&pid_file).ok()).filter(|ids| ids.ends_with('\n')));
    let sign = if to_group { "-" } else { "" };
    send(signal, &format!("{sign}{}", child.id()));
    let status = child.wait().unwrap();
    let errors = fs::read_to_string(folder.join("errors")).unwrap();
    let ids = ids.unwrap_or_else(|| panic!("{case} started nothing: {errors}"));
    ids.split_whitespace().for_each(|id| check_ends(id, &case));
    assert_eq!(status.signal(), Some(signal), "{case}: {status}, {errors}");
    assert!(!errors.contains("error"), "{case}: {errors}");
}

fn check_every_signal(folder: &Path, line: &str) {
    for signal in [HUP, INT, TERM] {
        for to_group in [false, true] {
            interrupt(folder, line, signal, to_group);
            let left = Vec::from_iter(fs::read_dir(folder.join("tmp")).unwrap());
            assert!(left.is_empty(), "signal {signal} to `{line}` left {left:?}");
        }
    }
}

const EMULATIONS: [&str; 3] = [
    "emulate link --model model.credal",
    "emulate link --sensor",
    "verify model.credal log.csv --firmware link",
];

#[test]
fn a_signal_stops_qemu_and_removes_its_folder() {
    let folder = prepare("signal-qemu", "qemu-system-arm", HALTED_QEMU);
    for line in EMULATIONS {
        check_every_signal(&folder, line);
    }
}

#[test]
fn a_signal_stops_the_build_and_its_compilers() {
    let folder = prepare("signal-cargo", "cargo", ENDLESS_CARGO);
    check_every_signal(&folder, "verify model.credal log.csv");
}

#[test]
fn qemu_does_not_outlive_a_killed_command() {
    let folder = prepare("signal-kill", "qemu-system-arm", HALTED_QEMU);
    for line in EMULATIONS {
        interrupt(&folder, line, KILL, false);
    }
}
