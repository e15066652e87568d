//! Single values as JSON, for writers of millions of cells that cannot afford a tree.

use std::fmt::Write;

use super::write::quote;
use crate::base::words::is_unprintable;

/// The digits of each number below 10,000 with padding after them, and how many there are.
/// Spelling 20 million such numbers takes 0.3 s with it, and 0.5 s with `itoa` alone.
static SMALL_NUMBERS: [([u8; 4], u8); 10_000] = {
    let (mut table, mut number) = ([(*b"0...", 1); 10_000], 1_usize);
    while number < table.len() {
        // A number has the digits of its tenth, and one more.
        let (mut digits, length) = if number < 10 { (*b"....", 0) } else { table[number / 10] };
        digits[length as usize] = b'0' + (number % 10) as u8;
        table[number] = (digits, length + 1);
        number += 1;
    }
    table
};

/// No number is spelt longer.
pub const NUMBER_BYTES: usize = "-0.0000012345678901234567".len();

/// As JavaScript writes it, which is `null` if it is not finite.
#[inline(always)]
pub fn push_number(bytes: &mut Vec<u8>, value: f64) {
    let start = bytes.len();
    bytes.extend_from_slice(&[0; NUMBER_BYTES]);
    let length = spell_number(&mut bytes[start..], value);
    bytes.truncate(start + length);
}

/// Spells a number at the start of a `buffer` of at least [`NUMBER_BYTES`]. It gives the length.
#[inline(always)]
pub fn spell_number(buffer: &mut [u8], value: f64) -> usize {
    // Most cells are small whole numbers, and looking one up is the quickest way to spell it.
    let whole = value as i32;
    match SMALL_NUMBERS.get(whole as usize) {
        Some((digits, length)) if f64::from(whole) == value => {
            buffer[..digits.len()].copy_from_slice(digits);
            usize::from(*length)
        }
        _ => spell_any_number(buffer, value),
    }
}

fn spell_any_number(buffer: &mut [u8], value: f64) -> usize {
    let whole = value as i32;
    if f64::from(whole) == value {
        spell_text(buffer, itoa::Buffer::new().format(whole))
    } else if value.is_finite() {
        spell_text(buffer, ryu_js::Buffer::new().format_finite(value))
    } else {
        spell_text(buffer, "null")
    }
}

/// Copies text that is JSON already to the start of `buffer`, and gives its length.
pub fn spell_text(buffer: &mut [u8], json: &str) -> usize {
    buffer[..json.len()].copy_from_slice(json.as_bytes());
    json.len()
}

/// A JSON string in which all that a terminal would act on is escaped too.
pub fn quote_printably(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 4);
    for character in quote(text).chars() {
        if is_unprintable(character) {
            _ = write!(quoted, "\\u{:04x}", u32::from(character));
        } else {
            quoted.push(character);
        }
    }
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_are_spelt_as_rust_spells_them() {
        for whole in (-10..10_010_i64).chain([12_345_678, 1 << 32]) {
            let mut bytes = b"[".to_vec();
            push_number(&mut bytes, whole as f64);
            assert_eq!(bytes, format!("[{whole}").as_bytes());
        }
        let mut bytes = Vec::new();
        [-0.0, 2.5, f64::NAN].into_iter().for_each(|value| push_number(&mut bytes, value));
        assert_eq!(bytes, b"02.5null");
    }

    #[test]
    fn the_longest_numbers_have_room() {
        for text in
            ["-0.0000012345678901234567", "-2.2250738585072014e-308", "-123456789012345680000"]
        {
            let mut bytes = Vec::new();
            push_number(&mut bytes, text.parse().unwrap());
            assert_eq!(bytes, text.as_bytes());
        }
    }
}
