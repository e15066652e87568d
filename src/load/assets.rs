//! A stack of Starbound asset sources, as one tree in which later files hide earlier ones.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pak::{Extent, Pak};
use super::{Options, Texts, format, store};
use crate::diagnostic::{FileId, Sources, Span, codes};
use crate::front::starbound::{ARMOR_EXTENSIONS, Kind, Lowering, patch};
use crate::ir::{Engine, Override, RuleSet};
use crate::syntax::Node;
use crate::syntax::json::Dialect;

/// An item's JSON, once patched.
#[derive(Debug)]
pub struct Item {
    pub root: Node,
    /// Its path within its mod.
    pub path: String,
    pub is_patched: bool,
}

#[derive(Default)]
pub struct Stack {
    /// By path in lower case.
    assets: BTreeMap<String, Asset>,
    paks: Vec<Pak>,
    /// Each patch that had nothing to attach to.
    orphans: Vec<Location>,
}

struct Asset {
    path: String,
    extension: String,
    location: Location,
    replaces: Option<String>,
    patches: Vec<Location>,
}

struct Location {
    name: String,
    source: Option<Arc<str>>,
    content: Content,
}

enum Content {
    File(PathBuf),
    Packed(usize, Extent),
    Read(FileId),
}

/// The path that a patch is aimed at, and what follows `.patch` in its name.
fn split_patch(path: &str) -> Option<(&str, &str)> {
    let at = path.to_ascii_lowercase().rfind(".patch")?;
    let suffix = &path[at + ".patch".len()..];
    matches!(suffix.as_bytes(), [] | [b'0'..=b'9']).then(|| (&path[..at], suffix))
}

pub fn is_patch(path: &str) -> bool {
    split_patch(path).is_some()
}

fn kind_of(path: &str) -> Option<Kind> {
    Kind::of_extension(&path.rsplit_once('.')?.1.to_ascii_lowercase())
}

/// OpenStarbound's patches that levelmod does not apply.
fn is_unmodelled(path: &str) -> bool {
    path.ends_with(".patchlist")
        || path.strip_suffix(".patch.lua").is_some_and(|target| kind_of(target).is_some())
}

pub fn bears_on_stats(path: &str) -> bool {
    kind_of(path).is_some() || is_patch(path) || is_unmodelled(path)
}

fn dialect(options: Options) -> Dialect {
    if options.engine == Some(Engine::Starbound) {
        Dialect::StockStarbound
    } else {
        Dialect::OpenStarbound
    }
}

impl Stack {
    pub fn add_folder(
        &mut self,
        folder: &Path,
        files: Vec<(String, PathBuf)>,
        metadata: Option<PathBuf>,
        texts: &mut Texts,
        options: Options,
    ) {
        let file = metadata.and_then(|path| texts.read(&path, Span::NOWHERE));
        let metadata = file.and_then(|file| texts.json(file, dialect(options)));
        if let Some(root) = metadata.as_ref().filter(|root| root.as_object().is_none()) {
            texts
                .report
                .add(root.mismatch("the metadata", "an object").help("write `{\"name\": \"…\"}`"));
        }
        let name = metadata.as_ref().and_then(|root| root.get("name")?.as_text());
        let own = texts.store.identity(folder);
        let source: Arc<str> = name.map_or_else(
            || own.file_name().unwrap_or_default().to_string_lossy().into(),
            Arc::from,
        );
        let locate = |(path, file): (String, PathBuf)| {
            // A file that a later mod hides is never read, but is an input all the same.
            texts.store.inputs.add(&file);
            (
                path,
                Location {
                    name: texts.store.name(&file),
                    source: Some(source.clone()),
                    content: Content::File(file),
                },
            )
        };
        self.add_source(files.into_iter().map(locate).collect(), texts);
    }

    pub fn add_pak(&mut self, path: &Path, texts: &mut Texts, asked_at: Span) {
        let name = texts.store.name(path);
        let (pak, entries) =
            match texts.store.open(path).and_then(|file| Pak::open(file, bears_on_stats)) {
                Ok(opened) => opened,
                Err(error) => return texts.unreadable(name, &error, asked_at).unwrap_or_default(),
            };
        let source = Some(path.file_name().unwrap_or_default().to_string_lossy().into());
        let locate = |(path, extent): (String, Extent)| {
            let location = Location {
                name: format!("{name}{path}"),
                source: source.clone(),
                content: Content::Packed(self.paks.len(), extent),
            };
            (path, location)
        };
        let files = entries.into_iter().map(locate).collect();
        self.paks.push(pak);
        self.add_source(files, texts);
    }

    /// `files` are sorted, which puts `.patch` before `.patch0` to `.patch9`.
    fn add_source(&mut self, files: Vec<(String, Location)>, texts: &mut Texts) {
        let (patches, files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(path, _)| is_patch(path));
        for (path, location) in files {
            if is_unmodelled(&path) {
                let note = codes::NOT_MODELLED.note(
                    texts.placeholder(location.name),
                    "levelmod does not apply this kind of patch",
                );
                texts.report.add(
                    note.help("under OpenStarbound, the numbers may differ").caused_by("patch"),
                );
            } else {
                self.insert(path.to_lowercase(), store::extension(path.as_ref()), path, location);
            }
        }
        for (path, location) in patches {
            let target =
                split_patch(&path).map(|(target, _)| target.to_lowercase()).unwrap_or_default();
            self.attach(&target, location);
        }
    }

