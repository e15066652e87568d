//! Reldens' JSON files, and the generated files that an objects file names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Loaded, Loader, Store, Texts};
use crate::diagnostic::{FileId, Report, Span};
use crate::eval::{Dice, Model, Setup, StatTable};
use crate::front::reldens::attributes::Layout;
use crate::front::reldens::monsters::Monsters;
use crate::front::reldens::{self, Destination, Kind, attributes, objects, players};
use crate::ir::RuleSet;
use crate::syntax::json::{self, Dialect};
use crate::syntax::{Node, decode};

pub struct File {
    path: PathBuf,
    kind: Kind,
    root: Node,
}

impl Texts<'_> {
    /// The tree as JavaScript holds it.
    fn reldens_json(&mut self, file: FileId) -> Option<Node> {
        let mut root = self.json(file, Dialect::Reldens)?;
        reldens::sort_keys(&mut root);
        Some(root)
    }
}

impl Loader<'_> {
    pub(super) fn reldens_file(&mut self, path: &Path, file: FileId) {
        let Some(root) = self.texts.reldens_json(file) else { return };
        match Kind::of(&root) {
            Some(kind) => self.reldens.push(File { path: path.into(), kind, root }),
            None => self.unknown_format(
                file,
                "a Reldens input has `templateBase`, `startExp` or `variations`",
            ),
        }
    }
}

/// One generator's input, read as that kind whatever its keys say.
pub struct Generator {
    pub loaded: Loaded,
    /// `None` if the input has errors.
    pub job: Option<(Job, Destination)>,
}

pub enum Job {
    Attributes(Layout),
    Players,
    /// The finished table.
    Monsters(Node),
}

/// `paths` are the input and, for monsters, the players' table.
pub fn generator(store: &Store, kind: Kind, paths: &[PathBuf]) -> Generator {
    let (mut texts, mut rules) = (Texts::new(store), RuleSet::default());
    let mut roots = Vec::from_iter(
        paths
            .iter()
            .map(|path| texts.read(path, Span::NOWHERE).and_then(|file| texts.reldens_json(file))),
    );
    let Texts { sources, mut report, .. } = texts;
    let job = match (kind, &mut roots[..]) {
        (Kind::Attributes, [Some(root)]) => {
            Some(Job::Attributes(attributes::lower(root, "", &mut rules, &mut report)))
        }
        (Kind::Players, [Some(root)]) => {
            players::lower(root, "", &mut rules, &mut report);
            Some(Job::Players)
        }
        (Kind::Monsters, [Some(root), players @ Some(_)]) => players.take().map(|mut players| {
            Monsters::read(root, &mut report).reward(&mut players, &mut report);
            Job::Monsters(players)
        }),
        _ => None,
    };
    let mut own = Report::default();
    let destination = roots.first().and_then(|root| Destination::read(root.as_ref()?, &mut own));
    // To the generator itself, having nowhere to write is no slip to forgive.
    own.make_strict();
    report.extend(own.finish());
    let model = Model::new(rules, &mut report);
    let job = job.zip(destination).filter(|_| report.failures() == 0);
    Generator {
        loaded: Loaded {
            sources,
            model,
            report,
            items: HashMap::new(),
            has_glest_units: false,
            procedures: Vec::new(),
            paths: paths.into(),
        },
        job,
    }
}

/// Gives the monsters' inputs, which lower to no rules.
pub fn lower(files: Vec<File>, rules: &mut RuleSet, texts: &mut Texts) -> Vec<(FileId, Monsters)> {
    let (mut layouts, mut rewarded, mut monsters) = (Vec::new(), Vec::new(), Vec::new());
    for File { kind, root, .. } in &files {
        let (stem, report) = (texts.sources[root.span.file].stem(), &mut texts.report);
        match kind {
            Kind::Attributes => layouts.push(attributes::lower(root, stem, rules, report)),
            Kind::Players => players::lower(root, stem, rules, report),
            Kind::Monsters => {
                let input = Monsters::read(root, report);
                rewarded.extend(input.shares.iter().map(|(name, _)| name.text.clone()));
                monsters.push((root.span.file, input));
            }
            Kind::Generated if root.get("statsByVariation").is_some() => {
                layouts.push(objects::layout_of(root))
            }
            Kind::Generated => rewarded.extend(objects::rewarded_in(root)),
            Kind::Objects => {}
        }
        if !matches!(kind, Kind::Objects | Kind::Generated) {
            Destination::read(root, report);
        }
    }
    for File { path, root, .. } in files.iter().filter(|file| file.kind == Kind::Objects) {
        // The file that it names counts where it is there; otherwise the inputs loaded beside it.
        let own_layout = named_file(path, root, objects::ATTRIBUTES_FILE, texts)
            .map(|it| objects::layout_of(&it));
        let own_rewarded = named_file(path, root, objects::EXPERIENCE_FILE, texts)
            .map(|it| objects::rewarded_in(&it));
        let layouts: Vec<_> = own_layout.as_ref().map_or(layouts.iter().collect(), |own| vec![own]);
        objects::check(
            root,
            &layouts,
            own_rewarded.as_ref().unwrap_or(&rewarded),
            &mut texts.report,
        );
    }
    monsters
}

/// Rewards the monsters from the players' input that is loaded with them, for the warnings alone.
pub fn try_rewards(monsters: &Monsters, model: &Model, report: &mut Report) -> Option<()> {
    let setup = Setup::default();
    let subject = model.find(players::ENTITY)?;
    let mut machine = model.machine(subject, &setup, Dice::default()).ok()?;
    let stats = vec![machine.program().stat("req")?];
    let table =
        StatTable::new(&mut machine, model.resolve(subject, &setup).rows(None).ok()?, stats);
    let rows = table
        .levels
        .iter()
        .zip(table.values)
        .map(|(level, req)| (level.to_string(), Node::from_iter([("req", req.into())])));
    monsters.reward(&mut rows.collect(), report);
    Some(())
}

/// Its faults are not the objects file's, so it is read in silence.
fn named_file(objects: &Path, root: &Node, key: &str, texts: &Texts) -> Option<Node> {
    let path = objects.with_file_name("").join(root.get(key)?.as_text()?);
    texts.store.entry(&path).ok().filter(|&entry| entry == super::Entry::File)?;
    let (text, _) = decode::decode(texts.store.read(&path).ok()?);
    json::parse(&text, Span::NOWHERE.file, Dialect::Reldens, &mut Report::default())
}
