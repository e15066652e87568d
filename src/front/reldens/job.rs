//! One generator's input, read as that generator reads it.

use std::path::{Path, PathBuf};

use super::attributes::{self, Layout};
use super::monsters::Monsters;
use super::{Destination, Kind, parse, players};
use crate::diagnostic::{Diagnostic, Report, Span, codes};
use crate::front::FileReader;
use crate::ir::RuleSet;
use crate::syntax::Node;

pub enum Job {
    Attributes(Layout),
    Players,
    /// The finished table.
    Monsters(Node),
}

/// Reads the input as that `kind`, whatever its keys say. `paths` are the input and, for monsters,
/// the players' table.
///
/// `None` if reading finds errors. The rules that it adds may still have errors of their own.
pub fn read_job(
    kind: Kind,
    paths: &[PathBuf],
    reader: &mut FileReader,
    rules: &mut RuleSet,
) -> Option<(Job, Destination)> {
    let mut roots = Vec::new();
    for path in paths {
        let file = reader.read(path, Span::NOWHERE);
        roots.push(file.and_then(|file| parse(file, reader)));
    }
    let mut roots = roots.into_iter();
    let input = roots.next().flatten()?;
    let players_table = roots.next().flatten();

    let report = &mut reader.report;
    let job = lower(kind, &input, players_table, rules, report);
    let destination = read_destination(&input, report);
    if report.failures() > 0 {
        return None;
    }
    job.zip(destination)
}

fn lower(
    kind: Kind,
    input: &Node,
    players_table: Option<Node>,
    rules: &mut RuleSet,
    report: &mut Report,
) -> Option<Job> {
    match kind {
        Kind::Attributes => Some(Job::Attributes(attributes::lower(input, "", rules, report))),
        Kind::Players => {
            players::lower(input, "", rules, report);
            Some(Job::Players)
        }
        Kind::Monsters => {
            let mut table = players_table?;
            Monsters::read(input, report).reward(&mut table, report);
            Some(Job::Monsters(table))
        }
        Kind::Objects | Kind::ClassPaths | Kind::Generated => None,
    }
}

/// Having nowhere to write is only a warning to other commands, but an error to a generator.
fn read_destination(input: &Node, report: &mut Report) -> Option<Destination> {
    let mut faults = Report::default();
    let destination = Destination::read(input, &mut faults);
    faults.make_strict();
    report.extend(faults.finish());
    destination
}

impl Destination {
    /// The file to write. The generator makes its own folder, and no other.
    pub fn path(
        &self,
        usual_name: &str,
        is_folder: impl Fn(&Path) -> bool,
    ) -> Result<PathBuf, Box<Diagnostic>> {
        let folder = Path::new(&self.folder);
        let Some(file) = &self.file else { return Ok(folder.join(usual_name)) };
        let path = folder.join(file.text.trim_start_matches('/'));
        if path.parent().is_none_or(|parent| parent == folder || is_folder(parent)) {
            return Ok(path);
        }
        let message =
            "`jsonFileName` has a folder that does not exist, so the generator writes nothing";
        let help = "put the folder in `generateFolderPath`, which is made if need be";
        Err(codes::NOTHING_WRITTEN.error(file.span, message).help(help).into())
    }
}
