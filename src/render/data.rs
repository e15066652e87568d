//! CSV and JSON, for programs. These may run to millions of cells, so they append to byte buffers.

use std::fmt::Write;

use indexmap::IndexSet;
use serde_json::Value;

use crate::base::number::{self, SAFE_INTEGER};
use crate::base::words::{is_unprintable, printable};
use crate::eval::StatTable;
use crate::syntax::json;

/// As JavaScript writes it; `null` if it is not finite.
#[inline]
pub fn push_number(bytes: &mut Vec<u8>, value: f64) {
    let whole = value as i32;
    if f64::from(whole) == value && (0..100_000_000).contains(&whole) {
        push_digits(bytes, whole as u64);
    } else if value.is_finite() {
        bytes.extend_from_slice(ryu_js::Buffer::new().format_finite(value).as_bytes());
    } else {
        bytes.extend_from_slice(b"null");
    }
}

/// Most cells are small whole numbers. This splits one below 10^8 into its eight digits within one
/// word, by halves, with no loop and no branch.
#[inline]
fn push_digits(bytes: &mut Vec<u8>, number: u64) {
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let pairs = hundreds | ((fours - 100 * hundreds) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    let digits = tens | ((pairs - 10 * tens) << 8);
    let leading_zeros = (digits.trailing_zeros() / 8).min(7) as usize;
    let end = bytes.len() + 8 - leading_zeros;
    bytes.extend_from_slice(
        &((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * leading_zeros)).to_le_bytes(),
    );
    bytes.truncate(end);
}

/// A JSON number, with no `.0` on a whole one.
pub fn json_number(value: f64) -> Value {
    if number::is_whole(value) && value.abs() <= SAFE_INTEGER {
        (value as i64).into()
    } else {
        value.into()
    }
}

/// JSON text that a terminal only shows: what it would act on is escaped, where JSON need not.
pub fn escape_unprintable(json: String) -> String {
    let is_raw = |character: char| character != '\n' && is_unprintable(character);
    if !json.contains(is_raw) {
        return json;
    }
    json.chars().fold(String::new(), |mut text, character| {
        _ = if is_raw(character) {
            write!(text, "\\u{:04x}", u32::from(character))
        } else {
            text.write_char(character)
        };
        text
    })
}

pub fn json_document(value: &Value) -> String {
    escape_unprintable(format!("{value:#}\n"))
}

/// As JavaScript writes it.
pub fn plain_json_string(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 4);
    json::push_string(&mut quoted, text);
    quoted
}

pub fn json_string(text: &str) -> String {
    escape_unprintable(plain_json_string(text))
}

/// A text cell that no spreadsheet takes for a formula.
pub fn csv_text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        "'"
    } else {
        ""
    };
    let text = format!("{guard}{}", printable(text));
    if text.contains([',', '"', ';']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

pub fn csv_header<'a>(keys: &[&str], stats: impl IntoIterator<Item = &'a str>) -> String {
    keys.iter()
        .map(|&key| key.into())
        .chain(stats.into_iter().map(csv_text))
        .collect::<Vec<_>>()
        .join(",")
        + "\n"
}

/// `entity,level,name,STAT...`, with a column for each of `stats`.
pub fn push_wide_csv(bytes: &mut Vec<u8>, table: &StatTable, stats: &IndexSet<&str>) {
    let mut columns = vec![None; stats.len()];
    for (stat, values) in table.columns() {
        stats.get_index_of(&*stat.name).into_iter().for_each(|place| columns[place] = Some(values));
    }
    let entity = csv_text(table.name()) + ",";
    for (row, &level) in table.levels.iter().enumerate() {
        bytes.extend_from_slice(entity.as_bytes());
        push_number(bytes, level);
        bytes.push(b',');
        bytes.extend(
            table
                .program
                .rank_at(level)
                .and_then(|rank| rank.name.as_deref())
                .map(csv_text)
                .unwrap_or_default()
                .bytes(),
        );
        for column in &columns {
            bytes.push(b',');
            if let Some(value) = column.map(|values| values[row]).filter(|value| value.is_finite())
            {
                push_number(bytes, value);
            }
        }
        bytes.push(b'\n');
    }
}

/// `entity,level,stat,value`.
pub fn push_long_csv(bytes: &mut Vec<u8>, table: &StatTable) {
    let entity = csv_text(table.name()) + ",";
    let columns: Vec<_> = table
        .columns()
        .map(|(stat, values)| (format!(",{},", csv_text(&stat.name)), values))
        .collect();
    for (row, &level) in table.levels.iter().enumerate() {
        for (stat, values) in columns.iter().filter(|(_, values)| values[row].is_finite()) {
            bytes.extend_from_slice(entity.as_bytes());
            push_number(bytes, level);
            bytes.extend_from_slice(stat.as_bytes());
            push_number(bytes, values[row]);
            bytes.push(b'\n');
        }
    }
}

/// One of `eval`'s `entities`, a line for each level, with the comma that parts it from the last.
pub fn push_json_entity(bytes: &mut Vec<u8>, table: &StatTable) {
    bytes.extend(format!(",\n  {{\"name\": {}, \"levels\": [", json_string(table.name())).bytes());
    let columns: Vec<_> = table
        .columns()
        .map(|(stat, values)| (format!(", {}: ", json_string(&stat.name)), values))
        .collect();
    for (row, &level) in table.levels.iter().enumerate() {
        bytes.extend_from_slice(&b",\n    {\"level\": "[usize::from(row == 0)..]);
        push_number(bytes, level);
        if let Some(rank) = table.program.rank_at(level) {
            bytes.extend(
                rank.name
                    .iter()
                    .flat_map(|name| format!(", \"name\": {}", json_string(name)).into_bytes()),
            );
            if let Some(kills) = rank.kills {
                bytes.extend_from_slice(b", \"kills\": ");
                push_number(bytes, kills);
            }
        }
        bytes.extend_from_slice(b", \"stats\": {");
        for (place, (key, values)) in
            columns.iter().filter(|(_, values)| values[row].is_finite()).enumerate()
        {
            bytes.extend_from_slice(&key.as_bytes()[if place == 0 { 2 } else { 0 }..]);
            push_number(bytes, values[row]);
        }
        bytes.extend_from_slice(b"}}");
    }
    bytes.extend_from_slice(b"\n  ]}");
}

#[cfg(test)]
mod tests {
    #[test]
    fn whole_numbers_are_written_as_rust_writes_them() {
        for number in
            (-9..20_000).chain((0..100_020_000).step_by(9_973)).chain([99_999_999, 100_000_000])
        {
            let mut bytes = Vec::new();
            super::push_number(&mut bytes, number.into());
            assert_eq!(bytes, number.to_string().as_bytes());
        }
    }
}
