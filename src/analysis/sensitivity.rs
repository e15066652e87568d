//! The written numbers behind one value, and how much each moves it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::cell_formulas::{self, Constant, Wanted};
use super::select::Selection;
use super::{Project, places};
use crate::base::progress::Progress;
use crate::base::{number, words};
use crate::diagnostic::{Problems, Refusal};
use crate::eval::{
    self, Changes, Instance, Machine, Number, Owner, Place, Setup, Subject, Written,
};

/// The part of itself by which a number is moved, each way.
const STEP: f64 = 1e-5;

/// Where more members of a group have a number of one name, those are moved together.
const MOST_APART: usize = 12;

/// How many of the typed numbers behind a workbook's formulas are weighed.
const MOST_CONSTANTS: usize = 1000;

#[derive(Serialize)]
pub struct Sensitivity {
    /// An input has its owner in front, unless that is the entity itself or the file. Any other
    /// number goes by its place.
    pub input: String,
    /// The percentage by which the value moves for each 1% of the number.
    pub elasticity: f64,
    /// Where it is written, or else its name. `--set` takes either.
    pub place: String,
    /// What it is, for people.
    pub label: String,
}

/// An entity, the index of one of its stats, and a level.
pub type Cell = (Subject, usize, f64);

/// Numbers that are moved together: mostly one, or one that is read in several places.
struct Behind<'p> {
    /// For an input, or for a group's numbers.
    name: Option<String>,
    values: Vec<(Place, f64)>,
    /// Those of them that a file has.
    written: Vec<Number<'p>>,
    /// For a workbook's constant.
    label: Option<String>,
}

/// Each number that moves the cell, the strongest first.
pub fn of(
    selection: &Selection,
    cell: Cell,
    progress: &dyn Progress,
    problems: &mut Problems,
) -> Result<Vec<Sensitivity>, Refusal> {
    let (mut scale, project) = (Scale::new(selection, cell)?, selection.project);
    let behind = scale.numbers_behind(project, problems);
    let Some(value) = scale.value.filter(|&value| value != 0.0) else {
        problems.note("before rounding the value is 0, so no number moves it by a percentage");
        return Ok(Vec::new());
    };
    let (mut found, mut rigid, mut edges) = (Vec::new(), Vec::new(), Vec::new());
    progress.begin("weighing", behind.len());
    for Behind { name, values, written, label } in behind {
        progress.advance(1);
        let spans = written.iter().map(|number| number.written.span).all_equal_value();
        let place = spans.ok().and_then(|span| places::name_of(span, project.sources()));
        let Some(place) = place.or(name.clone()) else { continue };
        let label = label.or(name.clone()).unwrap_or_else(|| places::label(&written[0], project));
        let steps =
            [-1.0, 1.0, 2.0].map(|steps| scale.with(scaled(&values, 1.0 + steps * STEP), &values));
        let [Some(down), Some(up), Some(further)] = steps else {
            rigid.extend(name);
            continue;
        };
        let slope = |from: f64, to: f64| (to - from) / value / STEP;
        let (below, above) = (slope(down, value), slope(value, up));
        let is_edge = (above - below).abs() > 1e-3 + 1e-2 * above.abs();
        let elasticity = if is_edge { slope(up, further) } else { above.midpoint(below) };
        edges.extend(name.clone().filter(|_| is_edge));
        // A percentage of 0 is nothing, though another number there would count.
        if elasticity != 0.0 || values.iter().all(|&(_, number)| number == 0.0) {
            let elasticity = number::significant(elasticity, if is_edge { 4 } else { 5 }) + 0.0;
            found.push(Sensitivity {
                input: name.unwrap_or(place.clone()),
                elasticity,
                place,
                label,
            });
        }
    }
    for (inputs, remark) in [
        (edges, "just at a cap or a threshold, so only a rise beyond it counts"),
        (rigid, "left out, since a small step leaves no value"),
    ] {
        if !inputs.is_empty() {
            problems.note(format_args!("{remark}: {}", words::list(inputs)));
        }
    }
    found.sort_by(|a, b| b.elasticity.abs().total_cmp(&a.elasticity.abs()));
    Ok(found)
}

/// The numbers of which a small change moves the cell, before it is rounded. Those that a large
/// group has alike are left out.
pub fn places_behind(selection: &Selection, cell: Cell) -> Result<HashSet<Place>, Refusal> {
    let behind = Scale::new(selection, cell)?
        .numbers_behind(selection.project, &mut Problems::default())
        .into_iter();
    let few = behind.filter(|it| it.values.len() <= MOST_APART);
    Ok(few.flat_map(|it| it.values).map(|(place, _)| place).collect())
}

