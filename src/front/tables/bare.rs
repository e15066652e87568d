//! A sheet with no rule file: tries what the finder proposes for it, and keeps what the reader reads.

use std::collections::HashSet;
use std::mem;
use std::path::Path;

use itertools::Itertools;

use super::area::Area;
use super::entry::{LEVEL, Location, Naming, RowKind, SheetEntry, is_pattern};
use super::finder::{self, Found, Proposal};
use super::open::Opened;
use super::reading;
use super::records::Records;
use crate::base::words;
use crate::diagnostic::cells::Sheet;
use crate::diagnostic::{Diagnostic, FileId, Name, Report, Severity, Source, Span, codes};
use crate::files;
use crate::front::FileReader;
use crate::ir::RuleSet;

const WHAT_A_TABLE_IS: &str =
    "a table has a row of headings, and under it a row for each entity or level";
/// How many tables of one tab are tried.
const MOST_TABLES: usize = 200;
/// A column of numbers with more words than this among them is no stat.
const MOST_WORDS: usize = 5;
/// A table with more errors than this, apart from bad cells, was misunderstood.
const MOST_SLIPS: usize = 10;

/// What becomes of a table that is understood, and has errors in some of its rows.
#[derive(Clone, Copy, PartialEq)]
pub enum Faulty {
    /// Its other rows are still of use.
    IsRead,
    /// No rule file is to start out with errors.
    IsLeftOut,
}

/// Adds the tables of the files to the rules. Gives their entries, and whether each was read whole.
pub fn read(
    paths: &[&Path],
    faulty: Faulty,
    opened: &mut Opened,
    rules: &mut RuleSet,
    reader: &mut FileReader,
) -> (Vec<SheetEntry>, bool) {
    let files = Vec::from_iter(paths.iter().filter_map(|path| survey(path, opened, reader)));
    let tables = files.iter().flat_map(|file| &file.found).filter(|it| it.has_header).count();
    let (entries, is_alone) = (Vec::new(), tables == 1);
    let mut bare = Bare { opened, rules, reader, faulty, is_alone, entries, is_whole: true };
    for Survey { found, mut left_out } in files {
        let before = bare.entries.len();
        // A formula in any cell may read the constants.
        for table in found.into_iter().sorted_by_key(|it| !it.proposals.iter().any(is_of_inputs)) {
            left_out.extend(bare.take(table));
        }
        if bare.entries.len() == before {
            let gravest = left_out.iter().map(|reason| reason.severity).max();
            let reasons = left_out.iter_mut().filter(|reason| Some(reason.severity) == gravest);
            reasons.for_each(|reason| reason.severity = Severity::Error);
        }
        for finding in left_out {
            // Beside formulas, loose numbers are mostly their constants, which can be changed as they are.
            let sheet = bare.reader.sources.sheet(finding.span.file);
            if finding.severity == Severity::Note && sheet.is_some_and(|it| it.cells.has_formulas) {
                bare.reader.check_only.add(finding);
            } else {
                bare.reader.report.add(finding);
            }
        }
    }
    (bare.entries, bare.is_whole)
}

fn is_of_inputs(proposal: &Proposal) -> bool {
    proposal.entry.rows == RowKind::Inputs
}

/// What was found in one file.
#[derive(Default)]
struct Survey {
    found: Vec<Found>,
    /// The gravest are errors if the file gives nothing at all.
    left_out: Vec<Diagnostic>,
}

impl Survey {
    /// `what` is the file or the tab that they were found in.
    fn add(&mut self, mut found: Vec<Found>, file: FileId, what: &str) {
        if found.is_empty() {
            let note =
                codes::SHEET.note(file.start(), format_args!("{what} has no table of numbers"));
            self.left_out.push(note.help(WHAT_A_TABLE_IS));
        } else if let Some(first) = found.get(MOST_TABLES) {
            let message =
                format!("only {MOST_TABLES} tables are looked for, so the rest are left out");
            let warning = codes::SHEET.warning(first.span, message);
            self.left_out.push(warning.help("name those that you need in a rule file"));
            found.truncate(MOST_TABLES);
        }
        self.found.extend(found);
    }
}

