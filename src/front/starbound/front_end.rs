//! Gathers assets from mods' folders, from paks and from files that come alone.

use std::path::{Path, PathBuf};

use super::asset_paths::is_patch;
use super::mods::{Content, Mod, ModFile, Origin, metadata_in};
use super::patcher::Patcher;
use super::stack::{Layer, Stack};
use super::{Kind, load_order, lowering, mods_folder, other_order, patch_list};
use crate::diagnostic::{FileId, Name, Span, codes};
use crate::files::{self, Entry};
use crate::front::{
    Evidence, FileReader, Format, FrontEnd, Home, LEVEL_OFFSET, LastMod, Lowered, PRICE, Settings,
    Taken, detect,
};
use crate::ir::Engine;
use crate::syntax::Node;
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
    /// In the order in which they load.
    layers: Vec<Layer>,
}

impl Starbound {
    pub fn new(Settings { engine, keeps_documents }: Settings) -> Self {
        let dialect = match engine {
            Some(Engine::Starbound) => Dialect::StockStarbound,
            _ => Dialect::OpenStarbound,
        };
        Self { dialect, keeps_documents, layers: Vec::new() }
    }

    fn add_mod(&mut self, mut new: Mod, reader: &mut FileReader) {
        let is_first = !self.layers.iter().filter_map(Layer::as_mod).any(|it| it.is_starbound);
        let is_bare = new.own_name().is_none() && new.metadata.priority.is_none();
        if is_first && is_bare && new.origin == Origin::Named {
            new.origin = Origin::Game;
        }
        patch_list::expand(&mut new, self.dialect, reader);
        self.layers.push(Layer::Mod(new));
    }

    /// A load script may rewrite any asset.
    fn tell_of_scripts(&self, owner: &Mod, caveats: &mut Vec<Name>, reader: &mut FileReader) {
        for script in &owner.metadata.load_scripts {
            if self.dialect == Dialect::OpenStarbound {
                let text =
                    format!("whatever the load script `{script}` of `{}` changes", owner.name);
                caveats.push(Name::new(text, script.span));
            } else {
                let warning = codes::OPENSTARBOUND_ONLY
                    .warning(script.span, "only OpenStarbound runs load scripts");
                reader.report.add(warning.help("the stock game ignores it"));
            }
        }
    }
}

impl FrontEnd for Starbound {
    fn take_path(&mut self, path: &Path, asked_at: Span, reader: &mut FileReader) -> bool {
        let name = reader.name(path);
        if files::extension(path) == "pak" {
            if let Some(pak) = Mod::of_pak(path, asked_at, reader) {
                mods_folder::check_pak_name(path, reader);
                self.add_mod(pak, reader);
            }
        } else if is_patch(&name) {
            self.layers.push(Layer::Loose(ModFile::new(
                name.clone(),
                name,
                Content::File(path.into()),
            )));
        } else {
            return false;
        }
        true
    }

    fn tell_named(&self, extension: &str, text: &str) -> Option<(Format, Evidence)> {
        if Kind::of_extension(extension).is_some() {
            return Some((FORMAT, Evidence::Extension));
        }
        let is_json = detect::opening(text).starts_with(['{', '"']);
        // Other games' records have such keys too, but further down.
        let is_told_at_top = |root: Node| {
            let words = root.children().flat_map(Node::children).filter_map(Node::as_text);
            root.keys().chain(words).any(|key| TELLING_KEYS.iter().any(|(it, _)| *it == key))
        };
        let may_be_own =
            || extension != "json" || detect::json_tree(text).is_none_or(is_told_at_top);
        (is_json && extension_by_keys(text).is_some() && may_be_own())
            .then_some((FORMAT, Evidence::Keys))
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
        let path = format!("/{}.{extension}", source.stem());
        self.layers.push(Layer::Loose(ModFile::new(
            path,
            source.name.clone(),
            Content::Read(file),
        )));
        Taken::Yes
    }

    /// A mod's own JSON files are maps and tile sets, which are many and large.
    fn unsearched(&self, folder: &Path, reader: &FileReader) -> &'static [&'static str] {
        if metadata_in(folder, reader).is_some() { &["json"] } else { &[] }
    }

    fn take_tree(&mut self, folder: &Path, paths: &[PathBuf], reader: &mut FileReader) -> bool {
        let listed = mods_folder::read(folder, paths, self.dialect, reader);
        let is_mods_folder = listed.is_some();
        let mods =
            listed.unwrap_or_else(|| vec![Mod::of_folder(folder, paths, self.dialect, reader)]);
        let has_input = is_mods_folder || mods.iter().any(|it| it.is_starbound);
        // A folder with nothing that levelmod reads may still hold a patch's target.
        for new in mods {
            self.add_mod(new, reader);
        }
        has_input
    }

    fn home(&self, path: &Path, text: &str, reader: &mut FileReader) -> Option<Home> {
        let name = files::file_name(path);
        let is_in_use = super::asset_paths::is_read(&name) || name.ends_with("metadata");
        let folder = path.ancestors().skip(1).find(|folder| metadata_in(folder, reader).is_some());
        let is_asset = Kind::of_extension(&files::extension(path)).is_some()
            && detect::opening(text).starts_with(['{', '"']);
        let path = folder.filter(|_| is_in_use).or(is_asset.then_some(path))?;
        Some(Home { path: path.into(), is_mod: true })
    }

    fn lower(&mut self, lowered: &mut Lowered, reader: &mut FileReader) {
        let Lowered { rules, documents, assets, last_mod, .. } = lowered;
        rules.conventions.level_offset = Some(LEVEL_OFFSET);
        rules.conventions.price = Some(PRICE);
        let mods = Vec::from_iter(self.layers.iter().filter_map(Layer::as_mod));
        load_order::check_requirements(&mods, &mut reader.report);
        for owner in &mods {
            self.tell_of_scripts(owner, &mut rules.caveats, reader);
        }

        let stack = Stack::new(&self.layers);
        let mut patcher = Patcher::new(&stack, self.dialect);
        patcher.kept = self.keeps_documents.then(Vec::new);
        *last_mod = stack.last_layer.checked_sub(1).map(|last| {
            let owner = self.layers[last].as_mod();
            let is_folder = |path: &PathBuf| reader.entry(path).is_some_and(Entry::is_folder);
            LastMod {
                name: owner.map(|it| it.name.clone()),
                folder: owner.map(|it| it.path.clone()).filter(is_folder),
            }
        });
        patcher.report_orphans(reader);
        lowering::lower(
            stack.assets.values(),
            &mut patcher,
            rules,
            reader,
            |entity, kind, document| {
                if self.keeps_documents && kind == Kind::Item {
                    documents.insert(entity, document);
                }
            },
        );
        *assets = patcher.kept.take().unwrap_or_default();
        rules.overrides.append(&mut patcher.overrides);
        reader.for_check_only(|reader| patcher.check_the_rest(reader));
        other_order::check(&self.layers, self.dialect, reader);
    }
}

fn extension_by_keys(text: &str) -> Option<&'static str> {
    let (_, extension) = TELLING_KEYS.iter().find(|(key, _)| detect::has_json_key(text, key))?;
    Some(extension)
}
