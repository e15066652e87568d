//! A bar for each entity, or for each value.

use super::canvas::SHADE;
use super::pad;
use crate::render::plot::figure::Bar;
use crate::render::plot::label::{self, widest};
use crate::render::plot::look::Look;
use crate::render::plot::scale::Scale;
use crate::render::style::Style;

pub fn draw(bars: &[Bar], values: &Scale, style: Style) -> Vec<String> {
    let names: Vec<_> = bars.iter().map(|bar| bar.name(style.width() * 2 / 5)).collect();
    let numbers: Vec<_> = bars.iter().map(|bar| label::of(bar.point)).collect();
    let (name_width, number_width) = (widest(&names), widest(&numbers));
    let columns = style.width().saturating_sub(name_width + number_width + 3);

    let row = |((bar, name), number): ((&Bar, &String), &String)| {
        let ink = bar.look.unwrap_or(Look(0)).ink();
        let shape = shape(bar, values, columns);
        let shape = if shape.is_empty() { shape } else { format!(" {}", style.paint(ink, shape)) };
        format!("{}  {number:>number_width$}{shape}", pad(name, name_width))
    };
    bars.iter().zip(&names).zip(&numbers).map(row).collect()
}

/// Solid from 0 to the value, and shaded where a draw may end.
fn shape(bar: &Bar, values: &Scale, columns: usize) -> String {
    let edge = |number| (values.fraction(number) * columns as f64).round() as usize;
    let (zero, [value, low, high]) = (edge(0.0), bar.point.numbers().map(edge));
    let glyph = |column| match column {
        _ if (low..high).contains(&column) => SHADE,
        // Short of a full block, so that neighbours do not run together.
        _ if (zero.min(value)..zero.max(value)).contains(&column) => '▇',
        _ => ' ',
    };
    (0..columns).map(glyph).collect::<String>().trim_end().into()
}