/// `None` if the file cannot be opened, which has been reported.
fn survey(path: &Path, opened: &mut Opened, reader: &mut FileReader) -> Option<Survey> {
    let (failures, mut survey) = (reader.report.failures(), Survey::default());
    if let Some((file, all)) = opened.all_records(&Location::of_file(path), reader) {
        let (source, mut found) = (&reader.sources[file], Vec::new());
        for Records { at, cells } in &all {
            let name = at.as_deref().filter(|_| all.len() > 1).unwrap_or(source.stem());
            let at = at.as_ref().map(|at| Name::new(at, Span::NOWHERE));
            let records = Sheet { file, text: &source.text, cells };
            found.extend(finder::in_records(
                records,
                &Location { at, ..whole(path, source) },
                name,
            ));
        }
        survey.add(found, file, "this file");
    }
    for file in opened.all_sheets(&Location::of_file(path), reader) {
        let (source, sheet) = (&reader.sources[file], reader.sources.sheet(file)?);
        let tab = sheet.cells.tab.as_deref();
        let location =
            Location { tab: tab.map(|it| Name::new(it, Span::NOWHERE)), ..whole(path, source) };
        let found = finder::in_sheet(sheet, &location, tab.unwrap_or(source.stem()));
        survey.add(found, file, &tab.map_or("this file".into(), |tab| format!("the tab `{tab}`")));
    }
    if survey.found.is_empty() && survey.left_out.is_empty() {
        if reader.report.failures() > failures {
            return None;
        }
        let error =
            codes::SHEET.error(reader.placeholder(reader.name(path)), "this workbook has no cells");
        survey.left_out.push(error.help(WHAT_A_TABLE_IS));
    }
    Some(survey)
}

/// All of the file, in the encoding that it was read in.
fn whole(path: &Path, source: &Source) -> Location {
    let is_untold = source.encoding != encoding_rs::UTF_8 && !source.text.starts_with('\u{feff}');
    let encoding = is_untold.then_some((source.encoding, Span::NOWHERE));
    Location { encoding, ..Location::of_file(path) }
}

struct Bare<'a, 'store> {
    opened: &'a mut Opened,
    rules: &'a mut RuleSet,
    reader: &'a mut FileReader<'store>,
    faulty: Faulty,
    /// There is only one table in all the files.
    is_alone: bool,
    entries: Vec<SheetEntry>,
    is_whole: bool,
}

/// What the reader made of an entry, apart from all else that is loaded.
struct Trial {
    entry: SheetEntry,
    rules: RuleSet,
    report: Report,
    check_only: Report,
    is_whole: bool,
}

impl Trial {
    fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.report.iter().filter(|finding| finding.is_error())
    }

    fn is_sound(&self) -> bool {
        self.report.failures() == 0
    }
}

impl Bare<'_, '_> {
    /// Adds the table to the rules, or says why not.
    fn take(&mut self, found: Found) -> Option<Diagnostic> {
        let mut first = None;
        for proposal in &found.proposals {
            // With nothing to read them, constants would show nowhere.
            if is_of_inputs(proposal) && self.is_alone {
                continue;
            }
            let trial = self.try_out(proposal, &found);
            if trial.is_sound() {
                self.keep(trial, &found);
                return None;
            }
            first = first.or(Some(trial).filter(|_| !is_of_inputs(proposal)));
        }
        match first {
            Some(trial) if self.has_only_slips(&trial) => self.keep(trial, &found),
            Some(trial) => return Some(unreadable(&trial, &found)),
            None => return Some(self.not_understood(&found)),
        }
        None
    }

    fn has_only_slips(&self, trial: &Trial) -> bool {
        let slips = trial.errors().filter(|error| *error.code != codes::BAD_CELL).count();
        let rows = trial.rules.entities.len();
        let most = if self.is_alone { MOST_SLIPS } else { MOST_SLIPS.min(rows / 10) };
        self.faulty == Faulty::IsRead && slips <= most
    }

