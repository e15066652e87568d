//! Numbers and names as a chart shows them.

use super::Point;
use super::scale::Scale;
use crate::base::number::{Shortest, significant};
use crate::base::words::{printable, shorten};
use crate::ir::{Notation, NumberFormat};
use crate::render::digits::{self, UNITS};
use crate::render::style::{Style, fit, width};

/// A user's `text`, safe to print and at most so many columns wide.
pub fn name(text: &str, most: usize) -> String {
    // Shortened first, since combining marks take no columns however many they are.
    fit(&printable(&shorten(text, 4 * most)), most)
}

/// `text` in lines that fit, each after the first with `indent` in front.
pub fn wrap(text: &str, indent: &str, style: Style) -> String {
    style.flow("", indent, text.split(' ').map(|word| name(word, style.width() - indent.len())))
}

/// The columns that the widest of `texts` takes.
pub fn widest(texts: &[String]) -> usize {
    texts.iter().map(|text| width(text)).max().unwrap_or(0)
}

/// `number` to six digits, or to the unit if it has more than that before the point.
pub fn value(number: f64) -> String {
    let rounded =
        if (1e5..1e15).contains(&number.abs()) { number.round() } else { significant(number, 6) };
    plain(rounded)
}

/// A value in the stat's own format, if it has one.
pub fn in_format(number: f64, format: NumberFormat) -> String {
    digits::in_format(number, format).unwrap_or_else(|| value(number))
}

pub fn of(point: &Point) -> String {
    in_format(point.value, point.format)
}

/// "12", or "12 (10 to 20)" where it is drawn at random.
pub fn reading(point: &Point) -> String {
    match band(point) {
        Some(band) => format!("{} ({band})", of(point)),
        None => of(point),
    }
}

/// "10 to 20".
pub fn band(point: &Point) -> Option<String> {
    let [low, high] = <[f64; 2]>::from(point.spread()?).map(|end| in_format(end, point.format));
    Some(format!("{low} to {high}"))
}

/// The labels of an axis of values. They have no more decimals than they need.
pub fn value_ticks(values: &Scale) -> Vec<String> {
    let all = values.ticks.iter();
    match values.notation {
        Some(Notation::Percent) => {
            let hundreds = Vec::from_iter(all.map(|tick| significant(100.0 * tick, 15)));
            ticks(&hundreds).into_iter().map(|label| label + "%").collect()
        }
        notation @ Some(Notation::Thousands) if all.clone().all(|tick| tick.abs() < 1e12) => {
            let format = NumberFormat { notation, places: None };
            all.map(|&tick| if tick.abs() < 1e3 { plain(tick) } else { in_format(tick, format) })
                .collect()
        }
        _ => ticks(&values.ticks),
    }
}

/// The labels of one axis: "500", or "2.5M" on an axis that reaches 10,000.
pub fn ticks(ticks: &[f64]) -> Vec<String> {
    let are_short = ticks.iter().any(|tick| tick.abs() >= 1e4)
        && ticks.iter().all(|&tick| significant(tick, 4) == tick);
    let label = |&tick: &f64| {
        let unit = UNITS.into_iter().find(|&(size, _)| (size..size * 1e3).contains(&tick.abs()));
        match unit.filter(|_| are_short) {
            Some((size, suffix)) => format!("{}{suffix}", plain(tick / size)),
            None => plain(tick),
        }
    };
    ticks.iter().map(label).collect()
}

fn plain(number: f64) -> String {
    if number == 0.0 || (1e-4..1e15).contains(&number.abs()) {
        Shortest(number).to_string()
    } else {
        format!("{number:e}")
    }
}

/// A user's `text` as XML or HTML, for an element or a quoted attribute.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in printable(text).chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            // XML has no way to write these two.
            '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_whole_digits() {
        let shown = [13_034_431.0, 1_234_567.8, 2.0 / 3.0, -0.0, 1e-300, f64::MAX].map(value);
        assert_eq!(shown, ["13034431", "1234568", "0.666667", "0", "1e-300", "1.79769e308"]);
    }

    #[test]
    fn large_ticks_are_abbreviated_where_nothing_is_lost() {
        assert_eq!(ticks(&[0.0, 2500.0, 5000.0]), ["0", "2500", "5000"]);
        assert_eq!(ticks(&[-5e3, 0.0, 2.5e6, 1e15]), ["-5k", "0", "2.5M", "1e15"]);
        assert_eq!(ticks(&[1_000_001.0]), ["1000001"]);
    }

    #[test]
    fn markup_becomes_text() {
        assert_eq!(escape("<a b='\"'>&]]>"), "&lt;a b=&#39;&quot;&#39;&gt;&amp;]]&gt;");
        assert_eq!(escape("\0\u{ffff}"), "\\u{0}\u{fffd}");
    }

    #[test]
    fn names_fit() {
        assert_eq!(name("aegi-tier5mchest", 9), "aegi…hest");
        assert_eq!(name("剣剣剣剣剣剣", 9), "剣剣…剣剣");
        assert_eq!(name("\x1b[2J", 20), "\\u{1b}[2J");
    }
}
