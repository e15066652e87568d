//! What there is to say of the thing under the pointer.

use std::ops::Range;
use std::path::Path;

use itertools::Itertools;

use super::mentions::{Reach, Symbol, ValueDefinition};
use super::snapshot::{Series, Snapshot};
use crate::analysis::Location;
use crate::base::number::Shortest;
use crate::base::{glob, words};
use crate::diagnostic::{FileId, Span};
use crate::eval::{
    self, DefinitionId, Dice, Function, Member, Resolved, Setup, StatUse, Subject, With, is_spelt,
};
use crate::files;
use crate::front::native::symbols::{Mark, Meaning, Scope};
use crate::ir::{Expr, NumberFormat};

/// How many entities are shown for a stat or an input that many have.
const MOST_ENTITIES: usize = 6;
const MOST_STATS: usize = 24;

#[derive(Default)]
pub struct Hover {
    /// The text that it is about.
    pub range: Option<Range<usize>>,
    /// Plain text, which may quote the user's.
    pub lines: Vec<String>,
    pub series: Vec<Series>,
    /// What the series run over, if not levels.
    pub axis: Option<&'static str>,
    /// How many more there was no room for.
    pub left_out: usize,
    /// Markdown, in levelmod's own words.
    pub manual: Option<String>,
}

impl Hover {
    fn of(line: impl Into<String>) -> Self {
        Self { lines: vec![line.into()], ..Self::default() }
    }

    fn manual(line: impl Into<String>, manual: impl Into<String>) -> Self {
        Self { manual: Some(manual.into()), ..Self::of(line) }
    }
}

impl Snapshot {
    pub fn hover(&self, file: FileId, offset: usize) -> Option<Hover> {
        let hover = self.hover_as_it_is(file, offset)?;
        if hover.lines.iter().any(|line| line == HAS_ERROR)
            && let Some(mut other) =
                self.without_faulty_lines().and_then(|it| it.hover_as_it_is(file, offset))
        {
            other.manual = Some("The line that has an error is left out of these values.".into());
            return Some(other);
        }
        Some(hover)
    }

    fn hover_as_it_is(&self, file: FileId, offset: usize) -> Option<Hover> {
        let is_rule_file =
            self.symbol_index(file).is_some() && self.project.sources().sheet(file).is_none();
        let Some(mark) = self.mark_at(file, offset) else {
            return if is_rule_file { None } else { self.hover_by_place(file, offset) };
        };
        let (hover, range) = match mark.meaning {
            Meaning::Key(manual) => (Hover::manual(&mark.text, manual), mark.range.clone()),
            Meaning::Level => {
                (Hover::manual("level", "The level that is being computed."), mark.range.clone())
            }
            _ => {
                let mention = self.mention_at(file, offset)?;
                (
                    self.describe(&mention.symbol, self.expected_gear(file, mark))?,
                    mention.span.range(),
                )
            }
        };
        Some(Hover { range: Some(range), ..hover })
    }

    /// An input is already written there, so what it leads to is shown too.
    fn hover_by_place(&self, file: FileId, offset: usize) -> Option<Hover> {
        let symbol = self.symbol_by_place(file, offset)?;
        let hover = self.describe(&symbol, Vec::new());
        match symbol {
            Symbol::Value(_, Reach::Of(entity @ DefinitionId::Entity(_)))
                if hover.as_ref().is_none_or(|it| it.series.is_empty()) =>
            {
                let mut whole = self.entity(entity);
                whole.lines.splice(0..0, hover.into_iter().flat_map(|hover| hover.lines));
                Some(whole)
            }
            _ => hover,
        }
    }

    /// The effects that the mark's expectation is tested with, if it stands in one.
    fn expected_gear(&self, file: FileId, mark: &Mark) -> Vec<With> {
        let index = self
            .symbol_index(file)
            .filter(|it| matches!(it.scopes[mark.scope], Scope::Expectation(_)));
        let marks = index.into_iter().flat_map(|index| &index.marks);
        marks
            .filter(|it| it.scope == mark.scope && it.meaning == Meaning::Gear)
            .map(|it| With::parse(&it.text))
            .collect()
    }

