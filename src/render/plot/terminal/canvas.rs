//! A grid of braille cells, each two dots wide and four high.

use crate::render::style::{Ink, Style};

pub const SHADE: char = '░';

/// Across and down, each from 0 to 1.
pub type Spot = (f64, f64);

#[derive(Clone, Copy, Default)]
struct Cell {
    dots: u8,
    letter: Option<char>,
    is_shaded: bool,
    ink: Option<Ink>,
}

pub struct Canvas {
    columns: usize,
    rows: Vec<Vec<Cell>>,
}

impl Canvas {
    pub fn new(columns: usize, rows: usize) -> Self {
        Self { columns, rows: vec![vec![Cell::default(); columns]; rows] }
    }

    /// The column and the row that `spot` is in.
    pub fn cell(&self, spot: Spot) -> (usize, usize) {
        let (x, y) = self.dot(spot);
        (x / 2, y / 4)
    }

    pub fn line(&mut self, from: Spot, to: Spot, ink: Ink) {
        const BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
        let (start, end) = (self.dot(from), self.dot(to));
        for part in parts(start.0.abs_diff(end.0).max(start.1.abs_diff(end.1))) {
            let (x, y) = (between(start.0, end.0, part), between(start.1, end.1, part));
            let cell = &mut self.rows[y / 4][x / 2];
            cell.dots |= BITS[y % 4][x % 2];
            cell.ink = Some(ink);
        }
    }

    /// Shades from one upright edge to another, each given by its top and its bottom.
    pub fn shade(&mut self, from: [Spot; 2], to: [Spot; 2]) {
        let (from, to) = (from.map(|spot| self.cell(spot)), to.map(|spot| self.cell(spot)));
        for part in parts(from[0].0.abs_diff(to[0].0)) {
            let column = between(from[0].0, to[0].0, part);
            for row in between(from[0].1, to[0].1, part)..=between(from[1].1, to[1].1, part) {
                self.rows[row][column].is_shaded = true;
            }
        }
    }

    /// Writes `letter` at `spot`, or after the letters that are there already.
    pub fn letter(&mut self, spot: Spot, letter: char, ink: Ink) {
        let (column, row) = self.cell(spot);
        if let Some(cell) = self.rows[row][column..].iter_mut().find(|cell| cell.letter.is_none()) {
            (cell.letter, cell.ink) = (Some(letter), Some(ink));
        }
    }

    pub fn row(&self, row: usize, style: Style) -> String {
        let paint = |cells: &[Cell]| {
            let text: String = cells.iter().map(Cell::glyph).collect();
            style.paint(cells[0].ink.unwrap_or(Ink::DIM), text)
        };
        self.rows[row].chunk_by(|a, b| a.ink == b.ink).map(paint).collect()
    }

    /// The top and the bottom fall mid-row, level with the labels of the axis.
    fn dot(&self, (across, down): Spot) -> (usize, usize) {
        (between(0, 2 * self.columns - 1, across), between(2, 4 * self.rows.len() - 2, down))
    }
}

impl Cell {
    fn glyph(&self) -> char {
        match (self.letter, self.dots) {
            (Some(letter), _) => letter,
            (None, 0) if self.is_shaded => SHADE,
            (None, 0) => ' ',
            (None, dots) => char::from_u32(0x2800 + u32::from(dots)).unwrap_or(' '),
        }
    }
}

/// From 0 to 1 in so many steps.
fn parts(steps: usize) -> impl Iterator<Item = f64> {
    (0..=steps).map(move |step| step as f64 / steps.max(1) as f64)
}

fn between(from: usize, to: usize, part: f64) -> usize {
    (from as f64 + (to as f64 - from as f64) * part).round() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_sets_the_dots_it_crosses() {
        let mut canvas = Canvas::new(2, 2);
        canvas.line((0.0, 0.0), (1.0, 0.0), Ink::BOLD);
        canvas.letter((0.0, 1.0), 'a', Ink::BOLD);
        canvas.letter((0.0, 1.0), 'b', Ink::BOLD);
        assert_eq!([0, 1].map(|row| canvas.row(row, Style::PLAIN)), ["⠤⠤", "ab"]);
    }
}
