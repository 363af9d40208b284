//! Each of our parsers with what follows it. None may panic, hang or swell on any bytes.

use super::archives::{workbook, zipped};
use credal_app::{Server, Unmetered};
use credal_nostd::link::{self, Decoder, MAX_FRAME, Packet, Request, Response};
use credal_nostd::tooling::{GraphRunner, OwnedMembers, OwnedModel};
use credal_nostd::{Classifier, Model, Seam, tooling};
use host_train::dataset::{ExpectedForm, Grouped};
use host_train::formats::outputs::{OutputReader, Values};
use host_train::formats::{self, Columns, PresetSplit};
use host_train::report::Facts;
use host_train::support::ui::Ui;
use host_train::tflite::{ImportedNetwork, NpuExport};
use std::fs;
use std::path::{Component, Path};

/// A valid model may ask for far more, which only slows the search.
const MOST_SCRATCH: usize = 1 << 17;

/// A parser, whose good inputs are in `seeds/NAME`.
pub struct FuzzTarget {
    /// Its name.
    pub name: &'static str,
    /// `None` if it refuses the bytes.
    pub run: fn(&[u8]) -> Option<()>,
}

macro_rules! targets {
    ($($name:literal => $run:expr,)*) => { [$(FuzzTarget { name: $name, run: $run }),*] };
}

/// All of them.
pub static TARGETS: [FuzzTarget; 13] = targets! {
    "model" => model,
    "link" => link,
    "tflite" => tflite,
    "csv" => |bytes| load("a.csv", bytes),
    "xlsx" => xlsx,
    "folder" => folder,
    "json" => |bytes| load("a.json", bytes).or_else(|| load("a.cbor", bytes)),
    "wav" => |bytes| load("a.wav", bytes),
    "ts" => |bytes| load("a.ts", bytes),
    "npy" => npy,
    "idx" => |bytes| load("a.idx", bytes),
    "labels" => labels,
    "outputs" => outputs,
};

/// As it is, and then behind a valid checksum.
fn model(bytes: &[u8]) -> Option<()> {
    _ = Model::parse(bytes);
    let mut file = bytes.to_vec();
    tooling::reseal(&mut file);
    let model = Model::parse(&file)
        .ok()
        .filter(|model| model.scratch_bytes() <= MOST_SCRATCH)?;
    if let Ok(facts) = Facts::new(&model) {
        assert!(!facts.table().to_string().is_empty());
    }
    _ = (model.sample(0, 1e30), NpuExport::of(&model));
    // The host can read whatever a device can, and write it again.
    let owned = OwnedModel::of(&model).unwrap();
    owned.to_bytes().unwrap();

    let mut scratch = vec![0x80; model.scratch_bytes()];
    let mut values = [i16::MIN, 3, i16::MAX, -70, 0].into_iter().cycle();
    let samples =
        (0..model.window()).map(|_| Vec::from_iter(values.by_ref().take(model.channels())));
    let decision = match owned.members {
        OwnedMembers::Graph(_) => {
            let mut classifier = Classifier::new(&model, &mut scratch).unwrap();
            samples
                .filter_map(|sample| classifier.push(&sample).unwrap())
                .last()
        }
        OwnedMembers::Outside(outside) => {
            let mut seam = Seam::new(&model, &mut scratch).unwrap();
            samples.for_each(|sample| _ = seam.push(&sample).unwrap());
            seam.decide(
                &vec![-128; model.members() * model.classes()],
                &vec![127; outside.hidden],
            )
            .ok()
        }
    };
    assert!(decision.expect("a valid model decides").scores.class < model.classes());
    Some(())
}

/// At both ends of the line; and then as one message behind a valid checksum.
fn link(bytes: &[u8]) -> Option<()> {
    let model = Model::parse(include_bytes!("../../credal-nostd/tests/data/v1.credal")).unwrap();
    let mut memory = [0; 1024];
    let mut decoder = Decoder::new();
    let mut answers = 0;
    let mut server = Server::new(Some(&model), Unmetered, &mut memory, 0);
    let hello = Packet {
        exchange: 9,
        index: 0,
        message: Request::Hello,
    };
    let mut line = [
        link::encode(&hello, &mut [0; MAX_FRAME]).unwrap(),
        bytes,
        &[0],
    ]
    .concat();
    for message in bytes.split(|&byte| byte == b'\n') {
        line.extend(link::encode(&Raw(message), &mut [0; MAX_FRAME]).unwrap_or_default());
    }
    for byte in line {
        answers += usize::from(matches!(
            decoder.push::<Packet<Response>>(byte),
            Some(Ok(_))
        ));
        server.push(byte, None, &mut |_| answers += 1);
    }
    (answers > 0).then_some(())
}