fn scaled(numbers: &[(Place, f64)], factor: f64) -> impl Iterator<Item = (Place, f64)> {
    numbers.iter().map(move |&(place, number)| (place, number * factor))
}

/// A cell without its rounding, in which every number can be changed.
struct Scale {
    machine: Machine,
    stat: usize,
    level: f64,
    value: Option<f64>,
    /// The selection's changes.
    given: Changes,
    /// With a setting for each number that a workbook's formulas read, and the followers of those.
    in_workbooks: Changes,
}

impl Scale {
    fn new(selection: &Selection, (subject, stat, level): Cell) -> Result<Self, Refusal> {
        let mut setup = Setup { is_unrounded: true, ..selection.setup.clone() };
        setup.changes.open_all();
        let machine = Machine::of(selection.model(), subject, &setup, selection.dice)?;
        let (given, in_workbooks) = (setup.changes, Changes::default());
        let mut scale = Self { machine, stat, level, value: None, given, in_workbooks };
        scale.value = scale.with(std::iter::empty(), &[]);
        Ok(scale)
    }

    /// The value with some other numbers, after which those are as they were.
    fn with(
        &mut self,
        numbers: impl Iterator<Item = (Place, f64)>,
        as_they_were: &[(Place, f64)],
    ) -> Option<f64> {
        self.machine.change(&self.changes(numbers)).ok()?;
        let program = self.machine.program().clone();
        let value = self.machine.value(&program.stats[self.stat], self.level);
        _ = self.machine.change(&self.changes(scaled(as_they_were, 1.0)));
        value
    }

    fn changes(&self, numbers: impl Iterator<Item = (Place, f64)>) -> Changes {
        let mut changes = self.in_workbooks.clone();
        for (place, number) in numbers {
            match changes.setting_of(place) {
                Some(setting) => changes.set(setting, number),
                None => _ = changes.add([place], number, 0),
            }
        }
        changes
    }

    fn numbers_behind<'p>(
        &mut self,
        project: &'p Project,
        problems: &mut Problems,
    ) -> Vec<Behind<'p>> {
        let (all, mut moving) = (numbers_of(self.machine.instance(), project), Vec::new());
        self.sift(all, &mut moving);
        let is_computed = |it: &mut Behind| {
            let is_result = |it: &Number| project.is_computed(it.written.span);
            !it.written.is_empty() && it.written.iter().all(is_result)
        };
        let results = moving.extract_if(.., is_computed).flat_map(|it| it.values);
        let results = HashSet::from_iter(results.map(|(place, _)| place));
        if !project.loaded.workbooks.is_empty() {
            self.add_constants(project, &results, &mut moving, problems);
        }
        moving
    }

    /// Adds the typed numbers that a workbook computes these `results` from. One that would reach a
    /// formula which cannot be followed is left out.
    fn add_constants<'p>(
        &mut self,
        project: &'p Project,
        results: &HashSet<Place>,
        moving: &mut Vec<Behind<'p>>,
        problems: &mut Problems,
    ) {
        let mut constants = cell_formulas::constants_behind(project, &|it| results.contains(&it));
        if constants.len() > MOST_CONSTANTS {
            problems
                .note(format_args!("only {MOST_CONSTANTS} of a workbook's numbers are weighed"));
            constants.truncate(MOST_CONSTANTS);
        }
        let known = HashSet::<_>::from_iter(moving.iter().flat_map(|it| &it.values).map(|it| it.0));
        let is_new = |it: &Constant| it.written.iter().all(|it| !known.contains(&it.place));
        for constant in constants.into_iter().filter(is_new) {
            let number = |it: &Written| Some((it.place, self.given.value(it.place).or(it.number)?));
            let written = constant.written.iter().map(|&written| Number { written, part_of: "" });
            let (values, label) =
                (constant.written.iter().filter_map(number), Some(constant.name()));
            moving.push(Behind {
                name: None,
                values: values.collect(),
                written: written.collect(),
                label,
            });
        }
        let followed = |numbers: &[Behind]| {
            let mut changes = self.given.clone();
            for &(place, number) in numbers.iter().flat_map(|it| &it.values) {
                changes.add([place], number, usize::MAX);
            }
            let wanted = Wanted { texts: false, unrounded: Some(results) };
            cell_formulas::follow(project, &mut changes, wanted).ok().map(|()| changes)
        };
        let changes = followed(moving).or_else(|| {
            let lost = moving.extract_if(.., |it| followed(std::slice::from_ref(it)).is_none());
            let names = words::list(lost.filter_map(|it| it.label.or(it.name)));
            problems.note(format_args!(
                "left out, since formulas that cannot be followed read it too: {names}"
            ));
            followed(moving)
        });
        self.in_workbooks = changes.filter(Changes::has_followers).unwrap_or_default();
        self.value = self.with(std::iter::empty(), &[]);
    }

    /// Of a long list or a curve, few numbers count at one level. So many are moved at once, each by
    /// another amount, and are halved only if that changes the value.
    fn sift<'p>(&mut self, mut numbers: Vec<Behind<'p>>, moving: &mut Vec<Behind<'p>>) {
        let all = Vec::from_iter(numbers.iter().flat_map(|it| &it.values).copied());
        let has_effect = [STEP, -STEP].into_iter().any(|step| {
            let moved = all.iter().zip(1..).map(|(&(place, number), index)| {
                let share = 1.0 + (f64::from(index) * std::f64::consts::SQRT_2).fract();
                (place, number + step * share * if number == 0.0 { 1.0 } else { number })
            });
            self.with(moved, &all) != self.value
        });
        if has_effect && numbers.len() == 1 {
            moving.append(&mut numbers);
        } else if has_effect {
            let later = numbers.split_off(numbers.len() / 2);
            self.sift(numbers, moving);
            self.sift(later, moving);
        }
    }
}

