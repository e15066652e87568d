//! The IR as the tree of a rule file: the inverse of the native front end. A node has the span of
//! what it stands for, where that is known.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::{Itertools, izip};

use crate::base::number::Shortest;
use crate::diagnostic::{Name, Span, codes};
use crate::eval::{self, Model};
use crate::front::native::VERSION;
use crate::ir::{
    Base, Bound, Case, Curve, Effect, EntityDef, Expectation, Expr, Function, Grid, Group,
    Interpolation, Keys, Keyword, LevelRange, LevelSet, Lookup, LookupValue, Modifier, Named, Role,
    Series, Stage, StatDef, StatOptions, When,
};
use crate::syntax::{Node, Value};

/// Without the columns that an export leaves out, since a rule file has no way to hold them back.
pub fn of(model: &Model) -> Node {
    let rules = &model.rules;
    let private = rules.unread_columns.keys().copied().filter(|&span| rules.is_private(span));
    without(model, &HashSet::new(), &Writer { private: private.collect(), ..Writer::new(model) })
}

/// The trees of two versions, less the entities that are alike in both, which may be very many.
pub fn of_versions(models: [&Model; 2]) -> [Node; 2] {
    let [old, new] = models.map(Writer::new);
    let mut alike = HashSet::new();
    for (name, entity) in &models[0].rules.entities {
        let other = models[1].rules.entities.get(name);
        if other.is_some_and(|other| {
            at(other.span, new.entity(&other.item)) == at(entity.span, old.entity(&entity.item))
        }) {
            alike.insert(name);
        }
    }
    [without(models[0], &alike, &old), without(models[1], &alike, &new)]
}

fn without(model: &Model, left_out: &HashSet<&String>, writer: &Writer) -> Node {
    let rules = &model.rules;
    // Reading the file makes a hidden entity of its curves anew.
    let entities =
        rules.entities.iter().filter(|(_, it)| !(it.item.is_curve_file && it.item.is_hidden));
    let entities = entities.filter(|(name, _)| !left_out.contains(name));
    let functions =
        rules.functions.iter().filter_map(|(name, it)| Some(function(name, it.item.as_ref()?)));
    Record::default()
        .with("version", Some(VERSION))
        .all("allow", rules.allowed.iter().unique_by(|code| &code.text).map(name))
        .all("inputs", rules.inputs.iter().map(|(name, input)| (name, formula(&input.item))))
        .all("functions", functions)
        .all("curves", tables(&rules.curves, curve))
        .all("grids", tables(&rules.grids, grid))
        .all("lookups", tables(&rules.lookups, lookup))
        .all("entities", entities.map(|(name, it)| (name, at(it.span, writer.entity(&it.item)))))
        .all(
            "effects",
            rules.effects.iter().map(|(name, it)| (name, at(it.span, writer.effect(&it.item)))),
        )
        .all("expect", rules.expectations.iter().map(expectation))
        .into()
}

