//! A listing's data: lists of numbers, each kept once. `prelude.txt` reads them.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::units::Units;
use crate::eval::program::Op;
use crate::ir::{self, Bound, Interpolation, Keys, LevelSet, LookupValue};

pub struct Table {
    /// What it is, for people. It may hold users' names.
    pub label: String,
    pub numbers: Vec<f64>,
}

pub struct Tables {
    list: Vec<Table>,
    by_numbers: HashMap<Vec<u64>, usize>,
    /// The id of each word. The code knows a word by its index here.
    words: IndexSet<u64>,
}

/// How many numbers each unit's row starts with.
pub const HEAD: usize = 7;

impl Tables {
    /// Each unit's row starts with its class, its entity, and the tables of its levels, its stat's levels,
    /// the inputs that it inherits, those that it takes, and the effects that do not suit it.
    pub fn new(units: &Units) -> Self {
        let row = |label| Table { label, numbers: Vec::new() };
        let list = units.list.iter().map(|unit| row(unit.name.to_string())).collect();
        let words = units.list.iter().flat_map(|unit| unit.instance.words.iter());
        Self { list, by_numbers: HashMap::new(), words: words.map(|it| it.id.to_bits()).collect() }
    }

    pub fn fill_row(&mut self, units: &Units, index: usize, numbers: impl Iterator<Item = f64>) {
        let (unit, list) =
            (&units.list[index], |it: &[usize]| it.iter().map(|&it| it as f64).collect());
        let (class, program) = (&units.classes[unit.class], unit.program());
        let stat = class.only.map(|stat| &program.stats[stat]);
        let inherited =
            unit.inherited.iter().map(|(entity, input)| entity * units.inputs.len() + input);
        let head: [f64; HEAD] = [
            unit.class as f64,
            unit.entity.map_or(-1.0, |it| it as f64),
            self.levels(&program.levels, program.is_fractional && !program.has_memory),
            stat.map_or(-1.0, |stat| self.levels(&stat.levels, true)),
            self.add("inherited inputs", list(&Vec::from_iter(inherited))),
            self.add("inputs", list(&unit.takes)),
            if unit.unfit.is_empty() {
                -1.0
            } else {
                self.add("effects that do not suit", list(&unit.unfit))
            },
        ];
        let row = &mut self.list[index];
        row.numbers = head.into_iter().chain(numbers).collect();
        row.label.extend(stat.map(|stat| format!(", as its {} is read", stat.name)));
    }

    /// Gives its index.
    pub fn add(&mut self, label: &str, numbers: Vec<f64>) -> f64 {
        let bits = numbers.iter().map(|it| if it.is_nan() { f64::NAN } else { *it }.to_bits());
        *self.by_numbers.entry(bits.collect()).or_insert_with(|| {
            self.list.push(Table { label: label.into(), numbers });
            self.list.len() - 1
        }) as f64
    }

    fn levels(&mut self, levels: &LevelSet, is_fractional: bool) -> f64 {
        let runs = levels.runs().into_iter().flat_map(|run| [run.first, run.last]);
        self.add(
            "levels",
            [is_fractional.into(), levels.first, levels.last].into_iter().chain(runs).collect(),
        )
    }

    /// The value of a register, as the code knows it.
    pub fn value(&self, value: f64) -> f64 {
        self.words.get_index_of(&value.to_bits()).map_or(value, |word| word as f64)
    }

    /// The curve, grid, look-up or list that the operation reads.
    pub fn chart(&mut self, op: &Op, arguments: &[f64]) -> f64 {
        let (plain, one) = ((Interpolation::Step, Bound::Clamp), || (false, vec![0.0]));
        let (label, (interpolation, bound), sides, cells) = match op {
            Op::Curve(curve, _) => {
                let own = curve.with(arguments);
                let sides = [one(), (false, own.xs.clone())];
                (&*curve.name.text, (own.interpolation, own.bound), sides, own.ys.clone())
            }
            Op::Grid(grid, _) => {
                let sides =
                    [self.side(&grid.keys[0], &grid.xs), self.side(&grid.keys[1], &grid.ys)];
                let cells = grid.with(arguments).rows.iter().flatten().map(|cell| cell.0).collect();
                (&*grid.name.text, (grid.interpolation, grid.bound), sides, cells)
            }
            Op::Lookup(lookup, _) => {
                let number = |it: &LookupValue| {
                    if let &LookupValue::Number(it) = it { it } else { f64::NAN }
                };
                let own = lookup.with(arguments);
                let (keys, cells): (Vec<_>, _) =
                    own.entries.iter().map(|it| (it.0, number(&it.1))).unzip();
                (&*lookup.name.text, plain, [one(), self.side(&lookup.keys, &keys)], cells)
            }
            Op::Table(table, _) => {
                let runs = table.levels.runs().into_iter();
                let levels = runs
                    .flat_map(|run| (0..run.count() as usize).map(move |it| run.first + it as f64));
                let levels = Vec::from_iter(levels.take(table.values.len()));
                let cells = levels.iter().map(|&level| table.value(level, arguments)).collect();
                ("a list", plain, [one(), (false, levels)], cells)
            }
            _ => return f64::NAN,
        };
        let interpolation = match interpolation {
            Interpolation::Linear => 0.0,
            Interpolation::HalfStep => 1.0,
            Interpolation::Step => 2.0,
            Interpolation::Cubic => 3.0,
        };
        let bound = match bound {
            Bound::Clamp => 0.0,
            Bound::Extrapolate => 1.0,
            Bound::Wrap => 2.0,
        };
        let [(x_words, xs), (y_words, ys)] = sides;
        let head = vec![
            interpolation,
            bound,
            xs.len() as f64,
            ys.len() as f64,
            x_words.into(),
            y_words.into(),
        ];
        self.add(label, [head, xs, ys, cells].concat())
    }

    /// Whether its keys are words, and the keys.
    fn side(&mut self, keys: &Keys, numbers: &[f64]) -> (bool, Vec<f64>) {
        let words = keys
            .iter()
            .map(|word| self.words.insert_full(ir::word_id(&word.text).to_bits()).0 as f64);
        if keys.are_words() { (true, words.collect()) } else { (false, numbers.into()) }
    }

    pub fn finish(self) -> Vec<Table> {
        self.list
    }
}