/// One that is a parameter of the entity, or of what it reads.
struct Parameter<'i> {
    value: f64,
    input: Option<&'i str>,
    /// Whose input it is to its reader, and the same with a group's name for its member's.
    owners: [Option<&'i str>; 2],
    is_shared: bool,
}

/// Its inputs, and the other numbers that a file has.
fn numbers_of<'p>(entity: &Instance, project: &'p Project) -> Vec<Behind<'p>> {
    let mut parameters: IndexMap<Place, Parameter> = IndexMap::new();
    entity.each_instance(&mut |instance, group| {
        for (index, parameter) in instance.linked.parameters.iter().enumerate() {
            let Some(place) = instance.places[index] else { continue };
            let owners = match &parameter.owner {
                Owner::File => [None; 2],
                Owner::Entity => [Some(&*instance.name), Some(group)],
                Owner::Other(owner) => [Some(owner.as_str()); 2],
            };
            let (value, input) = (instance.arguments[index], parameter.input.as_deref());
            let known = parameters.entry(place).or_insert(Parameter {
                value,
                input,
                owners,
                is_shared: false,
            });
            known.is_shared |= known.owners != owners;
        }
    });
    let model = project.model();
    let written = eval::numbers_where(model, |it| parameters.contains_key(&it.place));
    let written = HashMap::<_, _>::from_iter(written.into_iter().map(|it| (it.written.place, it)));
    let name =
        |owner: Option<&str>, input: &str| match owner.filter(|&owner| *owner != *entity.name) {
            Some(owner) => format!("{owner}.{input}"),
            None => input.into(),
        };
    let in_group = |place: &Place, it: &Parameter| {
        let input = it.input.or(written.get(place).map(|number| number.part_of))?;
        (it.owners[0] != it.owners[1] && !it.is_shared).then(|| name(it.owners[1], input))
    };
    let sizes = parameters.iter().filter_map(|(place, it)| in_group(place, it)).counts();

    let mut all: IndexMap<_, Behind> = IndexMap::new();
    for (place, parameter) in &parameters {
        let number = written.get(place).copied();
        // One that several entities inherit goes by its definer's name.
        let definer = number
            .filter(|_| parameter.is_shared)
            .map(|it| it.written.holder.map(|it| model.definition_name(it)));
        let name = (in_group(place, parameter).filter(|name| sizes[name] > MOST_APART))
            .or(parameter.input.map(|input| name(definer.unwrap_or(parameter.owners[0]), input)));
        let number = number.filter(|it| places::has_digits(project.sources(), &it.written));
        let key = match (&name, number) {
            (Some(name), _) => Ok(name.clone()),
            (None, Some(number)) => Err(number.written.span),
            (None, None) => continue,
        };
        let behind = all.entry(key).or_insert(Behind {
            name,
            values: Vec::new(),
            written: Vec::new(),
            label: None,
        });
        behind.values.push((*place, parameter.value));
        behind.written.extend(number);
    }
    all.into_values().collect()
}
