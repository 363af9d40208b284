//! A folder of pictures. Its folders are the classes, and any folders in those the groups.

use super::decode;
use crate::dataset::{Dataset, ExpectedForm, Form, Recording, composed};
use crate::formats::Columns;
use crate::formats::folder::source_name;
use crate::support::files::has_extension;
use crate::support::ui::{Ui, count};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

/// Pictures of one size, with at most this many pixels, stay as they are.
const LARGEST_KEPT: usize = 96 * 96;
/// Larger or mixed pictures are scaled to this size, which a microcontroller can afford.
const USUAL_SIZE: [usize; 2] = [32, 32];
const UNREAD_FORMATS: [&str; 8] = ["bmp", "gif", "heic", "pgm", "ppm", "tif", "tiff", "webp"];

/// Reads the pictures among `files`, which lie at or below `root`. There must be at least one.
pub fn load(
    root: &Path,
    files: &[PathBuf],
    columns: &Columns,
    expected_form: ExpectedForm,
    ui: &Ui,
) -> Result<Dataset> {
    let mut unread = (files.iter()).filter(|file| {
        UNREAD_FORMATS
            .iter()
            .any(|format| has_extension(file, format))
    });
    if let Some(first) = unread.next() {
        ui.warn(format_args!(
            "passing over {} neither PNG nor JPEG, such as {}",
            count(1 + unread.count(), "picture"),
            first.display()
        ));
    }
    let files = Vec::from_iter(files.iter().filter(|file| decode::is_picture(file)));
    let headers = files
        .iter()
        .map(|file| decode::header(file))
        .collect::<Result<Vec<_>>>()?;
    let others = |size| headers.iter().filter(|header| header.size != size).count();
    let first = headers[0].size;
    let size @ [height, width] = match expected_form {
        ExpectedForm::Images(size) => size,
        _ if others(first) == 0 && first[0] * first[1] <= LARGEST_KEPT => first,
        _ => USUAL_SIZE,
    };
    if others(size) > 0 {
        let hint = if expected_form == ExpectedForm::Detect {
            "; --size changes that"
        } else {
            ""
        };
        let scaled = count(others(size), "picture");
        ui.say(format_args!(
            "Scaling {scaled} to {height} high and {width} wide{hint}"
        ));
    }
    let usual = if headers.iter().all(|header| header.is_grey) {
        1
    } else {
        3
    };
    let channels = columns.channels.as_ref().map_or(usual, Vec::len);
    ensure!(
        matches!(channels, 1 | 3),
        "{}: pictures have 1 or 3 channels, but {channels} are needed",
        root.display()
    );

    let read = |file: &&PathBuf| {
        let (picture, loss) = decode::open(file, size)?;
        let source = source_name(root, file);
        let pixels = decode::pixels(picture, size, channels == 1)
            .into_iter()
            .map(f32::from);
        let mut folders = source
            .rsplit_once('/')
            .into_iter()
            .flat_map(|(path, _)| path.split('/'));
        let label = folders.next().map(Into::into);
        let group = folders.next().map(|name| composed(name).into());
        let item = Recording::item(source.as_str().into(), 0, label, pixels.collect());
        Ok((Recording { group, ..item }, loss))
    };
    // The results are gathered first, so that the error is always that of the first bad file.
    let read: Vec<Result<_>> = files.par_iter().map(read).collect();
    let (mut recordings, losses): (Vec<_>, Vec<_>) = read.into_iter().collect::<Result<_>>()?;
    if let Some((file, loss)) = files
        .iter()
        .zip(losses)
        .find_map(|(file, loss)| Some((file, loss?)))
    {
        ui.warn(format_args!(
            "in pictures such as {}, {loss}",
            file.display()
        ));
    }
    // A subfolder with the same name in every class is no group.
    if recordings.iter().all(|r| r.group == recordings[0].group) {
        recordings.iter_mut().for_each(|r| r.group = None);
    }
    Ok(
        Dataset::of_items(Form::Images { height, width }, channels, recordings)
            .named_as(columns.channels.as_deref()),
    )
}
