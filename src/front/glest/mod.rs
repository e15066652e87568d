//! Glest units, levels and upgrades, read as the wiki, GAE or MegaGlest reads them.

mod block;
mod caveats;
mod front_end;
mod levels;
mod reader;
mod tech_tree;
mod unit;
mod upgrade;

use std::collections::HashMap;

pub use front_end::{FORMAT, Glest};
pub use levels::ranks_in_rule_file;
use reader::Reader;
use tech_tree::{MULTIPLIER, Types};

use crate::diagnostic::{Name, Report, Span};
use crate::front::Lowered;
use crate::ir::{self, Effect, Engine, EntityDef, RuleSet};
use crate::syntax::xml::Document;

pub struct File {
    /// Its stem.
    pub name: Name,
    pub role: Role,
    /// `None` if it could not be read.
    pub document: Option<Document>,
    pub faction: Option<Faction>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A `<unit>`, or a bare `<levels>`.
    Unit,
    Upgrade,
    TechTree,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Faction {
    pub tree: String,
    pub name: String,
    /// Whether all its units are loaded, so that a unit which is not does not exist.
    pub is_whole: bool,
}

/// A unit as upgrades name it, and as levelmod does.
struct KnownUnit {
    stem: String,
    entity: String,
    faction: Option<Faction>,
}

/// The games' spellings of two stats, each with the wiki's, which is the name that it goes by.
const ALIASES: [(&str, &str); 2] =
    [("hp-regeneration", "hp-regen"), ("ep-regeneration", "ep-regen")];

fn stat_name(spelling: &str) -> &str {
    match ALIASES.iter().find(|(alias, _)| *alias == spelling) {
        Some((_, name)) => name,
        None => spelling,
    }
}

/// The stat as a level of the games must spell it.
pub fn game_spelling(stat: &str) -> &str {
    ALIASES.iter().find(|(_, name)| *name == stat).map_or(stat, |(alias, _)| alias)
}

/// The stat of Glest's that a stat of the rules is, or is for one skill.
pub fn stat_meant(name: &str) -> Option<&'static str> {
    let last = name.rsplit('.').next()?.to_lowercase().replace(['_', ' '], "-");
    block::UNIT_STATS.into_iter().chain(block::SKILL_STATS).find(|&stat| stat == stat_name(&last))
}

fn lower(mut files: Vec<File>, engine: Engine, lowered: &mut Lowered, report: &mut Report) {
    let trees = Vec::from_iter(files.extract_if(.., |file| file.role == Role::TechTree));
    let (types, rules) = (lower_trees(trees, engine, lowered, report), &mut lowered.rules);
    let (units, upgrades): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| file.role == Role::Unit);
    let names = Names::new(&units);
    let mut known = Vec::new();
    for File { name, document, faction, .. } in units {
        let entity_name = names.unit(&name.text, faction.as_ref());
        let (entity, is_sound) = report.about(&entity_name, |report| {
            let mut reader = Reader::new(engine, report);
            let root = reader.root(document?, &["unit", "levels"])?;
            let mut unit = unit::read(&mut reader, &root);
            unit.literals = reader.literals;
            match faction.as_ref().and_then(|faction| types.get(&faction.tree)) {
                Some(types) => report.extend(types.check(&unit)),
                None if types.is_empty() => unit.caveats.extend(caveats::without_tree(&unit)),
                None => {}
            }
            Some((root.span(), unit))
        });
        let is_broken = !is_sound || entity.is_none();
        let (span, entity) = entity.unwrap_or((name.span, EntityDef::default()));
        let entity = EntityDef {
            is_broken,
            engine: Some(engine),
            faction: faction.as_ref().map(|faction| names.faction(faction)),
            ..entity
        };
        ir::define(&mut rules.entities, "entity", Name::new(&entity_name, span), entity, report);
        known.push(KnownUnit { stem: name.text, entity: entity_name, faction });
    }
    for File { name, document, faction, .. } in upgrades {
        let is_loaded = |faction: &&Faction| {
            faction.is_whole || known.iter().any(|it| it.faction.as_ref() == Some(faction))
        };
        let faction = faction.as_ref().filter(is_loaded);
        let units: Vec<_> = known
            .iter()
            .filter(|unit| faction.is_none() || unit.faction.as_ref() == faction)
            .collect();
        let caveats = document.as_ref().map(|it| caveats::of_upgrade(&it.root, &name.text, engine));
        let mut literals = Default::default();
        let (cases, is_sound) = report.about(&name.text, |report| {
            let mut reader = Reader::new(engine, report);
            let root = reader.root(document?, &["upgrade"])?;
            let is_whole = faction.is_some_and(|it| it.is_whole);
            let cases = upgrade::read(&mut reader, &root, &units, is_whole);
            literals = reader.literals;
            Some(cases)
        });
        let effect = effect_named(rules, name.text, name.span);
        effect.caveats.extend(caveats.into_iter().flatten());
        effect.literals.extend(literals);
        effect.is_broken |= !is_sound || cases.is_none();
        // The upgrades of the only faction also reach what a rule file adds to it.
        let faction = faction.filter(|it| names.has_others(it)).map(|it| names.faction(it));
        effect.cases.extend(
            cases.into_iter().flatten().map(|case| ir::Case { faction: faction.clone(), ..case }),
        );
    }
    if engine == Engine::MegaGlest {
        caveats::add_for_last_release(&mut rules.effects);
    }
}

