//! Names for the columns of a file without a header.

use super::ColumnKind;
use super::roles::LABEL_NAMES;
use crate::formats::Columns;
use crate::support::ui::list;
use anyhow::{Result, ensure};

/// Makes up a header for columns that hold `kinds`. Flags name such columns by number, from 1, as
/// `2` or as `column2`.
pub fn invent_header(columns: &Columns, kinds: &[ColumnKind]) -> Result<Vec<String>> {
    let mut header = Vec::from_iter((1..=kinds.len()).map(|number| number.to_string()));
    let mut free = Vec::from_iter(0..kinds.len());
    let mut claim = |free: &mut Vec<usize>, name: &String| {
        let number = name.strip_prefix("column").unwrap_or(name);
        if let Some(at) = free.iter().position(|&column| header[column] == number) {
            header[free.remove(at)].clone_from(name);
        }
    };
    let named = [&columns.label, &columns.group, &columns.reading.time];
    for name in named.into_iter().flatten().chain(&columns.reading.ignore) {
        claim(&mut free, name);
    }
    let wanted = columns.channels.as_ref();
    let has_spare = |free: &[usize]| wanted.is_none_or(|wanted| free.len() > wanted.len());
    let usual = [
        &columns.usual_label,
        &columns.usual_group,
        &columns.usual.time,
    ];
    for name in usual.into_iter().flatten().chain(&columns.usual.ignore) {
        if has_spare(&free) {
            claim(&mut free, name);
        }
    }

    free.retain(|&column| !matches!(kinds[column], ColumnKind::TimeOfDay | ColumnKind::Date));
    let is_text = |column: &usize| kinds[*column] == ColumnKind::Text;
    let texts = Vec::from_iter(free.iter().copied().filter(is_text));
    if let ([label], None) = (&texts[..], &columns.label) {
        header[*label] = LABEL_NAMES[0].into();
        free.retain(|column| column != label);
    }
    for column in free.extract_if(.., |column| !kinds[*column].is_measured()) {
        header[column] = format!("column{}", column + 1);
    }
    if free.len() > 1
        && (free[0] == 0 || !kinds[0].is_measured())
        && kinds[free[0]].rises_evenly()
        && has_spare(&free)
    {
        header[free.remove(0)] = "time".into();
    }

    ensure!(
        wanted.is_none_or(|wanted| free.len() == wanted.len()),
        "the file has no header, and it is not clear which of its {} columns are the channels{}; add \
         a header, or give the others' numbers to --label, --group and --ignore",
        kinds.len(),
        wanted.map_or(String::new(), |wanted| format!(" {}", list(wanted))),
    );
    for (channel, column) in free.into_iter().enumerate() {
        header[column] = match wanted {
            Some(wanted) => wanted[channel].clone(),
            None => format!("column{}", column + 1),
        };
    }
    Ok(header)
}
