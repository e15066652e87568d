//! A monster's parameters, which its drawn parts and skills may change.

use std::collections::HashMap;
use std::ops::{Add, Mul};

use itertools::Itertools;

use super::asset_paths::relative_to;
use super::patch::{Nulls, merge};
use super::patcher::{Patched, Patcher};
use super::{list, number, number_at, proposal, text};
use crate::base::words;
use crate::diagnostic::{Name, Report, Span, codes};
use crate::front::FileReader;
use crate::ir::{BinaryOp, Builtin, EntityDef, Expr};
use crate::syntax::{Member, Node, Value};

const MULTIPLIERS: [&str; 2] = ["healthMultiplier", "touchDamageMultiplier"];
/// The parameters that bear on stats.
const STAT_KEYS: [&str; 7] = [
    MULTIPLIERS[0],
    MULTIPLIERS[1],
    "statusSettings",
    "touchDamage",
    "animationDamageParts",
    "healthLevelFunction",
    "powerLevelFunction",
];
/// The parameters that say which skills are drawn. All but the last are lists.
const SKILL_KEYS: [&str; 4] = ["baseSkills", "specialSkills", "skills", "skillCount"];

/// How many different values of one parameter are followed.
const MOST_OUTCOMES: usize = 256;

pub struct Parameters {
    /// The parameters that are the same whatever is drawn.
    pub fixed: Node,
    /// The multipliers that depend on a draw, each by rising value.
    drawn: HashMap<&'static str, Vec<Outcome>>,
    /// The other parameters that depend on a draw. They keep the monster's own value.
    unknown: Vec<&'static str>,
    pub caveats: Vec<Name>,
}

/// One value that a parameter can come to.
#[derive(Clone)]
struct Outcome {
    value: Node,
    chance: f64,
    /// Whether it stands for nearby values too, since there were too many to follow.
    is_thinned: bool,
}

/// All that a parameter can come to, or else why that is not known.
type Outcomes = Result<Vec<Outcome>, String>;

impl Parameters {
    pub fn of_monster(monster: &Node) -> Self {
        let base = monster.get("baseParameters").cloned();
        let fixed = base.unwrap_or(Node::new(Value::Object(Vec::new()), monster.span));
        Self { fixed, drawn: HashMap::new(), unknown: Vec::new(), caveats: Vec::new() }
    }

    /// Merges one of `layers` over the parameter. `source` is "parts" or "skills", at `span`.
    fn overlay(&mut self, key: &'static str, layers: Outcomes, source: &str, span: Span) {
        let caveat = match layers.and_then(|layers| self.merged(key, &layers)) {
            Ok(mut outcomes) if outcomes.len() == 1 => {
                self.drawn.remove(key);
                return self.fixed.set(Name::new(key, span), outcomes.remove(0).value);
            }
            Ok(mut outcomes) if MULTIPLIERS.contains(&key) => {
                outcomes.sort_by(|a, b| a.multiplier().total_cmp(&b.multiplier()));
                if outcomes.iter().any(|outcome| outcome.is_thinned) {
                    let caveat = format!(
                        "all the values that drawn {source} give `{key}`, since they are more than {MOST_OUTCOMES}"
                    );
                    self.caveats.push(Name::new(caveat, span));
                }
                self.drawn.insert(key, outcomes);
                return;
            }
            Ok(_) => format!("how drawn {source} change `{key}`"),
            Err(why) => format!("what the {source} make of `{key}`, since {why}"),
        };
        self.unknown.push(key);
        self.caveats.push(Name::new(caveat, span));
    }

    fn merged(&self, key: &str, layers: &[Outcome]) -> Outcomes {
        let value = self.fixed.get(key).cloned().unwrap_or(Value::Null.into());
        let fixed = vec![Outcome::new(value, 1.0)];
        let mut outcomes = Vec::new();
        for (old, layer) in itertools::iproduct!(self.drawn.get(key).unwrap_or(&fixed), layers) {
            let mut value = old.value.clone();
            match (&mut value.value, layer.value.as_list()) {
                (Value::List(skills), Some(more)) if SKILL_KEYS.contains(&key) => {
                    skills.extend_from_slice(more);
                }
                _ => merge(&mut value, &layer.value, Nulls::Keep, &mut Vec::new()),
            }
            let is_thinned = old.is_thinned || layer.is_thinned;
            gather(
                &mut outcomes,
                Outcome { value, chance: old.chance * layer.chance, is_thinned },
            )?;
        }
        Ok(outcomes)
    }

