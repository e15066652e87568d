//! Reads an asset from where it lies, and applies its patches.

use std::collections::{HashMap, HashSet};

use super::asset_paths::{Form, as_patch, holds_stats, is_json};
use super::mods::Content;
use super::stack::{Asset, Stack, StackedFile};
use super::{load_order, patch};
use crate::diagnostic::{FileId, Name, codes};
use crate::front::{Document, FileReader};
use crate::ir::Override;
use crate::syntax::Node;
use crate::syntax::json::Dialect;

/// More orphans than this in one mod have one cause: what they are aimed at is not loaded.
const FEW_ORPHANS: usize = 5;

/// How far a test is followed into an asset whose patches test another.
const MOST_NESTED_TESTS: usize = 16;

pub struct Patcher<'a> {
    pub stack: &'a Stack<'a>,
    dialect: Dialect,
    /// The values that patches have replaced so far.
    pub overrides: Vec<Override>,
    /// The assets that have been read, if they are to be kept.
    pub kept: Option<Vec<Document>>,
    /// The paths of the assets that have been read.
    read: HashSet<&'a str>,
    /// The assets that patches' tests have looked into. Their spans mean nothing.
    tested: HashMap<&'a str, Option<Node>>,
    /// How many such tests are waiting for this reading.
    depth: usize,
}

/// An asset after its patches.
pub struct Patched {
    pub root: Node,
    /// The patches that could not be applied.
    pub caveats: Vec<Name>,
}

impl<'a> Patcher<'a> {
    pub fn new(stack: &'a Stack<'a>, dialect: Dialect) -> Self {
        let (overrides, read, tested) = Default::default();
        Self { stack, dialect, overrides, kept: None, read, tested, depth: 0 }
    }

    pub fn is_stock(&self) -> bool {
        self.dialect == Dialect::StockStarbound
    }

    /// `None` if the file or one of its patches has an error.
    pub fn read(&mut self, asset: &'a Asset, reader: &mut FileReader) -> Option<Patched> {
        self.read.insert(asset.path());
        let root = self.parse(asset.file, reader);
        if let (Some(root), Some(hidden)) = (&root, asset.replaces) {
            let source = &mut reader.sources[root.span.file];
            source.replaces = Some(hidden.file.name.clone());
            source.why_later = why_it_wins(asset.file, hidden, self.is_stock());
        }
        let mut authors = Vec::from_iter(root.iter().map(|root| (root.span.file, asset.file)));
        let mut patched = root.map(|root| Patched { root, caveats: Vec::new() });
        for &stacked in &asset.patches {
            if self.is_ignored(stacked, reader) {
                continue;
            }
            if form(stacked) == Form::Lua {
                let caveat = Name::new(
                    format!("the Lua patch `{}`", stacked.file.path),
                    stacked.file.span(reader),
                );
                patched.iter_mut().for_each(|it| it.caveats.push(caveat.clone()));
                continue;
            }
            // Each patch is read for its own faults, even once the asset is lost.
            let patch = self.parse_patch(stacked, reader);
            authors.extend(patch.as_ref().map(|patch| (patch.span.file, stacked)));
            patched = patched.zip(patch).and_then(|(mut patched, patch)| {
                self.apply(&patch, &mut patched.root, &authors, reader).then_some(patched)
            });
        }
        if let (Some(kept), Some(Patched { root, .. })) = (&mut self.kept, &patched) {
            let is_own = |patch: StackedFile| {
                patch.layer == self.stack.last_layer
                    && matches!(patch.file.content, Content::File(_))
                    && form(patch) == Form::Plain
            };
            let own_patch = authors[1..].iter().rfind(|it| is_own(it.1)).map(|it| it.0);
            let (root, path) = (root.clone(), asset.path().into());
            kept.push(Document { root, path, is_patched: authors.len() > 1, own_patch });
        }
        patched
    }

    /// `authors` are the files that have a part in the asset so far, the patch last.
    fn apply(
        &mut self,
        patch: &Node,
        root: &mut Node,
        authors: &[(FileId, StackedFile)],
        reader: &mut FileReader,
    ) -> bool {
        let tested = patch::tested_paths(patch).into_iter();
        let existing = tested.filter(|path| self.exists(path, reader)).map(String::from).collect();
        let Some(overrides) =
            patch::apply(root, patch, self.is_stock(), &existing, &mut reader.report)
        else {
            return false;
        };
        let author = |file: FileId| authors.iter().rfind(|it| it.0 == file).map(|it| it.1);
        for Override { new, old, .. } in overrides {
            let why = author(new.file)
                .zip(author(old.file))
                .and_then(|(new, old)| why_it_wins(new, old, self.is_stock()));
            self.overrides.push(Override { new, old, why });
        }
        true
    }

