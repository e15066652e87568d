//! Spells a new number as the old one was spelt, and as the others of its column are.

use std::collections::HashMap;
use std::ops::Range;

use itertools::Itertools;

use super::Edit;
use crate::base::number::{self, Shortest};
use crate::diagnostic::cells::{Address, Cell, Sheet};
use crate::diagnostic::{FileId, Sources};
use crate::eval::Written;
use crate::front::tables::{mark_shown, other_mark, read_number, two_readings};

/// What to do where the cells do not show how their sheet is read.
#[derive(Clone, Copy)]
pub struct Doubts {
    /// Take the less likely decimal mark, as the sheet's entry may ask for.
    has_other_mark: bool,
    /// Add a last decimal of 0, which shows the mark and keeps `1.125` from looking like a thousand.
    is_padded: bool,
}

impl Doubts {
    /// The likeliest first.
    pub const ALL: [Self; 4] = [
        Self { has_other_mark: false, is_padded: false },
        Self { has_other_mark: false, is_padded: true },
        Self { has_other_mark: true, is_padded: false },
        Self { has_other_mark: true, is_padded: true },
    ];
}

/// The decimal mark of each column that has been asked for.
#[derive(Default)]
pub struct DecimalMarks(HashMap<(FileId, u32), char>);

impl DecimalMarks {
    /// The one that a number must have in that place.
    pub fn of(&mut self, written: &Written, sources: &Sources) -> char {
        let cell = whole_cell(written, sources).filter(|(sheet, _)| sheet.cells.tab.is_none());
        let Some((sheet, at)) = cell else { return '.' };
        let text = sheet.row(at.row).cell(at.column).text;
        let gives_it = |mark| read_number(&text, mark) == written.number;
        match (gives_it('.'), gives_it(',')) {
            (true, false) => '.',
            (false, true) => ',',
            _ => *self.0.entry((sheet.file, at.column)).or_insert_with(|| {
                let all = sheet.rows().flat_map(|row| row.filled());
                let shown = column(sheet, at.column).chain(all).find_map(|it| mark_shown(&it.text));
                shown.unwrap_or(if sheet.cells.delimiter == Some(';') { ',' } else { '.' })
            }),
        }
    }
}

/// `None` for a number within a cell's formula, which is spelt as in any formula.
fn whole_cell<'s>(written: &Written, sources: &'s Sources) -> Option<(Sheet<'s>, Address)> {
    let cell = sources.cell(written.span);
    cell.filter(|&(sheet, at)| {
        !written.is_part || sheet.row(at.row).cell(at.column).span == written.span
    })
}

fn column(sheet: Sheet<'_>, column: u32) -> impl Iterator<Item = Cell<'_>> {
    sheet.rows().map(move |row| row.cell(column))
}

/// The edit that puts `value` in the place of the written number.
pub fn respelt(written: &Written, value: f64, sources: &Sources, doubts: Doubts) -> Option<Edit> {
    let typed = sources.text(written.span);
    let quoted = typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let mut mark = DecimalMarks::default().of(written, sources);
    let (mut others, mut delimiter) = (Vec::new(), None);
    if let Some((sheet, at)) = whole_cell(written, sources) {
        mark = if doubts.has_other_mark { other_mark(mark) } else { mark };
        let is_peer = |cell: &Cell| cell.at != at && read_number(&cell.text, mark).is_some();
        others.extend(column(sheet, at.column).filter(is_peer).map(|cell| cell.text));
        delimiter = sheet.cells.delimiter;
    }
    let old = Typed::new(quoted.unwrap_or(typed), mark)?;
    let peers = Vec::from_iter(others.iter().filter_map(|text| Typed::new(text, mark)));

    let units = units(&old, &peers);
    let shown = if units.1.contains('%') { number::round15(100.0 * value) } else { value };
    let mut digits = digits(shown.abs(), &old, &peers, mark);
    let is_in_doubt = |text: &str| two_readings(text).is_some();
    if doubts.is_padded
        && delimiter.is_some()
        && mark_shown(&digits).is_none()
        && (is_in_doubt(&digits) || others.iter().any(|text| is_in_doubt(text)))
    {
        digits += &if digits.contains(mark) { "0".into() } else { format!("{mark}0") };
    }
    let (before, after) = affixes(shown < 0.0, units, &old, &peers);
    let mut text = format!("{before}{digits}{after}");
    // In a formula, `-2 ^ level` is not `(-2) ^ level`.
    let rest = sources[written.span.file].text.get(written.span.range().end..).unwrap_or_default();
    if written.is_part && shown < 0.0 && rest.trim_start().starts_with('^') {
        text = format!("({text})");
    }
    let needs_quotes = quoted.is_some() || delimiter.is_some_and(|it| text.contains(it));
    if !needs_quotes {
        return Some((written.span, text));
    }
    // In a CSV file, a quote after a space is no quote to other programs.
    let Range { start, end } = written.span.range();
    let before = &sources[written.span.file].text[..start];
    let start = if delimiter.is_some() { before.trim_end_matches(' ').len() } else { start };
    Some((written.span.file.span(start..end), format!("\"{text}\"")))
}

/// A number's text in its parts: `($1,250.50)` is `($`, `1,250`, `50` and `)`.
struct Typed<'a> {
    before: &'a str,
    whole: &'a str,
    fraction: &'a str,
    after: &'a str,
}

