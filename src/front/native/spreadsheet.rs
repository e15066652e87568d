//! Two columns of a CSV file, as spreadsheets really save them.

use crate::base::{number, words};
use crate::diagnostic::{FileId, Name, Report, Span, codes};
use crate::tree::csv::{self, DELIMITERS};

type Row = Vec<Name>;

/// `decimal` is the file's decimal mark, if the rule file says.
pub fn points(
    text: &str,
    file: FileId,
    headings: [&Name; 2],
    decimal: Option<char>,
    report: &mut Report,
) -> Option<Vec<(f64, f64, Span)>> {
    let failures = report.failures();
    let (delimiter, rows, header) = find_table(text, file, headings, report)?;
    let (header, rows) = (&rows[header], &rows[header + 1..]);
    let [x, y] = headings.map(|heading| column(header, heading, report));
    let (x, y) = (x?, y?);
    let width =
        |row: &Row| row.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1);
    let mut pairs = Vec::new();
    for row in rows {
        let cell = |column: usize| row.get(column).filter(|cell| !cell.text.is_empty());
        match (cell(x), cell(y)) {
            // Where commas split the cells, one within a number shifts all that follows.
            _ if delimiter == ',' && width(row) > header.len() => report.add(
                codes::CSV
                    .error(row[header.len()].span, "this row has more cells than the header")
                    .help("a number with a comma in it needs quotes"),
            ),
            (Some(x), Some(y)) => pairs.push([x, y]),
            (Some(x), None) => report.add(
                codes::CSV
                    .warning(
                        x.span,
                        format_args!(
                            "this row has no `{}`, so it is no point of the curve",
                            headings[1]
                        ),
                    )
                    .help("fill it in, or delete the row"),
            ),
            (None, Some(y)) => report.add(
                codes::CSV
                    .error(y.span, format_args!("this row has no `{}`", headings[0]))
                    .help("fill it in; if the row is a total, delete it"),
            ),
            (None, None) => {}
        }
    }
    let decimal =
        decimal.or_else(|| decimal_mark(pairs.as_flattened(), rows, delimiter, report))?;
    let mut read = |cell: &Name| {
        read_number(&cell.text, decimal).or_else(|| {
            let help = match read_number(&cell.text, other_mark(decimal)) {
                Some(_) => format!("the other cells have `{decimal}` as their decimal mark; write this one the same way"),
                None => "correct the cell; if the row is a note or a total, delete it".into(),
            };
            report.fail(codes::CSV.error(cell.span, format_args!("`{}` is no number", words::shorten(&cell.text, 40))).help(help))
        })
    };
    let points: Vec<_> =
        pairs.into_iter().filter_map(|[x, y]| Some((read(x)?, read(y)?, y.span))).collect();
    (report.failures() == failures).then_some(points)
}

fn is_heading(cell: &Name, heading: &Name) -> bool {
    let folded =
        |name: &Name| name.text.split_whitespace().map(str::to_lowercase).collect::<Vec<_>>();
    cell.text.len() <= 4 * heading.text.len() + 16 && folded(cell) == folded(heading)
}

/// The delimiter under which some row has both headings, the rows, and the place of that one.
fn find_table(
    text: &str,
    file: FileId,
    headings: [&Name; 2],
    report: &mut Report,
) -> Option<(char, Vec<Row>, usize)> {
    let matched = |row: &Row| {
        headings.iter().filter(|heading| row.iter().any(|cell| is_heading(cell, heading))).count()
    };
    let (mut best, mut fault): (Option<Row>, _) = (None, None);
    for delimiter in DELIMITERS {
        let rows = match csv::parse(text, file, delimiter) {
            Ok(rows) => rows,
            Err(error) => {
                fault.get_or_insert(error);
                continue;
            }
        };
        if let Some(header) = rows.iter().position(|row| matched(row) == 2) {
            return Some((delimiter, rows, header));
        }
        best =
            rows.into_iter().take(20).rev().chain(best).max_by_key(|row| (matched(row), row.len()));
    }
    let header = best.unwrap_or_default();
    let missing = headings
        .into_iter()
        .find(|heading| !header.iter().any(|cell| is_heading(cell, heading)))
        .unwrap_or(headings[0]);
    let error = codes::CSV
        .error(missing.span, format_args!("the CSV file has no column `{missing}`"))
        .label(header.first().map_or(file.start(), |cell| cell.span), "taken for its header")
        .help(words::suggest(&missing.text, header.iter().map(|cell| cell.text.as_str())));
    report.fail(fault.map_or(error, |fault| *fault))
}

