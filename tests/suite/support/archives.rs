//! Writes ZIP archives, and the workbooks that are made of them.

use std::io::{Cursor, Write};
use zip::write::SimpleFileOptions;

const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// An archive of `files`, each a name with its contents.
pub fn zipped<B: AsRef<[u8]>>(files: impl IntoIterator<Item = (String, B)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(
            name,
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
        )
        .unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// An `.xlsx` workbook of the sheets `S0`, `S1` and so on, each of which is given as the XML of its
/// rows. Its style 1 is that of dates.
pub fn workbook(sheets: &[&[u8]]) -> Vec<u8> {
    let (mut list, mut targets, mut files) = (String::new(), String::new(), Vec::new());
    for (index, rows) in sheets.iter().enumerate() {
        list += &format!(r#"<sheet name="S{index}" sheetId="{index}" r:id="r{index}"/>"#);
        targets += &format!(
            r#"<Relationship Id="r{index}" Type="{RELATIONS}/worksheet" Target="worksheets/{index}.xml"/>"#
        );
        let sheet = [
            b"<worksheet><sheetData>",
            *rows,
            b"</sheetData></worksheet>",
        ]
        .concat();
        files.push((format!("xl/worksheets/{index}.xml"), sheet));
    }
    let root = format!(
        r#"<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>"#
    );
    let styles = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs>"#;
    let parts = [
        (
            "_rels/.rels",
            format!("<Relationships>{root}</Relationships>"),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            format!("<Relationships>{targets}</Relationships>"),
        ),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{list}</sheets></workbook>"#),
        ),
        (
            "xl/styles.xml",
            format!("<styleSheet>{styles}</styleSheet>"),
        ),
    ];
    zipped(
        files
            .into_iter()
            .chain(parts.map(|(name, xml)| (name.into(), xml.into()))),
    )
}
