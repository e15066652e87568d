//! Mods on top of each other, as one tree in which later files hide earlier ones.

use std::collections::BTreeMap;

use super::Kind;
use super::asset_paths::{as_patch, shared_ending};
use super::mods::{Mod, ModFile};
use crate::files;

/// What the caller has named.
pub enum Layer {
    Mod(Mod),
    /// A file or a patch that lies in no mod.
    Loose(ModFile),
}

#[derive(Default)]
pub struct Stack<'m> {
    /// By path in lower case.
    pub assets: BTreeMap<String, Asset<'m>>,
    /// The patches that had nothing to attach to, each after its target.
    pub orphans: Vec<(String, StackedFile<'m>)>,
    layers: usize,
    /// The last that has anything of Starbound's.
    pub last_layer: usize,
}

#[derive(PartialEq)]
pub struct Asset<'m> {
    pub kind: Option<Kind>,
    pub file: StackedFile<'m>,
    /// The earlier file that it hides.
    pub replaces: Option<StackedFile<'m>>,
    pub patches: Vec<StackedFile<'m>>,
}

/// A file in the stack.
#[derive(Clone, Copy)]
pub struct StackedFile<'m> {
    pub file: &'m ModFile,
    pub owner: Option<&'m Mod>,
    /// Later layers have higher numbers.
    pub layer: usize,
}

/// A file equals itself in any stack.
impl PartialEq for StackedFile<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.file, other.file)
    }
}

impl Layer {
    pub fn as_mod(&self) -> Option<&Mod> {
        match self {
            Self::Mod(it) => Some(it),
            Self::Loose(_) => None,
        }
    }
}

impl<'m> Stack<'m> {
    pub fn new(layers: &'m [Layer]) -> Self {
        let mut stack = Self::default();
        for layer in layers {
            match layer {
                Layer::Mod(owner) => stack.add_mod(owner),
                Layer::Loose(file) => stack.add_loose(file),
            }
        }
        stack
    }

    pub fn of_mods(mods: &[&'m Mod]) -> Self {
        let mut stack = Self::default();
        mods.iter().for_each(|owner| stack.add_mod(owner));
        stack
    }

    pub fn get(&self, path: &str) -> Option<&Asset<'m>> {
        self.assets.get(&path.to_lowercase())
    }

    fn add_mod(&mut self, owner: &'m Mod) {
        self.layers += 1;
        if owner.is_starbound {
            self.last_layer = self.layers;
        }
        for file in &owner.files {
            let stacked = StackedFile { file, owner: Some(owner), layer: self.layers };
            match as_patch(&file.path) {
                Some(patch) => self.attach(patch.target.to_lowercase(), stacked),
                None => self.insert(file.path.to_lowercase(), stacked),
            }
        }
    }

    /// A loose file hides nothing, and a loose patch is aimed at the file whose path ends most like
    /// its target.
    fn add_loose(&mut self, file: &'m ModFile) {
        self.layers += 1;
        self.last_layer = self.layers;
        let stacked = StackedFile { file, owner: None, layer: self.layers };
        let Some(patch) = as_patch(&file.path) else {
            return self.insert(format!("~/{}", file.name), stacked);
        };
        let target = patch.target.to_lowercase();
        let (mut best, mut most_shared) = (&target, 1);
        for key in self.assets.keys() {
            let shared = shared_ending(&key.to_lowercase(), &target);
            if shared >= most_shared {
                (best, most_shared) = (key, shared);
            }
        }
        self.attach(best.clone(), stacked);
    }

    /// The patches of a file that is hidden pass to the one that hides it.
    fn insert(&mut self, key: String, file: StackedFile<'m>) {
        let kind = Kind::of_extension(&files::extension(file.file.path.as_ref()));
        let mut asset = Asset { kind, file, replaces: None, patches: Vec::new() };
        if let Some(hidden) = self.assets.remove(&key) {
            asset.replaces = Some(hidden.file);
            asset.patches = hidden.patches;
        }
        self.assets.insert(key, asset);
    }

    fn attach(&mut self, target: String, patch: StackedFile<'m>) {
        match self.assets.get_mut(&target) {
            Some(asset) => asset.patches.push(patch),
            None => self.orphans.push((target, patch)),
        }
    }
}

impl Asset<'_> {
    /// From its mod's root, with `/` before each step.
    pub fn path(&self) -> &str {
        &self.file.file.path
    }

    pub fn extension(&self) -> String {
        files::extension(self.path().as_ref())
    }
}