fn column(header: &Row, heading: &Name, report: &mut Report) -> Option<usize> {
    let mut columns = (0..header.len()).filter(|&column| is_heading(&header[column], heading));
    let first = columns.next()?;
    let Some(second) = columns.next() else { return Some(first) };
    let error =
        codes::CSV.error(header[second].span, format_args!("two columns are headed `{heading}`"));
    report.fail(error.label(header[first].span, "the other").help("rename one"))
}

fn other_mark(mark: char) -> char {
    if mark == '.' { ',' } else { '.' }
}

/// The mark that the curve's cells show, or else the other columns. `1,000` alone shows neither.
fn decimal_mark(
    cells: &[&Name],
    rows: &[Row],
    delimiter: char,
    report: &mut Report,
) -> Option<char> {
    let readings = |cell: &Name| ['.', ','].map(|mark| read_number(&cell.text, mark));
    let shown_by = |cell: &Name| match readings(cell) {
        [Some(_), None] => Some('.'),
        [None, Some(_)] => Some(','),
        _ => None,
    };
    let Some(doubtful) =
        cells.iter().find(|cell| matches!(readings(cell), [Some(a), Some(b)] if a != b))
    else {
        return cells.iter().find_map(|cell| shown_by(cell)).or(Some('.'));
    };
    let shown = cells.iter().find_map(|cell| shown_by(cell)).or_else(|| {
        let mut marks = rows.iter().flatten().filter_map(shown_by);
        marks.next().filter(|&first| marks.all(|mark| mark == first))
    });
    // A program that writes decimal commas does not split its cells with commas and leave them bare.
    let is_plain_csv = delimiter == ',' && !cells.iter().any(|cell| cell.text.contains(','));
    shown.or(is_plain_csv.then_some('.')).or_else(|| {
        let [with_point, with_comma] = readings(doubtful).map(|reading| number::Shortest(reading.unwrap_or_default()));
        let message = format!("`{doubtful}` may be {with_point} or {with_comma}: is that a thousands separator or a decimal mark?");
        let help = format!("add `decimal: \".\"` to the curve for {with_point}, or `decimal: \",\"` for {with_comma}");
        report.fail(codes::CSV.error(doubtful.span, message).help(help))
    })
}

fn read_number(cell: &str, decimal: char) -> Option<f64> {
    let bare = |text: &'_ str| {
        text.trim_matches(|it: char| it.is_whitespace() || "$€£¥".contains(it)).to_owned()
    };
    let mut text = bare(cell).replace('−', "-");
    if let Some(debit) = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) {
        text = format!("-{debit}");
    }
    let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['-', '+'])));
    let (unsigned, scale) =
        unsigned.strip_suffix('%').map_or((unsigned, ""), |percent| (percent, "e-2"));
    let unsigned = bare(unsigned);
    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((&unsigned, ""));
    let groups: Vec<_> = whole
        .split(|it: char| it == other_mark(decimal) || it.is_whitespace() || "'’".contains(it))
        .collect();
    let is_grouped = match &groups[..] {
        [first, middle @ .., last] => {
            // In India, the groups before the last have two digits.
            let is_even = |digits| middle.iter().all(|group| group.len() == digits);
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && (is_even(3) || is_even(2))
        }
        _ => true,
    };
    let point = if fraction.is_empty() { "" } else { "." };
    number::parse(&format!("{sign}{}{point}{fraction}{scale}", groups.concat()))
        .filter(|_| is_grouped)
}

#[cfg(test)]
mod tests {
    use super::read_number;

    #[test]
    fn numbers_as_spreadsheets_show_them() {
        let with_point = [
            ("1,234.5", 1234.5),
            ("1'000", 1e3),
            ("12,34,567", 1_234_567.0),
            ("15%", 0.15),
            ("($5)", -5.0),
            ("1.2E+3", 1200.0),
        ];
        for (cell, value) in with_point {
            assert_eq!(read_number(cell, '.'), Some(value), "{cell}");
        }
        for (cell, value) in
            [("1.234,5", 1234.5), ("1\u{a0}000", 1e3), ("−0,125", -0.125), ("3 €", 3.0)]
        {
            assert_eq!(read_number(cell, ','), Some(value), "{cell}");
        }
        for cell in ["1,5", "0,125", "1,2345", "1 2", "n/a", "inf", "-"] {
            assert_eq!(read_number(cell, '.'), None, "{cell}");
        }
    }
}