    /// Reads the proposal, and reads it again if it must pass over words, or its names are taken.
    fn try_out(&mut self, proposal: &Proposal, found: &Found) -> Trial {
        let mut trial = self.read(proposal.entry.clone());
        let mut entry = trial.entry.clone();
        let warnings = self.pass_over_words(&mut entry, proposal, &trial);
        let is_renamed = self.rename(&mut entry, &trial.rules, &found.title);
        if is_renamed || !warnings.is_empty() {
            drop(trial);
            trial = self.read(entry);
        }
        trial.report.extend(warnings.into_iter().chain(proposal.notes.iter().cloned()));
        trial
    }

    fn read(&mut self, entry: SheetEntry) -> Trial {
        let mut rules = RuleSet { inputs: self.rules.inputs.clone(), ..RuleSet::default() };
        let reader = &mut *self.reader;
        let (report, check_only) =
            (mem::take(&mut reader.report), mem::take(&mut reader.check_only));
        let is_whole = reading::read(std::slice::from_ref(&entry), self.opened, &mut rules, reader);
        let report = mem::replace(&mut reader.report, report);
        let check_only = mem::replace(&mut reader.check_only, check_only);
        Trial { entry, rules, report, check_only, is_whole }
    }

    /// Has the entry pass over the words among its numbers that the reader refused, and says so.
    /// One mistyped number in a table that is otherwise clean stays an error.
    fn pass_over_words(
        &self,
        entry: &mut SheetEntry,
        proposal: &Proposal,
        trial: &Trial,
    ) -> Vec<Diagnostic> {
        let refused = HashSet::<Span>::from_iter(trial.errors().map(|error| error.span));
        let mut warnings = Vec::new();
        for (heading, words) in &proposal.words {
            let words = Vec::from_iter(words.iter().filter(|word| refused.contains(&word.span)));
            let texts = Vec::from_iter(words.iter().map(|word| word.text.clone()).unique());
            let Some(first) = words.first() else { continue };
            if self.is_alone && refused.len() == 1 && is_mistyped(&first.text) {
                continue;
            }
            let shown = words::few(&Vec::from_iter(texts.iter().map(|it| words::shorten(it, 20))));
            let message = if texts.len() > MOST_WORDS && entry.value.is_none() {
                entry.columns.retain(|(listed, _)| listed.text != heading.text);
                entry.ignore.push(heading.clone());
                format!("the column `{heading}` is left out, as it has {shown} among its numbers")
            } else {
                entry.location.blank.extend(texts);
                format!(
                    "among the numbers under `{heading}`, cells with {shown} are taken for empty"
                )
            };
            let help = "give each cell one number or a formula";
            warnings.push(codes::BAD_CELL.warning(first.span, message).help(help));
        }
        warnings
    }

    /// Puts the title before the entry's names if any is taken, and says whether it did.
    fn rename(&self, entry: &mut SheetEntry, read: &RuleSet, title: &str) -> bool {
        let is_free = |name: &str| !self.rules.entities.contains_key(name);
        if read.entities.keys().all(|name| is_free(name)) {
            return false;
        }
        let title = title.replace(['{', '}'], "");
        let numbered = (2..).map(|number| format!("{title} {number}"));
        let mut titles = std::iter::once(title.clone()).chain(numbered);
        match &mut entry.naming {
            Naming::Fixed(name) => name.text = titles.find(|it| is_free(it)).unwrap_or_default(),
            Naming::Column(name) => {
                let frees =
                    |it: &String| read.entities.keys().all(|name| is_free(&format!("{it} {name}")));
                let title = titles.find(frees).unwrap_or_default();
                name.text = match is_pattern(&name.text) {
                    true => format!("{title} {name}"),
                    false => format!("{title} {{{name}}}"),
                };
            }
        }
        true
    }

    fn keep(&mut self, trial: Trial, found: &Found) {
        let Trial { entry, rules, report, check_only, is_whole } = trial;
        if let Some(other) = self.offers(found).first().filter(|_| entry.location.across) {
            let message = "this table is taken to run across, as each row has numbers of one size";
            let help = format!(
                "in a rule file, write {}, or for rows that are records, {}",
                as_key(&entry),
                as_key(other)
            );
            self.reader.report.add(codes::SHEET.warning(found.span, message).help(help));
        }
        self.rules.inputs = rules.inputs;
        self.rules.unread_columns.extend(rules.unread_columns);
        self.rules.workbook_parts.extend(rules.workbook_parts);
        if self.rules.entities.is_empty() {
            self.rules.entities = rules.entities;
        } else {
            self.rules.entities.append(rules.entities);
        }
        self.reader.report.extend(report.iter().cloned());
        self.reader.check_only.extend(check_only.iter().cloned());
        self.reader.remarks.push(describe(&entry));
        self.is_whole &= is_whole;
        self.entries.push(entry);
    }

