//! Finds files, reads them and hands each to its front end. Only this reads the disk.

mod assets;
mod encoding;
mod folder;
mod format;
mod git;
mod glest;
mod pak;
mod reldens;
mod store;
mod text;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

pub use assets::Item;
pub use format::Format;
pub use git::Revision;
pub use reldens::{Generator, Job, generator};
pub use store::{Backing, Inputs, Store, extension, read_limited};
use text::Texts;

use crate::base::limits;
use crate::diagnostic::{FileId, Name, Report, Sources, Span, codes, cycle, past_limit};
use crate::eval::Model;
use crate::front::{self, native};
use crate::ir::{self, Engine, RuleSet};
use crate::syntax::{ron, xml};
use store::Entry;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub engine: Option<Engine>,
    /// The format of the files that are named outright.
    pub format: Option<Format>,
    /// Whether to keep the JSON of Starbound's items, to write them out again.
    pub keeps_items: bool,
}

#[derive(Debug)]
pub struct Loaded {
    pub sources: Sources,
    pub model: Model,
    pub report: Report,
    /// By entity.
    pub items: HashMap<String, Item>,
    /// Whether there is a Glest `<unit>` among the files.
    pub has_glest_units: bool,
    /// Reldens' monsters' inputs, which hold no rules.
    pub procedures: Vec<FileId>,
    /// The files and folders that were looked at, whether or not they exist.
    pub paths: Vec<PathBuf>,
}

pub fn load(store: &Store, paths: &[PathBuf], options: Options) -> Loaded {
    let mut loader = Loader {
        texts: Texts::new(store),
        options,
        seen: HashSet::new(),
        including: Vec::new(),
        paths: Vec::new(),
        glest: Vec::new(),
        assets: assets::Stack::default(),
        reldens: Vec::new(),
        native: Vec::new(),
    };
    for path in paths {
        loader.path(path, options.format, Span::NOWHERE);
    }
    loader.lower()
}

struct Loader<'a> {
    texts: Texts<'a>,
    options: Options,
    /// What has been loaded, so that nothing is loaded twice.
    seen: HashSet<PathBuf>,
    /// The rule files whose includes are being followed, each with the place of that include.
    including: Vec<(PathBuf, Name)>,
    paths: Vec<PathBuf>,
    glest: Vec<front::glest::File>,
    assets: assets::Stack,
    reldens: Vec<reldens::File>,
    native: Vec<(native::Document, HashMap<String, FileId>)>,
}

