//! Gathers Reldens' JSON files, and checks them against each other.

use std::mem;
use std::path::{Path, PathBuf};

use super::attributes::{self, Layout};
use super::imports::{self, Importer};
use super::monsters::Monsters;
use super::object_stats::{self, Generated};
use super::{Destination, Kind, TELLING_KEYS, objects, parse, players};
use crate::diagnostic::{FileId, Report};
use crate::eval::{self, Dice, Machine, Model, Setup, StatTable};
use crate::front::{Evidence, FileReader, Format, FrontEnd, Home, Lowered, Taken, detect};
use crate::ir::RuleSet;
use crate::syntax::Node;

pub const FORMAT: Format = Format("reldens");

/// No file is taken from a folder for these. Many other files have the first two, and the
/// importers' files often lie beside the inputs that they were made from.
const WEAK_KEYS: [&str; 5] =
    ["variations", "objects", "statsByVariation", "classPaths", "levelsSets"];

#[derive(Default)]
pub struct Reldens {
    files: Vec<File>,
    /// The monsters' inputs, which lower to no rules.
    monsters: Vec<Monsters>,
    /// The attributes that the files generate, for an objects file to name.
    layouts: Vec<Layout>,
    /// Likewise the variations that they reward.
    rewarded: Vec<String>,
}

struct File {
    path: PathBuf,
    kind: Kind,
    root: Node,
}

impl Reldens {
    fn lower_file(&mut self, file: &File, lowered: &mut Lowered, reader: &mut FileReader) {
        let File { kind, root, .. } = file;
        let stem = reader.sources[root.span.file].stem();
        let (rules, report) = (&mut lowered.rules, &mut reader.report);
        match kind {
            Kind::Attributes => self.layouts.push(attributes::lower(root, stem, rules, report)),
            Kind::Players => players::lower(root, stem, rules, report),
            Kind::Monsters => {
                let monsters = Monsters::read(root, report);
                self.rewarded.extend(monsters.shares.iter().map(|(name, _)| name.text.clone()));
                self.monsters.push(monsters);
                lowered.procedures.push(root.span.file);
            }
            Kind::Generated => {
                self.layouts.extend(objects::layout_of(root));
                self.rewarded.extend(objects::rewarded_in(root).unwrap_or_default());
            }
            Kind::Objects | Kind::ClassPaths => {}
        }
        if !matches!(kind, Kind::Objects | Kind::ClassPaths | Kind::Generated) {
            Destination::read(root, report);
        }
    }

    /// Lowers it with, and checks it against, each file that it names, or else those that were loaded with it.
    fn lower_objects(&self, file: &File, rules: &mut RuleSet, reader: &mut FileReader) {
        let objects = (file.path.as_path(), &file.root);
        let (attributes, named_layout) =
            objects::ATTRIBUTES.follow(objects, objects::layout_of, reader).unzip();
        let (experience, named_rewards) =
            objects::EXPERIENCE.follow(objects, objects::rewarded_in, reader).unzip();
        let generated =
            Generated { attributes: attributes.as_ref(), experience: experience.as_ref() };
        object_stats::lower(&file.root, generated, rules);
        let layouts = match &named_layout {
            Some(layout) => vec![layout],
            None => self.layouts.iter().collect(),
        };
        let rewarded = named_rewards.as_ref().unwrap_or(&self.rewarded);
        objects::check(&file.root, &layouts, rewarded, &mut reader.report);
    }
}

impl FrontEnd for Reldens {
    fn tell_named(&self, extension: &str, text: &str) -> Option<(Format, Evidence)> {
        if extension != "json" && !detect::opening(text).starts_with('{') {
            return None;
        }
        let is_own = match detect::json_tree(text) {
            Some(root) => match Kind::of(&root) {
                // Other games' records have a `req` too, but not levels for their keys.
                Some(Kind::Generated) if root.member("statsByVariation").is_none() => {
                    root.keys().any(|key| key.parse::<u32>().is_ok())
                }
                kind => kind.is_some(),
            },
            None => has_telling_key(text),
        };
        Some((FORMAT, if is_own { Evidence::Keys } else { Evidence::Guess }))
    }

    fn searches(&self, extension: &str) -> bool {
        extension == "json"
    }

    fn tell_found(&self, extension: &str, text: &str) -> Option<Format> {
        (extension == "json" && has_telling_key(text)).then_some(FORMAT)
    }

    fn take_file(
        &mut self,
        path: &Path,
        file: FileId,
        _: Format,
        reader: &mut FileReader,
    ) -> Taken {
        let Some(root) = parse(file, reader) else { return Taken::Yes };
        match Kind::of(&root) {
            Some(kind) => self.files.push(File { path: path.into(), kind, root }),
            None => {
                let help = "a Reldens input has a key such as `templateBase`, `startExp`, `variations` or `classPaths`";
                reader.report_unknown_format(file, help);
            }
        }
        Taken::Yes
    }

    fn home(&self, path: &Path, text: &str, _: &mut FileReader) -> Option<Home> {
        self.tell_found(&crate::files::extension(path), text)?;
        Some(Home { path: path.into(), is_mod: false })
    }

    fn lower(&mut self, lowered: &mut Lowered, reader: &mut FileReader) {
        let files = mem::take(&mut self.files);
        for file in &files {
            self.lower_file(file, lowered, reader);
        }
        let class_paths = Vec::from_iter(
            files.iter().filter(|it| it.kind == Kind::ClassPaths).map(|it| &it.root),
        );
        for file in &files {
            import(file, &mut lowered.rules, reader);
            imports::check_classes(&file.root, &class_paths, &mut reader.report);
        }
        for file in files.iter().filter(|file| file.kind == Kind::Objects) {
            self.lower_objects(file, &mut lowered.rules, reader);
        }
    }

    /// Rewards the monsters from the players' input that was loaded too, for the warnings alone.
    fn check(&self, model: &Model, report: &mut Report) {
        for monsters in &self.monsters {
            if let Some(mut table) = players_table(model) {
                monsters.reward(&mut table, report);
            }
        }
    }
}

/// It comes after the generators' inputs, so that their entities keep their names.
fn import(File { kind, root, .. }: &File, rules: &mut RuleSet, reader: &mut FileReader) {
    let stem = reader.sources[root.span.file].stem();
    let mut importer = Importer { root, stem, rules, report: &mut reader.report };
    match (kind, root.get("statsByVariation")) {
        (Kind::ClassPaths, _) => importer.class_paths(),
        (Kind::Generated, Some(variations)) => importer.stats_by_variation(variations),
        (Kind::Generated, None) => importer.experience(),
        _ => {}
    }
}

fn has_telling_key(text: &str) -> bool {
    for (_, keys) in TELLING_KEYS {
        if keys.iter().any(|key| !WEAK_KEYS.contains(key) && detect::has_json_key(text, key)) {
            return true;
        }
    }
    false
}

/// The experience that each level takes, as the players' generator would write it.
fn players_table(model: &Model) -> Option<Node> {
    let setup = Setup::default();
    let subject = eval::find(model, players::ENTITY)?;
    let mut machine = Machine::of(model, subject, &setup, Dice::default()).ok()?;
    let stats = vec![machine.program().stat("req")?];
    let levels = eval::resolve(model, subject, &setup).rows(None).ok()?;
    let table = StatTable::new(&mut machine, levels, stats);
    let mut rows = Vec::new();
    for (level, required) in table.levels.iter().zip(table.values) {
        rows.push((level.to_string(), Node::from_iter([("req", required.into())])));
    }
    Some(Node::from_iter(rows))
}
