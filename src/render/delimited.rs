//! CSV and TSV.

use std::io::{self, Write};

use indexmap::IndexSet;

use crate::base::words::printable;
use crate::eval::StatTable;
use crate::syntax::json::push_number;

#[derive(Clone, Copy)]
pub enum Delimiter {
    Comma,
    Tab,
}

pub struct Rows<W: Write> {
    writer: csv::Writer<W>,
    digits: Vec<u8>,
}

impl<W: Write> Rows<W> {
    pub fn new(out: W, delimiter: Delimiter) -> Self {
        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(match delimiter {
            Delimiter::Comma => b',',
            Delimiter::Tab => b'\t',
        });
        // This only has a cell with a semicolon quoted, as many spreadsheets would split it there.
        builder.comment(Some(b';'));
        Self { writer: builder.from_writer(out), digits: Vec::new() }
    }

    pub fn header<'a>(&mut self, names: impl IntoIterator<Item = &'a str>) -> io::Result<()> {
        names.into_iter().try_for_each(|name| self.text(&Text::new(name)))?;
        self.end_row()
    }

    pub fn text(&mut self, text: &Text) -> io::Result<()> {
        Ok(self.writer.write_field(&text.0)?)
    }

    /// What is not finite leaves the cell empty.
    #[inline]
    pub fn number(&mut self, value: Option<f64>) -> io::Result<()> {
        self.digits.clear();
        if let Some(value) = value.filter(|value| value.is_finite()) {
            push_number(&mut self.digits, value);
        }
        Ok(self.writer.write_field(&self.digits)?)
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        Ok(self.writer.write_record(None::<&[u8]>)?)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// A cell that no spreadsheet takes for a formula.
pub struct Text(String);

impl Text {
    pub fn new(text: &str) -> Self {
        let is_formula =
            text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        Self(format!("{}{}", if is_formula { "'" } else { "" }, printable(text)))
    }
}

/// How `eval` lays its tables out.
#[derive(Clone, Copy)]
pub enum Layout<'a> {
    /// A row for each level, with a column for each of these stats.
    Wide(&'a IndexSet<&'a str>),
    /// A row for each cell.
    Long,
}

pub fn write_header(out: &mut dyn Write, delimiter: Delimiter, layout: Layout) -> io::Result<()> {
    let mut rows = Rows::new(out, delimiter);
    match layout {
        Layout::Wide(stats) => {
            rows.header(["entity", "level", "name"].iter().chain(stats).copied())?
        }
        Layout::Long => rows.header(["entity", "level", "stat", "value"])?,
    }
    rows.finish()
}

pub fn write_table(
    out: &mut dyn Write,
    delimiter: Delimiter,
    layout: Layout,
    table: &StatTable,
) -> io::Result<()> {
    let mut rows = Rows::new(out, delimiter);
    match layout {
        Layout::Wide(stats) => write_wide(&mut rows, table, stats)?,
        Layout::Long => write_long(&mut rows, table)?,
    }
    rows.finish()
}

fn write_wide(
    rows: &mut Rows<impl Write>,
    table: &StatTable,
    stats: &IndexSet<&str>,
) -> io::Result<()> {
    let mut columns = vec![None; stats.len()];
    for (stat, values) in table.columns() {
        if let Some(place) = stats.get_index_of(&*stat.name) {
            columns[place] = Some(values);
        }
    }
    let entity = Text::new(table.name());
    for (row, &level) in table.levels.iter().enumerate() {
        let rank = table.program.rank_at(level).and_then(|rank| rank.name.as_deref());
        rows.text(&entity)?;
        rows.number(Some(level))?;
        rows.text(&Text::new(rank.unwrap_or_default()))?;
        for column in &columns {
            rows.number(column.map(|values| values[row]))?;
        }
        rows.end_row()?;
    }
    Ok(())
}

fn write_long(rows: &mut Rows<impl Write>, table: &StatTable) -> io::Result<()> {
    let entity = Text::new(table.name());
    let columns: Vec<_> =
        table.columns().map(|(stat, values)| (Text::new(&stat.name), values)).collect();
    for (row, &level) in table.levels.iter().enumerate() {
        for (stat, values) in columns.iter().filter(|(_, values)| values[row].is_finite()) {
            rows.text(&entity)?;
            rows.number(Some(level))?;
            rows.text(stat)?;
            rows.number(Some(values[row]))?;
            rows.end_row()?;
        }
    }
    Ok(())
}
