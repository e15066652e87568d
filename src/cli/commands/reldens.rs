use std::path::{Path, PathBuf};

use clap::ValueEnum;

use crate::analysis::Focus;
use crate::base::progress::Progress;
use crate::cli::args::{Decoding, Luck, Output};
use crate::cli::console::Console;
use crate::cli::session::Session;
use crate::cli::stop::Outcome;
use crate::diagnostic::Refusal;
use crate::files;
use crate::front::reldens::{self, Destination, Kind, generator};

#[derive(clap::Subcommand)]
pub enum Job {
    /// Stats for each variation, level and type
    #[command(
        after_help = "Example:\n  levelmod reldens attributes-per-level generate-data/enemies.json --seed 7"
    )]
    #[command(name = "attributes-per-level")]
    Attributes(Args),
    /// The experience that each level takes
    #[command(
        after_help = "Example:\n  levelmod reldens players-experience-per-level generate-data/players.json"
    )]
    #[command(name = "players-experience-per-level")]
    Players(Args),
    /// The experience that each kind of monster gives
    #[command(
        after_help = "Example:\n  levelmod reldens monsters-experience-per-level monsters.json generated/players.json"
    )]
    #[command(name = "monsters-experience-per-level")]
    Monsters {
        #[command(flatten)]
        args: Args,
        /// What players-experience-per-level wrote
        players: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct Args {
    /// The generator's input; its `generateFolderPath` and `jsonFileName` say where to write
    input: PathBuf,
    #[command(flatten)]
    decoding: Decoding,
    #[command(flatten)]
    luck: Luck,
    #[command(flatten)]
    output: Output,
}

/// The generators have one format, and this lets an extension that promises another be warned of.
#[derive(Clone, ValueEnum)]
enum Format {
    Json,
}

pub(super) fn run(job: &Job, console: &Console) -> Outcome {
    let (name, kind, args, players) = match job {
        Job::Attributes(args) => ("attributes-per-level", Kind::Attributes, args, None),
        Job::Players(args) => ("players-experience-per-level", Kind::Players, args, None),
        Job::Monsters { args, players } => {
            ("monsters-experience-per-level", Kind::Monsters, args, Some(players))
        }
    };
    args.output.format(None, Format::Json, console);
    let paths = [&args.input].into_iter().chain(players).cloned().collect();
    let origin = args.decoding.origin(paths, console);
    console.progress.begin("reading", 0);
    let (project, job) =
        origin.load_with(|reader, rules| reldens::read_job(kind, &origin.paths, reader, rules));
    let job = job.filter(|_| project.loaded.report.failures() == 0);
    let session = Session::new(origin, project, &args.output, console);
    session.run(|problems| {
        let (job, destination) = job.ok_or(Refusal::Faults(Vec::new()))?;
        let seed = (kind == Kind::Attributes).then(|| console.seed_or_fresh(args.luck.seed));
        let dice = Luck { seed, ..args.luck }.dice();
        let own_path =
            args.output.path.is_none().then(|| prepare(&destination, name, console)).transpose()?;
        let mut sink = match &own_path {
            Some(path) => console.file(path, args.output.force)?,
            None => session.sink(problems)?,
        };
        let model = session.project.model();
        generator::generate(&job, model, dice, console.workers(), &mut sink, problems)?;
        session.finish(sink, Focus::Everything, problems)?;
        if let Some(path) = own_path {
            console.note(format_args!("wrote {}", files::shown(&path)));
        }
        Ok(())
    })
}

/// Makes the folder that the input names, and gives the path of the file in it.
fn prepare(destination: &Destination, job: &str, console: &Console) -> Outcome<PathBuf> {
    let dated_name = format!("{job}-{}.json", jiff::Timestamp::now().strftime("%Y-%m-%d-%H-%M-%S"));
    let path = destination.path(&dated_name, Path::is_dir).map_err(Refusal::from)?;
    console.guard.make_folder(destination.folder.as_ref())?;
    Ok(path)
}
