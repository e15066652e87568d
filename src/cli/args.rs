//! What every command takes. Each command's own arguments stand with it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use encoding_rs::Encoding;

use super::console::Console;
use super::stop::{Outcome, Stop};
use crate::analysis::select::{Query, Shaping, Sort};
use crate::analysis::{Origin, Terms, places};
use crate::base::encoding;
use crate::base::number::{self, Shortest};
use crate::diagnostic::Severity;
use crate::eval::{Dice, Draws, With};
use crate::files::{self, Backing, Revision};
use crate::front::Format;
use crate::front::formula::loose_formula;
use crate::ir::{Engine, Expr, Keyword, LevelList, LevelRange};
use crate::load::{self, Options};

const FLAGS: Terms = Terms {
    at: "--at",
    base: "--base",
    budget: "--budget",
    draws: "--draws",
    engine: "--engine",
    entity: "--entity",
    filter: "--where",
    format: "--format",
    formula: "--formula",
    goal: "--that",
    level: "--level",
    levels: "--levels",
    limit: "--limit",
    lookup: "--config",
    seed: "--seed",
    set: "--set",
    show: "--show",
    show_tags: "--show-tags",
    show_texts: "--texts",
    sort: "--sort",
    spelling: "--to",
    start: "--start",
    stat: "--stat",
    tag: "--tag",
    vary: "--vary",
    with: "--with",
};

const STANDARD_INPUT: &str = "<stdin>";

/// What `init` writes, and what a command reads if it is given no path.
const USUAL_FILES: [&str; 2] = ["rules.ron", "rules.xml"];

/// Extensions by which other programs would expect a format of their own.
const EXTENSIONS_OF_FORMATS: [&str; 24] = [
    "c", "cpp", "cs", "csv", "gd", "h", "htm", "html", "ini", "js", "json", "lua", "md", "py",
    "ron", "rs", "sql", "svg", "toml", "ts", "tsv", "xml", "yaml", "yml",
];

#[derive(Args, Clone)]
pub struct Input {
    /// Set by a command that will change a number, and by no flag.
    #[arg(skip)]
    pub expects_changes: bool,
    /// Files, spreadsheets, folders, Starbound .pak files in load order, or `-` for standard input [default: rules.ron]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The format of the files that are named, where their extension and content do not tell
    #[arg(long, value_name = "FORMAT", value_parser = input_format())]
    pub from: Option<Format>,
    /// Read and compute that game's files as the stock game does, not as its documentation says
    #[arg(long, value_parser = keyword::<Engine>())]
    pub engine: Option<Engine>,
    /// The game's own files are not here: leave out what needs them, with one note
    #[arg(long)]
    pub without_game: bool,
    #[command(flatten)]
    pub decoding: Decoding,
}

#[derive(Args, Clone, Copy)]
pub struct Decoding {
    /// The encoding of the text files that do not give their own, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = label)]
    encoding: Option<&'static Encoding>,
}

impl Decoding {
    /// These paths on the disk, to be read in that encoding.
    pub fn origin(self, paths: Vec<PathBuf>, console: &Console) -> Origin {
        let mut store = console.guard.store();
        store.encoding = self.encoding;
        Origin { store, paths, terms: &FLAGS, ..Origin::default() }
    }
}

impl Input {
    pub fn origin(&self, console: &Console) -> Outcome<Origin> {
        let (engine, format, is_without_game) = (self.engine, self.from, self.without_game);
        let expects_changes = self.expects_changes;
        let options =
            Options { engine, format, is_without_game, expects_changes, ..Options::default() };
        let mut origin = Origin { options, ..self.decoding.origin(self.paths()?, console) };
        if self.reads_standard_input() {
            let bytes = files::read_limited(io::stdin()).map_err(|error| {
                Stop::usage(format_args!("standard input cannot be read: {error}"), "name a file")
            })?;
            origin.store.insert(STANDARD_INPUT.as_ref(), bytes);
            // Where the shell has given a file, this leads to it.
            origin.store.inputs.add("/dev/stdin".as_ref());
            for path in origin.paths.iter_mut().filter(|path| path.as_os_str() == "-") {
                *path = STANDARD_INPUT.into();
            }
        }
        Ok(origin)
    }

