//! Glest's tech trees and factions.

use std::path::{Path, PathBuf};

use super::store::Entry;
use super::{Loader, Options, encoding};
use crate::diagnostic::{Diagnostic, FileId, Name, Span, codes};
use crate::front::glest::{Faction, File, Role};
use crate::ir::Engine;
use crate::syntax::decode;
use crate::syntax::xml::{self, Document};

const FOLDERS: [(&str, Role); 2] = [("units", Role::Unit), ("upgrades", Role::Upgrade)];

pub fn engine(options: Options) -> Engine {
    options
        .engine
        .filter(|engine| matches!(engine, Engine::Gae | Engine::MegaGlest))
        .unwrap_or(Engine::Exact)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Loader<'_> {
    /// A project of rule files may well have a folder called `units`, so its content must tell too.
    pub(super) fn is_glest_folder(&mut self, folder: &Path, entries: &[(PathBuf, Entry)]) -> bool {
        let has = |wanted: &str| {
            entries.iter().any(|(name, entry)| entry.is_folder() && name == Path::new(wanted))
        };
        let mut holds_its_xml = |group: &str| {
            has(group)
                && self
                    .members(&folder.join(group))
                    .iter()
                    .any(|member| self.own_file(member).is_some())
        };
        holds_its_xml("units")
            || holds_its_xml("factions")
            || has("factions")
                && self
                    .members(&folder.join("factions"))
                    .iter()
                    .any(|it| self.texts.store.entry(&it.join("units")).is_ok())
            || entries.len() == 1
                && folder.parent().is_some_and(|it| it.ends_with("factions"))
                && self.own_file(folder).is_some()
    }

    pub(super) fn glest_folder(&mut self, folder: &Path) {
        match self.members(&folder.join("factions"))[..] {
            [] => self.faction(folder),
            ref factions => factions.iter().for_each(|faction| self.faction(faction)),
        }
    }

    /// The folders in `group`, if it exists.
    fn members(&mut self, group: &Path) -> Vec<PathBuf> {
        if !self.texts.store.entry(group).is_ok_and(Entry::is_folder) {
            return Vec::new();
        }
        self.list(group)
            .into_iter()
            .filter(|(_, entry)| entry.is_folder())
            .map(|(name, _)| group.join(name))
            .collect()
    }

    /// The file named after its folder. No other counts.
    fn own_file(&mut self, folder: &Path) -> Option<PathBuf> {
        let wanted = format!("{}.xml", name_of(&self.texts.store.identity(folder)));
        let is_wanted = |name: &Path| {
            [&wanted, &format!("{}.xml", name_of(folder))]
                .iter()
                .any(|it| name.as_os_str().eq_ignore_ascii_case(it))
        };
        let (name, _) = self
            .list(folder)
            .into_iter()
            .find(|(name, entry)| *entry == Entry::File && is_wanted(name))?;
        Some(folder.join(name))
    }

    fn faction_at(&self, folder: &Path, is_whole: bool) -> Faction {
        let folder = self.texts.store.identity(folder);
        Faction {
            tree: folder.ancestors().nth(2).map(name_of).unwrap_or_default(),
            name: name_of(&folder),
            is_whole,
        }
    }

    fn faction(&mut self, folder: &Path) {
        let Some(folder) = self.follow_link(folder) else { return };
        let faction = self.faction_at(&folder, true);
        for (group, role) in FOLDERS {
            for member in self.members(&folder.join(group)) {
                let path = self
                    .own_file(&member)
                    .unwrap_or_else(|| member.join(format!("{}.xml", name_of(&member))));
                if self.is_new(&path) {
                    let file = self.texts.read(&path, Span::NOWHERE);
                    let document = file.and_then(|file| {
                        self.glest_document(file, xml::parse(&self.texts.sources[file].text, file))
                    });
                    let name =
                        Name::new(name_of(&member), file.map(FileId::start).unwrap_or_default());
                    self.glest.push(File { name, role, document, faction: Some(faction.clone()) });
                }
            }
        }
    }

    /// The folder that holds the faction's units: its own, or that of the tree beside this one.
    fn follow_link(&mut self, folder: &Path) -> Option<PathBuf> {
        let file = self.own_file(folder).and_then(|path| self.texts.read(&path, Span::NOWHERE));
        let document = file.and_then(|file| {
            self.glest_document(file, xml::parse(&self.texts.sources[file].text, file))
        });
        let Some(link) = document.map(|it| it.root).filter(|root| root.is("link")) else {
            return Some(folder.into());
        };
        let (message, span, help) = match link.child("techtree").and_then(|tree| tree.get("name")) {
            _ if self.options.engine == Some(Engine::Gae) => {
                ("GAE has no faction links".into(), link.span(), "copy the faction here")
            }
            None => (
                "this link names no tech tree".into(),
                link.span(),
                "write `<techtree name=\"…\"/>` in it",
            ),
            Some(tree) => {
                let own = self.texts.store.identity(folder);
                let trees = folder.ancestors().nth(3).filter(|_| {
                    !folder.components().any(|it| it.as_os_str() == "." || it.as_os_str() == "..")
                });
                let target = trees
                    .or(own.ancestors().nth(3))?
                    .join(&tree.text)
                    .join("factions")
                    .join(name_of(&own));
                if self.texts.store.entry(&target.join("units")).is_ok() {
                    return Some(target);
                }
                (
                    format!("there are no units at `{}`", target.display()),
                    tree.span,
                    "the linked tech tree must lie beside this one",
                )
            }
        };
        self.texts.report.fail(codes::BROKEN_LINK.error(span, message).help(help))
    }

    fn glest_document(
        &mut self,
        file: FileId,
        parsed: Result<Document, Box<Diagnostic>>,
    ) -> Option<Document> {
        let source = &self.texts.sources[file];
        // The games pass over stray bytes, but cannot read UTF-16.
        if decode::is_utf16(source.encoding) {
            self.texts.report.extend(encoding::not_utf8(source, file, "Glest"));
        }
        let root = parsed.as_ref().ok().map(|document| &document.root);
        let fault = encoding::check_xml(source, file, root);
        self.texts.report.extend(fault.map(|fault| fault.about(source.stem())));
        self.texts.report.take(parsed.map_err(|error| error.about(source.stem()).into()))
    }

    pub(super) fn loose_glest_file(
        &mut self,
        path: &Path,
        file: FileId,
        parsed: Result<Document, Box<Diagnostic>>,
    ) {
        let role = match parsed.as_ref().map(|document| document.root.name.text.as_str()) {
            Ok("upgrade") => Role::Upgrade,
            Err(_) if self.texts.sources[file].text.contains("<upgrade>") => Role::Upgrade,
            Ok("unit" | "levels") | Err(_) => Role::Unit,
            Ok("faction" | "tech-tree" | "link") => {
                return self.unknown_format(file, "it holds no stats; name its folder");
            }
            Ok(_) => {
                return self.unknown_format(
                    file,
                    "its root should be `<rules>`, `<unit>`, `<levels>` or `<upgrade>`",
                );
            }
        };
        let identity = self.texts.store.identity(path);
        let group = identity
            .ancestors()
            .nth(2)
            .filter(|group| FOLDERS.iter().any(|(name, _)| group.ends_with(name)));
        let faction = group.and_then(Path::parent).map(|folder| self.faction_at(folder, false));
        let name = Name::new(self.texts.sources[file].stem(), file.start());
        let document = self.glest_document(file, parsed);
        self.glest.push(File { name, role, document, faction });
    }
}