    /// Whether such a JSON asset loads, and has the place after any colon, as in `/a.config:b[0].c`.
    fn exists(&mut self, path: &str, reader: &mut FileReader) -> bool {
        let (file, within) = path.split_once(':').unwrap_or((path, ""));
        let Some(asset) = self.stack.get(file).filter(|it| is_json(&it.extension())) else {
            return false;
        };
        if !self.tested.contains_key(asset.path()) && self.depth < MOST_NESTED_TESTS {
            // Until it has been read, a test that leads back to it fails, which ends any circle.
            self.tested.insert(asset.path(), None);
            let (tested, depth) = (std::mem::take(&mut self.tested), self.depth + 1);
            let mut other = Self { tested, depth, ..Self::new(self.stack, self.dialect) };
            let patched = reader.on_trial(|reader| other.read(asset, reader));
            self.tested = other.tested;
            self.tested.insert(asset.path(), patched.map(|it| it.root));
        }
        let Some(Some(root)) = self.tested.get(asset.path()) else { return false };
        let mut steps = within.split(['.', '[', ']']).filter(|step| !step.is_empty());
        let found = steps.try_fold(root, |node, step| match node.as_list() {
            Some(items) => items.get(step.parse::<usize>().ok()?),
            None => Some(&node.member(step)?.node),
        });
        found.is_some()
    }

    /// Looks for faults in the patches that bear on no number.
    pub fn check_the_rest(mut self, reader: &mut FileReader) {
        for asset in self.stack.assets.values().filter(|asset| !asset.patches.is_empty()) {
            if !is_json(&asset.extension()) {
                asset.patches.iter().for_each(|&patch| warn_of_target(patch, asset, reader));
            } else if !self.read.contains(asset.path()) {
                self.read(asset, reader);
            }
        }
        for &(_, patch) in &self.stack.orphans {
            if !patch.file.is_listed && !self.is_ignored(patch, reader) && form(patch) != Form::Lua
            {
                self.parse_patch(patch, reader);
            }
        }
    }

    pub fn report_orphans(&self, reader: &mut FileReader) {
        for of_one_mod in self.stack.orphans.chunk_by(|a, b| a.1.owner == b.1.owner) {
            for (target, orphan) in of_one_mod.iter().filter(|(_, orphan)| !orphan.file.is_listed) {
                let mut note = codes::PATCH_WITHOUT_TARGET
                    .note(
                        orphan.file.span(reader),
                        "this patch has no file to act on, so Starbound drops it",
                    )
                    .help(self.advice_on(target, orphan))
                    .unless_the_game_has(target);
                if of_one_mod.len() > FEW_ORPHANS {
                    note = note.caused_by(orphan.owner.map_or("", |owner| &owner.name));
                }
                if holds_stats(target) { &mut reader.report } else { &mut reader.check_only }
                    .add(note);
            }
        }
    }

    fn advice_on(&self, target: &str, orphan: &StackedFile) -> &'static str {
        match self.stack.get(target) {
            Some(asset) if asset.file.layer == orphan.layer => match asset.file.file.content {
                Content::Packed(..) => {
                    "its target comes later in this pak's index; make the change in the target itself"
                }
                _ => {
                    "its target comes later in this mod, whose files are taken in the order of their bytes; rename one"
                }
            },
            Some(_) => "its target is loaded only after it",
            None => "if its target is the game's or another mod's, name that first",
        }
    }

    fn parse(&self, stacked: StackedFile, reader: &mut FileReader) -> Option<Node> {
        stacked.file.parse(stacked.owner.map(|owner| &owner.name), self.dialect, reader)
    }

    /// `None` if it leaves its target unloadable.
    fn parse_patch(&self, stacked: StackedFile, reader: &mut FileReader) -> Option<Node> {
        let patch = self.parse(stacked, reader)?;
        patch::check_patch(&patch, self.is_stock(), &mut reader.report).then_some(patch)
    }

    /// Warns of a form of patch that the game does not know.
    fn is_ignored(&self, patch: StackedFile, reader: &mut FileReader) -> bool {
        let (what, advice) = match form(patch) {
            Form::Numbered if self.is_stock() => ("numbered patches", "make it a batch in"),
            Form::Lua if self.is_stock() => ("patches in Lua", "write it as operations in"),
            _ => return false,
        };
        let warning = codes::OPENSTARBOUND_ONLY
            .warning(patch.file.span(reader), format_args!("only OpenStarbound reads {what}"))
            .help(format_args!("the stock game ignores this file; {advice} the `.patch` file"));
        reader.report.add(warning);
        true
    }
}

fn form(patch: StackedFile) -> Form {
    as_patch(&patch.file.path).map_or(Form::Plain, |path| path.form)
}

fn why_it_wins(winner: StackedFile, loser: StackedFile, is_stock: bool) -> Option<String> {
    if winner.layer < loser.layer {
        return Some("a patch acts on the final file, even if a later mod supplies that".into());
    }
    load_order::why_later(winner.owner?, loser.owner?, is_stock)
}

/// OpenStarbound patches images with Lua.
fn warn_of_target(patch: StackedFile, target: &Asset, reader: &mut FileReader) {
    if form(patch) != Form::Lua {
        let message =
            format!("a `.{}` file is not JSON, so this patch does nothing", target.extension());
        let warning = codes::NOT_READ.warning(patch.file.span(reader), message);
        reader.report.add(warning.help("replace the whole file"));
    }
}