    fn paths(&self) -> Outcome<Vec<PathBuf>> {
        if !self.paths.is_empty() {
            return Ok(self.paths.clone());
        }
        let usual = USUAL_FILES.into_iter().find(|name| Path::new(name).exists());
        let help = "name a file or a folder, or start one with `levelmod init`";
        let usual = usual.ok_or_else(|| Stop::usage("there is no `rules.ron` here", help))?;
        Ok(vec![usual.into()])
    }

    pub fn reads_standard_input(&self) -> bool {
        self.paths.iter().any(|path| path.as_os_str() == "-")
    }
}

/// The origin's paths, as a git revision has them.
pub fn at_revision(mut origin: Origin, name: &str) -> Outcome<Origin> {
    let help = "name a commit, a branch or a tag of the repository that holds the last PATH";
    let revision = Revision::open(name, &origin.paths[origin.paths.len() - 1])
        .map_err(|error| Stop::usage(format_args!("`{name}` cannot be read: {error}"), help))?;
    // Unless it was renamed, a file that the revision lacks is new, and all that it holds is added.
    let is_new = |path: &Path| {
        revision.covers(path)
            && revision.entry(path).is_err_and(|it| it.kind() == io::ErrorKind::NotFound)
    };
    let old_path = |path: PathBuf| {
        if is_new(&path) { revision.path_before_renaming(&path) } else { Some(path) }
    };
    origin.paths = origin.paths.into_iter().filter_map(old_path).collect();
    origin.store.backing = Backing::Git(revision.into());
    Ok(origin)
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Selection")]
pub struct Select {
    /// Only this entity, or those that match or extend this template or pattern
    #[arg(long, value_name = "GLOB")]
    pub entity: Vec<String>,
    /// Only the entities that have this tag, and the combinations with a member that has
    #[arg(long, value_name = "TAG")]
    pub tag: Vec<String>,
    /// Only the entities of this Glest faction
    #[arg(long, value_name = "NAME")]
    pub faction: Vec<String>,
    /// Only the entities that this Starbound mod defines or patches
    #[arg(long = "mod", value_name = "NAME")]
    pub mods: Vec<String>,
    /// Only the Starbound items of this slot: head, chest, legs, back or hand
    #[arg(long, value_name = "NAME")]
    pub slot: Vec<String>,
    /// Only the stats of this name or pattern
    #[arg(long, value_name = "GLOB")]
    pub stat: Vec<String>,
    /// These levels: 3, 1..10, 0..10:0.5 or 1,5,9
    #[arg(long, alias = "level", value_name = "LIST", allow_hyphen_values = true)]
    pub levels: Option<LevelList>,
    /// Give a stat this base, or an input this value
    #[arg(long, value_name = "STAT=N", value_parser = base)]
    pub base: Vec<(String, f64)>,
    /// Give a number this value: [ENTITY.]INPUT, a stat's base, a game's key, FILE:LINE[:COLUMN] or Tab!B2
    #[arg(long, value_name = "NAME=N", value_parser = setting)]
    pub set: Vec<(String, f64)>,
    /// Add an upgrade, an item or an effect, at the row's level or at @LEVEL; in a matchup, to one role
    #[arg(long, value_name = "[ROLE=]NAME[@LEVEL]", value_parser = with)]
    pub with: Vec<With>,
    #[command(flatten)]
    pub luck: Luck,
}

impl Select {
    pub fn query(&self) -> Query {
        Query {
            entities: self.entity.clone(),
            stats: self.stat.clone(),
            tags: self.tag.clone(),
            factions: self.faction.clone(),
            mods: self.mods.clone(),
            slots: self.slot.clone(),
            levels: self.levels.clone(),
            bases: self.base.clone(),
            set: self.set.clone(),
            with: self.with.clone(),
            dice: self.luck.dice(),
            ..Query::default()
        }
    }

    /// The flags that change the numbers, as they would be typed.
    pub fn spelt(&self, input: &Input) -> Vec<String> {
        let mut flags = Vec::new();
        flags.extend(input.engine.map(|engine| format!("--engine {}", engine.word())));
        flags.extend(self.luck.seed.map(|seed| format!("--seed {seed}")));
        if self.luck.draws != Draws::Seeded {
            flags.push(format!("--draws {}", self.luck.draws.word()));
        }
        flags.extend(input.without_game.then(|| "--without-game".into()));
        let lists = [
            ("tag", &self.tag),
            ("faction", &self.faction),
            ("mod", &self.mods),
            ("slot", &self.slot),
        ];
        for (flag, names) in lists {
            flags.extend(names.iter().map(|name| format!("--{flag} {name}")));
        }
        for With { name, level } in &self.with {
            let level = level.map(|level| format!("@{}", Shortest(level)));
            flags.push(format!("--with {name}{}", level.unwrap_or_default()));
        }
        for (stat, value) in &self.base {
            flags.push(format!("--base {stat}={}", Shortest(*value)));
        }
        for (input, value) in &self.set {
            flags.push(format!("--set {input}={}", Shortest(*value)));
        }
        flags
    }
}

#[derive(Args, Clone)]
pub struct Variations {
    /// Try each of these values, written as for --levels; several give every combination
    #[arg(long, value_name = "NAME=LIST", value_parser = values, help_heading = "Selection")]
    pub vary: Vec<(String, Vec<f64>)>,
}

#[derive(Args)]
#[command(next_help_heading = Shape::HEADING)]
pub struct Shape {
    /// Only the rows for which this holds, such as 'hits > 8'
    #[arg(long = "where", value_name = "FORMULA", allow_hyphen_values = true, value_parser = formula)]
    filter: Option<Arc<Expr>>,
    /// Sort the rows of all entities by a stat, an input, a text or `level`; with `:desc`, highest first
    #[arg(long, value_name = "STAT[:desc]", value_parser = |text: &str| Ok::<_, String>(sort(text)))]
    sort: Option<Sort>,
    /// Only the first so many rows
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Let --limit count for each member of this role
    #[arg(long, value_name = "ROLE", requires = "limit")]
    per: Option<String>,
}

impl Shape {
    pub const HEADING: &str = "Shaping, in this order";

    pub fn shaping(&self) -> Shaping {
        let Self { filter, sort, limit, per } = self;
        Shaping { filter: filter.clone(), sort: sort.clone(), limit: *limit, per: per.clone() }
    }

    /// As they would be typed.
    pub fn spelt(&self) -> impl Iterator<Item = String> {
        let order = |sort: &Sort| if sort.is_descending { ":desc" } else { "" };
        let flags = [
            self.filter.as_ref().map(|formula| format!("--where '{formula}'")),
            self.sort.as_ref().map(|sort| format!("--sort {}{}", sort.by, order(sort))),
            self.limit.map(|limit| format!("--limit {limit}")),
            self.per.as_ref().map(|role| format!("--per {role}")),
        ];
        flags.into_iter().flatten()
    }
}

fn sort(text: &str) -> Sort {
    let (by, order) = text.rsplit_once(':').unwrap_or((text, ""));
    match &*order.to_lowercase() {
        "desc" => Sort { by: by.into(), is_descending: true },
        "asc" => Sort { by: by.into(), is_descending: false },
        _ => Sort { by: text.into(), is_descending: false },
    }
}

#[derive(Args, Clone, Copy)]
pub struct Luck {
    /// The seed of random ranges [default: 0, or a fresh one for `roll` and `reldens`]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Draw each range anew at each level, once for all levels, or at one end
    #[arg(long, default_value = "seeded", value_parser = keyword::<Draws>())]
    pub draws: Draws,
}

impl Luck {
    pub fn dice(self) -> Dice {
        Dice::new(self.seed.unwrap_or(0), self.draws)
    }
}

#[derive(Args, Clone, Default)]
pub struct Output {
    /// Write the result to this file; if there is no whole result, the file stays as it is
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// Replace the file even if it is no earlier result of this command; an input is never replaced
    #[arg(long)]
    pub force: bool,
}

impl Output {
    pub fn file(&self) -> Option<&Path> {
        // Where the shell has given a file, `/dev/stdout` leads to it, and it must not be replaced.
        self.path.as_deref().filter(|path| !matches!(path.to_str(), Some("-" | "/dev/stdout")))
    }

    pub fn extension(&self) -> String {
        self.file().map(files::extension).unwrap_or_default()
    }

    /// The format that was named, or else the one that the file's extension names, or else `usual`.
    pub fn format<F: ValueEnum>(&self, named: Option<F>, usual: F, console: &Console) -> F {
        let extension = self.extension();
        let name =
            |format: &F| format.to_possible_value().unwrap_or_default().get_name().to_owned();
        let (format, doubt) = match (named, F::from_str(&extension, true).ok()) {
            (Some(named), Some(other)) if name(&named) != name(&other) => {
                (named, format!("a `.{extension}` file is for `{}`", name(&other)))
            }
            (Some(format), _) | (None, Some(format)) => return format,
            (None, None) if EXTENSIONS_OF_FORMATS.contains(&&*extension) => {
                (usual, format!("this command has no `.{extension}` format"))
            }
            (None, None) => return usual,
        };
        let file = files::shown(self.file().unwrap_or(Path::new("")));
        let message = format!("{doubt}; `{file}` gets the format `{}`", name(&format));
        console.say(Severity::Warning, message);
        format
    }
}

/// For the commands that have one form for people and one for programs.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TextOrJson {
    #[value(aliases = ["table", "text"])]
    Human,
    Json,
}