/// Leaves out what is absent, empty or the default.
#[derive(Default)]
struct Record(Vec<(&'static str, Node)>);

impl Record {
    fn with(mut self, key: &'static str, value: Option<impl Into<Node>>) -> Self {
        self.0.extend(value.map(|value| (key, value.into())));
        self
    }

    fn text(self, key: &'static str, value: Option<impl ToString>) -> Self {
        self.with(key, value.map(|value| Value::Text(value.to_string())))
    }

    fn flag(self, key: &'static str, value: Option<bool>) -> Self {
        self.with(key, value.map(Value::Bool))
    }

    fn word(self, key: &'static str, value: Option<impl Keyword>) -> Self {
        self.with(key, value.map(Keyword::word))
    }

    fn all<T>(self, key: &'static str, items: impl Iterator<Item = T>) -> Self
    where
        Node: FromIterator<T>,
    {
        self.with(
            key,
            Some(items.collect::<Node>()).filter(|node| node.children().next().is_some()),
        )
    }
}

impl From<Record> for Node {
    fn from(record: Record) -> Self {
        // It stands where the first of its parts does.
        let spans =
            record.0.iter().flat_map(|(_, node)| node.children().chain([node])).map(|it| it.span);
        at(spans.fold(Span::NOWHERE, Span::or), Node::from_iter(record.0))
    }
}

fn at(span: Span, node: impl Into<Node>) -> Node {
    Node { span, ..node.into() }
}

fn name(name: &Name) -> Node {
    at(name.span, name.text.as_str())
}

fn texts(texts: &[String]) -> impl Iterator<Item = Node> {
    texts.iter().map(|text| text.as_str().into())
}

fn numbers(numbers: &[(f64, Span)]) -> Node {
    numbers.iter().map(|&(number, span)| at(span, number)).collect()
}

fn pair(first: impl Into<Node>, second: Node) -> Node {
    [first.into(), second].into_iter().collect()
}

/// The key that lies at `position` on one side of a grid or a look-up.
fn key(keys: &Keys, position: f64) -> Node {
    keys.get(position as usize).map_or_else(|| position.into(), name)
}

fn formula(formula: &Expr) -> Node {
    match formula.as_number() {
        Some(number) => at(formula.span, number),
        None => at(formula.span, formula.to_string().as_str()),
    }
}

fn function(name: &str, function: &Function) -> (String, Node) {
    let parameters: Vec<_> =
        function.parameters.iter().map(|parameter| Expr::name(parameter)).collect();
    (Expr::call(name, parameters, function.formula.span).to_string(), formula(&function.formula))
}

fn tables<T>(
    named: &Named<Option<Arc<T>>>,
    write: fn(&T) -> Record,
) -> impl Iterator<Item = (&String, Node)> {
    named
        .iter()
        .filter_map(move |(name, table)| Some((name, at(table.span, write(table.item.as_ref()?)))))
}

fn modes(interpolation: Interpolation, bound: Bound) -> Record {
    Record::default()
        .word("interpolation", Some(interpolation).filter(|&it| it != Interpolation::Linear))
        .word("bound", Some(bound).filter(|&it| it != Bound::Clamp))
}

fn curve(curve: &Curve) -> Record {
    let points =
        izip!(&curve.xs, &curve.ys, &curve.spans).map(|(&x, &y, &span)| pair(x, at(span, y)));
    modes(curve.interpolation, curve.bound).all("points", points)
}

fn grid(grid: &Grid) -> Record {
    let columns = grid.xs.iter().map(|&x| key(&grid.keys[0], x));
    let row = |(&y, cells): (&f64, &Vec<_>)| pair(key(&grid.keys[1], y), numbers(cells));
    let rows = grid.ys.iter().zip(&grid.rows).map(row);
    modes(grid.interpolation, grid.bound).all("columns", columns).all("rows", rows)
}

fn lookup(lookup: &Lookup) -> Record {
    let entries = lookup.entries.iter().map(|(x, value, span)| match value {
        LookupValue::Number(number) => pair(key(&lookup.keys, *x), at(*span, *number)),
        LookupValue::Json(json) => pair(key(&lookup.keys, *x), at(*span, json.as_str())),
    });
    Record::default().all("entries", entries)
}

fn expectation(expectation: &Expectation) -> Node {
    let record = Record::default()
        .text("entity", Some(&expectation.entity))
        .text("levels", expectation.levels.as_ref())
        .all("with", expectation.with.iter().map(name))
        .text("that", Some(&expectation.that));
    at(expectation.that.span, record)
}

fn role(role: &Role) -> Node {
    Record::default()
        .all("of", role.of.iter().map(name))
        .all("except", role.except.iter().map(name))
        .all("tags", role.tags.iter().map(name))
        .all("having", role.having.iter().map(name))
        .text("faction", role.faction.as_ref())
        .all("with", role.with.iter().map(name))
        .with("level", role.level.as_ref().map(formula))
        .with("pick", (!role.seats.is_empty()).then(|| Node::from(role.seats.len() as f64)))
        .into()
}

fn series(series: &Series) -> Node {
    match series {
        Series::Formula(expr) => formula(expr),
        Series::Table(values, span) => at(*span, numbers(values)),
    }
}

fn stat(StatDef { base, options }: &StatDef) -> Node {
    let base = base.as_ref().map(|base| match base {
        Base::Whole(whole) => series(whole),
        Base::Pieces(pieces) => {
            pieces.iter().map(|piece| (piece.levels.to_string(), series(&piece.series))).collect()
        }
    });
    stat_options(Record::default().with("base", base), options).into()
}

fn stat_options(record: Record, options: &StatOptions) -> Record {
    record
        .word("round", options.round)
        .with("decimals", options.decimals)
        .with("min", options.min.as_deref().map(formula))
        .with("max", options.max.as_deref().map(formula))
        .text("range", options.range.map(|range| range.to_string()))
        .word("width", options.width)
        .word("format", options.format.notation)
        .with("places", options.format.places.map(f64::from))
        .text("levels", options.levels.as_ref().map(level_set))
        .flag("hidden", options.is_hidden)
        .flag("fixed", options.is_fixed)
        .word("engine", options.engine)
        .all("allow", texts(&options.allowed))
}

/// Where a lone level would be ambiguous.
fn with_both_ends(range: LevelRange) -> String {
    if range.first == range.last { format!("{range}..{range}") } else { range.to_string() }
}

fn level_set(levels: &LevelSet) -> String {
    match levels.list() {
        Some(_) if levels.runs().len() == 1 => format!("{levels},"),
        Some(_) => levels.to_string(),
        None if levels.inputs().next().is_some() => levels.to_string(),
        None => with_both_ends(levels.range()),
    }
}

fn amount(modifier: &Modifier) -> Node {
    let percent = match modifier.amount.as_number() {
        _ if !modifier.is_percent => return formula(&modifier.amount),
        Some(loss) if loss < 0.0 => format!("{}%", Shortest(loss)),
        Some(gain) => format!("+{}%", Shortest(gain)),
        None => format!("+({})%", modifier.amount),
    };
    at(modifier.span(), percent.as_str())
}

/// A record holds one amount for a stat at each stage, and they act in the order of the stages.
/// Starbound's may come in any order and number, and then take several records.
fn in_records(modifiers: &[Modifier]) -> Vec<&[Modifier]> {
    let (mut records, mut start, mut latest) = (Vec::new(), 0, HashMap::new());
    for (index, Modifier { stat, stage, .. }) in modifiers.iter().enumerate() {
        if latest.insert(&stat.text, stage).is_some_and(|earlier| earlier >= stage) {
            records.push(&modifiers[start..index]);
            (start, latest) = (index, [(&stat.text, stage)].into());
        }
    }
    records.push(&modifiers[start..]);
    records
}

/// A game's default gain on a base of 0 is no mistake, and should not become one by being spelt out.
fn implies_multiplier_of_zero(entity: &EntityDef) -> bool {
    let is_zero = |stat: &StatDef| match &stat.base {
        Some(Base::Whole(Series::Formula(base))) => base.as_number() == Some(0.0),
        base => base.is_none(),
    };
    let mut implied = entity
        .groups
        .iter()
        .flat_map(|it| &it.modifiers)
        .filter(|it| it.is_implied && it.stage == Stage::Summed);
    implied.any(|modifier| {
        entity.stats.get(&modifier.stat.text).is_some_and(|stat| is_zero(&stat.item))
    })
}

struct Writer {
    /// The modifiers whose stat no entity has, which a rule file must mark as `optional`.
    unmatched: HashSet<*const Modifier>,
    /// Where the inputs are defined that it leaves out.
    private: HashSet<Span>,
}

impl Writer {
    fn new(model: &Model) -> Self {
        let unmatched = eval::unmatched_modifiers(model, |_| true).into_iter();
        let unmatched = unmatched.map(|(_, it, _)| std::ptr::from_ref(it)).collect();
        Self { unmatched, private: HashSet::new() }
    }

    fn inputs<'a>(&self, inputs: &'a Named<Expr>) -> impl Iterator<Item = (&'a String, Node)> {
        let formulas = self.written(inputs).filter(|(_, input)| input.as_word().is_none());
        formulas.map(|(name, input)| (name, formula(input)))
    }

    fn texts<'a>(&self, inputs: &'a Named<Expr>) -> impl Iterator<Item = (&'a String, Node)> {
        self.written(inputs).filter_map(|(name, it)| Some((name, at(it.span, it.as_word()?))))
    }

    fn written<'a>(&self, inputs: &'a Named<Expr>) -> impl Iterator<Item = (&'a String, &'a Expr)> {
        let written = inputs.iter().filter(|(_, input)| !self.private.contains(&input.span));
        written.map(|(name, input)| (name, &input.item))
    }

    fn entity(&self, entity: &EntityDef) -> Node {
        let level_tags = entity.level_tags.iter().map(|(from, tags)| {
            Record::default().with("from", Some(*from)).all("tags", texts(tags))
        });
        let zero_base = implies_multiplier_of_zero(entity).then(|| codes::ZERO_BASE.name.into());
        Record::default()
            .text("extends", entity.extends.as_ref())
            .flag("template", entity.is_template.then_some(true))
            .flag("hidden", entity.is_hidden.then_some(true))
            .flag("item", entity.is_item)
            .word("engine", entity.engine)
            .text("levels", entity.levels.as_ref().map(level_set))
            .flag("fractional", entity.is_fractional)
            .text("show", entity.show.as_ref())
            .text("faction", entity.faction.as_ref())
            .all("tags", texts(&entity.tags))
            .all("level_tags", level_tags.map(Node::from))
            .all("allow", texts(&entity.allowed).chain(zero_base))
            .all("not_modelled", entity.caveats.iter().map(name))
            .all("inputs", self.inputs(&entity.inputs))
            .all("texts", self.texts(&entity.inputs))
            .all("roles", entity.roles.iter().map(|(name, it)| (name, at(it.span, role(&it.item)))))
            .all(
                "stat_defaults",
                stat_options(Record::default(), &entity.stat_defaults).0.into_iter(),
            )
            .all("stats", entity.stats.iter().map(|(name, it)| (name, at(it.span, stat(&it.item)))))
            .all("modifiers", self.groups(&entity.groups).into_iter().map(Node::from))
            .into()
    }

    fn groups(&self, groups: &[Group]) -> Vec<Record> {
        groups
            .iter()
            .flat_map(|group| {
                in_records(&group.modifiers).into_iter().map(move |part| self.group(group, part))
            })
            .collect()
    }

    fn group(&self, group: &Group, modifiers: &[Modifier]) -> Record {
        let of =
            |stages: &'static [Stage]| modifiers.iter().filter(|it| stages.contains(&it.stage));
        let amounts = |stages| of(stages).map(|modifier| (&modifier.stat.text, amount(modifier)));
        let sums_bare_numbers =
            matches!(group.when, When::Each(_)) && of(&[Stage::Summed]).any(|it| !it.is_percent);
        let (at, each) = match group.when {
            When::At(range) => (Some(with_both_ends(range)), None),
            When::Each(range) => (None, Some(range)),
            When::Always => (None, None),
        };
        Record::default()
            .text("at", at)
            .text("each", each)
            .text("name", group.name.as_ref())
            .with("kills", group.kills)
            .text("note", group.note.as_ref())
            .flag(
                "compound",
                of(&[Stage::Compounded])
                    .next()
                    .map(|_| true)
                    .or(sums_bare_numbers.then_some(false)),
            )
            .flag(
                "optional",
                modifiers
                    .iter()
                    .any(|it| self.unmatched.contains(&std::ptr::from_ref(it)))
                    .then_some(true),
            )
            .all("multipliers", amounts(&[Stage::Compounded, Stage::Summed]))
            .all("statics", amounts(&[Stage::Static]))
            .all("final_multipliers", amounts(&[Stage::Final]))
    }

    fn effect(&self, effect: &Effect) -> Node {
        let record = Record::default()
            .text("extends", effect.extends.as_ref())
            .flag("template", effect.is_template.then_some(true))
            .all("labels", texts(&effect.labels))
            .all("of", effect.of.iter().map(name))
            .flag("once", effect.acts_once.then_some(true))
            .text("exclusive", effect.exclusive.as_ref())
            .all("not_modelled", effect.caveats.iter().map(name))
            .all("inputs", self.inputs(&effect.inputs))
            .all("texts", self.texts(&effect.inputs));
        match &effect.cases[..] {
            [] => self.case(record, &Case { to: Some(Vec::new()), ..Case::default() }),
            [only] => self.case(record, only),
            cases => record
                .all("cases", cases.iter().map(|case| self.case(Record::default(), case)))
                .into(),
        }
    }

    fn case(&self, record: Record, case: &Case) -> Node {
        let to = case.to.as_ref().filter(|to| !to.is_empty() || case.tags.is_empty());
        let mut record = record
            .text("faction", case.faction.as_ref())
            .with("to", to.map(|to| to.iter().map(name).collect::<Node>()))
            .all("tags", case.tags.iter().map(name));
        let mut groups = self.groups(&case.groups);
        // A first group that always holds can stand in the case itself.
        if case
            .groups
            .first()
            .is_some_and(|first| first.when == When::Always && first.name.is_none())
        {
            record.0.extend(groups.remove(0).0);
        }
        record.all("modifiers", groups.into_iter().map(Node::from)).into()
    }
}