    fn insert(&mut self, key: String, extension: String, path: String, location: Location) {
        let hidden = self.assets.remove(&key);
        let (replaces, patches) =
            hidden.map(|it| (Some(it.location.name), it.patches)).unwrap_or_default();
        self.assets.insert(key, Asset { path, extension, location, replaces, patches });
    }

    fn attach(&mut self, target: &str, patch: Location) {
        match self.assets.get_mut(target) {
            Some(asset) => asset.patches.push(patch),
            None if kind_of(target).is_some() => self.orphans.push(patch),
            None => {}
        }
    }

    /// A file that is named outright lies in no mod, so it hides nothing.
    pub fn add_loose_file(&mut self, path: &Path, file: FileId, sources: &Sources) {
        let source = &sources[file];
        let own = Some(store::extension(path))
            .filter(|extension| Kind::of_extension(extension).is_some());
        let extension = own
            .unwrap_or_else(|| format::starbound_kind(&source.text).unwrap_or("functions").into());
        let location =
            Location { name: source.name.clone(), source: None, content: Content::Read(file) };
        self.insert(
            format!("~/{}", source.name),
            extension.clone(),
            format!("/{}.{extension}", source.stem()),
            location,
        );
    }

    /// Such a patch is aimed at the file whose path ends most like its own.
    pub fn add_loose_patch(&mut self, path: &Path, texts: &mut Texts) {
        let name = texts.store.name(path);
        let own = split_patch(&name).map(|(target, _)| target.to_lowercase()).unwrap_or_default();
        let likeness = |key: &String| {
            key.to_lowercase()
                .rsplit(['/', '\\'])
                .zip(own.rsplit(['/', '\\']))
                .take_while(|(a, b)| a == b)
                .count()
        };
        let target = self
            .assets
            .keys()
            .filter(|key| likeness(key) > 0)
            .max_by_key(|key| likeness(key))
            .cloned();
        self.attach(
            &target.unwrap_or(own),
            Location { name, source: None, content: Content::File(path.into()) },
        );
    }

    pub fn lower(
        mut self,
        options: Options,
        rules: &mut RuleSet,
        texts: &mut Texts,
    ) -> HashMap<String, Item> {
        self.report_orphans(texts);
        let mut assets: Vec<_> = std::mem::take(&mut self.assets)
            .into_values()
            .filter_map(|it| Some((Kind::of_extension(&it.extension)?, it)))
            .collect();
        assets.sort_by_key(|&(kind, _)| kind);
        let (mut items, mut overrides) = (HashMap::new(), Vec::new());
        let mut lowering = Lowering::new(dialect(options) == Dialect::StockStarbound, rules);
        for (kind, Asset { path, extension, location, replaces, patches }) in assets {
            // Until it is read, the file's name must stand for the entity's.
            let outer =
                texts.report.set_subject((kind >= Kind::Item).then(|| location.name.clone()));
            let (mut root, is_patched) =
                (self.parse(location, replaces, options, texts), !patches.is_empty());
            for location in patches {
                root = root
                    .and_then(|root| self.patch(root, location, options, &mut overrides, texts));
            }
            let entity = lowering.add(
                kind,
                ARMOR_EXTENSIONS.contains(&&*extension),
                root.as_ref(),
                &mut texts.report,
            );
            texts.report.set_subject(outer);
            if options.keeps_items && kind == Kind::Item {
                items.extend(
                    entity.zip(root).map(|(name, root)| (name, Item { root, path, is_patched })),
                );
            }
        }
        lowering.finish(&mut texts.report);
        rules.overrides = overrides;
        items
    }

    fn patch(
        &mut self,
        mut root: Node,
        location: Location,
        options: Options,
        overrides: &mut Vec<Override>,
        texts: &mut Texts,
    ) -> Option<Node> {
        let is_stock = dialect(options) == Dialect::StockStarbound;
        if is_stock && split_patch(&location.name).is_some_and(|(_, number)| !number.is_empty()) {
            let warning = codes::OPENSTARBOUND_ONLY.warning(
                texts.placeholder(location.name),
                "only OpenStarbound reads numbered patches",
            );
            texts
                .report
                .add(warning.help(
                    "the stock game ignores this file; make it a batch in the `.patch` file",
                ));
            return Some(root);
        }
        let patch = self.parse(location, None, options, texts)?;
        patch::apply(&mut root, &patch, is_stock, overrides, &mut texts.report).then_some(root)
    }

    fn parse(
        &mut self,
        Location { name, source, content }: Location,
        replaces: Option<String>,
        options: Options,
        texts: &mut Texts,
    ) -> Option<Node> {
        let file = match content {
            Content::Read(file) => file,
            Content::File(path) => texts.read(&path, Span::NOWHERE)?,
            Content::Packed(pak, extent) => {
                texts.add(name, self.paks[pak].read(extent), Span::NOWHERE)?
            }
        };
        (texts.sources[file].asset_source, texts.sources[file].replaces) = (source, replaces);
        texts.json(file, dialect(options))
    }

    fn report_orphans(&self, texts: &mut Texts) {
        for orphans in self.orphans.chunk_by(|a, b| a.source == b.source) {
            for Location { name, source, .. } in orphans {
                let note = codes::PATCH_WITHOUT_TARGET
                    .note(
                        texts.placeholder(name.clone()),
                        "this patch has no file to act on, so Starbound drops it",
                    )
                    .help("if its target is the game's or another mod's, name that first");
                // Many at once have one cause: what they are aimed at is not loaded.
                texts.report.add(if orphans.len() > 5 {
                    note.caused_by(source.as_deref().unwrap_or_default())
                } else {
                    note
                });
            }
        }
    }
}
