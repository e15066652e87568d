//! The runs of values that an author has written out: a stat's base, or a curve's points.

use std::collections::HashSet;

use crate::diagnostic::Span;
use crate::eval::{Action, Dice, Draws, Frame, Origins, StatPlan, StatReads, TracedStep};
use crate::front::lints::Computed;
use crate::ir::Curve;

/// A stat before its modifiers, since a rank's jump is meant.
pub struct Base<'a> {
    pub stat: &'a StatPlan,
    pub levels: Vec<f64>,
    pub values: Vec<f64>,
    /// For each row, the piece that gives it.
    pub pieces: Vec<&'a TracedStep>,
}

/// Where one value of a base comes from.
pub struct Entry {
    pub span: Span,
    pub is_listed: bool,
    /// It reads no curve, no other stat and no other level, whose fault an oddity would be.
    pub is_own: bool,
}

/// The shown stats' bases, less those that are one smooth formula.
pub fn bases<'a>(entity: &'a Computed) -> Vec<Base<'a>> {
    let program = entity.program();
    let mut bases = Vec::new();
    for stat in program.stats.iter().filter(|stat| !stat.is_hidden) {
        if pieces(stat).nth(1).is_some() || pieces(stat).any(|it| program.can_leap(it.running)) {
            bases.push(Base { stat, levels: Vec::new(), values: Vec::new(), pieces: Vec::new() });
        }
    }
    if bases.is_empty() || entity.table.levels.len() < 3 {
        return Vec::new();
    }
    entity.machine(steady(entity)).each_level(&entity.table.levels, |_, frame| {
        for base in &mut bases {
            base.add_row(frame);
        }
    });
    bases
}

impl Base<'_> {
    fn add_row(&mut self, frame: Frame) {
        let (stat, level) = (self.stat, frame.level());
        let covers =
            |piece: &&TracedStep| matches!(piece.action, Action::Base(it) if it.covers(level));
        let piece =
            self.pieces.last().copied().filter(covers).or_else(|| pieces(stat).find(covers));
        if let Some(piece) = piece.filter(|_| frame.get(stat.value).is_finite()) {
            self.levels.push(level);
            self.values.push(stat.present(frame.get(piece.running)));
            self.pieces.push(piece);
        }
    }

    pub fn entry(&self, entity: &Computed, row: usize) -> Entry {
        let (mut machine, piece) = (entity.machine(steady(entity)), self.pieces[row]);
        let origins = Origins::new(machine.at(self.levels[row]), |_, _| true);
        let (listed, program) = (origins.list_entry(piece), entity.program());
        let reads_elsewhere = program.reads_other_entities(piece.running)
            || program.reads_other_levels(piece.running);
        Entry {
            span: listed.unwrap_or(piece.span).or(self.stat.span),
            is_listed: listed.is_some(),
            is_own: origins.stats(piece) == StatReads::None
                && origins.curve(piece).is_none()
                && !reads_elsewhere,
        }
    }
}

/// Each curve that the entity reads, once.
pub fn curves<'a>(entity: &'a Computed) -> impl Iterator<Item = &'a Curve> {
    let mut seen = HashSet::new();
    entity.program().curves().filter(move |curve| seen.insert(&curve.name.text))
}

/// The shown stats that read the curve at `x` when their level is `x`.
pub fn readers<'a>(entity: &'a Computed, curve: &Curve, x: f64) -> Vec<&'a StatPlan> {
    if entity.table.row(x).is_none() {
        return Vec::new();
    }
    let mut machine = entity.machine(steady(entity));
    let frame = machine.at(x);
    let origins = Origins::new(frame, |read, at| std::ptr::eq(read, curve) && at == x);
    let reads_it =
        |stat: &&StatPlan| frame.steps(stat).any(|(step, _)| origins.curve(step).is_some());
    entity.program().stats.iter().filter(|stat| !stat.is_hidden).filter(reads_it).collect()
}

fn pieces(stat: &StatPlan) -> impl Iterator<Item = &TracedStep> {
    stat.steps.iter().take_while(|step| matches!(step.action, Action::Base(_)))
}

/// With each draw held, what is still uneven is so by the rules.
fn steady(entity: &Computed) -> Dice {
    Dice { per_level: Draws::Once, ..entity.dice }
}
