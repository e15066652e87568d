//! Charts as text.

mod bars;
mod canvas;
mod heat;
mod lines;

use super::figure::{Page, Room, Shape};
use super::{Plot, label};
use crate::render::style::{Ink, Style, width};

const ROOM: Room = Room { lines: 10, bars: 20, folds_steady_stats: true };

/// The charts, one below another, no wider than `style` allows.
pub fn terminal(plot: &Plot, style: Style) -> String {
    let page = Page::new(plot, ROOM);
    let heading = |stat| style.paint(Ink::BOLD, label::name(stat, style.width() / 2));
    let note = |text: &String| style.paint(Ink::DIM, label::wrap(text, "  ", style));

    let mut blocks =
        Vec::from_iter(plot.heat_maps.iter().map(|it| heat::draw(it, plot.is_log, style)));
    for figure in &page.figures {
        let mut block = vec![heading(figure.stat) + if plot.is_log { " (log scale)" } else { "" }];
        block.extend(match &figure.shape {
            Shape::Lines(lines) => lines::draw(lines, &figure.values, style),
            Shape::Bars(bars) => bars::draw(bars, &figure.values, style),
        });
        if figure.has_bands() {
            block.push(note(&format!("{} lowest to highest draw", canvas::SHADE)));
        }
        block.extend(figure.notes.iter().map(note));
        blocks.push(block);
    }
    let folded = page.folded.iter().map(|(stat, sentence)| {
        label::wrap(&format!("{}: {sentence}", label::name(stat, style.width() / 2)), "  ", style)
    });
    blocks.push(folded.collect());
    let caption = (!plot.caption.is_empty()).then(|| label::name(&plot.caption, 400));
    blocks.push(page.notes.iter().chain(&caption).map(note).collect());

    blocks.retain(|block| !block.is_empty());
    blocks.iter().map(|block| block.join("\n") + "\n").collect::<Vec<_>>().join("\n")
}

/// `text`, filled out to so many columns. `format!` counts characters, which may be wide.
fn pad(text: &str, columns: usize) -> String {
    text.to_owned() + &" ".repeat(columns.saturating_sub(width(text)))
}
