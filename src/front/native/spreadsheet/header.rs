//! Finds a table in a CSV file by its headings.

use crate::base::words;
use crate::diagnostic::{Diagnostic, FileId, Name, Report, codes};
use crate::syntax::csv::{self, DELIMITERS, Row};

/// How far down to look for a row to show, when none has all the headings.
const TOP_ROWS: usize = 20;

pub struct Table {
    pub delimiter: char,
    pub header: Row,
    /// The rows under the header that hold anything.
    pub rows: Vec<Row>,
}

impl Table {
    /// Tries each delimiter until some row has all of `headings`.
    pub fn find(text: &str, file: FileId, headings: &[&Name]) -> Result<Self, Box<Diagnostic>> {
        let likeness = |row: &Row| (count_headings(row, headings), row.len());
        let (mut likeliest, mut fault) = (Row::new(), None);
        for delimiter in DELIMITERS {
            let mut rows = match csv::parse(text, file, delimiter) {
                Ok(rows) => rows,
                Err(error) => {
                    fault.get_or_insert(error);
                    continue;
                }
            };
            if rows.is_empty() {
                return Err(empty_file(file, headings).into());
            }
            let is_header = |row| count_headings(row, headings) == headings.len();
            if let Some(at) = rows.iter().position(is_header) {
                let below = rows.split_off(at + 1);
                return Ok(Self { delimiter, header: rows.remove(at), rows: below });
            }
            for row in rows.into_iter().take(TOP_ROWS) {
                if likeness(&row) > likeness(&likeliest) {
                    likeliest = row;
                }
            }
        }
        Err(fault.unwrap_or_else(|| missing_column(&likeliest, headings).into()))
    }

    pub fn column(&self, heading: &Name, report: &mut Report) -> Option<usize> {
        let header = &self.header;
        let mut columns = (0..header.len()).filter(|&column| is_heading(&header[column], heading));
        let first = columns.next()?;
        let Some(second) = columns.next() else { return Some(first) };
        let error = codes::CSV
            .error(header[second].span, format_args!("two columns are headed `{heading}`"));
        report.fail(error.label(header[first].span, "the other").help("rename one"))
    }
}

fn is_heading(cell: &Name, heading: &Name) -> bool {
    let folded =
        |name: &Name| name.text.split_whitespace().map(str::to_lowercase).collect::<Vec<_>>();
    cell.text.len() <= 4 * heading.text.len() + 16 && folded(cell) == folded(heading)
}

fn has_heading(row: &Row, heading: &Name) -> bool {
    row.iter().any(|cell| is_heading(cell, heading))
}

fn count_headings(row: &Row, headings: &[&Name]) -> usize {
    headings.iter().filter(|heading| has_heading(row, heading)).count()
}

fn empty_file(file: FileId, headings: &[&Name]) -> Diagnostic {
    let help = format!("it needs a header with {}, and rows under that", words::list(headings));
    codes::CSV.error(file.start(), "this CSV file is empty").help(help)
}

fn missing_column(header: &Row, headings: &[&Name]) -> Diagnostic {
    let missing = headings.iter().find(|it| !has_heading(header, it)).unwrap_or(&headings[0]);
    codes::CSV
        .error(missing.span, format_args!("the CSV file has no column `{missing}`"))
        .label(header.first().map(|cell| cell.span).unwrap_or_default(), "taken for its header")
        .help(words::suggest(&missing.text, header.iter().map(|cell| cell.text.as_str())))
}
