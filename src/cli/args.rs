//! What every command takes. Each command's own arguments stand with it.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser};

use super::commands::Command;
use crate::base::number;
use crate::eval::{Draws, With};
use crate::ir::{Engine, Keyword, LevelList};
use crate::load::{self, Format};

/// Author, check and evaluate the level progressions of games.
///
/// Reads its own RON and XML rule files, Glest units and factions, Starbound mods and the inputs of
/// Reldens' generators. Exit status: 0 done, 1 the input has errors, 2 the call is wrong.
#[derive(Parser)]
#[command(name = "levelmod", version, max_term_width = 100)]
#[command(after_help = "Example:\n  levelmod init && levelmod eval rules.ron")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour; `auto` uses it on a terminal, unless NO_COLOR is set
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "General"
    )]
    pub color: ColorChoice,
    /// How many threads may work; the output is the same with any number
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256), help_heading = "General")]
    pub threads: Option<u16>,
}

#[derive(Args, Clone)]
pub struct Input {
    /// Files, folders, Starbound .pak files in load order, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The format of the files that are named, where their extension and content do not tell
    #[arg(long, value_name = "FORMAT", value_parser = keyword::<Format>())]
    pub from: Option<Format>,
    /// Read and compute that game's files as the stock game does, not as its documentation says
    #[arg(long, value_parser = keyword::<Engine>())]
    pub engine: Option<Engine>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Selection")]
pub struct Select {
    /// Only the entities of this name or pattern
    #[arg(long, value_name = "GLOB")]
    pub entity: Vec<String>,
    /// Only the stats of this name or pattern
    #[arg(long, value_name = "GLOB")]
    pub stat: Vec<String>,
    /// These levels: 3, 1..10, 0..10:0.5 or 1,5,9
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    pub levels: Option<LevelList>,
    /// Give a stat this base, or an input this value
    #[arg(long, value_name = "STAT=N", value_parser = base)]
    pub base: Vec<(String, f64)>,
    /// Add an upgrade, an item or an effect, at the row's level or at its own
    #[arg(long, value_name = "NAME[@LEVEL]", value_parser = |text: &str| Ok::<_, String>(With::parse(text)))]
    pub with: Vec<With>,
    #[command(flatten)]
    pub luck: Luck,
}

impl Select {
    pub fn everything(luck: Luck) -> Self {
        Self {
            entity: Vec::new(),
            stat: Vec::new(),
            levels: None,
            base: Vec::new(),
            with: Vec::new(),
            luck,
        }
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

#[derive(Args, Clone)]
pub struct Output {
    /// Write the result to this file, whole and only on success
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl Output {
    pub fn file(&self) -> Option<&Path> {
        self.path.as_deref().filter(|path| path.as_os_str() != "-")
    }

    /// The format that was named, or else the one that the file's extension names.
    pub fn format<F: clap::ValueEnum>(&self, named: Option<F>) -> Option<F> {
        named.or_else(|| F::from_str(&load::extension(self.file()?), true).ok())
    }
}

pub fn keyword<K: Keyword + Send + Sync>() -> impl TypedValueParser<Value = K> {
    PossibleValuesParser::new(K::WORDS)
        .try_map(|word| K::from_word(&word).ok_or("it is no such word"))
}

pub fn finite(text: &str) -> Result<f64, String> {
    number::parse(&text.trim().replace('_', ""))
        .ok_or_else(|| "write a decimal such as 12 or 0.5, with no thousands separator".into())
}

fn base(text: &str) -> Result<(String, f64), String> {
    let (stat, value) = text
        .rsplit_once('=')
        .filter(|(stat, _)| !stat.is_empty())
        .ok_or("write it as STAT=N, such as max-hp=700")?;
    Ok((stat.into(), finite(value)?))
}
