//! Any text, as the XML of a tab inside an `.xlsx` or an `.ods` file.

#![no_main]

use std::io::{Cursor, Write};

const XLSX: [(&str, &str); 3] = [
    (
        "_rels/.rels",
        r#"<Relationships><Relationship Id="r" Target="xl/workbook.xml"
        Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"#,
    ),
    (
        "xl/workbook.xml",
        r#"<workbook><sheets><sheet name="A" sheetId="1" r:id="r"/></sheets></workbook>"#,
    ),
    (
        "xl/_rels/workbook.xml.rels",
        r#"<Relationships><Relationship Id="r" Target="worksheets/a.xml"
        Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/></Relationships>"#,
    ),
];
const ODS: [(&str, &str); 2] = [
    ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
    ("META-INF/manifest.xml", "<manifest:manifest/>"),
];

libfuzzer_sys::fuzz_target!(init: levelmod_fuzz::allow_caught_panics(), |text: &str| {
    let parts = if text.contains("<office:") {
        [&ODS[..], &[("content.xml", text)]].concat()
    } else {
        [&XLSX[..], &[("xl/worksheets/a.xml", text)]].concat()
    };
    let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        zip.start_file(name, options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    levelmod_fuzz::exercise(levelmod::Loader::new().bytes("a.xlsx", zip.finish().unwrap().get_ref()));
});