impl<'a> Typed<'a> {
    fn new(text: &'a str, mark: char) -> Option<Self> {
        let start = text.find(|it: char| it.is_ascii_digit() || it == mark)?;
        let end = text.rfind(|it: char| it.is_ascii_digit() || it == mark)? + 1;
        let mantissa = text[start..end].split(['e', 'E']).next()?;
        let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
        Some(Self { before: &text[..start], whole, fraction, after: &text[end..] })
    }

    fn is_negative(&self) -> bool {
        self.before.contains(['-', '−', '('])
    }

    fn is_zero(&self) -> bool {
        !self.whole.chars().chain(self.fraction.chars()).any(|it| ('1'..='9').contains(&it))
    }

    /// What stands before and after it, less its sign.
    fn units(&self) -> (String, String) {
        (self.before.replace(['-', '−', '+', '('], ""), self.after.replace(')', ""))
    }
}

/// The old number's units, or else those that all its peers have. A 0 is often typed without.
fn units(old: &Typed, peers: &[Typed]) -> (String, String) {
    let of_peers = peers.iter().filter(|peer| !peer.is_zero()).map(Typed::units).all_equal_value();
    of_peers.ok().filter(|_| old.units() == Default::default()).unwrap_or_else(|| old.units())
}

/// What stands before and after the digits: the units and the sign.
fn affixes(
    is_negative: bool,
    units: (String, String),
    old: &Typed,
    peers: &[Typed],
) -> (String, String) {
    let is_model =
        |it: &&Typed| !it.is_zero() && it.is_negative() == is_negative && it.units() == units;
    match [old].into_iter().chain(peers).find(is_model) {
        Some(model) => (model.before.into(), model.after.into()),
        None if is_negative => (format!("-{}", units.0), units.1),
        None => units,
    }
}

fn digits(value: f64, old: &Typed, peers: &[Typed], mark: char) -> String {
    let shortest = Shortest(value).to_string();
    if shortest.contains('e') {
        return shortest.replace('.', &mark.to_string());
    }
    let (whole, fraction) = shortest.split_once('.').unwrap_or((&shortest, ""));
    let has_fixed_decimals = old.fraction.ends_with('0')
        || !peers.is_empty() && peers.iter().all(|it| it.fraction.len() == old.fraction.len());
    let decimals = if has_fixed_decimals { old.fraction.len() } else { 0 };
    let whole = grouped(whole, Vec::from_iter([old].into_iter().chain(peers).map(|it| it.whole)));
    match format!("{fraction:0<decimals$}") {
        fraction if fraction.is_empty() => whole,
        fraction => format!("{whole}{mark}{fraction}"),
    }
}

/// Parts the thousands as the first of `models` does that is long enough to show it.
fn grouped(whole: &str, models: Vec<&str>) -> String {
    let model = models.iter().find(|model| model.len() > 3);
    let separator = model.and_then(|model| model.chars().find(|it| !it.is_ascii_digit()));
    let Some(separator) = separator else { return whole.into() };
    // In India, the groups before the last have two digits.
    let has_pairs = models.iter().any(|it| it.split(separator).skip(1).any(|it| it.len() == 2));
    let mut text = String::from(whole);
    let mut end = whole.len().saturating_sub(3);
    while end > 0 {
        text.insert(end, separator);
        end = end.saturating_sub(if has_pairs { 2 } else { 3 });
    }
    text
}
