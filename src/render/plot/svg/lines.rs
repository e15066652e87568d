//! Values against levels, with each line named where it ends.

use super::drawing::{Drawing, Spot, through, width_of};
use super::{LEADING, WIDTH};
use crate::render::plot::figure::{self, Line};
use crate::render::plot::scale::{Scale, spread};
use crate::render::plot::{Point, label};

const LEAST_HEIGHT: f64 = 200.0;
/// From the edge of the chart to the names, with a sample of each line between.
const KEY: f64 = 40.0;
/// A line with more points than this has a marker only at its end.
const MOST_MARKERS: usize = 12;

/// The rectangle that the axes span.
struct Frame<'a> {
    levels: Scale,
    values: &'a Scale,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

pub fn draw(drawing: &mut Drawing, lines: &[Line], values: &Scale) {
    let names: Vec<_> = lines.iter().map(|line| label::name(line.entity, 18)).collect();
    let top = drawing.height + LEADING / 2.0;
    let frame = Frame {
        levels: figure::levels(lines, 5),
        values,
        left: width_of(&label::value_ticks(values)).max(28.0) + 8.0,
        right: WIDTH - KEY - width_of(&names),
        top,
        bottom: top + LEAST_HEIGHT.max(LEADING * (lines.len() as f64 - 1.0)),
    };
    frame.axes(drawing);
    for line in lines {
        drawing.path(&format!("band {}", line.look.classes()), &frame.band(line));
    }
    let rows = lines.iter().map(|line| (frame.y(line.end.value) - top) / LEADING);
    let rows = spread(rows, (frame.bottom - top) / LEADING);
    for ((line, name), row) in lines.iter().zip(&names).zip(rows) {
        frame.line(drawing, line, name, top + row * LEADING);
    }
    drawing.height = frame.bottom + 3.0 * LEADING;
}

impl Frame<'_> {
    fn x(&self, level: f64) -> f64 {
        self.left + self.levels.fraction(level) * (self.right - self.left)
    }

    fn y(&self, value: f64) -> f64 {
        self.bottom - self.values.fraction(value) * (self.bottom - self.top)
    }

    fn axes(&self, drawing: &mut Drawing) {
        let mut grid = String::new();
        for (&tick, text) in self.values.ticks.iter().zip(label::value_ticks(self.values)) {
            grid += &through([(self.left, self.y(tick)), (self.right, self.y(tick))]);
            drawing.text("quiet end", (self.left - 8.0, self.y(tick)), &text);
        }
        let y = self.bottom + LEADING;
        for (&tick, text) in self.levels.ticks.iter().zip(label::ticks(&self.levels.ticks)) {
            grid += &through([(self.x(tick), self.top), (self.x(tick), self.bottom + 4.0)]);
            drawing.text("quiet middle", (self.x(tick), y), &text);
        }
        drawing.text("quiet middle", (self.left.midpoint(self.right), y + LEADING), "level");
        drawing.path("grid", &grid);
    }

    fn spots(&self, run: &[Point], number: fn([f64; 3]) -> f64) -> Vec<Spot> {
        let spot = |point: &Point| (self.x(point.level), self.y(number(point.numbers())));
        thin(&run.iter().map(spot).collect::<Vec<_>>())
    }

    fn band(&self, line: &Line) -> String {
        let outline = |run: &&[Point]| {
            let lows = self.spots(run, |[_, low, _]| low);
            let highs = self.spots(run, |[_, _, high]| high);
            through(lows.into_iter().chain(highs.into_iter().rev()))
        };
        let is_random = |run: &&&[Point]| run.iter().any(|point| point.spread().is_some());
        line.runs.iter().filter(is_random).map(outline).collect()
    }

    fn line(&self, drawing: &mut Drawing, line: &Line, name: &str, name_y: f64) {
        let (entity, classes) = (label::name(line.entity, 80), line.look.classes());
        let marker = |drawing: &mut Drawing, spot| {
            drawing.path(&format!("marker {classes}"), &(through([spot]) + line.look.marker()));
        };
        // A round cap on a line of no length shows a lone point.
        let trace = |run: &&[Point]| through(self.spots(run, |[value, ..]| value)) + "h0";
        let mut data: String = line.runs.iter().map(trace).collect();
        data += &through([(self.right + 12.0, name_y), (self.right + KEY - 6.0, name_y)]);
        drawing.titled(&tooltip(&entity, line.end), |drawing| {
            drawing.path(&format!("line {classes}"), &data);
            marker(drawing, (self.right + KEY / 2.0 + 3.0, name_y));
            drawing.text("", (self.right + KEY, name_y), name);
        });

        let points = line.points().count();
        for point in line.points().skip(if points > MOST_MARKERS { points - 1 } else { 0 }) {
            let spot = (self.x(point.level), self.y(point.value));
            drawing.titled(&tooltip(&entity, point), |drawing| marker(drawing, spot));
        }
    }
}

fn tooltip(entity: &str, point: &Point) -> String {
    let rank = point.rank.as_ref().map(|rank| format!(" ({})", label::name(rank, 40)));
    let (level, rank) = (label::value(point.level), rank.unwrap_or_default());
    format!("{entity} at level {level}{rank}: {}", label::reading(point))
}

/// Keeps of each column of pixels what can be seen: the first, highest, lowest and last spot.
fn thin(spots: &[Spot]) -> Vec<Spot> {
    let extremes = |column: &[Spot]| {
        let by_height = |&a: &usize, &b: &usize| column[a].1.total_cmp(&column[b].1);
        let (highest, lowest) =
            ((0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height));
        let mut kept = [0, highest.unwrap_or(0), lowest.unwrap_or(0), column.len() - 1];
        kept.sort_unstable();
        kept.map(|index| column[index])
    };
    let columns = spots.chunk_by(|a, b| a.0.floor() == b.0.floor());
    let mut kept: Vec<_> = columns.flat_map(extremes).collect();
    kept.dedup();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_spikes() {
        let spots = [(0.0, 5.0), (0.2, 9.0), (0.4, 6.0), (0.6, 1.0), (0.8, 4.0), (1.0, 3.0)];
        assert_eq!(thin(&spots), [(0.0, 5.0), (0.2, 9.0), (0.6, 1.0), (0.8, 4.0), (1.0, 3.0)]);
    }
}
