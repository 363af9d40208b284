//! Makes a data set of a `.npy`, `.npz` or IDX array, with labels and groups from files of their own.

use crate::dataset::{Dataset, ExpectedForm, Form, Recording};
use crate::formats::folder::source_name;
use crate::formats::idx::{self, Idx};
use crate::formats::npy::{self, NpyArray};
use crate::formats::{Columns, label_file, npz};
use crate::support::ui::Ui;
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;
use std::sync::Arc;

/// Without a flag, the second axis holds the channels if it has at most this many entries, and the last
/// axis has at least so many times more.
const MOST_AXES: usize = 9;
const SAMPLES_PER_AXIS: usize = 8;
/// Likewise for images, which have at most this many channels.
const MOST_COLOURS: usize = 4;

pub fn is_array(path: &Path) -> bool {
    npy::is_npy(path) || idx::is_idx(path)
}

pub fn load(
    path: &Path,
    columns: &Columns,
    expected_form: ExpectedForm,
    ui: &Ui,
) -> Result<Dataset> {
    let source = Arc::<str>::from(source_name(path, path));
    let (path, [own_labels, own_groups]) = match npz::archive_of(path) {
        Some(archive) => {
            let contents = npz::Contents::read(archive, npy::shape)?;
            let input = contents.input(path)?;
            let entries = contents.entries(&input);
            for (entries, what) in entries.iter().zip(["labels", "groups"]) {
                entries.iter().for_each(|path| {
                    ui.say(format_args!(
                        "Taking the {what} from {}; --{what} says otherwise",
                        path.display()
                    ))
                });
            }
            (input, entries)
        }
        None => (
            path.into(),
            [
                idx::labels_beside(path).filter(|_| !npy::is_npy(path)),
                None,
            ],
        ),
    };
    let path = &path;
    let is_npy = npy::is_npy(path);
    let (mut shape, mut values) = if is_npy {
        read_npy(path)?
    } else {
        read_idx(path)?
    };
    let expected = columns.channels.as_ref().map(Vec::len);
    let is_usual = columns.usual.channels_first
        && shape.get(1) == expected.as_ref()
        && shape.last() != expected.as_ref();
    let is_likely =
        is_npy && columns.for_training && seem_to_come_first(&shape, columns, expected_form);
    let channels_first =
        shape.len() > 2 && (columns.reading.channels_first || is_usual || is_likely);
    if channels_first {
        if is_likely {
            ui.say(format_args!(
                "Taking the second axis of the shape {shape:?} as the channels"
            ));
        }
        values = with_channels_last(&values, &shape);
        shape[1..].rotate_left(1);
    }
    let (form, channels) = form(&shape, is_npy, expected_form)?;
    if let Some(expected) = &columns.channels {
        ensure!(
            channels == expected.len(),
            "its shape {shape:?} gives {channels} channels, but {} are needed",
            expected.len()
        );
    }
    let inputs = shape[0];
    let size = values.len() / shape[0];
    if let Some(at) = values.iter().position(|value| !value.is_finite()) {
        bail!(
            "input {} has the value {}; every value must be a finite float32",
            at / size,
            values[at]
        );
    }

    let read = |path: &Path, name| {
        label_file::read(columns.dialect(), path, inputs, name)
            .with_context(|| path.display().to_string())
    };
    let label_file = columns.label_file.clone().or(own_labels);
    let labels = label_file.map(|path| read(&path, "label")).transpose()?;
    let groups = (columns.group_file.clone().or(own_groups))
        .map(|path| read(&path, "group"))
        .transpose()?;
    let entry =
        |list: &Option<Vec<String>>, index: usize| Some(Arc::from(list.as_ref()?[index].as_str()));

    let mut recordings = Vec::<Recording>::new();
    for (index, values) in values.chunks(size).enumerate() {
        let item = Recording {
            group: entry(&groups, index),
            is_item: form != Form::Stream,
            ..Recording::item(
                source.clone(),
                index,
                entry(&labels, index),
                values.to_vec(),
            )
        };
        match recordings.last_mut() {
            Some(run) if !run.is_item && (&run.label, &run.group) == (&item.label, &item.group) => {
                run.values.extend(item.values);
            }
            _ => recordings.push(item),
        }
    }
    let mut data =
        Dataset::of_items(form, channels, recordings).named_as(columns.channels.as_deref());
    data.reading.channels_first = channels_first;
    Ok(data)
}

