//! Mods on top of each other, as one tree in which later files hide earlier ones.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::asset_paths::{as_patch, holds_stats, is_unmodelled_patch, shared_ending};
use crate::diagnostic::{FileId, codes};
use crate::files::{self, PakEntry};
use crate::front::FileReader;

/// More orphans than this in one mod have one cause: what they are aimed at is not loaded.
const FEW_ORPHANS: usize = 5;

#[derive(Default)]
pub struct Stack {
    /// By path in lower case.
    assets: BTreeMap<String, Asset>,
    /// The patches that had nothing to attach to.
    orphans: Vec<(String, Location)>,
}

pub struct Asset {
    /// From its mod's root, with `/` before each step.
    pub path: String,
    pub extension: String,
    pub location: Location,
    /// The name of the earlier file that it hides.
    pub replaces: Option<String>,
    pub patches: Vec<Location>,
}

pub struct Location {
    /// What messages call the file.
    pub name: String,
    pub mod_name: Option<Arc<str>>,
    pub content: Content,
}

pub enum Content {
    File(PathBuf),
    /// In the pak of that number.
    Packed(usize, PakEntry),
    Read(FileId),
}

impl Stack {
    /// `files` are sorted by their paths in the mod, so `.patch` comes before `.patch0`.
    pub fn add_mod(&mut self, files: Vec<(String, Location)>, reader: &mut FileReader) {
        let mut patches = Vec::new();
        for (path, location) in files {
            if let Some(patch) = as_patch(&path) {
                patches.push((patch.target.to_lowercase(), location));
            } else if is_unmodelled_patch(&path) {
                report_unmodelled(location, reader);
            } else {
                self.insert(path.to_lowercase(), files::extension(path.as_ref()), path, location);
            }
        }
        for (target, patch) in patches {
            self.attach(&target, patch);
        }
    }

    /// A file that is named outright lies in no mod, so it hides nothing.
    pub fn add_loose_file(&mut self, stem: &str, extension: &str, location: Location) {
        let key = format!("~/{}", location.name);
        self.insert(key, extension.into(), format!("/{stem}.{extension}"), location);
    }

    /// A patch that is named outright is aimed at the file whose path ends most like its target.
    pub fn add_loose_patch(&mut self, patch: Location) {
        let Some(path) = as_patch(&patch.name) else { return };
        let target = path.target.to_lowercase();
        let (mut best, mut most_shared) = (&target, 1);
        for key in self.assets.keys() {
            let shared = shared_ending(&key.to_lowercase(), &target);
            if shared >= most_shared {
                (best, most_shared) = (key, shared);
            }
        }
        let best = best.clone();
        self.attach(&best, patch);
    }

    /// The patches of a file that is hidden pass to the one that hides it.
    fn insert(&mut self, key: String, extension: String, path: String, location: Location) {
        let mut asset = Asset { path, extension, location, replaces: None, patches: Vec::new() };
        if let Some(hidden) = self.assets.remove(&key) {
            asset.replaces = Some(hidden.location.name);
            asset.patches = hidden.patches;
        }
        self.assets.insert(key, asset);
    }

    fn attach(&mut self, target: &str, patch: Location) {
        match self.assets.get_mut(target) {
            Some(asset) => asset.patches.push(patch),
            None if holds_stats(target) => self.orphans.push((target.into(), patch)),
            None => {}
        }
    }

    pub fn report_orphans(&self, reader: &mut FileReader) {
        for of_one_mod in self.orphans.chunk_by(|a, b| a.1.mod_name == b.1.mod_name) {
            for (target, orphan) in of_one_mod {
                let span = reader.placeholder(orphan.name.clone());
                let mut note = codes::PATCH_WITHOUT_TARGET
                    .note(span, "this patch has no file to act on, so Starbound drops it")
                    .help("if its target is the game's or another mod's, name that first")
                    .unless_the_game_has(target);
                if of_one_mod.len() > FEW_ORPHANS {
                    note = note.caused_by(orphan.mod_name.as_deref().unwrap_or_default());
                }
                reader.report.add(note);
            }
        }
    }

    /// The files that are not hidden, in the order of their paths.
    pub fn into_assets(self) -> impl Iterator<Item = Asset> {
        self.assets.into_values()
    }
}

fn report_unmodelled(patch: Location, reader: &mut FileReader) {
    let span = reader.placeholder(patch.name);
    let note = codes::NOT_MODELLED.note(span, "levelmod does not apply this kind of patch");
    reader.report.add(note.help("under OpenStarbound, the numbers may differ").caused_by("patch"));
}
