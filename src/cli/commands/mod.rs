//! A module for each command, with its arguments.

mod check;
mod convert;
mod curve;
mod diff;
mod eval;
mod explain;
mod export;
mod find;
mod fit;
mod lsp;
mod plot;
mod reldens;
mod roll;
mod setup;
mod solve;
mod tune;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

use super::console::Console;
use super::guard::signs::{self, Sign};
use super::stop::Outcome;

/// Author, check and evaluate the level progressions of games.
///
/// Reads spreadsheets, its own RON and XML rule files, Glest units and factions, Starbound mods and
/// the inputs of Reldens' generators. Exit status: 0 done, 1 the input has errors, 2 the call is wrong.
#[derive(Parser)]
#[command(name = "levelmod", bin_name = "levelmod", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  levelmod balance.xlsx    opens it in `tune`\n  levelmod init && levelmod eval"
)]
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

#[derive(Subcommand)]
pub enum Command {
    /// Print each entity's stats at each level
    #[command(
        after_help = "Example:\n  levelmod eval rules.ron --entity hero --levels 1..5 --with iron_sword"
    )]
    Eval(eval::Args),
    /// Find mistakes in the files and in the computed progressions
    #[command(after_help = "Example:\n  levelmod check rules.ron --deny-warnings")]
    Check(check::Args),
    /// Show how one value comes about, step by step
    #[command(
        after_help = "Example:\n  levelmod explain rules.ron --entity hero --stat hp --level 10"
    )]
    Explain(explain::Args),
    /// List what changed in the computed stats
    #[command(after_help = "Example:\n  levelmod diff rules.ron --against-git HEAD")]
    Diff(diff::Args),
    /// Draw charts in the terminal, as SVG or as an HTML report
    #[command(after_help = "Example:\n  levelmod plot rules.ron -o report.html")]
    Plot(plot::Args),
    /// Find the highest level at which a stat is at most a value
    #[command(
        after_help = "Example:\n  levelmod find rules.ron --entity hero --stat xp --value 2000"
    )]
    Find(find::Args),
    /// Find the inputs under which some goals hold
    #[command(
        after_help = "Example:\n  levelmod solve rules.ron --entity hero --levels 10 --for vigor=1..50:1 --that \"hp >= 300\""
    )]
    Solve(solve::Args),
    /// Drag the inputs in a browser, and watch the charts and the expectations follow
    #[command(after_help = "Example:\n  levelmod tune rules.ron")]
    Tune(tune::Args),
    /// Find a formula for a table of numbers, and the rows that look like typos
    #[command(
        after_help = "Example:\n  levelmod fit rules.ron --entity hero --stat xp --plot\n  levelmod fit xp.csv --x Level --y XP"
    )]
    Fit(fit::Args),
    /// Roll entities that have random ranges, or bake items for Starbound
    #[command(
        after_help = "Example:\n  levelmod roll mymod --entity commonchest --level 4 --count 10000 --summary"
    )]
    Roll(roll::Args),
    /// Read a curve, a 2-D table or a config function
    #[command(after_help = "Example:\n  levelmod curve rules.ron --name xp_to_next --at 1,2.5,6")]
    Curve(curve::Args),
    /// Write the finished numbers as code for a game, or as tables for Unreal or a wiki
    #[command(after_help = "Example:\n  levelmod export rules.ron -o Balance.cs")]
    Export(export::Args),
    /// Write anything that levelmod reads as one rule file
    #[command(after_help = "Example:\n  levelmod convert rules.ron -o rules.xml")]
    Convert(convert::Args),
    /// Run one of Reldens' generators, in place of reldens-generate
    #[command(
        subcommand,
        after_help = "Example:\n  levelmod reldens attributes-per-level generate-data/enemies.json --seed 7"
    )]
    Reldens(reldens::Job),
    /// Serve an editor, over standard input and output
    #[command(
        after_help = "Example, as the server's command in an editor's settings:\n  levelmod lsp"
    )]
    Lsp(lsp::Args),
    /// Write a commented rule file to start from
    #[command(after_help = "Example:\n  levelmod init --sheet balance.xlsx")]
    Init(setup::Init),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  levelmod completions bash > ~/.local/share/bash-completion/completions/levelmod"
    )]
    Completions(setup::Completions),
    /// Print the man page, or write one for each command into a folder
    #[command(after_help = "Example:\n  levelmod man -o ~/.local/share/man/man1")]
    Man(setup::Man),
}

impl Command {
    /// What its results look like.
    pub(super) fn signs(&self) -> &'static [Sign] {
        match self {
            Self::Eval(_) => signs::EVAL,
            Self::Check(_) => signs::CHECK,
            Self::Explain(_) => signs::EXPLAIN,
            Self::Diff(_) => signs::DIFF,
            Self::Plot(_) => signs::PLOT,
            Self::Find(_) => signs::FIND,
            Self::Solve(_) => signs::SOLVE,
            Self::Fit(_) => signs::FIT,
            Self::Roll(_) => signs::ROLL,
            Self::Curve(_) => signs::CURVE,
            Self::Export(_) => signs::EXPORT,
            Self::Convert(_) => signs::CONVERT,
            Self::Reldens(_) => signs::RELDENS,
            Self::Man(_) => signs::MAN,
            Self::Tune(_) | Self::Lsp(_) | Self::Init(_) | Self::Completions(_) => &[],
        }
    }
}

pub(super) fn run(command: &Command, console: &Console) -> Outcome {
    match command {
        Command::Eval(args) => eval::run(args, console),
        Command::Check(args) => check::run(args, console),
        Command::Explain(args) => explain::run(args, console),
        Command::Diff(args) => diff::run(args, console),
        Command::Plot(args) => plot::run(args, console),
        Command::Find(args) => find::run(args, console),
        Command::Solve(args) => solve::run(args, console),
        Command::Tune(args) => tune::run(args, console),
        Command::Fit(args) => fit::run(args, console),
        Command::Roll(args) => roll::run(args, console),
        Command::Curve(args) => curve::run(args, console),
        Command::Export(args) => export::run(args, console),
        Command::Convert(args) => convert::run(args, console),
        Command::Reldens(job) => reldens::run(job, console),
        Command::Lsp(_) => lsp::run(),
        Command::Init(args) => setup::init(args, console),
        Command::Completions(args) => setup::completions(args, Cli::command(), console),
        Command::Man(args) => setup::man(args, Cli::command(), console),
    }
}