/// The spellings of a rule file.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum RonOrXml {
    Ron,
    Xml,
}

pub fn keyword<K: Keyword + Send + Sync>() -> impl TypedValueParser<Value = K> {
    PossibleValuesParser::new(K::WORDS)
        .try_map(|word| K::from_word(&word).ok_or("it is no such word"))
}

fn input_format() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(load::formats().into_iter().map(|format| format.0)).try_map(|word| {
        load::formats().into_iter().find(|format| format.0 == word).ok_or("it is no such word")
    })
}

fn label(text: &str) -> Result<&'static Encoding, String> {
    encoding::for_label(text).map_err(|fault| format!("{fault}; {}", encoding::USUAL_LABELS))
}

pub fn with(text: &str) -> Result<With, String> {
    Ok(With::parse(text))
}

pub fn finite(text: &str) -> Result<f64, String> {
    number::parse(&text.trim().replace('_', ""))
        .ok_or_else(|| "write a decimal such as 12 or 0.5, with no thousands separator".into())
}

pub fn formula(text: &str) -> Result<Arc<Expr>, String> {
    loose_formula(text).map(Arc::new).map_err(|errors| {
        let parts = errors.into_iter().take(1).flat_map(|it| [Some(it.message), it.help]);
        parts.flatten().collect::<Vec<_>>().join("; ")
    })
}