/// Offers each tree's multipliers as a grid, and gives its types by its name.
fn lower_trees(
    trees: Vec<File>,
    engine: Engine,
    lowered: &mut Lowered,
    report: &mut Report,
) -> HashMap<String, Types> {
    let (is_alone, mut all_types) = (trees.len() == 1, HashMap::new());
    for File { name: Name { text: tree, .. }, document, .. } in trees {
        let name = if is_alone { MULTIPLIER.into() } else { format!("{tree}.{MULTIPLIER}") };
        let (read, is_sound) = report.about(&name, |report| {
            let mut reader = Reader::new(engine, report);
            let root = reader.root(document?, &["tech-tree"])?;
            let types = Types::read(&mut reader, &root)?;
            let grid = types.multipliers(&mut reader, &root, Name::new(&name, root.span()));
            Some((types, root.span(), grid))
        });
        if let Some((types, span, grid)) = read {
            ir::insert(
                &mut lowered.game_grids,
                name,
                span,
                grid.filter(|_| is_sound).map(Into::into),
            );
            all_types.insert(tree, types);
        }
    }
    all_types
}

/// Upgrades of one name are one effect, with cases for each faction.
fn effect_named(rules: &mut RuleSet, name: String, span: Span) -> &mut Effect {
    let item = Effect { acts_once: true, ..Effect::default() };
    rules.effects.get_or_insert(&name, span, item)
}

/// The shortest names that tell units and factions apart.
struct Names {
    factions: Vec<Faction>,
    stems: HashMap<String, usize>,
}

impl Names {
    fn new(units: &[File]) -> Self {
        let mut names = Self { factions: Vec::new(), stems: HashMap::new() };
        for unit in units {
            *names.stems.entry(unit.name.text.clone()).or_default() += 1;
            names
                .factions
                .extend(unit.faction.clone().filter(|faction| !names.factions.contains(faction)));
        }
        names
    }

    fn has_others(&self, faction: &Faction) -> bool {
        self.factions.iter().any(|other| other != faction)
    }

    fn faction(&self, Faction { tree, name, .. }: &Faction) -> String {
        let has_namesake =
            self.factions.iter().any(|other| other.name == *name && other.tree != *tree);
        if has_namesake { format!("{tree}/{name}") } else { name.clone() }
    }

    fn unit(&self, stem: &str, faction: Option<&Faction>) -> String {
        match faction.filter(|_| self.stems[stem] > 1) {
            Some(faction) => format!("{}/{stem}", self.faction(faction)),
            None => stem.into(),
        }
    }
}
