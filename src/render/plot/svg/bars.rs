//! A bar for each entity, or for each value.

use super::drawing::{Drawing, through, width_of};
use super::{LEADING, WIDTH};
use crate::base::words::list;
use crate::render::plot::figure::Bar;
use crate::render::plot::label;
use crate::render::plot::look::Look;
use crate::render::plot::scale::Scale;

const GAP: f64 = 8.0;

pub fn draw(drawing: &mut Drawing, bars: &[Bar], values: &Scale) {
    let names: Vec<_> = bars.iter().map(|bar| bar.name(28)).collect();
    let numbers: Vec<_> = bars.iter().map(|bar| label::of(bar.point)).collect();
    let left = width_of(&names) + GAP;
    let length = WIDTH - left - width_of(&numbers) - 2.0 * GAP;
    let x = |number| left + values.fraction(number) * length;

    for ((bar, name), number) in bars.iter().zip(&names).zip(&numbers) {
        let y = drawing.height + LEADING / 2.0;
        let (zero, [value, low, high]) = (x(0.0), bar.point.numbers().map(x));
        let block =
            |from, to| through([(from, y - 5.0), (to, y - 5.0), (to, y + 5.0), (from, y + 5.0)]);
        let entities = list(bar.entities.iter().map(|entity| label::name(entity, 80)));
        let title = format!("{entities}: {}", label::reading(bar.point));
        drawing.titled(&title, |drawing| {
            drawing.text("end", (left - GAP, y), name);
            let classes = bar.look.unwrap_or(Look(0)).classes();
            drawing.path(&format!("bar {classes}"), &block(zero, value));
            if bar.point.spread().is_some() {
                let cap = |x| through([(x, y - 3.0), (x, y + 3.0)]);
                drawing.path("whisker", &(cap(low) + &through([(low, y), (high, y)]) + &cap(high)));
            }
            drawing.text("quiet", (zero.max(value).max(high) + GAP / 2.0, y), number);
        });
        drawing.height += LEADING;
    }
    drawing.height += GAP;
}
