//! A module for each command, with its arguments.

mod bake;
mod by_variation;
mod check;
mod convert;
mod curve;
mod diff;
mod eval;
mod explain;
mod find;
mod plot;
mod reldens;
mod roll;
mod setup;

use clap::{Subcommand, ValueEnum};

use super::{Console, Outcome};

#[derive(Subcommand)]
pub enum Command {
    /// Print each entity's stats at each level
    #[command(
        after_help = "Example:\n  levelmod eval game.ron --entity 'boss/*' --levels 1..10 --with iron_sword"
    )]
    Eval(eval::Args),
    /// Find mistakes in the files and in the computed progressions
    #[command(after_help = "Example:\n  levelmod check assets/packed.pak mymod --deny-warnings")]
    Check(check::Args),
    /// Show how one value comes about, step by step
    #[command(
        after_help = "Example:\n  levelmod explain game.ron --entity soldier --stat hp --level 20"
    )]
    Explain(explain::Args),
    /// List what changed in the computed stats
    #[command(after_help = "Example:\n  levelmod diff game.ron --against-git HEAD")]
    Diff(diff::Args),
    /// Draw charts in the terminal, as SVG or as an HTML report
    #[command(after_help = "Example:\n  levelmod plot game.ron -o report.html")]
    Plot(plot::Args),
    /// Find the highest level at which a stat is at most a value
    #[command(
        after_help = "Example:\n  levelmod find game.ron --entity hero --stat xp --value 25000"
    )]
    Find(find::Args),
    /// Roll entities that have random ranges, or bake items for Starbound
    #[command(
        after_help = "Example:\n  levelmod roll mymod --entity commonchest --level 4 --count 10000 --summary"
    )]
    Roll(roll::Args),
    /// Read a curve, a 2-D table or a config function
    #[command(
        after_help = "Example:\n  levelmod curve mymod --name itemLevelPriceMultiplier --at=1,2.5,6"
    )]
    Curve(curve::Args),
    /// Write anything that levelmod reads as one rule file
    #[command(
        after_help = "Example:\n  levelmod convert techs/magitech --engine gae --to ron -o magitech.ron"
    )]
    Convert(convert::Args),
    /// Run one of Reldens' generators, in place of reldens-generate
    #[command(
        subcommand,
        after_help = "Example:\n  levelmod reldens attributes-per-level generate-data/enemies.json --seed 7"
    )]
    Reldens(reldens::Job),
    /// Write a commented rule file to start from
    #[command(after_help = "Example:\n  levelmod init game.xml")]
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

pub(super) fn run(command: &Command, console: &Console) -> Outcome {
    match command {
        Command::Eval(args) => eval::run(args, console),
        Command::Check(args) => check::run(args, console),
        Command::Explain(args) => explain::run(args, console),
        Command::Diff(args) => diff::run(args, console),
        Command::Plot(args) => plot::run(args, console),
        Command::Find(args) => find::run(args, console),
        Command::Roll(args) => roll::run(args, console),
        Command::Curve(args) => curve::run(args, console),
        Command::Convert(args) => convert::run(args, console),
        Command::Reldens(job) => reldens::run(job, console),
        Command::Init(args) => setup::init(args, console),
        Command::Completions(args) => setup::completions(args, console),
        Command::Man(args) => setup::man(args, console),
    }
}

/// For the commands that have one form for people and one for programs.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum TextOrJson {
    #[value(aliases = ["table", "text"])]
    Human,
    Json,
}
