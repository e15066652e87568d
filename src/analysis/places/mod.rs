//! What a name in `--set`, `--vary` or `--for` stands for: an input or a base, a number by where it
//! is written, or the numbers that a game's files have under a key.

mod text;

use std::collections::HashSet;

use itertools::Itertools;

use super::{Location, Project, cell_formulas};
use crate::base::{number, words};
use crate::diagnostic::cells::{Address, Sheet};
use crate::diagnostic::{Diagnostic, FileId, Name, Sources, Span, codes};
use crate::eval::{self, DefinitionId, GivenKind, Member, Number, Target, With, Written};
use crate::files;
use crate::front::native::is_rule_file;
use crate::front::tables::Area;

/// How many of the numbers that a name may mean are listed.
pub const MOST_LISTED: usize = 8;

type Found<T> = Result<T, Box<Diagnostic>>;

pub enum Meant {
    Target(Target),
    /// Numbers that no program reads as they are, such as a last level or the kills for a rank.
    /// Only reading the files again can change those.
    Texts(Vec<Span>),
}

/// The definitions whose keys a name can be. `None` stands for all.
pub type Holders = Option<HashSet<DefinitionId>>;

pub fn holders(project: &Project, members: impl Iterator<Item = Member>, with: &[With]) -> Holders {
    let model = project.model();
    let worn = with
        .iter()
        .filter_map(|with| eval::linked(model, &Name::new(&with.name, Span::NOWHERE)).ok());
    let names =
        HashSet::<_>::from_iter(members.chain(worn).flat_map(|it| model.definitions_in(it)));
    Some(model.definition_ids().filter(|&it| names.contains(model.definition_name(it))).collect())
}

/// What can be given another value without reading the files again. A key may stand for several
/// numbers of one entity.
pub fn target(project: &Project, name: &str, holders: &dyn Fn() -> Holders) -> Found<Target> {
    match find(project, name, holders)? {
        Meant::Target(target) => Ok(target),
        Meant::Texts(_) => {
            let message =
                format!("nothing is computed with `{name}`: it shapes the rules, or is not read");
            let help =
                format!("try its values one by one with `{}`, or edit the file", project.terms.set);
            Err(codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help).into())
        }
    }
}

/// As [`target`], for a value that is simply given, so that no goal can tell which number is meant.
pub fn only_target(project: &Project, name: &str, holders: &dyn Fn() -> Holders) -> Found<Target> {
    let target = target(project, name, holders)?;
    let written = target.written.iter().filter(|it| it.is_part).unique_by(|it| it.span);
    // An entity and its effect are one holder to a user, who meant the key of only one of them.
    let is_effect = |it: &&Written| matches!(it.holder, Some(DefinitionId::Effect(_)));
    let is_mixed = !written.clone().map(|it| is_effect(&it)).all_equal();
    let twice = written.clone().duplicates_by(|it| it.holder).next().map(|it| it.holder);
    if is_mixed || twice.is_some() {
        let meant = written.filter(|it| is_mixed || Some(it.holder) == twice);
        return Err(several(project, name, &Vec::from_iter(meant.map(|it| it.span))));
    }
    Ok(target)
}

pub fn find(project: &Project, name: &str, holders: &dyn Fn() -> Holders) -> Found<Meant> {
    let named = eval::find_target(project.model(), name);
    if named.is_err()
        && let Some(place) = Place::parse(name)
    {
        return place.find(project, name);
    }
    match named {
        // Where a generated weapon has a range, its key is an input, and the other weapons' is none.
        Ok(mut target) if target.given.kind == GivenKind::Input => {
            if let Some(Meant::Target(by_key)) = by_key(project, name, holders) {
                target.written.extend(by_key.written.into_iter().filter(|it| it.is_part));
                target.written = target.written.into_iter().unique_by(|it| it.place).collect();
            }
            Ok(Meant::Target(target))
        }
        Ok(target) => Ok(Meant::Target(target)),
        Err(error) => match by_key(project, name, holders).ok_or(error)? {
            Meant::Texts(spans) if !spans.iter().map(|span| span.file).all_unique() => {
                Err(several(project, name, &spans))
            }
            meant => Ok(meant),
        },
    }
}

/// Whether the name says where a number is written.
pub fn is_place(name: &str) -> bool {
    Place::parse(name).is_some()
}

/// Whether it names a line, where a `%` is no part of the number.
pub fn is_line(name: &str) -> bool {
    matches!(Place::parse(name), Some(Place::Line { .. }))
}

