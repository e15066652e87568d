//! Starbound's curves, items, monsters and NPCs, and the mods that they come in.

mod asset_paths;
#[cfg(feature = "cli")]
pub mod bake;
mod creature;
mod effects;
mod front_end;
mod functions;
mod item;
mod lints;
mod patch;
mod patcher;
mod pointer;
mod proposal;
mod scripted;
mod stack;

use std::collections::HashMap;
use std::fmt::Display;

pub use front_end::{FORMAT, Starbound};
pub use lints::LINTS;

use crate::base::words;
use crate::diagnostic::{Name, Report, Span, codes};
use crate::ir::{self, Engine, EntityDef, Expr, LevelRange, RuleSet};
use crate::syntax::Node;

/// The kinds of file that bear on stats, in the order in which they must be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Curves,
    Grids,
    Lookups,
    Item,
    Monster,
    Npc,
}

pub const ARMOR_EXTENSIONS: [&str; 4] = ["head", "chest", "legs", "back"];

impl Kind {
    /// `extension` is in lower case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "functions" => Self::Curves,
            "2functions" => Self::Grids,
            "configfunctions" => Self::Lookups,
            "activeitem" => Self::Item,
            "monstertype" => Self::Monster,
            "npctype" => Self::Npc,
            armor if ARMOR_EXTENSIONS.contains(&armor) => Self::Item,
            _ => return None,
        })
    }
}

/// Takes the files one at a time, so that only one tree need be held.
pub struct Lowering<'a> {
    /// Whether to read as the unmodified game does, without the armor proposal.
    is_stock: bool,
    rules: &'a mut RuleSet,
    /// A file of curves could not be read, so a curve that is missing may be in it.
    has_lost_curves: bool,
    /// The kind of each entity, since each kind has names of its own.
    kinds: HashMap<String, Kind>,
    /// These wait for each other, as any may be another's `baseType`.
    npcs: Vec<Node>,
}

impl<'a> Lowering<'a> {
    pub fn new(is_stock: bool, rules: &'a mut RuleSet) -> Self {
        Self { is_stock, rules, has_lost_curves: false, kinds: HashMap::new(), npcs: Vec::new() }
    }

    /// Gives the name of the entity that the file defines, if it does.
    pub fn add(
        &mut self,
        kind: Kind,
        is_armor: bool,
        root: Option<&Node>,
        report: &mut Report,
    ) -> Option<String> {
        let root = root.and_then(|root| match root.as_object() {
            Some(_) => Some(root),
            None => report
                .fail(root.mismatch("the file", "an object").help("put it in `{ }` under a name")),
        });
        self.has_lost_curves |= root.is_none() && kind == Kind::Curves;
        match kind {
            Kind::Curves | Kind::Grids | Kind::Lookups => {
                functions::read(kind, root?, self.rules, report)
            }
            Kind::Item => {
                return self.define(kind, root?, report, |it, root, report| {
                    item::read(it, root, is_armor, report)
                });
            }
            Kind::Monster => return self.define(kind, root?, report, creature::monster),
            Kind::Npc => self.npcs.push(root?.clone()),
        }
        None
    }

    pub fn finish(mut self, report: &mut Report) {
        let npcs = std::mem::take(&mut self.npcs);
        let types =
            npcs.iter().filter_map(|npc| Some((npc.get("type")?.as_text()?, npc))).collect();
        for npc in &npcs {
            self.define(Kind::Npc, npc, report, |it, npc, report| {
                creature::npc(it, npc, &types, report)
            });
        }
    }

