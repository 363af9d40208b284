//! Turns the sheet of an `.xlsx` workbook into CSV.

use crate::formats::gzip::TOO_LARGE;
use crate::formats::text::limit::LONGEST_RECORD;
use crate::support::files::LARGEST_FILE;
use crate::support::ui::list;
use anyhow::{Context, Result, ensure};
use calamine::{DataRef, Reader, Xlsx};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

/// The rows and the columns that a sheet can have.
const LARGEST_SHEET: (u32, u32) = (1 << 20, 1 << 14);
/// A sheet with under this share of the fullest sheet's numbers holds notes.
const NOTES: f64 = 0.1;

/// The one sheet of data in the workbook at `path`, with a line for each of its rows.
pub fn as_csv(path: &Path) -> Result<Vec<u8>> {
    const DAMAGED: &str = "it is not a whole .xlsx workbook";
    let archive = zip::ZipArchive::new(File::open(path)?).context(DAMAGED)?;
    ensure!(
        archive.decompressed_size() <= Some(LARGEST_FILE.into()),
        TOO_LARGE
    );
    let mut book: Xlsx<_> = calamine::open_workbook(path).context(DAMAGED)?;
    let mut sheets = Vec::new();
    for name in book.sheet_names() {
        match sheet(&mut book, &name) {
            Ok((numbers, text)) => sheets.push((numbers, name, text)),
            Err(error)
                if matches!(
                    error.downcast_ref(),
                    Some(calamine::XlsxError::NotAWorksheet(_))
                ) => {}
            Err(error) => return Err(error.context(format!("its sheet {name:?}"))),
        }
    }
    let most = sheets
        .iter()
        .map(|&(numbers, ..)| numbers)
        .max()
        .unwrap_or(0);
    sheets.retain(|&(numbers, ..)| numbers as f64 > NOTES * most as f64);
    ensure!(
        sheets.len() <= 1,
        "its sheets {} all hold data; save each as a file of its own",
        list(sheets.iter().map(|(_, name, _)| name))
    );
    Ok(sheets.pop().map(|(.., text)| text).unwrap_or_default())
}

/// Counts the numbers of the sheet `name`, and writes it as CSV.
fn sheet(book: &mut Xlsx<BufReader<File>>, name: &str) -> Result<(usize, Vec<u8>)> {
    // The cells come one by one, since a whole range takes memory for its empty cells too.
    let mut cells = book.worksheet_cells_reader(name)?;
    let mut rows = Vec::<Vec<(u32, String)>>::new();
    let (mut numbers, mut bytes) = (0, 0);
    let (mut first, mut end) = (u32::MAX, 0);
    while let Some(cell) = cells.next_cell()? {
        let (row, column) = cell.get_position();
        ensure!(
            row < LARGEST_SHEET.0 && column < LARGEST_SHEET.1,
            "it is damaged"
        );
        let text = text(cell.get_value());
        if !text.is_empty() {
            numbers += usize::from(text.starts_with(|c: char| c.is_ascii_digit() || c == '-'));
            bytes += text.len();
            (first, end) = (first.min(column), end.max(column + 1));
            rows.resize(rows.len().max(row as usize + 1), Vec::new());
            ensure!(
                text.len() <= LONGEST_RECORD && bytes as u64 <= LARGEST_FILE,
                TOO_LARGE
            );
            rows[row as usize].push((column, text));
        }
    }
    let mut csv = Vec::new();
    for row in rows {
        let mut record = vec![
            String::new();
            if row.is_empty() {
                0
            } else {
                (end - first) as usize
            }
        ];
        for (column, text) in row {
            record[(column - first) as usize] = text;
        }
        csv.extend((record.join(",") + "\n").bytes());
        ensure!(csv.len() as u64 <= LARGEST_FILE, TOO_LARGE);
    }
    Ok((numbers, csv))
}

/// A cell as CSV has it.
fn text(value: &DataRef<'_>) -> String {
    let quoted = |text: &str| {
        format!(
            "\"{}\"",
            text.replace('"', "\"\"").replace(['\r', '\n'], " ")
        )
    };
    let text = match value {
        DataRef::Int(number) => return number.to_string(),
        DataRef::Float(number) => return number.to_string(),
        DataRef::Bool(truth) => return u8::from(*truth).to_string(),
        DataRef::DateTime(moment) if (0.0..1e6).contains(&moment.as_f64()) => {
            let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
            let date = format!("{year}-{month}-{day}");
            return match moment.as_f64() {
                days if days >= 1.0 && days.fract() == 0.0 => date,
                days if days >= 1.0 => format!("{date} {hour}:{minute:02}:{second:02}.{milli:03}"),
                _ => format!("{hour}:{minute:02}:{second:02}.{milli:03}"),
            };
        }
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.as_str()
        }
        DataRef::SharedString(text) => text,
        DataRef::DateTime(_) | DataRef::Error(_) => "#N/A",
        DataRef::Empty => "",
    };
    match text.contains([',', '"', '\r', '\n']) {
        true => quoted(text),
        false => text.into(),
    }
}
