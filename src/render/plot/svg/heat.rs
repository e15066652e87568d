//! A heat map, with names and numbers as far as there is room for them.

use super::LEADING;
use super::drawing::{Drawing, width_of};
use crate::render::plot::heat::{self, Tiles};

/// Rows, and columns.
pub const MOST_CELLS: (usize, usize) = (300, 300);
const STEPS: usize = 32;
/// The largest cell, in pixels.
const CELL: (f64, f64) = (72.0, 26.0);
const MOST_HEIGHT: f64 = 800.0;
const GAP: f64 = 6.0;
const NAME: usize = 28;

/// Says whether the cells show their numbers.
pub fn draw(drawing: &mut Drawing, tiles: &Tiles, width: f64) -> bool {
    let Tiles { map, rows, columns, .. } = tiles;
    let row_names: Vec<_> = rows.iter().map(|row| heat::name(&map.down, row, NAME)).collect();
    let column_names: Vec<_> = columns.iter().map(|it| heat::name(&map.across, it, NAME)).collect();
    let left = width_of(&row_names) + GAP;
    let cell_width = ((width - left) / columns.len() as f64).min(CELL.0).floor();
    let cell_height = (MOST_HEIGHT / rows.len() as f64).min(CELL.1).floor();
    let top = draw_column_names(drawing, &column_names, left, cell_width);
    for (row, name) in row_names.iter().enumerate().step_by(stride(cell_height)) {
        drawing.text("end", (left - GAP, top + (row as f64 + 0.5) * cell_height), name);
    }

    // One path for each colour keeps a large map small.
    let (mut paths, mut numbers) = (vec![String::new(); STEPS], Vec::new());
    for (down, row) in rows.iter().enumerate() {
        for (across, column) in columns.iter().enumerate() {
            let Some(value) = tiles.value(row, column) else { continue };
            let (x, y) = (left + across as f64 * cell_width, top + down as f64 * cell_height);
            let step = tiles.step(value, STEPS);
            if let Some(step) = step {
                paths[step] += &format!("M{x},{y}h{cell_width}v{cell_height}H{x}z");
            }
            numbers.push((tiles.text(value), step, (x + cell_width / 2.0, y + cell_height / 2.0)));
        }
    }
    for (step, path) in paths.iter().enumerate() {
        drawing.area(heat::colour(step, STEPS), path);
    }
    let fits = |text: &String| width_of(std::slice::from_ref(text)) < cell_width;
    let has_numbers = cell_height >= LEADING && numbers.iter().all(|(text, ..)| fits(text));
    for (text, step, spot) in numbers.iter().filter(|_| has_numbers) {
        let class = match step {
            Some(step) if *step < STEPS * 3 / 5 => "middle on-dark",
            Some(_) => "middle on-light",
            None => "middle",
        };
        drawing.text(class, *spot, text);
    }
    drawing.height = top + rows.len() as f64 * cell_height + 2.0 * GAP;
    draw_legend(drawing, tiles);
    has_numbers
}

/// Gives the height at which the cells start.
fn draw_column_names(drawing: &mut Drawing, names: &[String], left: f64, cell_width: f64) -> f64 {
    let lie_flat = width_of(names) < cell_width;
    let top = drawing.height + GAP + if lie_flat { LEADING } else { width_of(names) };
    for (column, name) in names.iter().enumerate().step_by(stride(cell_width)) {
        let x = left + (column as f64 + 0.5) * cell_width;
        if lie_flat {
            drawing.text("middle", (x, top - GAP - LEADING / 2.0), name);
        } else {
            drawing.upright_text((x, top - GAP), name);
        }
    }
    top
}

/// Every how many cells a name fits.
fn stride(cell: f64) -> usize {
    ((LEADING - 2.0) / cell).ceil() as usize
}

fn draw_legend(drawing: &mut Drawing, tiles: &Tiles) {
    const STEP_WIDTH: f64 = 5.0;
    let ([low, high], y) = (tiles.ends(), drawing.height);
    let left = width_of(std::slice::from_ref(&low)) + GAP;
    drawing.text("end", (left - GAP, y + 5.0), &low);
    for step in 0..STEPS {
        let x = left + step as f64 * STEP_WIDTH;
        drawing.area(heat::colour(step, STEPS), &format!("M{x},{y}h{STEP_WIDTH}v10H{x}z"));
    }
    drawing.text("", (left + STEPS as f64 * STEP_WIDTH + GAP, y + 5.0), &high);
    drawing.height += LEADING;
}