/// Whether a file has just that number there. A game's default has the span of whatever stands near
/// it, and so has a number that a front end has worked out of several.
pub fn has_digits(sources: &Sources, written: &Written) -> bool {
    let (Some(value), text) = (written.number, sources.text(written.span)) else { return false };
    if let eval::Place::Cell(..) = written.place {
        return true;
    }
    if sources.sheet(written.span.file).is_some() {
        return text.contains(|it: char| it.is_ascii_digit());
    }
    let digits = text.trim_matches(['"', '\'', ' ', '(', ')', '%', '+']).replace(['_', ' '], "");
    // Starbound's grids are in single precision, and GAE's in 64ths.
    let is_table = written.is_part && written.holder.is_none();
    let is_it = |typed: f64| typed == value || is_table;
    number::parse(&digits).map_or(
        !written.is_part && digits.starts_with(|it: char| it.is_ascii_digit() || it == '-'),
        is_it,
    )
}

/// The name of what is written at the span, as [`find`] takes it.
pub fn name_of(span: Span, sources: &Sources) -> Option<String> {
    let Location { file, line, column, cell, .. } = Location::of(span, sources)?;
    let Some((cell, (sheet, at))) = cell.zip(sources.cell(span).filter(|it| has_addresses(it.0)))
    else {
        return Some(format!("{file}:{line}:{column}"));
    };
    let whole = sheet.row(at.row).cell(at.column).span;
    if span == whole {
        return Some(format!("{file}:{cell}"));
    }
    let before = text::numbers(sheet.text, whole.range()).into_iter();
    let before = before.filter(|it| it.end <= span.range().start).count();
    Some(format!("{file}:{cell}#{}", before + 1))
}

/// "`baseDps` in gun.dps", or "4 in hero.hp" where it has no key of its own.
pub fn label(number: &Number, project: &Project) -> String {
    let Number { written, part_of } = number;
    let owner = written.holder.map(|holder| project.model().definition_name(holder));
    let whole = owner.into_iter().chain([*part_of]).join(".");
    if !written.is_part {
        return whole;
    }
    let key = is_games(project.sources(), written.span.file)
        .then(|| key_of(written.span, project.sources()));
    let digits = number::Shortest(written.number.unwrap_or_default()).to_string();
    format!("{} in {whole}", key.flatten().filter(|key| key != part_of).unwrap_or(&digits))
}

/// The records of a data file are cells too, but a person knows them by their lines.
fn has_addresses(sheet: Sheet) -> bool {
    sheet.cells.tab.is_some() || sheet.cells.delimiter.is_some()
}

enum Place<'a> {
    Line {
        file: &'a str,
        line: usize,
        column: Option<usize>,
    },
    /// `number` counts those of a formula in the cell, from 1.
    Cell {
        file: Option<&'a str>,
        tab: Option<&'a str>,
        at: Address,
        number: Option<usize>,
    },
}

