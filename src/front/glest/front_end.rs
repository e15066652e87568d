//! Gathers units and upgrades, from factions and from files that come alone.

use std::mem;
use std::path::{Path, PathBuf};

use super::{ALIASES, Faction, File, Role};
use crate::diagnostic::{Diagnostic, FileId, Name, Span, codes};
use crate::files::{self, Entry, file_name};
use crate::front::{
    Evidence, FileReader, Format, FrontEnd, Home, Lowered, Settings, Taken, detect, encoding,
};
use crate::ir::Engine;
use crate::syntax::xml::{self, Document, Element};

pub const FORMAT: Format = Format("glest");

/// Without one of these, units are read as the wiki describes them.
const GAMES: [Engine; 2] = [Engine::Gae, Engine::MegaGlest];

/// The folders of a faction that hold a folder for each unit, and for each upgrade.
const GROUPS: [(&str, Role); 2] = [("units", Role::Unit), ("upgrades", Role::Upgrade)];

type Parsed = Result<Document, Box<Diagnostic>>;

pub struct Glest {
    engine: Engine,
    files: Vec<File>,
}

impl Glest {
    pub fn new(settings: Settings) -> Self {
        let game = settings.engine.filter(|engine| GAMES.contains(engine));
        Self { engine: game.unwrap_or(Engine::Exact), files: Vec::new() }
    }

    fn add_faction(&mut self, folder: &Path, reader: &mut FileReader) {
        self.add_tree_of(folder, reader);
        let Some(folder) = self.folder_with_units(folder, reader) else { return };
        let faction = faction_at(&folder, true, reader);
        for (group, role) in GROUPS {
            for member in group_members(&folder.join(group), reader) {
                self.add_member(&member, role, &faction, reader);
            }
        }
    }

    /// Adds the own file of the tech tree that the faction lies in, if there is one.
    fn add_tree_of(&mut self, faction: &Path, reader: &mut FileReader) {
        let factions = climb(faction, 1, reader).filter(|it| it.ends_with("factions"));
        let Some(tree) = factions.and_then(|_| climb(faction, 2, reader)) else { return };
        let Some(path) = own_file(&tree, reader).filter(|it| reader.mark_loaded(it)) else {
            return;
        };
        let Some(file) = reader.read(&path, Span::NOWHERE) else { return };
        let name = Name::new(file_name(&reader.identity(&tree)), file.start());
        let document = parse(file, reader);
        self.files.push(File { name, role: Role::TechTree, document, faction: None });
    }

    /// Adds the unit or the upgrade whose folder this is.
    fn add_member(
        &mut self,
        folder: &Path,
        role: Role,
        faction: &Faction,
        reader: &mut FileReader,
    ) {
        // If there is no such file, reading the one that should be there says so.
        let path = own_file(folder, reader).unwrap_or_else(|| folder.join(own_file_name(folder)));
        if !reader.mark_loaded(&path) {
            return;
        }
        let file = reader.read(&path, Span::NOWHERE);
        let document = file.and_then(|file| parse(file, reader));
        let name = Name::new(files::file_name(folder), file.map_or(Span::NOWHERE, FileId::start));
        self.files.push(File { name, role, document, faction: Some(faction.clone()) });
    }

    /// The faction's own folder, or the one that it links to.
    fn folder_with_units(&self, faction: &Path, reader: &mut FileReader) -> Option<PathBuf> {
        match read_link(faction, reader) {
            Some(link) => self.follow_link(&link, faction, reader),
            None => Some(faction.into()),
        }
    }

    fn follow_link(&self, link: &Element, from: &Path, reader: &mut FileReader) -> Option<PathBuf> {
        if self.engine == Engine::Gae {
            let error = codes::BROKEN_LINK.error(link.span(), "GAE has no faction links");
            return reader.report.fail(error.help("copy the faction here"));
        }
        let Some(tree) = link.child("techtree").and_then(|tree| tree.get("name")) else {
            let error = codes::BROKEN_LINK.error(link.span(), "this link names no tech tree");
            return reader.report.fail(error.help("write `<techtree name=\"…\"/>` in it"));
        };
        let target = namesake_in(&tree.text, from, reader)?;
        if !has_units(&target, reader) {
            let message = format!("there are no units at `{}`", files::shown(&target));
            let error = codes::BROKEN_LINK.error(tree.span, message);
            return reader.report.fail(error.help("the linked tech tree must lie beside this one"));
        }
        Some(target)
    }

