//! The code of one class: a function for each stat, and one that chooses among them.
//!
//! What no effect and no input can change is computed here, for each unit. It becomes a literal if all
//! units agree on it, and else a number in their rows. If it differs by level, that number is a table's index.

mod expression;
mod history;
mod worn;

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use itertools::Itertools;

use super::functions::{Body, Functions, literal, word};
use super::tables::{HEAD, Tables};
use super::units::{Shared, Unit, Units};
use crate::base::{limits, words};
use crate::diagnostic::Diagnostic;
use crate::eval::model::{BaseRule, Setup, find_exact, resolve};
use crate::eval::program::{Binary, Code, Note, Op, Program, Reg, Requirement};
use crate::eval::random::Dice;
use crate::eval::run::Machine;
use crate::ir::{Base, Series};
use history::CELLS_TO_LOOK_BACK;

const ARGUMENTS: &str = "outfit, own, level";

type Written<T> = Result<T, Box<Diagnostic>>;

pub struct Class<'a> {
    units: &'a Units<'a>,
    shared: &'a Shared,
    program: &'a Program,
    tables: &'a mut Tables,
    functions: &'a mut Functions,
    dice: Dice,
    /// The levels of its tables, if it can have any.
    levels: Option<Vec<f64>>,
    /// For each unit, the value of each register that is computed here, or the index of its table.
    known: HashMap<Reg, Vec<f64>>,
    /// The numbers of its units' rows, after the head.
    columns: IndexSet<Vec<u64>>,
    defined: HashMap<Reg, String>,
    /// The formula of each stat's base.
    formulas: HashMap<String, String>,
    /// The operations that look back and have code, and where each unit keeps what they need.
    looking_back: IndexSet<Reg>,
    memory: String,
    /// The classes that its code calls, and the effects that draw.
    called: Vec<usize>,
    pub drawing: Vec<usize>,
}

impl<'a> Class<'a> {
    pub fn new(
        units: &'a Units<'a>,
        index: usize,
        tables: &'a mut Tables,
        functions: &'a mut Functions,
        dice: Dice,
    ) -> Self {
        let (shared, model, setup) = (&units.classes[index], units.model, Setup::default());
        let program = &*shared.program;
        let (range, runs) = (program.levels.range(), program.levels.runs());
        // Stepping through earlier levels must not leave a table.
        let steps_outside = (range.first != program.start || runs.len() > 1)
            && program.regs().any(|it| program.op(it).has_memory() && shared.moves[it.index()]);
        let has_tables =
            range.count() <= limits::LEVELS as f64 && !program.is_fractional && !steps_outside;
        let levels = has_tables
            .then(|| (0..range.count() as usize).map(|it| range.first + it as f64).collect());

        let mut formulas = HashMap::new();
        let rules = find_exact(model, &units.list[shared.units[0]].name)
            .map(|it| resolve(model, it, &setup));
        for (name, stat) in rules.iter().flat_map(|rules| &rules.stats) {
            if let Some(BaseRule::Written(Base::Whole(Series::Formula(formula)), _)) = stat.base {
                formulas.extend(formula.unless_number().map(|text| (name.to_string(), text)));
            }
        }
        let (known, columns, defined, looking_back, memory, called, drawing) = Default::default();
        Self {
            units,
            shared,
            program,
            tables,
            functions,
            dice,
            levels,
            known,
            columns,
            defined,
            formulas,
            looking_back,
            memory,
            called,
            drawing,
        }
    }