/// The two sides of `NAME=VALUE`. `example` shows how the flag is written.
pub fn named<'a>(text: &'a str, example: &str) -> Result<(String, &'a str), String> {
    let parts = text.rsplit_once('=').filter(|(name, _)| !name.is_empty());
    parts.map(|(name, value)| (name.into(), value)).ok_or_else(|| format!("write it as {example}"))
}

/// A number or a percentage, as in a cell.
fn amount(text: &str) -> Result<f64, String> {
    match text.trim().strip_suffix('%') {
        Some(percent) => finite(percent).map(|percent| number::round15(percent / 100.0)),
        None if text.contains(',') || text.contains("..") => {
            finite(text).map_err(|help| help + "; to try several values, use `--vary`")
        }
        None => finite(text),
    }
}

fn base(text: &str) -> Result<(String, f64), String> {
    let (stat, value) = named(text, "STAT=N, such as max-hp=700")?;
    Ok((stat, amount(value)?))
}

pub fn setting(text: &str) -> Result<(String, f64), String> {
    let (input, value) = named(text, "NAME=N, such as growth=1.05")?;
    if places::is_line(&input) && value.contains('%') {
        return Err("give the digits that would stand in the file, with no `%`".into());
    }
    Ok((input, amount(value)?))
}

fn values(text: &str) -> Result<(String, Vec<f64>), String> {
    let (input, list) = named(text, "INPUT=LIST, such as growth=1..1.2:0.05")?;
    let parsed: LevelList =
        list.parse().map_err(|fault: String| fault.replace("level", "value"))?;
    let is_open = |part: &str| {
        part.trim().starts_with("..")
            || part.split(':').next().is_some_and(|it| it.trim().ends_with(".."))
    };
    match parsed.expand(LevelRange::ALL).filter(|_| !list.split(',').any(is_open)) {
        Some(values) if values.len() == 1 && list.contains("..") && !list.contains(':') => {
            Err(format!("a range takes steps of 1 unless it says otherwise, as in `{list}:0.01`"))
        }
        Some(values) => Ok((input, values)),
        None => Err("give each range both its ends".into()),
    }
}
