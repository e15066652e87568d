//! A monster's parts, which are drawn at random and may change its parameters.

use std::collections::HashMap;
use std::ops::{Add, Mul};

use super::asset_paths::relative_to;
use super::patch::{Nulls, merge};
use super::patcher::{Patched, Patcher};
use super::{number, number_at, proposal, text};
use crate::base::words;
use crate::diagnostic::{Name, Report, codes};
use crate::front::FileReader;
use crate::ir::{BinaryOp, Builtin, EntityDef, Expr};
use crate::syntax::{Node, Value};

const MULTIPLIERS: [&str; 2] = ["healthMultiplier", "touchDamageMultiplier"];
/// The other parameters that bear on stats.
const OTHERS: [&str; 7] = [
    "statusSettings",
    "touchDamage",
    "animationDamageParts",
    "healthLevelFunction",
    "powerLevelFunction",
    "baseSkills",
    "specialSkills",
];
/// How many different values of one parameter are followed.
const MOST_OUTCOMES: usize = 256;

/// The `.monsterpart` files, by category and type.
#[derive(Default)]
pub struct Parts(HashMap<(String, String), Vec<Part>>);

struct Part {
    name: String,
    parameters: Option<Node>,
}

/// A monster's parameters, once its parts have had their say.
pub struct Parameters {
    /// Those that are the same whichever parts are drawn.
    pub fixed: Node,
    /// The multipliers that are not, each by rising value.
    drawn: HashMap<&'static str, Vec<Outcome>>,
    pub caveats: Vec<Name>,
}

/// One value that a parameter can come to.
#[derive(Clone)]
struct Outcome {
    value: Node,
    chance: f64,
}

#[derive(Clone, Copy)]
enum Method {
    Add,
    Multiply,
    Override,
    Merge,
}

/// The tree that has the monster's `partParameterDescription`: the file that it names, or its own.
pub fn table<'a>(
    monster: &mut Patched,
    path: &str,
    patcher: &mut Patcher<'a>,
    reader: &mut FileReader,
) -> Option<Node> {
    let Some(named) = monster.root.get("partParameters") else {
        return monster.root.get("partParameterDescription").map(|_| monster.root.clone());
    };
    let file = text(named, "`partParameters`", &mut reader.report)?.text;
    let Some(asset) = patcher.stack.get(&relative_to(path, &file)) else {
        let caveat = format!("what the parts change, since `{file}` is not loaded");
        monster.caveats.push(Name::new(caveat, named.span));
        return None;
    };
    let table = patcher.read(asset, reader)?;
    monster.caveats.extend(table.caveats);
    Some(table.root)
}

impl Parts {
    pub fn add(&mut self, part: &Node) {
        let [name, category, kind] = ["name", "category", "type"]
            .map(|key| part.get(key).and_then(Node::as_text).unwrap_or_default().to_owned());
        let parameters = part.get("parameters").cloned();
        self.0.entry((category, kind)).or_default().push(Part { name, parameters });
    }

    pub fn parameters(
        &self,
        monster: &Node,
        table: Option<&Node>,
        report: &mut Report,
    ) -> Parameters {
        let base = monster.get("baseParameters").cloned();
        let fixed = base.unwrap_or(Node::new(Value::Object(Vec::new()), monster.span));
        let mut parameters = Parameters { fixed, drawn: HashMap::new(), caveats: Vec::new() };
        let Some(table) = table else { return parameters };
        if let Some(rules) =
            table.get("partParameterDescription").filter(|it| it.as_object().is_none())
        {
            report.add(
                rules
                    .mismatch("`partParameterDescription`", "an object")
                    .help("give each key its `[method, start]`"),
            );
        }
        for key in MULTIPLIERS.into_iter().chain(OTHERS) {
            let Some(rule) = table.get_path(&["partParameterDescription", key]) else { continue };
            let Some((method, start)) = read_rule(rule, key, report) else { continue };
            let fold = Fold { key, method, overrides: table.get("partParameters") };
            match self.outcomes(monster, &fold, start, report) {
                Ok(outcomes) => parameters.add(key, outcomes, rule),
                Err(why) => {
                    let caveat = format!("what the parts make of `{key}`, since {why}");
                    parameters.caveats.push(Name::new(caveat, rule.span));
                }
            }
        }
        parameters
    }

    /// One category is drawn, and then one of its parts for each of the monster's types of part.
    /// The error says why the outcomes are not known.
    fn outcomes(
        &self,
        monster: &Node,
        fold: &Fold,
        start: &Node,
        report: &mut Report,
    ) -> Result<Vec<Outcome>, String> {
        let texts = |key| {
            Vec::from_iter(
                monster.get(key).into_iter().flat_map(Node::children).filter_map(Node::as_text),
            )
        };
        let (categories, kinds) = (texts("categories"), texts("parts"));
        if kinds.is_empty() || categories.is_empty() {
            return Ok(vec![Outcome { value: start.clone(), chance: 1.0 }]);
        }
        let mut all = Vec::new();
        for &category in &categories {
            let mut outcomes =
                vec![Outcome { value: start.clone(), chance: 1.0 / categories.len() as f64 }];
            for &kind in &kinds {
                let parts = self.0.get(&(category.into(), kind.into()));
                let parts =
                    parts.ok_or_else(|| format!("no `{kind}` of `{category}` is loaded"))?;
                let mut next = Vec::new();
                for (outcome, part) in itertools::iproduct!(&outcomes, parts) {
                    let value = fold.with_part(&outcome.value, part, report);
                    gather(
                        &mut next,
                        Outcome { value, chance: outcome.chance / parts.len() as f64 },
                    )?;
                }
                outcomes = next;
            }
            outcomes.into_iter().try_for_each(|outcome| gather(&mut all, outcome))?;
        }
        Ok(all)
    }
}

