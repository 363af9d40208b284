//! Finds the format of a log's lines: stamps, marks, `name:value` cells, or spaces between values.

use crate::dataset::Decimal;
use crate::formats::csv::line_format::{LineFormat, SPACES, split_stamp, within_brackets};
use crate::formats::csv::pairs;
use crate::formats::text::{DELIMITERS, Dialect, Numbers};
use crate::support::ui::list;
use anyhow::{Context, Result, bail, ensure};
use std::collections::{BTreeMap, BTreeSet};

/// The marks that may end each line of a log.
const END_MARKS: &[u8] = b";|!*$#";

const ONE_LINE: &str = "print all of a sample's values on one line";

/// Finds the format that most of the `last` lines of a sample have, and whether spaces lie between
/// their values. The sample's `first` lines hold any header.
pub fn find(first: &[&[u8]], last: &[&[u8]], dialect: Dialect) -> Result<(LineFormat, bool)> {
    let mut format = LineFormat::default();
    let is_usual = |format: &LineFormat, test: &dyn Fn(&[u8]) -> bool| {
        let texts = filled(format, last);
        2 * texts.iter().filter(|text| test(text)).count() > texts.len()
    };
    format.has_stamp = is_usual(&format, &|line| split_stamp(line).is_some());
    if format.has_stamp {
        check_one_tag(last)?;
    }
    let mut marks = END_MARKS.iter().copied();
    format.end_mark = marks.find(|&mark| is_usual(&format, &|line| ends_in(line, mark)));
    format.has_brackets = is_usual(&format, &|line| within_brackets(line).is_some());
    if dialect.delimiter.is_some() {
        return Ok((format, false));
    }

    let texts = filled(&format, last);
    let decimal = dialect.decimal.or(dialect.usual_decimal);
    if is_usual(&format, &is_pairs) && !are_labels(&filled(&format, first), &texts) {
        let mut texts = texts;
        texts.retain(|text| is_pairs(text));
        if texts
            .iter()
            .all(|text| pairs::may_have_decimal_commas(text))
            && texts.iter().any(|text| pairs::with_points(text) != *text)
        {
            let decimal = decimal.context("a value such as 1,5 may be one number or two; pass --decimal comma or --decimal point")?;
            format.has_decimal_commas = decimal == Decimal::Comma;
        }
        format.names = Some(usual_names(&format, &texts)?);
        return Ok((format, true));
    }
    if !is_usual(&format, &|line| is_spaced(line) || is_spaced_number(line)) {
        return Ok((format, false));
    }
    let is_sure = texts.into_iter().any(is_spaced) || dialect.usual_delimiter == Some(SPACES);
    ensure!(
        is_sure || decimal.is_some(),
        "its spaces may lie between values, or mark thousands; pass --delimiter space, or \
         --decimal comma for one number a line"
    );
    Ok((format, is_sure))
}

/// Fails if a logger's tags, which lie between the stamps and the text, take turns in `lines`.
fn check_one_tag(lines: &[&[u8]]) -> Result<()> {
    let tag = |line: &&[u8]| {
        let (_, text) = split_stamp(line)?;
        let start = line[..line.len() - text.len()].strip_suffix(b": ")?;
        Some(String::from_utf8_lossy(start.rsplit(|&byte| byte == b' ').next()?).into_owned())
    };
    match usual_and_rival(lines.iter().filter_map(tag)) {
        (usual, Some(rival)) => {
            bail!("some lines are from {usual:?} and others from {rival:?}; {ONE_LINE}")
        }
        _ => Ok(()),
    }
}

/// The commonest of `items`, and another that is more than half as common.
fn usual_and_rival<T: Ord + Default>(items: impl Iterator<Item = T>) -> (T, Option<T>) {
    let mut counts = BTreeMap::<_, usize>::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, count)| count);
    let (usual, most) = counts.pop().unwrap_or_default();
    let rival = counts
        .pop()
        .filter(|&(_, count)| count > 2 && 2 * count > most);
    (usual, rival.map(|(item, _)| item))
}

