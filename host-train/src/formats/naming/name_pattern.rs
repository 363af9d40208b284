//! The patterns of `--names`, such as `{group}/{label}_*`.

use crate::dataset::composed;
use anyhow::{Result, bail, ensure};
use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

/// A pattern that finds a label, a group or both in a path.
#[derive(Clone, Debug)]
pub struct NamePattern {
    regex: Regex,
    /// Whether the pattern starts at the data's folder. Otherwise it is for a file's own name.
    has_folders: bool,
}

/// What a pattern finds in one path.
pub struct Named<'a> {
    pub label: Option<&'a str>,
    pub group: Option<&'a str>,
}

impl NamePattern {
    /// Parses a `pattern`, in which `*` is any text within one name, and at the end all the rest.
    pub fn new(pattern: &str) -> Result<Self> {
        let mut regex = String::from("(?s)^");
        let pattern = &*composed(pattern);
        let mut rest = pattern;
        while let Some(next) = rest.chars().next() {
            let field = ["label", "group"]
                .into_iter()
                .find(|field| rest.starts_with(&format!("{{{field}}}")));
            rest = &rest[field.map_or(next.len_utf8(), |field| field.len() + 2)..];
            regex += &match (field, next) {
                // With nothing between it and `*`, a field ends with its letters.
                (Some(field), _) if rest.starts_with('*') => format!(r"(?<{field}>[^/\d._\- ]+)"),
                (Some(field), _) => format!("(?<{field}>[^/]+?)"),
                (None, '*') if rest.is_empty() => ".*".into(),
                (None, '*') => "[^/]*?".into(),
                (None, '{' | '}') => bail!("the only fields are {{label}} and {{group}}"),
                (None, _) if next.is_ascii() => regex_lite::escape(&next.to_string()),
                // A path may store an accent apart from its letter, as macOS does.
                (None, _) => format!("(?:{next}|{})", next.nfd()),
            };
        }
        let counts = ["{label}", "{group}"].map(|field| pattern.matches(field).count());
        ensure!(
            counts.iter().max() == Some(&1),
            "expected {{label}}, {{group}} or both, once each, as in {{group}}-{{label}}-*"
        );
        // A pattern need not spell out the extension, or the files in the folder that it ends with.
        regex += r"(\.[^./]+|/.*)?$";
        Ok(Self {
            regex: Regex::new(&regex)?,
            has_folders: pattern.contains('/'),
        })
    }

    /// Matches `path`, which is relative to the data's folder.
    pub fn find<'a>(&self, path: &'a str) -> Option<Named<'a>> {
        let text = if self.has_folders {
            path
        } else {
            path.rsplit('/').next()?
        };
        let found = self.regex.captures(text)?;
        let [label, group] = ["label", "group"].map(|field| Some(found.name(field)?.as_str()));
        Some(Named { label, group })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_finds_its_fields() {
        for (pattern, path, expected) in [
            (
                "{group}-{label}-*",
                "day/A-squat-set1_2017-07-14.csv",
                Some(("squat", "A")),
            ),
            ("{group}/{label}_*", "p1/fast_01.csv", Some(("fast", "p1"))),
            (
                "{group}_{label}",
                "ann_side_up.csv",
                Some(("side_up", "ann")),
            ),
            (
                "{label}/{group}",
                "walk/ann/day 1/log.csv",
                Some(("walk", "ann")),
            ),
            (
                "{label}_*/*",
                "walk_1/Accelerometer.csv",
                Some(("walk", "")),
            ),
            ("*/{label}*", "a/läuft12.csv", Some(("läuft", ""))),
            ("\u{fc}_{label}", "u\u{308}_run.csv", Some(("run", ""))),
            ("u\u{308}_{label}", "\u{fc}_run.csv", Some(("run", ""))),
            ("\u{fc}_{label}", "u_run.csv", None),
            ("({label}).csv", "(a+b).csv", Some(("a+b", ""))),
            ("{label}_*", "walk.csv", None),
        ] {
            let named = NamePattern::new(pattern).unwrap().find(path);
            let found = named.map(|named| (named.label.unwrap(), named.group.unwrap_or_default()));
            assert_eq!(found, expected, "{pattern}");
        }
        for pattern in ["*", "{class}_*", "{label}_{label}", "{label"] {
            assert!(NamePattern::new(pattern).is_err(), "{pattern}");
        }
    }
}