/// Whether an array of `shape` can hardly have its channels last, and no flag says that it has.
fn seem_to_come_first(shape: &[usize], columns: &Columns, expected_form: ExpectedForm) -> bool {
    let is_stated = |rows: usize| {
        matches!(expected_form, ExpectedForm::Images([height, _]) if height == rows)
            || columns.window.is_some_and(|window| window <= rows)
    };
    match *shape {
        [_, axes, samples] => {
            axes <= MOST_AXES && samples >= SAMPLES_PER_AXIS * axes.max(4) && !is_stated(axes)
        }
        [_, colours, height, width] => {
            colours <= MOST_COLOURS && height.min(width) > MOST_COLOURS && !is_stated(colours)
        }
        _ => false,
    }
}

/// Finds the form of an array of `shape`, and its number of channels. Three axes are windows in a
/// `.npy` file and grey images in an IDX file, unless `expected_form` says otherwise.
fn form(shape: &[usize], is_npy: bool, expected_form: ExpectedForm) -> Result<(Form, usize)> {
    let images = |height, width| Form::Images { height, width };
    let (form, channels) = match (shape, expected_form) {
        (&[_, channels], ExpectedForm::Stream(_)) => (Form::Stream, channels),
        (&[_, features], _) => (Form::Table, features),
        (&[_, height, width], ExpectedForm::Images(_)) => (images(height, width), 1),
        (&[_, height, width], ExpectedForm::Detect) if !is_npy => (images(height, width), 1),
        (&[_, samples, channels], _) => (Form::Windows(samples), channels),
        (&[_, height, width, channels], _) => (images(height, width), channels),
        _ => bail!(
            "its shape is {shape:?}, but must be (rows, features), (windows, samples, channels) or \
             (images, height, width, channels); one signal needs a last axis, as with x[:, None]"
        ),
    };
    match expected_form {
        ExpectedForm::Images([height, width]) => ensure!(
            form == images(height, width),
            "its shape is {shape:?}, but must be (images, {height}, {width}, channels); only \
             pictures are scaled"
        ),
        ExpectedForm::Table => ensure!(
            form.item_length() == Some(1),
            "its shape is {shape:?}, but rows are needed"
        ),
        ExpectedForm::Stream(_) => {
            ensure!(!form.is_image(), "it holds images, but samples are needed")
        }
        ExpectedForm::Detect => {}
    }
    Ok((form, channels))
}

/// The `values` of an array whose `shape` has the channels on its second axis, with those innermost.
fn with_channels_last(values: &[f32], shape: &[usize]) -> Vec<f32> {
    let plane: usize = shape[2..].iter().product();
    let inputs = values.chunks(shape[1] * plane);
    inputs
        .flat_map(|input| (0..plane).flat_map(move |at| input[at..].iter().step_by(plane)))
        .copied()
        .collect()
}

fn read_npy(path: &Path) -> Result<(Vec<usize>, Vec<f32>)> {
    let mut array = NpyArray::open(path)?;
    let mut values = Vec::with_capacity(array.shape.iter().product());
    while !array.shape.is_empty()
        && let block = array.block()?
        && !block.is_empty()
    {
        values.extend(block.into_iter().map(|value| value as f32));
    }
    Ok((array.shape, values))
}

fn read_idx(path: &Path) -> Result<(Vec<usize>, Vec<f32>)> {
    let array = Idx::read(path)?;
    let values = array.values().map(|value| value as f32).collect();
    Ok((array.shape, values))
}
