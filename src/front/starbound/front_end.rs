//! Gathers assets from mods' folders, from paks and from files that come alone.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::asset_paths::{bears_on_stats, is_patch};
use super::patcher::Patcher;
use super::stack::{Asset, Content, Location, Stack};
use super::{ARMOR_EXTENSIONS, Kind, Lowering};
use crate::diagnostic::{FileId, Span};
use crate::files::{self, Entry, Pak};
use crate::front::{
    Document, Evidence, FileReader, Format, FrontEnd, LEVEL_OFFSET, Lowered, PRICE, Settings,
    Taken, glance,
};
use crate::ir::Engine;
use crate::syntax::json::Dialect;

pub const FORMAT: Format = Format("starbound");

/// Keys that tell a file's kind, each with the extension that the file should have.
const TELLING_KEYS: [(&str, &str); 8] = [
    ("armorType", "activeitem"),
    ("primaryAbility", "activeitem"),
    ("itemName", "chest"),
    ("baseParameters", "monstertype"),
    ("statusControllerSettings", "npctype"),
    ("clamp", "functions"),
    ("extrapolate", "functions"),
    ("wrap", "functions"),
];

pub struct Starbound {
    dialect: Dialect,
    keeps_documents: bool,
    stack: Stack,
    paks: Vec<Pak>,
}

impl Starbound {
    pub fn new(Settings { engine, keeps_documents }: Settings) -> Self {
        let dialect = match engine {
            Some(Engine::Starbound) => Dialect::StockStarbound,
            _ => Dialect::OpenStarbound,
        };
        Self { dialect, keeps_documents, stack: Stack::default(), paks: Vec::new() }
    }

    fn add_pak(&mut self, path: &Path, asked_at: Span, reader: &mut FileReader) {
        let Some((pak, entries)) = reader.open_pak(path, bears_on_stats, asked_at) else { return };
        let pak_name = reader.name(path);
        let mod_name: Arc<str> = files::file_name(path).into();
        let mut assets = Vec::new();
        for entry in entries {
            let asset_path = entry.path.clone();
            let location = Location {
                name: format!("{pak_name}{asset_path}"),
                mod_name: Some(mod_name.clone()),
                content: Content::Packed(self.paks.len(), entry),
            };
            assets.push((asset_path, location));
        }
        self.paks.push(pak);
        self.stack.add_mod(assets, reader);
    }

    fn name_in_metadata(&self, path: &Path, reader: &mut FileReader) -> Option<String> {
        let file = reader.read(path, Span::NOWHERE)?;
        let root = reader.parse_json(file, self.dialect)?;
        if root.as_object().is_none() {
            let error = root.mismatch("the metadata", "an object");
            return reader.report.fail(error.help("write `{\"name\": \"…\"}`"));
        }
        Some(root.get("name")?.as_text()?.into())
    }
}

impl FrontEnd for Starbound {
    fn take_path(&mut self, path: &Path, asked_at: Span, reader: &mut FileReader) -> bool {
        if files::extension(path) == "pak" {
            self.add_pak(path, asked_at, reader);
            return true;
        }
        let name = reader.name(path);
        if is_patch(&name) {
            let content = Content::File(path.into());
            self.stack.add_loose_patch(Location { name, mod_name: None, content });
            return true;
        }
        false
    }

    fn tell_named(&self, extension: &str, text: &str) -> Option<(Format, Evidence)> {
        if Kind::of_extension(extension).is_some() {
            return Some((FORMAT, Evidence::Extension));
        }
        let is_json = glance::opening(text).starts_with(['{', '"']);
        (is_json && extension_by_keys(text).is_some()).then_some((FORMAT, Evidence::Keys))
    }

    fn take_file(
        &mut self,
        path: &Path,
        file: FileId,
        _: Format,
        reader: &mut FileReader,
    ) -> Taken {
        let source = &reader.sources[file];
        let mut extension = files::extension(path);
        if Kind::of_extension(&extension).is_none() {
            extension = extension_by_keys(&source.text).unwrap_or("functions").into();
        }
        let location =
            Location { name: source.name.clone(), mod_name: None, content: Content::Read(file) };
        self.stack.add_loose_file(source.stem(), &extension, location);
        Taken::Yes
    }

