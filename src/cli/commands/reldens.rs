use std::path::{Path, PathBuf};

use super::by_variation::{self, Variation};
use crate::cli::args::{Luck, Output, Select};
use crate::cli::console::Sink;
use crate::cli::selection::Selection;
use crate::cli::session::{Focus, Session, Source};
use crate::cli::{Console, Outcome, Stop};
use crate::diagnostic::codes;
use crate::front::reldens::attributes::Layout;
use crate::front::reldens::{Destination, Kind};
use crate::load::{self, Generator, Options};
use crate::render::data::push_number;
use crate::syntax::json;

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
    luck: Luck,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(job: &Job, console: &Console) -> Outcome {
    let (name, kind, args, players) = match job {
        Job::Attributes(args) => ("attributes-per-level", Kind::Attributes, args, None),
        Job::Players(args) => ("players-experience-per-level", Kind::Players, args, None),
        Job::Monsters { args, players } => {
            ("monsters-experience-per-level", Kind::Monsters, args, Some(players))
        }
    };
    let source = Source {
        store: console.guard.store(),
        paths: [&args.input].into_iter().chain(players).cloned().collect(),
        options: Options::default(),
    };
    console.progress.begin("reading", 0);
    let Generator { loaded, job } = load::generator(&source.store, kind, &source.paths);
    let session = Session::with(loaded, source, &args.output, console);
    let Some((job, destination)) = job else {
        return session.conclude(Focus::Everything).and(Err(Stop::Faulty));
    };
    let seed = (kind == Kind::Attributes).then(|| console.seed_or_fresh(args.luck.seed));
    let (selection, _) =
        Selection::lenient(&Select::everything(Luck { seed, ..args.luck }), session.model());
    let path = if args.output.path.is_some() {
        None
    } else {
        Some(prepare(&destination, name, &session)?)
    };
    let mut sink = if path.is_some() { console.sink(path.as_deref())? } else { session.sink()? };
    match job {
        load::Job::Attributes(layout) => attributes(&layout, &selection, &session, &mut sink)?,
        load::Job::Players => players_table(&selection, &session, &mut sink)?,
        load::Job::Monsters(table) => sink.put(json::to_text(&table, json::Layout::Compact))?,
    }
    session.conclude(Focus::Everything)?;
    sink.keep()?;
    path.into_iter().for_each(|path| console.note(format_args!("wrote {}", path.display())));
    Ok(())
}

/// Makes the output folder, and gives the file's path in it.
fn prepare(
    Destination { folder, file }: &Destination,
    job: &str,
    session: &Session,
) -> Outcome<PathBuf> {
    let dated = || format!("{job}-{}.json", jiff::Timestamp::now().strftime("%Y-%m-%d-%H-%M-%S"));
    let folder = Path::new(folder);
    let path = folder
        .join(file.as_ref().map_or_else(dated, |file| file.text.trim_start_matches('/').into()));
    if let Some(file) = file
        .as_ref()
        .filter(|_| path.parent().is_some_and(|parent| parent != folder && !parent.is_dir()))
    {
        let error = codes::NOTHING_WRITTEN.error(
            file.span,
            "`jsonFileName` has a folder that does not exist, so the generator writes nothing",
        );
        session
            .fail([error.help("put the folder in `generateFolderPath`, which is made if need be")]);
        session.conclude(Focus::Everything)?;
    }
    session.console.guard.make_folder(folder)?;
    Ok(path)
}

fn attributes(
    layout: &Layout,
    selection: &Selection,
    session: &Session,
    sink: &mut Sink,
) -> Outcome {
    // The variants come variation by variation, each with every type.
    let mut types = selection.subjects.chunks(layout.types.len().max(1));
    let levels: Vec<_> = (1..=layout.max_level as u32).map(f64::from).collect();
    let variation = |name| Variation {
        name,
        levels: levels.clone(),
        types: types.next().unwrap_or_default().into(),
    };
    let variations: Vec<_> = layout.variations.iter().map(String::as_str).map(variation).collect();
    // A base that is no number is a hidden stat, but has its place in the output.
    let selection =
        if layout.copied.is_empty() { selection } else { &selection.of_stats(&layout.stats) };
    by_variation::write(&variations, Some(layout), selection, session, sink)
}

fn players_table(selection: &Selection, session: &Session, sink: &mut Sink) -> Outcome {
    let mut bytes = Vec::new();
    for &players in &selection.subjects {
        let Some((table, _)) = selection
            .table(session.model(), players)
            .map_err(|errors| session.fail(errors))
            .ok()
            .flatten()
        else {
            continue;
        };
        session.warn(table.faults_in_game());
        for (row, &level) in table.levels.iter().enumerate() {
            bytes.extend(format!("{}\"{level}\":", if row == 0 { "{" } else { "," }).bytes());
            for (place, (stat, values)) in
                table.columns().filter(|(stat, _)| stat.levels.covers(level)).enumerate()
            {
                bytes.extend(
                    format!("{}\"{}\":", if place == 0 { "{" } else { "," }, stat.name).bytes(),
                );
                push_number(&mut bytes, values[row]);
            }
            bytes.push(b'}');
        }
        bytes.push(b'}');
    }
    Ok(sink.put(if bytes.is_empty() { b"{}" } else { &bytes[..] })?)
}