    fn add_loose_file(&mut self, path: &Path, file: FileId, reader: &mut FileReader) {
        let source = &reader.sources[file];
        let parsed = xml::parse(&source.text, file);
        let role = match role_of(&parsed, &source.text) {
            Ok(role) => role,
            Err(help) => return reader.report_unknown_format(file, help),
        };
        let name = Name::new(source.stem(), file.start());
        let faction = faction_around(path, reader);
        let document = report_faults(parsed, file, reader);
        self.files.push(File { name, role, document, faction });
    }
}

impl FrontEnd for Glest {
    fn tell_named(&self, extension: &str, text: &str) -> Option<(Format, Evidence)> {
        Some((FORMAT, detect::xml_evidence(extension, text)?))
    }

    fn searches(&self, extension: &str) -> bool {
        extension == "xml"
    }

    fn tell_found(&self, extension: &str, text: &str) -> Option<Format> {
        if extension != "xml" {
            return None;
        }
        matches!(detect::xml_root(text)?, "unit" | "levels" | "upgrade").then_some(FORMAT)
    }

    fn take_file(
        &mut self,
        path: &Path,
        file: FileId,
        _: Format,
        reader: &mut FileReader,
    ) -> Taken {
        self.add_loose_file(path, file, reader);
        Taken::Yes
    }

    fn take_folder(
        &mut self,
        folder: &Path,
        entries: &mut Vec<(PathBuf, Entry)>,
        reader: &mut FileReader,
    ) -> bool {
        if !is_tree_or_faction(folder, entries, reader) {
            return false;
        }
        let factions = group_members(&folder.join("factions"), reader);
        if factions.is_empty() {
            self.add_faction(folder, reader);
        }
        for faction in factions {
            self.add_faction(&faction, reader);
        }
        // Its other folders and XML files are the game's: models, sounds and old copies.
        entries.retain(|(name, entry)| !entry.is_folder() && files::extension(name) != "xml");
        true
    }

    fn home(&self, path: &Path, text: &str, reader: &mut FileReader) -> Option<Home> {
        let folder = path.parent().filter(|_| files::extension(path) == "xml")?;
        let is_own_file = own_file(folder, reader).is_some_and(|own| own == path);
        let home = match detect::xml_root(text) {
            _ if is_own_file && faction_around(path, reader).is_some() => {
                folder.ancestors().nth(2)?
            }
            Some("tech-tree") if is_own_file => folder,
            Some("faction") if is_own_file && has_units(folder, reader) => folder,
            // Other programs have these roots too.
            Some("unit") if text.contains("<parameters") => path,
            Some("upgrade") if text.contains("-requirements") => path,
            Some("levels") if text.contains("kills=") => path,
            _ => return None,
        };
        Some(Home { path: home.into(), is_mod: false })
    }

    fn lower(&mut self, lowered: &mut Lowered, reader: &mut FileReader) {
        // A unit that has been converted to a rule file answers to them too.
        lowered.rules.conventions.aliases.extend(ALIASES);
        if !self.files.is_empty() {
            lowered.game_engines.extend(GAMES);
        }
        if self.files.iter().any(is_whole_unit) {
            lowered.other_engines.extend(GAMES.into_iter().filter(|&game| game != self.engine));
        }
        let files = mem::take(&mut self.files);
        super::lower(files, self.engine, lowered, &mut reader.report);
    }
}

/// Whether it is a `<unit>`, and not a bare `<levels>`.
fn is_whole_unit(file: &File) -> bool {
    file.document.as_ref().is_some_and(|document| document.root.is("unit"))
}