    /// Each multiplier has a draw of its own, where the game has one choice of parts and skills.
    pub fn caveat_on_pairs(&self) -> Option<Name> {
        let [health, damage] = MULTIPLIERS.map(|key| self.drawn.get(key));
        let what = "which `healthMultiplier` comes with which `touchDamageMultiplier`";
        health.zip(damage).map(|(health, _)| Name::new(what, health[0].value.span))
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
    pub fn new(value: Node, chance: f64) -> Self {
        Self { value, chance, is_thinned: false }
    }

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

/// Adds an outcome, or its chance to the one of the same value.
fn gather(outcomes: &mut Vec<Outcome>, new: Outcome) -> Result<(), String> {
    match outcomes.iter_mut().find(|old| old.value == new.value) {
        Some(old) => {
            old.chance += new.chance;
            old.is_thinned |= new.is_thinned;
        }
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
        is_thinned: true,
        ..pair[0].clone()
    };
    *outcomes = outcomes.chunks(2).map(join).chain(highest).collect();
}

const DESCRIPTION: &str = "partParameterDescription";

/// The `.monsterpart` files, by category and type.
#[derive(Default)]
pub struct Parts(HashMap<(String, String), Vec<Part>>);

struct Part {
    name: String,
    parameters: Option<Node>,
}

#[derive(Clone, Copy)]
enum Method {
    Add,
    Multiply,
    Override,
    Merge,
}

/// The tree that has the monster's [`DESCRIPTION`]: the file that it names, or its own.
pub fn part_table<'a>(
    monster: &mut Patched,
    path: &str,
    patcher: &mut Patcher<'a>,
    reader: &mut FileReader,
) -> Option<Node> {
    let Some(named) = monster.root.get("partParameters") else {
        let own = monster.root.get(DESCRIPTION).map(|rules| (DESCRIPTION, rules.clone()));
        return Some(Node::from_iter(own));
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

    /// `table` has the monster's [`DESCRIPTION`].
    pub fn apply(
        &self,
        monster: &Node,
        table: &Node,
        parameters: &mut Parameters,
        report: &mut Report,
    ) {
        if let Some(rules) = table.get(DESCRIPTION).filter(|it| it.as_object().is_none()) {
            let error = rules.mismatch(format_args!("`{DESCRIPTION}`"), "an object");
            return report.add(error.help("give each key its `[method, start]`"));
        }
        self.check_described(monster, table, report);
        for key in STAT_KEYS.into_iter().chain(SKILL_KEYS) {
            let Some(rule) = table.get_path(&[DESCRIPTION, key]) else { continue };
            let Some((method, start)) = read_rule(rule, key, report) else { continue };
            let fold = Fold { key, method, table };
            parameters.overlay(
                key,
                self.outcomes(monster, &fold, start, report),
                "parts",
                rule.span,
            );
        }
    }

    /// The game cannot spawn a monster with a part that has a parameter without a rule.
    fn check_described(&self, monster: &Node, table: &Node, report: &mut Report) {
        let slots = itertools::iproduct!(texts(monster, "categories"), texts(monster, "parts"));
        let parts =
            slots.filter_map(|(category, kind)| self.0.get(&(category.into(), kind.into())));
        let objects = parts.flatten().flat_map(|part| part.parameters_under(table));
        for Member { key, .. } in objects.filter_map(Node::as_object).flatten() {
            if table.get_path(&[DESCRIPTION, &key.text]).is_none() {
                let message = format!("the monster's `{DESCRIPTION}` has no rule for `{key}`");
                let help =
                    "the game cannot spawn it with this part; add a rule, or remove the parameter";
                report.add(codes::MISSING_KEY.recoverable(key.span, message).help(help));
            }
        }
    }

    /// One category is drawn, and then one of its parts for each of the monster's types of part.
    fn outcomes(&self, monster: &Node, fold: &Fold, start: &Node, report: &mut Report) -> Outcomes {
        let (categories, kinds) = (texts(monster, "categories"), texts(monster, "parts"));
        if kinds.is_empty() || categories.is_empty() {
            return Ok(vec![Outcome::new(start.clone(), 1.0)]);
        }
        let mut all = Vec::new();
        for &category in &categories {
            let mut outcomes = vec![Outcome::new(start.clone(), 1.0 / categories.len() as f64)];
            for &kind in &kinds {
                let parts = self.0.get(&(category.into(), kind.into()));
                let parts =
                    parts.ok_or_else(|| format!("no `{kind}` of `{category}` is loaded"))?;
                let mut next = Vec::new();
                for (outcome, part) in itertools::iproduct!(&outcomes, parts) {
                    let value = fold.with_part(&outcome.value, part, report)?;
                    gather(
                        &mut next,
                        Outcome { value, chance: outcome.chance / parts.len() as f64, ..*outcome },
                    )?;
                }
                outcomes = next;
            }
            outcomes.into_iter().try_for_each(|outcome| gather(&mut all, outcome))?;
        }
        Ok(all)
    }
}

impl Part {
    /// Its own parameters, and then those that the monster's `table` adds.
    fn parameters_under<'a>(&'a self, table: &'a Node) -> impl Iterator<Item = &'a Node> {
        self.parameters.iter().chain(table.get_path(&["partParameters", &self.name]))
    }
}

fn texts<'n>(monster: &'n Node, key: &str) -> Vec<&'n str> {
    monster.get(key).into_iter().flat_map(Node::children).filter_map(Node::as_text).collect()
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
    table: &'a Node,
}

