use crate::cli::stop::{Outcome, Stop};
use crate::lsp;

#[derive(clap::Args)]
pub struct Args {
    /// It changes nothing; some editors pass it to every server
    #[arg(long)]
    stdio: bool,
}

/// The protocol wants status 1 where the editor has not asked for a shutdown.
pub(super) fn run() -> Outcome {
    if lsp::serve()? { Ok(()) } else { Err(Stop::Faulty) }
}
