//! Reads a WAV file as a log, in the counts of a 16-bit microphone.

use super::log::LogFile;
use super::{Columns, gzip};
use anyhow::{Context, Result, bail, ensure};
use std::io::{Cursor, ErrorKind, Read};
use std::path::Path;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::{FormatOptions, FormatReader};
use symphonia::core::io::{MediaSourceStream, MediaSourceStreamOptions, ReadBytes};
use symphonia::default::codecs::PcmDecoder;
use symphonia::default::formats::WavReader;

/// Float samples may overshoot full scale. Those up to this size are clipped, and larger ones
/// refused.
const LOUDEST: f32 = 2.0;

/// A recorder that is cut off leaves a size of 0 in its header, or one of at least this many bytes.
const UNFINISHED_BYTES: u64 = 1 << 30;

const DAMAGED: &str =
    "it is not a whole WAV file of PCM or float samples; copy or convert it again";

/// The contents of a decoded WAV file.
struct Sound {
    channels: usize,
    hertz: u32,
    /// The values, sample after sample, with a full scale of 1.
    values: Vec<f32>,
    /// The number of bytes in the file up to the end of its samples.
    bytes: u64,
}

fn decode(bytes: &[u8]) -> Result<Sound> {
    let source = MediaSourceStream::new(
        Box::new(Cursor::new(bytes)),
        MediaSourceStreamOptions::default(),
    );
    let mut reader = Box::new(WavReader::try_new(source, FormatOptions::default())?);
    let track = reader.tracks().first().context("it has no track")?;
    let stated_frames = track.num_frames;
    let format = track
        .codec_params
        .as_ref()
        .and_then(|params| params.audio());
    let format = format.context("it has no sound")?.clone();
    let mut decoder = PcmDecoder::try_new(&format, &AudioDecoderOptions::default())?;
    let mut values = Vec::new();
    let mut block = Vec::<f32>::new();
    loop {
        match reader.next_packet() {
            Ok(Some(packet)) => decoder.decode(&packet)?.copy_to_vec_interleaved(&mut block),
            Ok(None) => break,
            // A file that was written to a pipe states no length.
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(error) => bail!(error),
        }
        values.extend_from_slice(&block);
    }
    let channels = format.channels.map_or(0, |channels| channels.count());
    ensure!(
        stated_frames.is_none_or(|frames| {
            let stated = frames * channels as u64;
            stated == values.len() as u64 || 4 * stated >= UNFINISHED_BYTES
        }),
        "it ends before its last sample"
    );
    Ok(Sound {
        channels,
        hertz: format.sample_rate.unwrap_or(0),
        values,
        bytes: reader.into_inner().pos(),
    })
}

pub fn read(path: &Path, columns: &Columns) -> Result<LogFile> {
    let mut bytes = Vec::new();
    if gzip::open(path)?.read_to_end(&mut bytes)? == 0 {
        return Ok(LogFile::empty(path));
    }
    let mut sound = decode(&bytes).context(DAMAGED)?;
    let (header, rest) = bytes.split_at((sound.bytes as usize).min(bytes.len()));
    // A whole file without samples may still go on with a chunk of notes.
    let is_unfinished = sound.values.is_empty()
        && header.ends_with(b"data\0\0\0\0")
        && !rest.is_empty()
        && !rest.starts_with(b"LIST");
    if is_unfinished {
        // All ones is the size that stands for the rest of the file.
        for size in [4, header.len() - 4] {
            bytes[size..size + 4].fill(0xFF);
        }
        sound = decode(&bytes).context(DAMAGED)?;
    }
    let names: &[&str] = match sound.channels {
        1 => &["sound"],
        2 => &["left", "right"],
        channels => bail!("it has {channels} channels; convert it to mono or stereo"),
    };
    if let Some(expected) = &columns.channels {
        ensure!(
            expected.len() == names.len()
                || expected.iter().all(|name| names.contains(&name.as_str())),
            "it has {} channels, but {} are needed; convert all files to mono or all to stereo",
            names.len(),
            expected.len()
        );
    }
    let mut values = sound.values;
    for (index, value) in values.iter_mut().enumerate() {
        ensure!(
            value.abs() <= LOUDEST,
            "sample {} is {value}, but full scale is 1; scale the sound, or save it as integers",
            index / names.len()
        );
        *value = f32::from((*value * 32768.0).round() as i16);
    }
    // Only the channels' order is known, so they answer to whatever names are asked for.
    let asked = columns
        .channels
        .clone()
        .filter(|asked| asked.len() == names.len());
    let names = asked.unwrap_or_else(|| names.iter().map(|&name| name.into()).collect());
    let log = LogFile::of_samples(path, names, &values, sound.hertz.into(), columns)?;
    Ok(LogFile {
        is_sound: true,
        remarks: Vec::from_iter(
            is_unfinished
                .then(|| "its header states no samples, so taking all that follows it".into()),
        ),
        ..log
    })
}