impl Loader<'_> {
    /// Loads a path that the caller or an `include` names.
    fn path(&mut self, path: &Path, format: Option<Format>, asked_at: Span) {
        let Some(entry) = self.entry(path, asked_at) else { return };
        if !self.is_new(path) {
            return;
        }
        let extension = store::extension(path);
        if entry.is_folder() {
            self.folder(path);
        } else if extension == "pak" {
            self.assets.add_pak(path, &mut self.texts, asked_at);
        } else if assets::is_patch(&path.to_string_lossy()) {
            self.assets.add_loose_patch(path, &mut self.texts);
        } else if let Some(file) = self.texts.read(path, asked_at) {
            match format.or_else(|| Format::of_named(&extension, &self.texts.sources[file].text)) {
                Some(format) => self.file(path, file, format),
                None if extension == "csv" => self.unknown_format(
                    file,
                    "read it from a rule file: `curves: {\"xp\": (csv: …, x: …, y: …)}`",
                ),
                None => self.unknown_format(
                    file,
                    "give it its usual extension, or name its format with `--from`",
                ),
            }
        }
    }

    fn entry(&mut self, path: &Path, asked_at: Span) -> Option<Entry> {
        self.paths.push(path.into());
        let error = match self.texts.store.entry(path) {
            Ok(Entry::Stream) if asked_at != Span::NOWHERE => {
                std::io::Error::other("it is a pipe or a device")
            }
            Ok(entry) => return Some(entry),
            Err(error) => error,
        };
        self.texts.unreadable(self.texts.store.name(path), &error, asked_at)
    }

    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(self.texts.store.identity(path))
    }

    fn file(&mut self, path: &Path, file: FileId, format: Format) {
        let Texts { sources, report, .. } = &mut self.texts;
        let source = &sources[file];
        let document = match format {
            Format::Starbound => return self.assets.add_loose_file(path, file, sources),
            Format::Reldens => return self.reldens_file(path, file),
            Format::Ron => {
                report.extend(encoding::check_ron(source, file));
                native::Document::from_ron(ron::parse(&source.text, file), report)
            }
            Format::Xml | Format::Glest => match xml::parse(&source.text, file) {
                Ok(document) if document.root.is("rules") => {
                    report.extend(encoding::check_xml(source, file, Some(&document.root)));
                    native::Document::from_xml(document, report)
                }
                Err(error) if source.text.contains("<rules") => {
                    report.extend(encoding::check_xml(source, file, None));
                    report.fail(*error)
                }
                document => return self.loose_glest_file(path, file, document),
            },
        };
        if let Some(document) = document {
            self.rule_file(path, document);
        }
    }

    fn rule_file(&mut self, path: &Path, document: native::Document) {
        // A backslash is what a path has on Windows, and the file should open anywhere.
        let beside = |name: &Name| path.with_file_name("").join(name.text.replace('\\', "/"));
        let identity = self.texts.store.identity(path);
        for include in document.includes() {
            self.including
                .push((identity.clone(), Name::new(self.texts.store.name(path), include.span)));
            self.include(&beside(&include), include.span);
            self.including.pop();
        }
        let mut spreadsheets = HashMap::new();
        for name in document.spreadsheets() {
            if !spreadsheets.contains_key(&name.text)
                && let Some(file) = self
                    .entry(&beside(&name), name.span)
                    .and_then(|_| self.texts.read(&beside(&name), name.span))
            {
                spreadsheets.insert(name.text, file);
            }
        }
        self.native.push((document, spreadsheets));
    }

    fn include(&mut self, path: &Path, span: Span) {
        let identity = self.texts.store.identity(path);
        if let Some(start) = self.including.iter().position(|(including, _)| *including == identity)
        {
            let links: Vec<_> =
                self.including[start..].iter().map(|(_, link)| link.clone()).collect();
            self.texts.report.add(
                cycle("files include each other", &links)
                    .help("remove one `include`; all loaded files see each other"),
            );
        } else if self.including.len() > limits::CHAIN {
            self.texts.report.add(past_limit(span, limits::CHAIN, "links in a chain of `include`"));
        } else {
            self.path(path, None, span);
        }
    }

    fn unknown_format(&mut self, file: FileId, help: &str) {
        self.texts.report.add(
            codes::UNKNOWN_FORMAT
                .error(file.start(), "this is no kind of file that levelmod reads")
                .help(help),
        );
    }

    /// The games' files come first, since rule files may build on them.
    fn lower(self) -> Loaded {
        let Self { mut texts, options, mut paths, .. } = self;
        let mut rules = RuleSet::default();
        let has_glest_units = self
            .glest
            .iter()
            .any(|file| file.document.as_ref().is_some_and(|it| it.root.is("unit")));
        front::glest::lower(self.glest, glest::engine(options), &mut rules, &mut texts.report);
        let items = self.assets.lower(options, &mut rules, &mut texts);
        let monsters = reldens::lower(self.reldens, &mut rules, &mut texts);
        let Texts { sources, mut report, .. } = texts;
        for (document, spreadsheets) in &self.native {
            native::lower(
                document,
                &native::Context { sources: &sources, spreadsheets, engine: options.engine },
                &mut rules,
                &mut report,
            );
        }
        add_curve_files(&mut rules, &sources);
        paths.extend(sources.iter().filter_map(|source| source.path.clone()));
        let model = Model::new(rules, &mut report);
        monsters.iter().for_each(|(_, input)| _ = reldens::try_rewards(input, &model, &mut report));
        let procedures = monsters.into_iter().map(|(file, _)| file).collect();
        Loaded { sources, model, report, items, has_glest_units, procedures, paths }
    }
}

/// Each file's curves show as an entity, unless there are real entities to show.
fn add_curve_files(rules: &mut RuleSet, sources: &Sources) {
    let is_hidden = rules.entities.values().any(|entity| !entity.item.is_template);
    let mut by_file: indexmap::IndexMap<FileId, Vec<&str>> = indexmap::IndexMap::new();
    for (name, curve) in &rules.curves {
        by_file.entry(curve.span.file).or_default().push(name);
    }
    let entities: Vec<_> = by_file
        .into_iter()
        .map(|(file, curves)| (file, front::curve_file(rules, &curves)))
        .collect();
    for (file, entity) in entities {
        let name = ir::free_name(&rules.entities, sources[file].stem());
        ir::insert(&mut rules.entities, name, file.start(), ir::EntityDef { is_hidden, ..entity });
    }
}