/// The cells' text in each of `lines` that has any, and is no comment.
fn filled<'a>(format: &LineFormat, lines: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let texts = lines
        .iter()
        .map(|line| format.unwrapped(line).1.trim_ascii());
    texts
        .filter(|text| !text.is_empty() && !text.starts_with(b"#"))
        .collect()
}

/// The names that nearly all `texts` of pairs have.
fn usual_names(format: &LineFormat, texts: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
    let (usual, rival) = usual_and_rival(
        texts
            .iter()
            .map(|text| pairs::parse(&format.with_points(text)).0),
    );
    if let Some(rival) = rival {
        let [usual, rival] = [usual, rival].map(|names| {
            list(
                names
                    .iter()
                    .take(3)
                    .map(|name| String::from_utf8_lossy(name)),
            )
        });
        bail!("some lines hold {usual} and others {rival}; {ONE_LINE}");
    }
    Ok(usual)
}

/// Whether `line` ends in `mark` and has it nowhere else. After a lone number, such as `3,25;`, it
/// is a delimiter. After a word, as in `C#`, only a delimiter is no part of it.
fn ends_in(line: &[u8], mark: u8) -> bool {
    line.strip_suffix(&[mark]).is_some_and(|rest| {
        let last = rest
            .rsplit(|byte| b", \t:".contains(byte))
            .next()
            .unwrap_or_default();
        let is_number = |text: &[u8]| Numbers::any(&String::from_utf8_lossy(text)).is_some();
        !rest.contains(&mark)
            && !is_number(rest)
            && (b";|".contains(&mark) || last.is_empty() || is_number(last))
    })
}

fn cells(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| DELIMITERS.contains(byte))
}

/// Whether `line` names its values. A row of bare numbers with a pair in some note does not.
fn is_pairs(line: &[u8]) -> bool {
    pairs::has_pair(line) && {
        let (names, _) = pairs::parse(line);
        let unnamed = names.iter().filter(|name| name.starts_with(b"column"));
        2 * unnamed.count() <= names.len() && 2 * names.len() >= cells(line).count()
    }
}

/// Whether the one pair in each of the `last` lines, such as `rpm=1200`, is a label among bare values.
/// It is if the `first` lines have a header for them, or if it hardly varies.
fn are_labels(first: &[&[u8]], last: &[&[u8]]) -> bool {
    let marked = Vec::from_iter(
        last.iter()
            .flat_map(|line| cells(line))
            .filter(|cell| pairs::has_pair(cell)),
    );
    let width = cells(last[0]).count();
    let is_header = |line: &&[u8]| {
        cells(line).count() == width
            && !pairs::has_pair(line)
            && line.iter().any(u8::is_ascii_alphabetic)
    };
    let is_single = |cell: &&[u8]| pairs::parse(cell).0.len() == 1;
    width > 1
        && marked.len() <= last.len()
        && marked.iter().all(is_single)
        && (first.iter().any(is_header) || 4 * BTreeSet::from_iter(&marked).len() <= marked.len())
}

/// Whether spaces, and no other delimiter, lie between the values of `line`.
fn is_spaced(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line);
    let is_delimited = line.contains([';', '|'])
        || line
            .split_whitespace()
            .any(|word| word.starts_with(',') || word.ends_with(','));
    let is_plain = !line.contains([',', '\t']);
    !is_delimited
        && line.split('\t').any(|cell| {
            let words = cell.split_whitespace();
            let (values, words) = (
                words.clone().filter_map(Numbers::any).count(),
                words.count(),
            );
            let enough = if is_plain { 1 } else { words / 2 + 1 };
            words > 1 && values >= enough && Numbers::any(cell).is_none()
        })
}

/// Whether `line`, such as `512 498`, may be one number or several.
fn is_spaced_number(line: &[u8]) -> bool {
    line.contains(&b' ') && Numbers::any(&String::from_utf8_lossy(line)).is_some()
}