    fn describe(&self, symbol: &Symbol, with: Vec<With>) -> Option<Hover> {
        let model = self.model();
        match symbol {
            Symbol::Definition(holder @ DefinitionId::Entity(_)) => Some(self.entity(*holder)),
            Symbol::Definition(DefinitionId::Effect(effect)) => Some(self.effect(*effect)),
            Symbol::Function(name) => self.function(name),
            Symbol::Parameter { function, name } => {
                Some(Hover::of(format!("{name}: a parameter of {function}")))
            }
            Symbol::Role(span) => self.role(*span),
            Symbol::Tag(tag) => {
                let tagged = model.shown().filter(|&it| model.has_tag(Member::Entity(it), tag));
                Some(Hover::of(format!(
                    "the tag {tag}: {}",
                    some_of(tagged.map(|it| model.name(it)))
                )))
            }
            Symbol::Value(name, reach) => match self.value_definitions(name, reach).first() {
                Some(definition) if !definition.is_stat => Some(self.input(*definition, reach)),
                _ => self.stat(name, reach, with),
            },
        }
    }

    fn entity(&self, holder: DefinitionId) -> Hover {
        let model = self.model();
        let name = model.definition_name(holder);
        let heirs = model
            .descendants_of(holder)
            .filter_map(|heir| model.definition_subject(heir))
            .collect_vec();
        let Some(subject) = model.definition_subject(holder) else {
            return Hover::of(format!(
                "{name}: a template for {}",
                some_of(heirs.iter().map(|&it| model.name(it)))
            ));
        };
        let mut hover = Hover::of(self.shown_name(subject));
        if model.is_matchup(subject) {
            hover.lines[0] +=
                &format!(", the first of {}", words::count(model.count(subject), "combination"));
        }
        let shown = |rules: &Resolved| {
            rules.stats.values().positions(|it| !it.options.is_hidden()).collect()
        };
        match self.series(subject, &Setup::default(), shown) {
            Some(series) => hover.series = series,
            None => hover.lines.push(HAS_ERROR.into()),
        }
        hover.left_out = hover.series.len().saturating_sub(MOST_STATS);
        hover.series.truncate(MOST_STATS);
        hover
    }

    fn effect(&self, effect: usize) -> Hover {
        let (model, plain) = (self.model(), Setup::default());
        let wearers =
            model.definitions_reached(effect).filter_map(|it| model.definition_subject(it));
        let wearers = wearers.filter(|&it| !model.is_matchup(it)).map(|it| model.name(it));
        let mut hover =
            Hover::of(format!("{}: an effect on {}", model.effect_name(effect), some_of(wearers)));
        for (name, input) in eval::resolve_member(model, Member::Effect(effect), &plain).inputs {
            hover.lines.push(format!("{name} = {}", input.definition.item));
        }
        hover
    }

    fn role(&self, span: Span) -> Option<Hover> {
        let model = self.model();
        let (matchup, name) =
            model.rules.entities.values().enumerate().find_map(|(index, entity)| {
                let (name, _) = entity.item.roles.iter().find(|(_, role)| role.span == span)?;
                Some((DefinitionId::Entity(index), name))
            })?;
        let members = eval::definitions_in_role(model, matchup, name)
            .into_iter()
            .map(|it| model.definition_name(it));
        Some(Hover::of(format!("the role {name}: {}", some_of(members))))
    }

    fn function(&self, name: &str) -> Option<Hover> {
        let rules = &self.model().rules;
        if let Some(function) = rules.functions.get(name) {
            let function = function.item.as_ref()?;
            return Some(Hover::of(format!(
                "{name}({}) = {}",
                function.parameters.join(", "),
                function.formula
            )));
        }
        if let Some(curve) = rules.curves.get(name) {
            let curve = curve.item.as_ref()?;
            let points = curve.xs.iter().copied().zip(curve.ys.iter().copied()).collect();
            let series = Series {
                label: name.into(),
                points,
                format: NumberFormat::PLAIN,
                is_random: false,
            };
            let line = format!("{name}(x): a curve of {}", words::count(curve.xs.len(), "point"));
            return Some(Hover { series: vec![series], axis: Some("x"), ..Hover::of(line) });
        }
        if rules.defines_function(name) {
            let what =
                if rules.grids.contains_key(name) { "(x, y): a grid" } else { "(x): a look-up" };
            return Some(Hover::of(format!("{name}{what}")));
        }
        let Function { parameters, manual, .. } = Function::named(name)?;
        Some(Hover::manual(format!("{name}({parameters})"), format!("Gives {manual}.")))
    }