/// Bytes that go into a frame as they are.
struct Raw<'a>(&'a [u8]);

impl serde::Serialize for Raw<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeTuple;
        let mut tuple = serializer.serialize_tuple(self.0.len())?;
        self.0
            .iter()
            .try_for_each(|byte| tuple.serialize_element(byte))?;
        tuple.end()
    }
}

fn tflite(bytes: &[u8]) -> Option<()> {
    let member = ImportedNetwork::read(bytes).ok()?;
    let input = vec![-128; member.shape.iter().product()];
    let logits = GraphRunner::new(&member.to_member(false))?.logits(&input, None)?;
    assert_eq!(logits.len(), member.classes);
    Some(())
}

fn with_file(name: &str, bytes: &[u8], read: impl FnOnce(&Path) -> Option<()>) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name))
}

fn load(name: &str, bytes: &[u8]) -> Option<()> {
    with_file(name, bytes, check)
}

/// As a workbook, or else as the rows of a sheet behind valid checksums.
fn xlsx(bytes: &[u8]) -> Option<()> {
    match bytes.starts_with(b"PK") {
        true => load("a.xlsx", bytes),
        false => load("a.xlsx", &workbook(&[bytes])),
    }
}

/// As an archive, or else as an array: alone, and as the labels in an archive.
fn npy(bytes: &[u8]) -> Option<()> {
    if bytes.starts_with(b"PK") {
        return load("a.npz", bytes);
    }
    let arrays = [
        ("x.npy", &include_bytes!("seeds/npy/a.npy")[..]),
        ("y.npy", bytes),
    ];
    let archive = zipped(arrays.map(|(name, bytes)| (name.into(), bytes)));
    load("a.npy", bytes).or(load("a.npz", &archive))
}

/// As files between form feeds, each with its path on its first line. They are read without flags, and
/// with the pattern and the rate on the line before them.
fn folder(bytes: &[u8]) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    let mut parts = str::from_utf8(bytes).ok()?.split('\x0C');
    let (names, rate) = parts.next()?.trim().rsplit_once(' ')?;
    for (name, text) in parts.take(16).filter_map(|part| part.split_once('\n')) {
        let is_within = Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        let path = Some(folder.path().join(name)).filter(|_| is_within && !name.is_empty())?;
        fs::create_dir_all(path.parent()?)
            .and_then(|()| fs::write(&path, text))
            .ok()?;
    }
    _ = PresetSplit::detect(folder.path());
    let mut flagged = Columns {
        rate: rate
            .parse()
            .ok()
            .filter(|rate: &f32| rate.is_normal() && *rate > 0.0),
        ..Columns::default()
    };
    flagged.reading.names = Some(names.into());
    check(folder.path()).or(check_with(folder.path(), flagged))
}

fn check(path: &Path) -> Option<()> {
    check_with(path, Columns::default())
}

fn check_with(path: &Path, flags: Columns) -> Option<()> {
    let ui = &Ui::default();
    let columns = Columns {
        needs_labels: true,
        ..flags
    };
    let training = Columns {
        for_training: true,
        ..columns.clone()
    };
    let [plain, for_training] =
        [&columns, &training].map(|columns| formats::load(path, columns, ExpectedForm::Detect, ui));
    let data = for_training.or(plain).ok()?;
    for recording in &data.recordings {
        assert!(
            data.length(recording) > 0
                && recording.values.len().is_multiple_of(data.channels.len())
        );
        assert!(recording.values.iter().all(|value| value.is_finite()));
    }
    data.check_for_training(ui);
    let again = Columns {
        channels: Some(data.channels.clone()),
        usual: data.reading.clone(),
        ..columns
    };
    _ = formats::load(path, &again, ExpectedForm::Stream(data.likely_rate()), ui);
    (Grouped::new(data).count() > 0).then_some(())
}

/// As an export's list of labels, and as an array's.
fn labels(bytes: &[u8]) -> Option<()> {
    with_file("info.labels", bytes, |path| {
        let [sample, array] = ["a.json", "a.npy"].map(|name| path.with_file_name(name));
        fs::write(&sample, include_bytes!("seeds/json/a.json")).unwrap();
        fs::write(&array, include_bytes!("seeds/npy/a.npy")).unwrap();
        let columns = Columns {
            label_file: Some(path.into()),
            ..Columns::default()
        };
        let listed = formats::load(&array, &columns, ExpectedForm::Detect, &Ui::default());
        check(&sample).or(listed.ok().map(drop))
    })
}

fn outputs(bytes: &[u8]) -> Option<()> {
    with_file("outputs", bytes, |path| {
        let reader = OutputReader::open(path, Values::new(true, &[])).ok()?;
        reader.for_each(&Ui::default(), |_, _| Ok(())).ok()
    })
}