    /// A mod's own JSON files are maps and tile sets, which are many and large.
    fn unsearched(&self, folder: &Path, reader: &FileReader) -> &'static [&'static str] {
        if metadata_in(folder, reader).is_some() { &["json"] } else { &[] }
    }

    fn take_tree(&mut self, folder: &Path, paths: &[PathBuf], reader: &mut FileReader) -> bool {
        let metadata = metadata_in(folder, reader);
        let own_name = metadata.as_ref().and_then(|path| self.name_in_metadata(path, reader));
        let mod_name: Arc<str> =
            own_name.unwrap_or_else(|| files::file_name(&reader.identity(folder))).into();
        let mut assets = Vec::new();
        for path in paths {
            if bears_on_stats(&files::file_name(path)) {
                // A file that a later mod hides is never read, but is an input all the same.
                reader.mark_input(path);
                let location = Location {
                    name: reader.name(path),
                    mod_name: Some(mod_name.clone()),
                    content: Content::File(path.clone()),
                };
                assets.push((path_in_mod(path, folder), location));
            }
        }
        let is_mod = metadata.is_some() || !assets.is_empty();
        self.stack.add_mod(assets, reader);
        is_mod
    }

    fn lower(&mut self, lowered: &mut Lowered, reader: &mut FileReader) {
        let Lowered { rules, documents, .. } = lowered;
        rules.conventions.level_offset = Some(LEVEL_OFFSET);
        rules.conventions.price = Some(PRICE);
        self.stack.report_orphans(reader);
        let mut patcher = Patcher::new(self.dialect, mem::take(&mut self.paks));
        let mut lowering = Lowering::new(self.dialect == Dialect::StockStarbound, rules);
        for (kind, asset) in in_reading_order(mem::take(&mut self.stack)) {
            let entity = lower_asset(kind, asset, &mut patcher, &mut lowering, reader);
            if self.keeps_documents && kind == Kind::Item {
                documents.extend(entity);
            }
        }
        lowering.finish(&mut reader.report);
        rules.overrides.extend(patcher.overrides);
    }
}

fn extension_by_keys(text: &str) -> Option<&'static str> {
    let (_, extension) = TELLING_KEYS.iter().find(|(key, _)| glance::has_json_key(text, key))?;
    Some(extension)
}

fn metadata_in(folder: &Path, reader: &FileReader) -> Option<PathBuf> {
    let paths = [folder.join("_metadata"), folder.join(".metadata")];
    paths.into_iter().find(|path| reader.entry(path) == Some(Entry::File))
}

/// The path by which the game knows a file under the mod's folder.
fn path_in_mod(file: &Path, folder: &Path) -> String {
    let mut path = String::new();
    for step in file.strip_prefix(folder).unwrap_or(file) {
        path.push('/');
        path.push_str(&step.to_string_lossy());
    }
    path
}

fn in_reading_order(stack: Stack) -> Vec<(Kind, Asset)> {
    let mut assets = Vec::new();
    for asset in stack.into_assets() {
        if let Some(kind) = Kind::of_extension(&asset.extension) {
            assets.push((kind, asset));
        }
    }
    assets.sort_by_key(|&(kind, _)| kind);
    assets
}

/// Gives the name of the entity that the asset defines, if it does, and the asset's tree.
fn lower_asset(
    kind: Kind,
    asset: Asset,
    patcher: &mut Patcher,
    lowering: &mut Lowering,
    reader: &mut FileReader,
) -> Option<(String, Document)> {
    // Until it is read, the file's name must stand for the entity's.
    let subject = (kind >= Kind::Item).then(|| asset.location.name.clone());
    let outer_subject = reader.report.set_subject(subject);
    let root = patcher.read(&asset, reader);
    let is_armor = ARMOR_EXTENSIONS.contains(&asset.extension.as_str());
    let entity = lowering.add(kind, is_armor, root.as_ref(), &mut reader.report);
    reader.report.set_subject(outer_subject);
    let is_patched = !asset.patches.is_empty();
    Some((entity?, Document { root: root?, path: asset.path, is_patched }))
}
