use std::io::Write;
use std::thread;

use itertools::Itertools;

use crate::analysis::edit::EditedFile;
use crate::base::parallel::Workers;
use crate::base::progress::Silent;
use crate::cli::args::{Input, Output, Select};
use crate::cli::console::Console;
use crate::cli::session::Session;
use crate::cli::stop::{Outcome, Stop};
use crate::cli::watch::Changes;
use crate::diagnostic::Severity;
use crate::files;
use crate::tune::{Server, Setting, Shared};

#[derive(clap::Args)]
#[command(mut_arg("set", |set| set.hide(true)))]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The port to listen on, at 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    select: Select,
}

pub(super) fn run(args: &Args, console: &Console) -> Outcome {
    if args.input.reads_standard_input() {
        return Err(Stop::usage("standard input cannot be tuned", "name a file"));
    }
    if !args.select.set.is_empty() {
        return Err(Stop::usage(
            "`--set` would hide what a slider does",
            "set the input on the page",
        ));
    }
    let mut changes = Changes::new(None);
    refuse_a_wrong_call(args, console)?;
    let port = args.port.unwrap_or(0);
    let server = Server::bind(port).map_err(|error| {
        Stop::usage(
            format_args!("port {port} cannot be listened on: {error}"),
            "name another, or leave `--port` out",
        )
    })?;
    let write = |files: &[EditedFile]| console.guard.amend_all(files);
    let origin = args.input.origin(console)?;
    let shared = Shared::new(Setting {
        title: origin.paths.iter().map(|path| files::shown(path)).join(" "),
        origin,
        query: args.select.query(),
        caption: args.select.spelt(&args.input).join(" "),
        workers: Workers { progress: &Silent, ..console.workers() },
        write: &write,
    });
    changes.follow(&shared.paths())?;

    console.progress.end();
    let mut sink = console.standard_output();
    writeln!(sink, "{}", server.address())?;
    sink.keep()?;
    if !args.no_open && open::that_detached(server.address()).is_err() {
        console.note("no browser starts; open that address in one");
    }
    console.note("the page is being served; Ctrl-C ends it");

    thread::scope(|scope| {
        scope.spawn(|| server.serve(&shared));
        loop {
            changes.wait();
            shared.read_again();
            if let Err(error) = changes.follow(&shared.paths()) {
                console.say(Severity::Warning, error);
            }
        }
    })
}

/// Files with errors are served all the same, since the page shows them until they are mended.
fn refuse_a_wrong_call(args: &Args, console: &Console) -> Outcome {
    let output = Output::default();
    let session = Session::open(&args.input, &output, console)?;
    let is_missing = args.input.paths.iter().any(|path| !path.exists());
    if session.project.loaded.report.failures() > 0 && !is_missing {
        return Ok(());
    }
    session.run(|problems| {
        session.select(&args.select.query(), problems)?;
        Ok(())
    })
}
