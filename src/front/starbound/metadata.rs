//! What a mod says of itself, in `_metadata` or in its pak's index.

use super::{list, number, text};
use crate::diagnostic::{Name, Report};
use crate::syntax::Node;

#[derive(Default)]
pub struct Metadata {
    pub name: Option<Name>,
    pub priority: Option<f64>,
    pub includes: Vec<Name>,
    pub requires: Vec<Name>,
    /// The Lua scripts that OpenStarbound runs as it loads the assets.
    pub load_scripts: Vec<Name>,
}

impl Metadata {
    pub fn read(root: &Node, report: &mut Report) -> Self {
        if root.as_object().is_none() {
            report
                .add(root.mismatch("the metadata", "an object").help("write `{\"name\": \"…\"}`"));
        }
        let mut load_scripts = Vec::new();
        if let Some(scripts) = root.get("scripts") {
            load_scripts.extend(names(scripts, "onLoad", report));
            load_scripts.extend(names(scripts, "postLoad", report));
        }
        Self {
            name: root.get("name").and_then(|name| text(name, "`name`", report)),
            priority: root.get("priority").and_then(|it| number(it, "`priority`", report)),
            includes: names(root, "includes", report),
            requires: names(root, "requires", report),
            load_scripts,
        }
    }

    /// The mods that are to load before it, in that order, each with the key that names it.
    pub fn dependencies(&self) -> impl Iterator<Item = (&'static str, &Name)> {
        let includes = self.includes.iter().map(|name| ("includes", name));
        includes.chain(self.requires.iter().map(|name| ("requires", name)))
    }
}

fn names(object: &Node, key: &str, report: &mut Report) -> Vec<Name> {
    let Some(names) = object.get(key) else { return Vec::new() };
    let names = list(names, format_args!("`{key}`"), report);
    names.iter().filter_map(|it| text(it, format_args!("an entry of `{key}`"), report)).collect()
}
