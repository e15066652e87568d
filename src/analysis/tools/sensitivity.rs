//! Which inputs matter most to one value.

use indexmap::IndexSet;
use serde::Serialize;

use super::select::Selection;
use crate::base::progress::Progress;
use crate::base::{number, words};
use crate::diagnostic::{Problems, Refusal};
use crate::eval::{Machine, Parameter, Rebinder, Setup};

/// The part of itself by which an input is moved, each way.
const STEP: f64 = 1e-5;

#[derive(Serialize)]
pub struct Sensitivity {
    /// With its owner in front, unless that is the entity itself or the file.
    pub input: String,
    /// The percentage by which the value moves for each 1% of the input.
    pub elasticity: f64,
}

impl Selection<'_> {
    /// For the cell that [`Self::explain`] works out: each input that moves it, the strongest first.
    pub fn sensitivity(
        &self,
        level: f64,
        progress: &dyn Progress,
        problems: &mut Problems,
    ) -> Result<Vec<Sensitivity>, Refusal> {
        let (subject, _, stat) = self.only_stat()?;
        let original =
            self.model().instance(subject, &Setup { is_unrounded: true, ..self.setup.clone() })?;
        let name_of = |parameter: &Parameter, owner: Option<&str>| {
            let input = parameter.input.as_deref()?;
            let owner = owner.filter(|&owner| *owner != *original.name);
            Some(owner.map_or_else(|| input.into(), |owner| format!("{owner}.{input}")))
        };
        let mut inputs = IndexSet::new();
        let mut list = Rebinder::new(|parameter: &Parameter, owner: Option<&str>, value| {
            inputs.extend(name_of(parameter, owner));
            value
        });
        list.rebind(&original, &mut original.clone());

        let (mut machine, stat) =
            (Machine::new(original.clone(), self.dice), &original.program().stats[stat]);
        let Some(value) = machine.value(stat, level).filter(|&value| value != 0.0) else {
            problems.note("before rounding the value is 0, so no input moves it by a percentage");
            return Ok(Vec::new());
        };
        let mut value_with = |input: &str, factor: f64| {
            let mut rebinder =
                Rebinder::new(|parameter: &Parameter, owner: Option<&str>, value| {
                    if name_of(parameter, owner).is_some_and(|name| name == input) {
                        value * factor
                    } else {
                        value
                    }
                });
            machine.rebind(&original, &mut rebinder)?;
            machine.value(stat, level)
        };
        let (mut found, mut rigid, mut edges) = (Vec::new(), Vec::new(), Vec::new());
        progress.begin("weighing", inputs.len());
        for input in inputs {
            progress.advance(1);
            let values = [-1.0, 1.0, 2.0].map(|steps| value_with(&input, 1.0 + steps * STEP));
            let [Some(down), Some(up), Some(further)] = values else {
                rigid.push(input);
                continue;
            };
            let slope = |from: f64, to: f64| (to - from) / value / STEP;
            let (below, above) = (slope(down, value), slope(value, up));
            let is_edge = (above - below).abs() > 1e-3 + 1e-2 * above.abs();
            let elasticity = if is_edge { slope(up, further) } else { above.midpoint(below) };
            if is_edge {
                edges.push(input.clone());
            }
            if elasticity != 0.0 {
                let digits = if is_edge { 4 } else { 5 };
                found.push(Sensitivity {
                    input,
                    elasticity: number::significant(elasticity, digits),
                });
            }
        }
        if !edges.is_empty() {
            problems.note(format_args!(
                "just at a cap or a threshold, so only a rise beyond it counts: {}",
                words::list(edges)
            ));
        }
        if !rigid.is_empty() {
            problems.note(format_args!(
                "left out, since a small step leaves no value: {}",
                words::list(rigid)
            ));
        }
        found.sort_by(|a, b| b.elasticity.abs().total_cmp(&a.elasticity.abs()));
        Ok(found)
    }
}