impl<'a> Place<'a> {
    fn parse(name: &'a str) -> Option<Self> {
        let counted = |text: &'a str, mark| {
            let (rest, digits) = text.rsplit_once(mark)?;
            Some((rest, digits.parse::<usize>().ok()?))
        };
        if let Some((rest, last)) = counted(name, ':') {
            return Some(match counted(rest, ':') {
                Some((file, line)) => Self::Line { file, line, column: Some(last) },
                None => Self::Line { file: rest, line: last, column: None },
            });
        }
        let (name, number) = counted(name, '#').map_or((name, None), |(rest, it)| (rest, Some(it)));
        let (rest, cell) = name.rsplit_once(['!', ':'])?;
        let at = Area::cell(cell)?;
        if name[rest.len()..].starts_with(':') {
            return Some(Self::Cell { file: Some(rest), tab: None, at, number });
        }
        let (file, tab) =
            rest.rsplit_once(':').map_or((None, rest), |(file, tab)| (Some(file), tab));
        Some(Self::Cell { file, tab: Some(tab.trim_matches('\'')), at, number })
    }

    fn find(&self, project: &Project, name: &str) -> Found<Meant> {
        let sources = project.sources();
        let (area, in_text) = self.area(sources)?;
        let is_here = |it: &Written| area.contains(it.span) && has_digits(sources, it);
        let numbers = eval::numbers_where(project.model(), is_here);
        if numbers.is_empty()
            && let Some(constant) = cell_formulas::constant_at(project, area)
        {
            let numbers = constant.written.iter().map(|&written| Number { written, part_of: "" });
            let numbers = Vec::from_iter(numbers);
            return Ok(Meant::Target(Target::of_numbers(project.model(), name.into(), &numbers)));
        }
        let mut spans = Vec::from_iter(numbers.iter().map(|it| it.written.span).unique());
        let is_other = |span: &Span| !spans.iter().any(|known| text::overlap(*known, *span));
        spans.extend(Vec::from_iter(in_text.into_iter().filter(is_other)));
        spans.sort();
        let all = spans.clone();
        match *self {
            Self::Line { column: Some(column), .. } => spans.retain(|&span| {
                let first = sources.position(span).map_or(0, |(.., first)| first);
                (first..first + sources.text(span).chars().count()).contains(&column)
            }),
            Self::Cell { number: Some(number), .. } => {
                spans = Vec::from_iter(
                    number.checked_sub(1).and_then(|index| spans.get(index).copied()),
                )
            }
            // A value for the cell takes the place of all its formula.
            Self::Cell { .. } if !spans.is_empty() && spans != [area] => {
                return Ok(Meant::Texts(vec![area]));
            }
            _ => {}
        }
        match spans[..] {
            [span] => {
                let numbers =
                    Vec::from_iter(numbers.into_iter().filter(|it| it.written.span == span));
                let target = Target::of_numbers(project.model(), name.into(), &numbers);
                Ok(if numbers.is_empty() { Meant::Texts(spans) } else { Meant::Target(target) })
            }
            [] => {
                let help = match sources.text(area).trim() {
                    "" => "it is empty".into(),
                    text if all.is_empty() => format!("it has `{}`", words::shorten(text, 60)),
                    _ => format!("name one of these: {}", listed(&all, sources)),
                };
                Err(unknown(format!("there is no number at `{name}`"), help))
            }
            _ => Err(several(project, name, &spans)),
        }
    }

    /// The line or the cell, and all that looks like a number in it.
    fn area(&self, sources: &Sources) -> Found<(Span, Vec<Span>)> {
        let (file, range) = match *self {
            Self::Line { file: name, line, .. } => {
                let file = files_named(name, sources)?[0];
                let range = line
                    .checked_sub(1)
                    .and_then(|index| text::lines(&sources[file].text).nth(index))
                    .ok_or_else(|| {
                        unknown(format!("`{name}` has no line {line}"), "lines count from 1".into())
                    })?;
                (file, range)
            }
            Self::Cell { file, tab, at, .. } => {
                let sheet = sheet_named(file, tab, sources)?;
                let cell = sheet.row(at.row).cell(at.column);
                if cell.text.is_empty() {
                    return Ok((cell.span, Vec::new()));
                }
                (sheet.file, cell.span.range())
            }
        };
        let numbers = text::numbers(&sources[file].text, range.clone());
        Ok((file.span(range), numbers.into_iter().map(|range| file.span(range)).collect()))
    }
}

/// The file of that path, or the only one whose path ends so. A workbook gives each of its tabs.
fn files_named(name: &str, sources: &Sources) -> Found<Vec<FileId>> {
    let wanted = files::tidy(name.as_ref());
    let read =
        || sources.ids().filter(|&it| !sources[it].text.is_empty() || sources[it].cells.is_some());
    let path = |file: FileId| files::tidy(sources[file].name.as_ref());
    let mut found =
        Vec::from_iter(read().filter(|&it| files::absolute(&path(it)) == files::absolute(&wanted)));
    if found.is_empty() {
        found.extend(read().filter(|&file| path(file).ends_with(&wanted)));
    }
    let names = Vec::from_iter(found.iter().map(|&file| &*sources[file].name).unique());
    match names[..] {
        [_] => Ok(found),
        [] => {
            let help = words::suggest(name, sources.iter().map(|source| &*source.name).unique());
            Err(unknown(format!("no file `{name}` was read"), help))
        }
        _ => Err(unknown(
            format!("several files are called `{name}`"),
            format!("name one of {}", words::list(names)),
        )),
    }
}