    fn stat(&self, name: &str, reach: &Reach, mut with: Vec<With>) -> Option<Hover> {
        let model = self.model();
        if let Reach::Wearers(effect) = *reach {
            with.push(With { name: model.effect_name(effect).into(), level: None });
        }
        let mut hover =
            Hover::of([name].into_iter().chain(with.iter().map(|it| &*it.name)).join(" with "));
        let setup = Setup { with, ..Setup::default() };
        let is_modified = matches!(reach, Reach::Wearers(_)) || glob::is_pattern(name);
        let (usage, most) =
            if is_modified { (StatUse::Modify, MOST_ENTITIES) } else { (StatUse::Read, 1) };
        let choose = |rules: &Resolved| rules.stats_named(name, usage).take(most).collect();
        let mut has_error = false;
        for subject in self.subjects_in(reach) {
            if hover.series.len() >= MOST_ENTITIES {
                let holder = model.definition_id(Member::Entity(subject));
                hover.left_out += usize::from(self.inherited_value(holder, name).is_some());
                continue;
            }
            let series = self.series(subject, &setup, choose);
            has_error |= series.is_none();
            for series in series.into_iter().flatten() {
                let other_stat = Some(&series.label).filter(|label| !is_spelt(label, name));
                let label = [&self.shown_name(subject)].into_iter().chain(other_stat).join(" ");
                hover.series.push(Series { label, ..series });
            }
            // Each of thousands of rows would fail for the same error in their parent.
            if has_error
                && hover.series.is_empty()
                && eval::resolve(model, subject, &setup).is_broken
            {
                break;
            }
        }
        if hover.series.is_empty() {
            hover.lines.push(has_error.then_some(HAS_ERROR)?.into());
        }
        Some(hover)
    }

    fn subjects_in(&self, reach: &Reach) -> Vec<Subject> {
        let model = self.model();
        match reach {
            Reach::Named(name, purpose) => eval::select(model, name, *purpose),
            _ => self
                .holders_in(reach)
                .into_iter()
                .filter_map(|it| model.definition_subject(it))
                .collect(),
        }
    }

    /// With the values that others give it, where it is theirs too.
    fn input(&self, first: ValueDefinition, reach: &Reach) -> Hover {
        let others = self.inherited_values(first.name, reach).into_iter().filter(|it| !it.is_stat);
        let definitions = [first].into_iter().chain(others).unique().collect_vec();
        let mut hover = Hover::default();
        for definition in definitions.iter().take(MOST_ENTITIES) {
            let formula = self.formula_of(definition);
            let mut line = format!("{} = {formula}", definition.name);
            if formula.as_number().is_none() && !formula.is_text() {
                line.extend(
                    self.computed(definition, &mut hover.series)
                        .map(|it| format!(" = {}", Shortest(it))),
                );
            }
            line.extend(
                definition.holder.map(|it| format!(" for {}", self.model().definition_name(it))),
            );
            if let Some(location) = Location::of(definition.span, self.project.sources()) {
                let file = files::file_name(Path::new(&location.file));
                line += &format!(", set at {}", Location { file, ..location });
            }
            hover.lines.push(line);
        }
        hover.left_out = definitions.len().saturating_sub(MOST_ENTITIES);
        hover
    }

    fn formula_of(&self, input: &ValueDefinition) -> &Expr {
        let rules = &self.model().rules;
        let inputs = match input.holder {
            Some(DefinitionId::Entity(index)) => &rules.entities[index].item.inputs,
            Some(DefinitionId::Effect(index)) => &rules.effects[index].item.inputs,
            None => &rules.inputs,
        };
        &inputs[input.name].item
    }

    /// The input's one value. If it has one for each level, those are added to `all_series`.
    fn computed(&self, input: &ValueDefinition, all_series: &mut Vec<Series>) -> Option<f64> {
        let (model, dice) = (self.model(), Dice::default());
        let setup = Setup { shows_inputs: true, ..Setup::default() };
        let values = match input.holder {
            None => eval::file_inputs(model, &setup, dice),
            Some(DefinitionId::Effect(effect)) => eval::effect_inputs(model, effect, &setup, dice),
            Some(holder) => {
                let subject = *self.subjects_in(&Reach::Of(holder)).first()?;
                let choose =
                    |rules: &Resolved| Vec::from_iter(rules.stats.get_index_of(input.name));
                let series = self.series(subject, &setup, choose)?.pop()?;
                let value = series.points.iter().map(|&(_, value)| value).all_equal_value().ok();
                all_series.extend(
                    value.is_none().then(|| Series { label: self.shown_name(subject), ..series }),
                );
                return value;
            }
        };
        values.into_iter().find(|it| it.name == input.name)?.value
    }
}

const HAS_ERROR: &str = "There are no values until an error is mended.";

fn some_of<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names = names.collect_vec();
    if names.is_empty() { "nothing".into() } else { words::few(&names).replace('`', "") }
}
