//! Turns bytes into text. `encoding_rs` decodes, and `chardetng` tells the encodings apart.

use crate::dataset::Encoding;
use crate::formats::gzip;
use anyhow::{Result, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{SHIFT_JIS, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

/// The detector is told to expect this country's encoding, Windows-1252. It would otherwise take
/// `µT` for Chinese and `Lüfter` for Turkish.
const WESTERN_DOMAIN: &[u8] = b"de";
/// The most bytes of cells whose detected encodings are kept.
const CACHE_BYTES: usize = 1 << 16;

/// Opens a text file, which may be gzipped. If it starts with a byte-order mark, its bytes come as UTF-8 without the mark.
pub fn open(path: &Path) -> Result<impl Read + use<>> {
    let mut builder = DecodeReaderBytesBuilder::new();
    Ok(builder
        .utf8_passthru(true)
        .strip_bom(true)
        .build(gzip::open(path)?))
}

/// Decodes the cells or lines of one file. Each is detected alone: the numbers around them tell the
/// detector nothing, and a unit that recurs in several columns misleads it.
pub struct TextDecoder {
    /// The encoding of text that is not UTF-8, if the user or the model names one.
    named: Option<Encoding>,
    /// The detector's earlier answers, since a label recurs in every row and detection is slow.
    cache: HashMap<Vec<u8>, &'static encoding_rs::Encoding>,
    cached_bytes: usize,
    has_guessed: bool,
}

impl TextDecoder {
    /// A decoder that refuses text in a legacy encoding other than Windows-1252, unless that
    /// encoding is `named`. A word is too short for the detector to tell which one it is.
    pub fn new(named: Option<Encoding>) -> Self {
        Self {
            named,
            cache: HashMap::new(),
            cached_bytes: 0,
            has_guessed: false,
        }
    }

    /// A decoder that refuses nothing, for titles and comments.
    pub fn lenient(named: Option<Encoding>) -> Self {
        Self::new(Some(named.unwrap_or_default()))
    }

    /// Whether some text was taken as Windows-1252 on the detector's word alone.
    pub fn has_guessed(&self) -> bool {
        self.has_guessed
    }

    /// Decodes one cell or line.
    pub fn text<'a>(&mut self, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
        if let Ok(text) = str::from_utf8(bytes) {
            return Ok(text.into());
        }
        let encoding = match (self.detect(bytes), self.named) {
            (detected, _) if detected == UTF_8 => detected,
            (_, Some(named)) => named.0,
            (detected, None) if detected == WINDOWS_1252 => {
                self.has_guessed = true;
                detected
            }
            _ => bail!(
                "its encoding is not UTF-8, and does not look like Windows-1252; save the file as \
                 UTF-8, or name the encoding, as in --encoding shift_jis, gbk, big5, euc-kr, \
                 windows-1251 or windows-1252"
            ),
        };
        Ok(encoding.decode_without_bom_handling(bytes).0)
    }

    fn detect(&mut self, bytes: &[u8]) -> &'static encoding_rs::Encoding {
        if let Some(encoding) = self.cache.get(bytes) {
            return encoding;
        }
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        let encoding = match detector.guess(None, Utf8Detection::Allow) {
            // The hint would outweigh a short word in katakana.
            unhinted if unhinted == SHIFT_JIS => unhinted,
            _ => detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow),
        };
        if self.cached_bytes + bytes.len() <= CACHE_BYTES {
            self.cached_bytes += bytes.len();
            self.cache.insert(bytes.into(), encoding);
        }
        encoding
    }
}
