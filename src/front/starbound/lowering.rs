//! Takes each asset to the reader of its kind, and defines its entity.

use std::collections::HashMap;

use super::functions::{self, Curves};
use super::parameters::{self, Parts, Skills};
use super::patcher::{Patched, Patcher};
use super::stack::Asset;
use super::{ARMOR_EXTENSIONS, Kind, creatures, item, required, text};
use crate::diagnostic::{Name, Report, Span, codes};
use crate::front::{Document, FileReader};
use crate::ir::{self, Engine, EntityDef, LevelRange, RuleSet};
use crate::syntax::Node;

/// Adds the assets to the rules. `keep` is given each item's and monster's name and tree.
pub fn lower<'a>(
    assets: impl Iterator<Item = &'a Asset<'a>>,
    patcher: &mut Patcher<'a>,
    rules: &mut RuleSet,
    reader: &mut FileReader,
    mut keep: impl FnMut(String, Kind, Document),
) {
    let mut assets = Vec::from_iter(assets.filter_map(|asset| Some((asset.kind?, asset))));
    assets.sort_by_key(|&(kind, _)| kind);
    let mut lowering = Lowering::new(patcher.is_stock(), rules);
    for (kind, asset) in assets {
        // Until it is read, the file's name must stand for the entity's.
        let subject = (kind >= Kind::Item).then(|| asset.file.file.name.clone());
        let outer_subject = reader.report.set_subject(subject);
        if let Some((entity, root)) = lowering.add(kind, asset, patcher, reader) {
            let is_patched = !asset.patches.is_empty();
            keep(
                entity,
                kind,
                Document { root, path: asset.path().into(), is_patched, own_patch: None },
            );
        }
        reader.report.set_subject(outer_subject);
    }
    lowering.finish(&mut reader.report);
}

/// Takes the files one at a time, so that only one tree need be held.
struct Lowering<'a> {
    /// Whether to read as the unmodified game does, without the armor proposal.
    is_stock: bool,
    rules: &'a mut RuleSet,
    parts: Parts,
    skills: Skills,
    has_lost_curves: bool,
    /// The kind of each entity, since each kind has names of its own.
    kinds: HashMap<String, Kind>,
    /// NPCs wait for each other, as any may be another's `baseType`.
    npcs: Vec<Patched>,
}

impl<'a> Lowering<'a> {
    fn new(is_stock: bool, rules: &'a mut RuleSet) -> Self {
        Self {
            is_stock,
            rules,
            parts: Parts::default(),
            skills: Skills::default(),
            has_lost_curves: false,
            kinds: HashMap::new(),
            npcs: Vec::new(),
        }
    }

    /// Gives the name of the entity that the file defines, if it does, and its tree.
    fn add<'s>(
        &mut self,
        kind: Kind,
        asset: &'s Asset<'s>,
        patcher: &mut Patcher<'s>,
        reader: &mut FileReader,
    ) -> Option<(String, Node)> {
        let mut patched = patcher.read(asset, reader);
        if let Some(Patched { root, .. }) = patched.take_if(|it| it.root.as_object().is_none()) {
            reader
                .report
                .add(root.mismatch("the file", "an object").help("put it in `{ }` under a name"));
        }
        self.has_lost_curves |= patched.is_none() && kind == Kind::Curves;
        let mut patched = patched?;
        match kind {
            Kind::Curves | Kind::Grids | Kind::Lookups => {
                functions::read(kind, &patched.root, self.rules, &mut reader.report);
                self.rules.caveats.append(&mut patched.caveats);
            }
            Kind::Part => {
                self.parts.add(&patched.root);
                self.rules.caveats.append(&mut patched.caveats);
            }
            Kind::Skill => {
                self.skills.add(&patched.root);
                self.rules.caveats.append(&mut patched.caveats);
            }
            Kind::Item => {
                let extension = asset.extension();
                let is_armor = ARMOR_EXTENSIONS.contains(&extension.as_str());
                let slot = Some(if is_armor { &extension } else { "hand" }.into());
                let name =
                    self.define(kind, &patched, &mut reader.report, |it, root, report| EntityDef {
                        slot,
                        ..item::read(it.curves(), it.is_stock, root, is_armor, report)
                    });
                return Some((name?, patched.root));
            }
            Kind::Monster => {
                let table = parameters::part_table(&mut patched, asset.path(), patcher, reader);
                let name = self.define(kind, &patched, &mut reader.report, |it, root, report| {
                    let parts = table.as_ref().map(|table| (&it.parts, table));
                    creatures::monster(it.curves(), root, parts, &it.skills, report)
                });
                return Some((name?, patched.root));
            }
            Kind::Npc => self.npcs.push(patched),
        }
        None
    }

    fn finish(mut self, report: &mut Report) {
        let npcs = std::mem::take(&mut self.npcs);
        let types = npcs
            .iter()
            .filter_map(|npc| Some((npc.root.get("type")?.as_text()?, &npc.root)))
            .collect();
        for npc in &npcs {
            self.define(Kind::Npc, npc, report, |it, npc, report| {
                creatures::npc(it.curves(), npc, &types, report)
            });
        }
    }

    fn define(
        &mut self,
        kind: Kind,
        Patched { root, caveats }: &Patched,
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
        let (mut entity, is_sound) = report.about(&name.text, |report| read(self, root, report));
        entity.caveats.extend_from_slice(caveats);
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

    fn curves(&self) -> Curves<'_> {
        Curves { rules: self.rules, is_incomplete: self.has_lost_curves }
    }
}
