//! How tech trees and factions lie in folders.

use std::path::{Path, PathBuf};

use super::{Faction, Role};
use crate::files::{Entry, file_name};
use crate::front::FileReader;

/// The folders of a faction that hold a folder for each unit, and for each upgrade.
pub const GROUPS: [(&str, Role); 2] = [("units", Role::Unit), ("upgrades", Role::Upgrade)];

/// A project of rule files may well have a folder called `units`, so its content must tell too.
pub fn is_tree_or_faction(
    folder: &Path,
    entries: &[(PathBuf, Entry)],
    reader: &mut FileReader,
) -> bool {
    if has_folder(entries, "units") {
        for unit in members(&folder.join("units"), reader) {
            if own_file(&unit, reader).is_some() {
                return true;
            }
        }
    }
    if has_folder(entries, "factions") {
        for faction in members(&folder.join("factions"), reader) {
            if own_file(&faction, reader).is_some() || has_units(&faction, reader) {
                return true;
            }
        }
    }
    // A faction that links to another has nothing but its own file.
    let is_among_factions = folder.parent().is_some_and(|parent| parent.ends_with("factions"));
    is_among_factions && entries.len() == 1 && own_file(folder, reader).is_some()
}

fn has_folder(entries: &[(PathBuf, Entry)], wanted: &str) -> bool {
    entries.iter().any(|(name, entry)| entry.is_folder() && name == Path::new(wanted))
}

pub fn has_units(faction: &Path, reader: &FileReader) -> bool {
    reader.entry(&faction.join("units")).is_some()
}

/// The folders in `group`, if it exists.
pub fn members(group: &Path, reader: &mut FileReader) -> Vec<PathBuf> {
    let mut members = Vec::new();
    if reader.entry(group).is_some_and(Entry::is_folder) {
        for (name, entry) in reader.list(group) {
            if entry.is_folder() {
                members.push(group.join(name));
            }
        }
    }
    members
}

/// The file named after its folder. No other counts.
pub fn own_file(folder: &Path, reader: &mut FileReader) -> Option<PathBuf> {
    // The two differ where the folder is a link, or is given as `.`.
    let wanted = [own_file_name(folder), own_file_name(&reader.identity(folder))];
    for (name, entry) in reader.list(folder) {
        let is_wanted = wanted.iter().any(|wanted| name.as_os_str().eq_ignore_ascii_case(wanted));
        if is_wanted && entry == Entry::File {
            return Some(folder.join(name));
        }
    }
    None
}

pub fn own_file_name(folder: &Path) -> String {
    format!("{}.xml", file_name(folder))
}

pub fn faction_at(folder: &Path, is_whole: bool, reader: &FileReader) -> Faction {
    let folder = reader.identity(folder);
    let tree = folder.ancestors().nth(2).map(file_name).unwrap_or_default();
    Faction { tree, name: file_name(&folder), is_whole }
}

/// The faction of a file that lies at `FACTION/units/NAME/FILE`, or likewise under `upgrades`.
pub fn faction_around(file: &Path, reader: &FileReader) -> Option<Faction> {
    let file = reader.identity(file);
    let group = file.ancestors().nth(2)?;
    if !GROUPS.iter().any(|(name, _)| group.ends_with(name)) {
        return None;
    }
    Some(faction_at(group.parent()?, false, reader))
}

/// Where the faction of the same name lies in the tech tree `tree`, beside the faction's own.
pub fn namesake_in(tree: &str, faction: &Path, reader: &FileReader) -> Option<PathBuf> {
    let real = reader.identity(faction);
    // Messages show the path as it was given, if it can be climbed by dropping steps.
    let has_dots = faction.components().any(|it| it.as_os_str() == "." || it.as_os_str() == "..");
    let trees = match faction.ancestors().nth(3) {
        Some(trees) if !has_dots => trees,
        _ => real.ancestors().nth(3)?,
    };
    Some(trees.join(tree).join("factions").join(file_name(&real)))
}