impl Fold<'_> {
    fn with_part(&self, so_far: &Node, part: &Part, report: &mut Report) -> Result<Node, String> {
        let mut value = so_far.clone();
        for new in part.parameters_under(self.table).filter_map(|it| it.get(self.key)) {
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
                Method::Merge => merge_one_level(&mut value, new)?,
            }
        }
        Ok(value)
    }
}

/// Lists are appended, and each member of an object replaces the old one whole.
fn merge_one_level(old: &mut Node, new: &Node) -> Result<(), String> {
    match (&mut old.value, &new.value) {
        (Value::List(items), Value::List(more)) => items.extend_from_slice(more),
        (Value::Object(_), Value::Object(members)) => {
            members.iter().for_each(|member| old.set(member.key.clone(), member.node.clone()));
        }
        // The game keeps the first of two plain values of one type. To it, 1 and 1.0 differ in type.
        (Value::Text(_), Value::Text(_)) | (Value::Bool(_), Value::Bool(_)) => {}
        (Value::Number(first), Value::Number(second)) if first != second => {
            return Err("`merge` keeps or replaces a number by how the two are spelt".into());
        }
        _ => *old = new.clone(),
    }
    Ok(())
}

const USUAL_COUNT: f64 = 2.0;
/// How many ways to draw a monster's skills are followed.
const MOST_DRAWS: usize = 10_000;

/// The `parameters` of each `.monsterskill`, by its name.
#[derive(Default)]
pub struct Skills(HashMap<String, Node>);

impl Skills {
    pub fn add(&mut self, skill: &Node) {
        let name = skill.get("name").and_then(Node::as_text).unwrap_or_default();
        self.0.insert(name.into(), skill.get("parameters").cloned().unwrap_or(Value::Null.into()));
    }

    pub fn apply(&self, parameters: &mut Parameters, report: &mut Report) {
        // A caveat already says that the parts decide the skills.
        if parameters.unknown.iter().any(|key| SKILL_KEYS.contains(key)) {
            return;
        }
        let pools = pools(&parameters.fixed, report);
        let count = number_at(&parameters.fixed, "skillCount", report);
        let count = count.and_then(|count| count.as_number()).unwrap_or(USUAL_COUNT) as usize;
        for name in pools.iter().flatten().filter(|name| !self.0.contains_key(&name.text)) {
            let caveat = format!("what the skill `{name}` changes, since it is not loaded");
            parameters.caveats.push(Name::new(caveat, name.span));
        }
        for key in STAT_KEYS {
            if let Some(name) = pools.iter().flatten().find(|name| self.value(name, key).is_some())
            {
                parameters.overlay(key, self.outcomes(&pools, count, key), "skills", name.span);
            }
        }
    }

    fn value(&self, skill: &Name, key: &str) -> Option<&Node> {
        self.0.get(&skill.text)?.get(key)
    }

    /// The game draws `count` skills, from the second pool only once the first is empty. Every
    /// order is equally likely, and a later skill wins.
    fn outcomes(&self, [first, second]: &[Vec<Name>; 2], count: usize, key: &str) -> Outcomes {
        let of_first = count.min(first.len());
        let of_second = (count - of_first).min(second.len());
        let factors = (0..of_first).map(|drawn| first.len() - drawn);
        let factors = factors.chain((0..of_second).map(|drawn| second.len() - drawn));
        let ways = factors.fold(1, usize::saturating_mul);
        if ways > MOST_DRAWS {
            return Err(format!("they can be drawn in more than {MOST_DRAWS} ways"));
        }
        let draws = itertools::iproduct!(
            first.iter().permutations(of_first),
            second.iter().permutations(of_second)
        );
        let mut outcomes = Vec::new();
        for (first, second) in draws {
            let mut value = Value::Null.into();
            for layer in first.into_iter().chain(second).filter_map(|name| self.value(name, key)) {
                merge(&mut value, layer, Nulls::Keep, &mut Vec::new());
            }
            gather(&mut outcomes, Outcome::new(value, 1.0 / ways as f64))?;
        }
        Ok(outcomes)
    }
}

/// The names that are drawn from. `skills` counts only where neither of the other lists stands.
fn pools(parameters: &Node, report: &mut Report) -> [Vec<Name>; 2] {
    let mut names = |key: &str| {
        let names = list(parameters.get(key)?, format_args!("`{key}`"), report);
        Some(Vec::from_iter(names.iter().filter_map(|name| text(name, "a skill's name", report))))
    };
    let pools = match [names("baseSkills"), names("specialSkills")] {
        [None, None] => [names("skills"), None],
        pools => pools,
    };
    pools.map(Option::unwrap_or_default)
}
