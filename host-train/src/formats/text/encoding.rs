//! Text that is not Unicode.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// A legacy encoding, such as Shift JIS. The default is Windows-1252.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Default for Encoding {
    fn default() -> Self {
        Self(encoding_rs::WINDOWS_1252)
    }
}

impl TryFrom<String> for Encoding {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        encoding_rs::Encoding::for_label(name.as_bytes())
            .filter(|encoding| encoding.is_ascii_compatible())
            .map(Self)
            .ok_or("expected an encoding such as shift_jis, gbk, big5, euc-kr or windows-1251")
    }
}

impl From<Encoding> for &'static str {
    fn from(encoding: Encoding) -> Self {
        encoding.0.name()
    }
}

impl Encoding {
    /// `bytes` as UTF-8, or else in this encoding.
    pub(crate) fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        str::from_utf8(bytes)
            .map_or_else(|_| self.0.decode_without_bom_handling(bytes).0, Cow::from)
    }
}

/// The text in `bytes`, which are UTF-8 or else in the `named` encoding. Without a name they must
/// look like Western text in Windows-1252. That has accents and signs between plain letters,
/// whereas other scripts have long runs of bytes above 127, or bytes that Windows-1252 hardly uses.
pub fn decode_checked(bytes: &[u8], named: Option<Encoding>) -> Result<Cow<'_, str>> {
    let is_run = |bytes: &[u8]| bytes.iter().all(|byte| !byte.is_ascii());
    let is_unused = |byte: &u8| matches!(byte, 0x81..=0x83 | 0x8D | 0x8F | 0x90 | 0x9D);
    ensure!(
        named.is_some()
            || str::from_utf8(bytes).is_ok()
            || !(bytes.windows(3).any(is_run) || bytes.iter().any(is_unused)),
        "its encoding is not UTF-8, and does not look like Windows-1252; save the file as UTF-8, \
         or name the encoding, as in --encoding shift_jis, gbk, big5, euc-kr, windows-1251 or \
         windows-1252"
    );
    Ok(named.unwrap_or_default().decode(bytes))
}