    /// The alternatives that can be read.
    fn offers(&mut self, found: &Found) -> Vec<SheetEntry> {
        let trials = found.alternatives.iter().map(|proposal| self.try_out(proposal, found));
        trials.filter(Trial::is_sound).map(|trial| trial.entry).collect()
    }

    fn not_understood(&mut self, found: &Found) -> Diagnostic {
        let (offers, place) = (self.offers(found), &found.place);
        let finding = if found.has_header {
            let message = format!(
                "the table at {place} is left out, as no column is plainly its names or its levels"
            );
            codes::SHEET.warning(found.span, message)
        } else {
            codes::SHEET.note(
                found.span,
                format_args!("the numbers at {place} are left out, as they have no headings"),
            )
        };
        match offers.iter().map(as_key).join(", or ") {
            entries if entries.is_empty() => finding.help(WHAT_A_TABLE_IS),
            entries => finding.help(format_args!("to read them, write in a rule file {entries}")),
        }
    }
}

/// As `1O0` or `76 - 90`, but not `varies`, or a list such as `702;705`.
fn is_mistyped(text: &str) -> bool {
    text.contains(char::is_numeric) && !text.contains([';', '|', ',', '/'])
}

fn as_key(entry: &SheetEntry) -> String {
    format!("`sheets: [{entry}]`")
}

/// The first of the trial's errors, which stands for all.
fn unreadable(trial: &Trial, found: &Found) -> Diagnostic {
    let Some(error) = trial.errors().next() else {
        return codes::SHEET.warning(found.span, "this table is left out");
    };
    let errors = words::count(trial.report.failures(), "error");
    let message =
        format!("{}, so the table at {} is left out ({errors})", error.message, found.place);
    let warning = error.code.warning(error.span.or(found.span), message);
    warning.help(error.help.as_deref().unwrap_or(WHAT_A_TABLE_IS))
}

/// What the entry takes for the names and the levels, in one line.
fn describe(entry: &SheetEntry) -> String {
    let SheetEntry { location, naming, level, .. } = entry;
    let file = files::shown(&location.path);
    let range = (location.area != Area::ALL).then(|| location.area.to_string());
    let parts = location.tab.iter().chain(&location.at).map(|name| name.text.clone());
    let place = std::iter::once(file.to_string()).chain(parts).chain(range).join(" ");
    let line = if location.across { "column" } else { "row" };
    let mut headings = entry.columns.iter().map(|(heading, _)| heading).chain(&entry.value);
    let has_levels_along = headings.any(|heading| heading.text.contains(LEVEL));
    let mut said = vec![match naming {
        Naming::Column(name) if entry.rows == RowKind::Inputs => {
            format!("inputs named by `{name}`")
        }
        Naming::Column(name) if name.text.is_empty() => "names from the keys".into(),
        Naming::Column(name) => format!("names from `{name}`"),
        Naming::Fixed(name) => format!("one entity, `{name}`"),
    }];
    said.extend(match level {
        Some(level) if level.text.is_empty() => Some("levels from the keys".into()),
        Some(level) => Some(format!("levels from `{level}`")),
        None if entry.blocks => Some(format!("a level for each {line} of a block")),
        None if has_levels_along => Some("levels from the headings".into()),
        None => (entry.rows == RowKind::Entities).then(|| "no column of levels".into()),
    });
    said.extend(entry.first_level.map(|level| format!("only the names at level {level}")));
    said.extend(entry.stat.as_ref().map(|stat| format!("stats from `{stat}`")));
    said.extend(location.across.then(|| "a record in each column".into()));
    said.extend(
        location.comment.as_ref().map(|mark| format!("no {line} that starts with `{mark}`")),
    );
    said.extend(location.needs.as_ref().map(|heading| format!("no {line} without `{heading}`")));
    format!("{place}: {}", said.join(", "))
}