    /// Gives the name of the function that computes any of these stats. `memory` counts the cells in use.
    pub fn write(&mut self, stats: &[String], memory: &mut usize) -> Written<String> {
        let (program, only) = (self.program, self.shared.only);
        let id =
            |name| if only.is_some() { Some(0) } else { stats.iter().position(|it| it == name) };
        let stats =
            Vec::from_iter(self.shared.stats().iter().filter_map(|it| Some((id(&it.name)?, it))));
        let coded = self.compute_fixed(stats.iter().map(|(_, stat)| stat.value).collect());
        self.looking_back =
            coded.iter().copied().filter(|&it| program.op(it).has_memory()).sorted().collect();
        let cells = self.looking_back.len() * CELLS_TO_LOOK_BACK;
        if cells > 0 {
            self.memory = self.number(
                (0..self.shared.units.len()).map(|it| (*memory + it * cells) as f64).collect(),
            );
            *memory += self.shared.units.len() * cells;
        }

        let mut body = Body::default();
        body.lines.push(format!("if {}\nreturn NAN\nend", self.lacks_level()));
        self.write_requirements(
            &mut body,
            stats.iter().map(|(_, stat)| stat.value).collect(),
            &coded,
        )?;
        let (advance, looks_back) =
            (self.advance()?, program.dependents_of(|it, _| self.looking_back.contains(&it)));
        body.lines.extend((!stats.is_empty()).then(|| "switch stat".into()));
        for &(id, stat) in &stats {
            body.lines.push(format!("case {id}"));
            body.lines.extend(advance.clone().filter(|_| looks_back[stat.value.index()]));
            body.lines
                .push(format!("return {}({ARGUMENTS})\nend", self.stat(&stat.name, stat.value)?));
        }
        body.lines.extend((!stats.is_empty()).then(|| "end".into()));
        body.lines.push("return NAN".into());
        let names = Vec::from_iter(self.members().map(|unit| &unit.name).unique());
        let about = format!("The stats of {}.", words::few(&names));
        Ok(self.define("stats", &about, "outfit, own, stat, level", &body))
    }

    /// The condition for a level that does not exist, or is too far to step to.
    fn lacks_level(&self) -> String {
        let Program { levels, start, is_fractional, has_memory, .. } = self.program;
        let last = if *has_memory {
            levels.last.min(start + limits::LEVELS as f64 - 1.0)
        } else {
            levels.last
        };
        let mut tests = vec![
            format!("level < {}", literal(levels.first)),
            format!("level > {}", literal(last)),
        ];
        tests.push(
            if *is_fractional && !has_memory { "is_nan(level)" } else { "floor(level) != level" }
                .into(),
        );
        tests.extend(
            (levels.runs().len() > 1).then(|| "has_level(TABLES[own[2]], level) == 0".into()),
        );
        tests.join(" || ")
    }

    /// Writes its units' rows, and gives the classes that it calls.
    pub fn finish(self) -> Vec<usize> {
        for (index, &unit) in self.shared.units.iter().enumerate() {
            let numbers = self.columns.iter().map(|column| f64::from_bits(column[index]));
            self.tables.fill_row(self.units, unit, numbers);
        }
        self.called
    }

    fn members(&self) -> impl Iterator<Item = &'a Unit> + use<'a> {
        let list = &self.units.list;
        self.shared.units.iter().map(|&unit| &list[unit])
    }

    /// Computes all that is fixed behind these stats, and gives the registers that need code.
    fn compute_fixed(&mut self, stats: Vec<Reg>) -> HashSet<Reg> {
        let program = self.program;
        let is_costly = program.dependents(|op| match op {
            Op::Binary(op, _) => *op == Binary::Power,
            Op::Count(..)
            | Op::Select(_)
            | Op::Table(..)
            | Op::Curve(..)
            | Op::Grid(..)
            | Op::Lookup(..)
            | Op::Math(..)
            | Op::Read(..)
            | Op::Group(..) => true,
            _ => op.has_memory() || op.is_draw(),
        });
        let (mut coded, mut fixed, mut tabled) = (HashSet::new(), IndexSet::new(), IndexSet::new());
        let mut waiting = Vec::from_iter(stats.into_iter().map(|reg| (reg, true)));
        while let Some((reg, is_stat)) = waiting.pop() {
            let (calls, moves) = (self.stat_read(reg).is_some(), self.shared.moves[reg.index()]);
            if !calls && !moves && self.is_uniform(reg) {
                fixed.insert(reg);
            } else if !calls
                && !moves
                && self.levels.is_some()
                && reg != Code::LEVEL
                && (is_stat || is_costly[reg.index()])
            {
                tabled.insert(reg);
            } else if coded.insert(reg) {
                waiting.extend(program.op(reg).operands().iter().map(|&operand| (operand, calls)));
            }
        }

        let levels = self.levels.clone().unwrap_or_default();
        let mut values = vec![0.0; tabled.len() * levels.len()];
        for unit in self.members() {
            let mut machine = Machine::new(unit.instance.clone(), self.dice);
            for &reg in &fixed {
                let value = self.tables.value(machine.fixed_value(unit.program, reg));
                self.known.entry(reg).or_default().push(value);
            }
            if tabled.is_empty() {
                continue;
            }
            machine.fill_of(unit.program, &levels, tabled.iter().copied(), &mut values);
            for (&reg, values) in tabled.iter().zip(values.chunks(levels.len())) {
                let values = values.iter().map(|&value| self.tables.value(value)).collect();
                let table = self.tables.add(&format!("by level, for {}", unit.name), values);
                self.known.entry(reg).or_default().push(table);
            }
        }
        coded.retain(|reg| !self.known.contains_key(reg));
        coded
    }