fn sheet_named<'s>(
    file: Option<&str>,
    tab: Option<&str>,
    sources: &'s Sources,
) -> Found<Sheet<'s>> {
    let files = file.map_or_else(|| Ok(sources.ids().collect()), |it| files_named(it, sources))?;
    let sheets = files.into_iter().filter_map(|file| sources.sheet(file));
    let sheets = Vec::from_iter(sheets.filter(|&sheet| has_addresses(sheet)));
    let is_it = |sheet: &&Sheet| {
        tab.is_none_or(|tab| {
            sheet.cells.tab.as_ref().is_some_and(|it| it.to_lowercase() == tab.to_lowercase())
        })
    };
    let full_name =
        |sheet: &Sheet| [&sources[sheet.file].name].into_iter().chain(&sheet.cells.tab).join(":");
    let found = Vec::from_iter(sheets.iter().filter(is_it).unique_by(|it| full_name(it)));
    match (&found[..], tab) {
        ([sheet], _) => Ok(**sheet),
        ([], Some(tab)) => {
            let tabs = sheets.iter().filter_map(|sheet| sheet.cells.tab.as_deref());
            Err(unknown(format!("no tab `{tab}` was read"), words::suggest(tab, tabs)))
        }
        ([], None) => {
            Err(unknown("that file has no cells".into(), "name a line, as in `FILE:12`".into()))
        }
        _ => {
            let help = format!(
                "put one of these before its `!`: {}",
                words::list(found.into_iter().map(full_name))
            );
            Err(unknown("that cell is in several tabs".into(), help))
        }
    }
}

/// `baseDps`, or `gun.baseDps`.
fn by_key(project: &Project, name: &str, holders: &dyn Fn() -> Holders) -> Option<Meant> {
    let (model, sources) = (project.model(), project.sources());
    let (owner, key) =
        name.rsplit_once('.').map_or((None, name), |(owner, key)| (Some(owner), key));
    let has_key = |&file: &FileId| sources[file].text.contains(key) && is_games(sources, file);
    let files = HashSet::<_>::from_iter(sources.ids().filter(has_key));
    if files.is_empty() {
        return None;
    }
    let holders = match owner {
        Some(owner) => {
            self::holders(project, [Member::Entity(eval::find(model, owner)?)].into_iter(), &[])
        }
        None => holders(),
    };
    let is_selected = |holder| holders.as_ref().is_none_or(|holders| holders.contains(&holder));
    let numbers = eval::numbers_where(model, |it| {
        files.contains(&it.span.file)
            && it.holder.is_some_and(is_selected)
            && key_of(it.span, sources) == Some(key)
            && has_digits(sources, it)
    });
    if !numbers.is_empty() {
        return Some(Meant::Target(Target {
            specificity: usize::from(owner.is_some()),
            ..Target::of_numbers(model, name.into(), &numbers)
        }));
    }
    let own = model
        .definition_ids()
        .filter(|&it| is_selected(it))
        .map(|it| model.definition_span(it).file);
    let mut spans = Vec::new();
    for file in own.unique().filter(|file| files.contains(file)) {
        let text = &sources[file].text;
        let numbers = text::lines(text).flat_map(|line| text::numbers(text, line));
        spans
            .extend(numbers.map(|it| file.span(it)).filter(|&it| key_of(it, sources) == Some(key)));
    }
    for patch in &model.rules.overrides {
        spans.iter_mut().filter(|span| **span == patch.old).for_each(|span| *span = patch.new);
    }
    (!spans.is_empty()).then_some(Meant::Texts(spans))
}

/// A rule file and a sheet name their own numbers, as inputs and stats.
fn is_games(sources: &Sources, file: FileId) -> bool {
    sources.get(file).is_some_and(|source| source.cells.is_none() && !is_rule_file(&source.text))
}

fn key_of(span: Span, sources: &Sources) -> Option<&str> {
    let (text, start) = (&sources.get(span.file)?.text, span.range().start);
    match text::key_before(text, start)? {
        // That says nothing: Glest's numbers are some element's `value`, and so are a patch's.
        "value" => text::patched_key(text, start),
        key => Some(key),
    }
}

fn several(project: &Project, name: &str, spans: &[Span]) -> Box<Diagnostic> {
    let help = format!("name one of them: {}", listed(spans, project.sources()));
    unknown(format!("`{name}` may be any of {} numbers", spans.len()), help)
}

/// "`a.ron:4:9` is 3.5, …"
fn listed(spans: &[Span], sources: &Sources) -> String {
    let tell = |&span: &Span| {
        format!(
            "`{}` is {}",
            name_of(span, sources).unwrap_or_default(),
            sources.text(span).trim_matches('"')
        )
    };
    let rest =
        spans.len().checked_sub(MOST_LISTED + 1).map(|rest| format!("and {} more", rest + 1));
    spans.iter().take(MOST_LISTED).map(tell).chain(rest).join(", ")
}

fn unknown(message: String, help: String) -> Box<Diagnostic> {
    codes::UNKNOWN_NAME.error(Span::NOWHERE, message).help(help).into()
}