/// What a file outside a faction is, or else advice for whoever named it.
fn role_of(parsed: &Parsed, text: &str) -> Result<Role, &'static str> {
    let Ok(document) = parsed else {
        return Ok(if text.contains("<upgrade>") { Role::Upgrade } else { Role::Unit });
    };
    match document.root.name.text.as_str() {
        "upgrade" => Ok(Role::Upgrade),
        "unit" | "levels" => Ok(Role::Unit),
        "tech-tree" => Ok(Role::TechTree),
        "faction" | "link" => Err("it holds no stats; name its folder"),
        _ => Err("its root should be `<rules>`, `<unit>`, `<levels>` or `<upgrade>`"),
    }
}

/// The root of the faction's own file, if that is a `<link>`.
fn read_link(faction: &Path, reader: &mut FileReader) -> Option<Element> {
    let path = own_file(faction, reader)?;
    let file = reader.read(&path, Span::NOWHERE)?;
    let root = parse(file, reader)?.root;
    root.is("link").then_some(root)
}

fn parse(file: FileId, reader: &mut FileReader) -> Option<Document> {
    report_faults(xml::parse(&reader.sources[file].text, file), file, reader)
}

/// Reports what is wrong with the file's encoding and syntax, and gives the document if it parsed.
fn report_faults(parsed: Parsed, file: FileId, reader: &mut FileReader) -> Option<Document> {
    let (source, report) = (&reader.sources[file], &mut reader.report);
    // The games pass over stray bytes, but cannot read UTF-16.
    if encoding::is_utf16(source) {
        report.extend(encoding::not_utf8(file, "Glest", &reader.sources));
    }
    report.extend(encoding::unknown_declaration(source, file).map(|it| it.about(source.stem())));
    match parsed {
        Ok(document) => Some(document),
        Err(error) => report.fail(error.about(source.stem())),
    }
}

/// A project of rule files may well have a folder called `units`, so its content must tell too.
fn is_tree_or_faction(
    folder: &Path,
    entries: &[(PathBuf, Entry)],
    reader: &mut FileReader,
) -> bool {
    if has_folder(entries, "units") {
        for unit in group_members(&folder.join("units"), reader) {
            if own_file(&unit, reader).is_some() {
                return true;
            }
        }
    }
    if has_folder(entries, "factions") {
        for faction in group_members(&folder.join("factions"), reader) {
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

fn has_units(faction: &Path, reader: &FileReader) -> bool {
    reader.entry(&faction.join("units")).is_some()
}

/// The folders in `group`, if it exists.
fn group_members(group: &Path, reader: &mut FileReader) -> Vec<PathBuf> {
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
fn own_file(folder: &Path, reader: &mut FileReader) -> Option<PathBuf> {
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

fn own_file_name(folder: &Path) -> String {
    format!("{}.xml", file_name(folder))
}

fn faction_at(folder: &Path, is_whole: bool, reader: &FileReader) -> Faction {
    let folder = reader.identity(folder);
    let tree = folder.ancestors().nth(2).map(file_name).unwrap_or_default();
    Faction { tree, name: file_name(&folder), is_whole }
}

/// The faction of a file that lies at `FACTION/units/NAME/FILE`, or likewise under `upgrades`.
fn faction_around(file: &Path, reader: &FileReader) -> Option<Faction> {
    let file = reader.identity(file);
    let group = file.ancestors().nth(2)?;
    if !GROUPS.iter().any(|(name, _)| group.ends_with(name)) {
        return None;
    }
    Some(faction_at(group.parent()?, false, reader))
}

/// Where the faction of the same name lies in the tech tree `tree`, beside the faction's own.
fn namesake_in(tree: &str, faction: &Path, reader: &FileReader) -> Option<PathBuf> {
    let name = file_name(&reader.identity(faction));
    Some(climb(faction, 3, reader)?.join(tree).join("factions").join(name))
}

/// The folder that lies so many steps above another.
fn climb(folder: &Path, steps: usize, reader: &FileReader) -> Option<PathBuf> {
    // Messages show the path as it was given, if it can be climbed by dropping steps.
    let has_dots = folder.components().any(|it| it.as_os_str() == "." || it.as_os_str() == "..");
    match folder.ancestors().nth(steps) {
        Some(above) if !has_dots => Some(above.into()),
        _ => Some(reader.identity(folder).ancestors().nth(steps)?.into()),
    }
}