    fn define(
        &mut self,
        kind: Kind,
        root: &Node,
        report: &mut Report,
        read: impl FnOnce(&Self, &Node, &mut Report) -> EntityDef,
    ) -> Option<String> {
        let (key, noun) = match kind {
            Kind::Monster => ("type", "monster"),
            Kind::Npc => ("type", "npc"),
            _ => ("itemName", "item"),
        };
        let name = required(root, key, "the file", report)
            .and_then(|name| text(name, format_args!("`{key}`"), report));
        let mut name = name?;
        if name.text.is_empty() {
            return report.fail(
                codes::MISSING_KEY
                    .error(name.span, format_args!("`{key}` is empty"))
                    .help("give it a name"),
            );
        }
        if self.kinds.get(&name.text).is_some_and(|&other| other != kind) {
            name.text = format!("{noun}/{name}");
        }
        let (entity, is_sound) = report.about(&name.text, |report| read(self, root, report));
        let extends = Some(self.template(noun, kind == Kind::Item));
        let entity = EntityDef { is_broken: entity.is_broken || !is_sound, extends, ..entity };
        self.kinds.insert(name.text.clone(), kind);
        ir::define(&mut self.rules.entities, noun, name.clone(), entity, report);
        Some(name.text)
    }

    /// What all entities of a kind share. No game name has a space, so this one is free.
    fn template(&mut self, noun: &str, is_item: bool) -> Name {
        let name = format!("starbound {noun}");
        if !self.rules.entities.contains_key(&name) {
            let template = EntityDef {
                is_template: true,
                is_item: is_item.then_some(true),
                engine: Some(Engine::Starbound),
                levels: Some(LevelRange::ALL.into()),
                is_fractional: Some(true),
                show: Some(LevelRange::new(1.0, if is_item { 1.0 } else { 10.0 }).into()),
                ..EntityDef::default()
            };
            ir::insert(&mut self.rules.entities, &name, Span::NOWHERE, template);
        }
        Name::new(name, Span::NOWHERE)
    }

    fn has_curve(&self, name: &str) -> bool {
        self.rules.curves.contains_key(name)
    }

    /// A read of the curve, or an error if it is not loaded.
    fn curve(&self, name: &Name, level: Expr, report: &mut Report) -> Expr {
        if self.has_curve(&name.text) {
            return Expr::call(&name.text, [level], name.span);
        }
        if !self.has_lost_curves {
            let error =
                codes::MISSING_CURVE.error(name.span, format_args!("there is no curve `{name}`"));
            let curves = report.candidates(self.rules.curves.keys().map(String::as_str));
            let base_game = "if it is the game's or another mod's, name that first: `levelmod check assets/packed.pak mymod`";
            let help = match words::nearest(&name.text, curves) {
                Some(nearest) => format!("did you mean `{nearest}`? Or {base_game}"),
                None => format!("the base game's curves must be loaded too: {base_game}"),
            };
            report.add(error.help(help).caused_by(name).unless_the_game_has(name));
        }
        Expr { kind: ir::ExprKind::Broken, span: name.span }
    }
}

fn number(node: &Node, what: impl Display, report: &mut Report) -> Option<f64> {
    super::json_number(node, what, "Starbound refuses it", report)
}

/// The number under `key`, if there is one.
fn number_at(object: &Node, key: &str, report: &mut Report) -> Option<Expr> {
    let node = object.get(key)?;
    Some(Expr::number(number(node, format_args!("`{key}`"), report)?, node.span))
}

fn text(node: &Node, what: impl Display, report: &mut Report) -> Option<Name> {
    match node.as_text() {
        Some(text) => Some(Name::new(text, node.span)),
        None => report.fail(
            node.mismatch(what, "text").help("Starbound refuses it; put it in double quotes"),
        ),
    }
}

fn list<'n>(node: &'n Node, what: impl Display, report: &mut Report) -> &'n [Node] {
    let list = node
        .as_list()
        .or_else(|| report.fail(node.mismatch(what, "a list").help("put it in `[ ]`")));
    list.unwrap_or_default()
}

fn required<'n>(object: &'n Node, key: &str, what: &str, report: &mut Report) -> Option<&'n Node> {
    object.get(key).or_else(|| {
        let help = match words::nearest(key, object.keys()).filter(|near| *near != key) {
            Some(near) => format!("Starbound refuses it; is `{near}` meant to be `{key}`?"),
            None => "Starbound refuses it; add one".into(),
        };
        report.fail(
            codes::MISSING_KEY
                .error(object.span.opening(), format_args!("{what} has no `{key}`"))
                .help(help),
        )
    })
}