    fn is_uniform(&self, reg: Reg) -> bool {
        self.program.instructions[reg.index()].is_uniform
    }

    /// The name and the value of the stat that the register reads.
    fn stat_read(&self, reg: Reg) -> Option<(&'a str, Reg)> {
        let Some(Note::Stat(name)) = self.program.notes.get(&reg) else { return None };
        Some((name, self.program.op(reg).operands()[0]))
    }

    /// A number that has one value for each unit.
    fn number(&mut self, values: Vec<f64>) -> String {
        let bits = Vec::from_iter(
            values.iter().map(|it| if it.is_nan() { f64::NAN } else { *it }.to_bits()),
        );
        if bits.iter().all_equal() {
            return literal(values[0]);
        }
        format!("own[{}]", HEAD + self.columns.insert_full(bits).0)
    }

    /// A table that each unit has its own of.
    fn table(&mut self, mut add: impl FnMut(&mut Self, usize, &Unit) -> f64) -> String {
        let indexes =
            self.members().enumerate().map(|(index, unit)| add(self, index, unit)).collect();
        format!("TABLES[{}]", self.number(indexes))
    }

    fn define(&mut self, what: &str, about: &str, parameters: &str, body: &Body) -> String {
        let name =
            format!("{}_of_{}", word(what), word(&self.units.list[self.shared.units[0]].name));
        self.functions.define(&name, about, parameters, &body.lines)
    }

    fn stat(&mut self, name: &str, value: Reg) -> Written<String> {
        if let Some(function) = self.defined.get(&value) {
            return Ok(function.clone());
        }
        let mut body = Body::default();
        let result = self.expression(value, name, &mut body)?;
        // An input that effects replace has got a function of its own.
        if let Some(function) = self.defined.get(&value) {
            return Ok(function.clone());
        }
        body.lines.push(format!("return {}", result.0));
        let about = self.formulas.get(name).map_or(name.into(), |it| format!("{name}, from {it}"));
        let function = self.define(name, &about, ARGUMENTS, &body);
        Ok(self.defined.entry(value).or_insert(function).clone())
    }

    /// A given input may be one that a formula cannot take. What only an effect asks is not tested.
    fn write_requirements(
        &mut self,
        body: &mut Body,
        mut waiting: Vec<Reg>,
        coded: &HashSet<Reg>,
    ) -> Written<()> {
        let (program, mut own) = (self.program, HashSet::new());
        while let Some(reg) = waiting.pop() {
            if coded.contains(&reg) || self.known.contains_key(&reg) {
                let is_coded = own.insert(reg) && coded.contains(&reg);
                let operands = program.op(reg).operands().iter();
                waiting.extend(
                    operands.filter(|_| is_coded && !matches!(program.op(reg), Op::Choice(_))),
                );
            }
        }
        for (requirement, _) in &program.requirements {
            let (regs, test) = match requirement {
                Requirement::ClampInOrder { ends } => (&ends[..], "@ > $"),
                Requirement::Decimals { decimals, .. } => {
                    (std::slice::from_ref(decimals), "floor(@) != @ || abs(@) > 15")
                }
                Requirement::ZeroSum { .. } => continue,
            };
            if regs.iter().all(|&it| own.contains(&it) && self.is_uniform(it))
                && regs.iter().any(|it| coded.contains(it))
            {
                let values =
                    regs.iter().map(|&reg| Ok(self.expression(reg, "limit", body)?.operand()));
                let values = values.collect::<Written<Vec<_>>>()?;
                let test = test.replace('@', &values[0]).replace('$', &values[values.len() - 1]);
                body.lines.push(format!("if {test}\nreturn NAN\nend"));
            }
        }
        Ok(())
    }
}