fn gather(outcomes: &mut Vec<Outcome>, new: Outcome) -> Result<(), String> {
    match outcomes.iter_mut().find(|old| old.value == new.value) {
        Some(old) => old.chance += new.chance,
        None => outcomes.push(new),
    }
    if outcomes.len() <= MOST_OUTCOMES {
        return Ok(());
    }
    if outcomes.iter().any(|outcome| outcome.value.as_number().is_none()) {
        return Err(format!("it can take more than {MOST_OUTCOMES} values"));
    }
    thin(outcomes);
    Ok(())
}

/// Gives the chance of every other number to the one below it, but keeps the lowest and the highest.
fn thin(outcomes: &mut Vec<Outcome>) {
    outcomes.sort_by(|a, b| a.multiplier().total_cmp(&b.multiplier()));
    let highest = outcomes.pop();
    let join = |pair: &[Outcome]| Outcome {
        chance: pair.iter().map(|it| it.chance).sum(),
        ..pair[0].clone()
    };
    *outcomes = outcomes.chunks(2).map(join).chain(highest).collect();
}

/// A rule is `[method, start]`.
fn read_rule<'n>(rule: &'n Node, key: &str, report: &mut Report) -> Option<(Method, &'n Node)> {
    let Some([method, start]) = rule.as_list() else {
        let error = rule.mismatch(format_args!("the rule for `{key}`"), "`[method, start]`");
        return report.fail(error.help("write one such as `[\"multiply\", 1]`"));
    };
    let method = match &*method.as_text().unwrap_or_default().to_ascii_lowercase() {
        "add" => Method::Add,
        "multiply" => Method::Multiply,
        "override" => Method::Override,
        "merge" => Method::Merge,
        other => {
            let error =
                codes::UNKNOWN_NAME.error(method.span, "there is no such way to combine parts");
            return report
                .fail(error.help(words::suggest(other, ["add", "multiply", "override", "merge"])));
        }
    };
    Some((method, start))
}

/// How the parts' values of one parameter combine.
struct Fold<'a> {
    key: &'a str,
    method: Method,
    /// More parameters for some parts, by their names.
    overrides: Option<&'a Node>,
}

impl Fold<'_> {
    fn with_part(&self, so_far: &Node, part: &Part, report: &mut Report) -> Node {
        let mut value = so_far.clone();
        let more = self.overrides.and_then(|overrides| overrides.get(&part.name));
        for new in part.parameters.iter().chain(more).filter_map(|it| it.get(self.key)) {
            let mut combined = |combine: fn(f64, f64) -> f64| {
                let [old, more] = [&value, new].map(|it| {
                    number(it, format_args!("`{}`", self.key), report).unwrap_or_default()
                });
                Node::new(Value::Number(combine(old, more)), new.span)
            };
            match self.method {
                Method::Add => value = combined(f64::add),
                Method::Multiply => value = combined(f64::mul),
                Method::Override => value = new.clone(),
                Method::Merge => merge(&mut value, new, Nulls::Keep, &mut Vec::new()),
            }
        }
        value
    }
}

impl Parameters {
    fn add(&mut self, key: &'static str, mut outcomes: Vec<Outcome>, rule: &Node) {
        // Each outcome is merged over the base's value, so a number takes its place.
        for outcome in &mut outcomes {
            let mut value = self.fixed.get(key).cloned().unwrap_or(Value::Null.into());
            merge(&mut value, &outcome.value, Nulls::Keep, &mut Vec::new());
            outcome.value = value;
        }
        if let [only] = &outcomes[..] {
            self.fixed.set(Name::new(key, rule.span), only.value.clone());
        } else if MULTIPLIERS.contains(&key) {
            outcomes.sort_by(|a, b| a.multiplier().total_cmp(&b.multiplier()));
            self.drawn.insert(key, outcomes);
        } else {
            self.caveats.push(Name::new(format!("how drawn parts change `{key}`"), rule.span));
        }
    }

    /// One of [`MULTIPLIERS`], if the monster has it. If it is drawn, the entity gets an input.
    pub fn multiplier(
        &self,
        key: &str,
        entity: &mut EntityDef,
        report: &mut Report,
    ) -> Option<Expr> {
        let Some(outcomes) = self.drawn.get(key) else {
            return number_at(&self.fixed, key, report);
        };
        for outcome in outcomes.iter().filter(|outcome| !outcome.value.is_null()) {
            number(&outcome.value, format_args!("`{key}`"), report);
        }
        let draw = Expr::builtin(Builtin::Random, [0.0.into(), 1.0.into()], outcomes[0].value.span);
        let draw = proposal::input(entity, &format!("{key}_draw"), draw);
        Some(proposal::input(entity, key, pick(outcomes, 0.0, &draw)))
    }
}

impl Outcome {
    fn multiplier(&self) -> f64 {
        self.value.as_number().unwrap_or(1.0)
    }
}

/// The outcome that `draw` falls on, if their chances are laid end to end from `start`.
fn pick(outcomes: &[Outcome], start: f64, draw: &Expr) -> Expr {
    if let [only] = outcomes {
        return Expr::number(only.multiplier(), only.value.span);
    }
    let (lower, upper) = outcomes.split_at(outcomes.len() / 2);
    let middle = start + lower.iter().map(|outcome| outcome.chance).sum::<f64>();
    let is_lower = Expr::binary(BinaryOp::Less, draw.clone(), middle.into());
    Expr::builtin(
        Builtin::If,
        [is_lower, pick(lower, start, draw), pick(upper, middle, draw)],
        draw.span,
    )
}
