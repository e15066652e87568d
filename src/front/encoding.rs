//! The faults of a file that is not in the encoding that it is read in.
//!
//! Only what is read counts, so a comment or a column of notes may hold any bytes.

use std::char::REPLACEMENT_CHARACTER;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use itertools::{Itertools, iproduct};

use crate::base::encoding;
use crate::diagnostic::{Diagnostic, FileId, Report, Source, Sources, Span, codes};
use crate::ir::{Callee, Expr, ExprKind, Group, Keys, LookupValue, Named, RuleSet};
use crate::syntax::{Node, decode, range_in};

/// The fault of a name or a value that is read at `span`, if its bytes are misread.
pub fn fault_at(span: Span, sources: &Sources) -> Option<Diagnostic> {
    let source = sources.get(span.file)?;
    let span = first_in(span, sources, misread_characters(source)?)?;
    let name = source.encoding.name();
    let remedy = match &source.cells {
        _ if source.text.starts_with('\u{feff}') => "type this anew",
        _ if decode::declared_label(&source.text).is_some() => "correct its XML declaration",
        Some(_) => "name its encoding with `--encoding`, or with its entry's key `encoding`",
        None => "name its encoding with `--encoding`",
    };
    let fault = if source.has_undecodable_bytes {
        codes::ENCODING
            .error(span, format_args!("this has bytes that are not {name}"))
            .help(format_args!("save the file as UTF-8, or {remedy}; {}", encoding::USUAL_LABELS))
    } else {
        codes::ENCODING
            .warning(span, format_args!("this file is read as {name}, but looks like UTF-8"))
            .help(format_args!("if it is UTF-8, give it a byte-order mark, or {remedy}"))
    };
    Some(fault.caused_by(format_args!("the encoding of {:?}", span.file)))
}

/// Tells the characters of the text that may not be what the bytes mean. `None` if all are right.
fn misread_characters(source: &Source) -> Option<fn(char) -> bool> {
    if source.has_undecodable_bytes {
        return Some(|it| it == REPLACEMENT_CHARACTER);
    }
    // Other encodings are hardly ever valid UTF-8 by chance.
    let bytes = source.bytes();
    let is_utf8 = source.encoding != UTF_8 && !bytes.is_ascii() && str::from_utf8(bytes).is_ok();
    (is_utf8 && !is_utf16(source)).then_some(|it| !it.is_ascii())
}

pub fn may_be_misread(source: &Source) -> bool {
    misread_characters(source).is_some()
}

pub fn is_utf16(source: &Source) -> bool {
    source.encoding == UTF_16LE || source.encoding == UTF_16BE
}

/// Checks every key and text of a file that is read whole.
pub fn check_tree(root: &Node, sources: &Sources, report: &mut Report) {
    if !sources.get(root.span.file).is_some_and(may_be_misread) {
        return;
    }
    let mut waiting = vec![root];
    while let Some(node) = waiting.pop() {
        let keys =
            node.as_object().unwrap_or_default().iter().map(|it| (&*it.key.text, it.key.span));
        for (text, span) in keys.chain(node.as_text().map(|text| (text, node.span))) {
            if !text.is_ascii() {
                report.extend(fault_at(span, sources));
            }
        }
        waiting.extend(node.children());
    }
}

/// Checks what was read of any format, once everything is loaded. A name has reached the rules, and
/// anything else has caused an error, which is then put down to the encoding.
pub fn check_loaded(rules: &RuleSet, sources: &Sources, report: &mut Report) {
    let suspects = Vec::from_iter(sources.ids().filter(|&file| may_be_misread(&sources[file])));
    if suspects.is_empty() {
        return;
    }
    for finding in std::mem::take(report).iter() {
        let is_on_one_line = !sources.text(finding.span).contains('\n');
        let is_own = *finding.code == codes::ENCODING;
        let cause = (finding.is_error() && is_on_one_line && !is_own)
            .then(|| fault_at(finding.span, sources))
            .flatten();
        if !cause.as_ref().is_some_and(Diagnostic::is_error) {
            report.add(finding.clone());
        }
        report.extend(cause.or_else(|| unfound_table(finding, sources)));
    }
    for (text, span) in names(rules).into_iter().unique() {
        if text.contains(REPLACEMENT_CHARACTER) {
            report.extend(fault_at(span, sources).or_else(|| search_for(text, &suspects, sources)));
        } else if !text.is_ascii() || sources.cell(span).is_some() {
            // A name that is made of a cell has lost all but its letters and digits.
            report.extend(fault_at(span, sources));
        }
    }
}

/// The fault of a name whose location is not kept, as a tag's is not. A pattern may have built it
/// around a cell, so less and less of it is looked for.
fn search_for(name: &str, files: &[FileId], sources: &Sources) -> Option<Diagnostic> {
    let word = name.split(' ').find(|word| word.contains(REPLACEMENT_CHARACTER))?;
    iproduct!([name, word, "\u{fffd}"], files).find_map(|(piece, &file)| {
        let start = sources[file].text.find(piece)?;
        fault_at(file.span(start..start + piece.len()), sources)
    })
}

/// Where a sheet's table is not found, its headings may be what is misread.
fn unfound_table(finding: &Diagnostic, sources: &Sources) -> Option<Diagnostic> {
    if !finding.is_error() || ![&codes::SHEET, &codes::CSV].contains(&finding.code) {
        return None;
    }
    let spans = finding.labels.iter().map(|label| label.span).chain([finding.span]);
    let mut sheets = spans.filter_map(|span| sources.sheet(span.file));
    let sheet = sheets.find(|sheet| sheet.cells.headers.is_empty())?;
    fault_at(sheet.file.span(0..sheet.text.len()), sources)
}

/// The names that the rules define or use, each with its location if that is known.
fn names<'r>(rules: &'r RuleSet) -> Vec<(&'r str, Span)> {
    fn defined<T>(named: &Named<T>) -> impl Iterator<Item = (&str, Span)> {
        named.iter().map(|(name, definition)| (&**name, definition.span))
    }
    let read = |inputs: &'r Named<Expr>| inputs.iter().filter(|(_, it)| !rules.is_private(it.span));
    let mut names = Vec::from_iter(defined(&rules.inputs));
    names.extend(defined(&rules.curves).chain(defined(&rules.grids)));
    names.extend(defined(&rules.lookups));
    names.extend(defined(&rules.entities).chain(defined(&rules.effects)));
    let (mut used, mut unplaced, mut groups) = (Vec::new(), Vec::new(), Vec::<&Group>::new());
    for entity in rules.entities.values().map(|it| &it.item) {
        names.extend(defined(&entity.stats));
        used.extend(&entity.extends);
        unplaced.extend(read(&entity.inputs).map(|(name, _)| name).chain(&entity.tags));
        unplaced.extend(entity.level_tags.iter().flat_map(|(_, tags)| tags));
        groups.extend(&entity.groups);
    }
    for effect in rules.effects.values().map(|it| &it.item) {
        used.extend(effect.extends.iter().chain(&effect.of));
        unplaced.extend(read(&effect.inputs).map(|(name, _)| name).chain(&effect.labels));
        for case in &effect.cases {
            used.extend(case.to.iter().flatten().chain(&case.tags));
            groups.extend(&case.groups);
        }
    }
    for group in groups {
        unplaced.extend(&group.name);
        used.extend(group.modifiers.iter().map(|modifier| &modifier.stat));
    }
    used.extend(
        rules.grids.values().flat_map(|it| &it.item).flat_map(|it| &it.keys).flat_map(Keys::iter),
    );
    used.extend(rules.lookups.values().flat_map(|it| &it.item).flat_map(|it| it.keys.iter()));
    names.extend(used.into_iter().map(|name| (&*name.text, name.span)));
    names.extend(unplaced.into_iter().map(|name| (&**name, Span::NOWHERE)));
    for lookup in rules.lookups.values().flat_map(|it| &it.item) {
        for (_, value, span) in &lookup.entries {
            if let LookupValue::Json(text) = value {
                names.push((text, *span));
            }
        }
    }
    let mut formulas = Vec::from_iter(rules.formulas().filter(|it| !rules.is_private(it.span)));
    while let Some(formula @ Expr { kind, span }) = formulas.pop() {
        if let ExprKind::Name(name)
        | ExprKind::Quoted(name)
        | ExprKind::Call(Callee::Named(name), _) = kind
        {
            names.push((name, *span));
        }
        formulas.extend(formula.operands());
    }
    names
}

/// The fault of a file that is not UTF-8, for a game that reads nothing else, even in a comment.
pub fn not_utf8(file: FileId, game: &str, sources: &Sources) -> Option<Diagnostic> {
    let source = &sources[file];
    let whole = file.span(0..source.text.len());
    let span = if is_utf16(source) {
        file.start()
    } else if str::from_utf8(source.bytes()).is_ok() {
        return None;
    } else if source.encoding == UTF_8 {
        first_in(whole, sources, |it| it == REPLACEMENT_CHARACTER)?
    } else {
        first_in(whole, sources, |it| !it.is_ascii())?
    };
    let message = format!("this file is not in UTF-8, and {game} reads nothing else");
    Some(codes::ENCODING.recoverable(span, message).help("save it as UTF-8"))
}

/// The fault of an XML declaration that names no encoding. The file is read as if it had none.
pub fn unknown_declaration(source: &Source, file: FileId) -> Option<Diagnostic> {
    let label = decode::declared_label(&source.text).filter(|_| !is_utf16(source))?;
    let message = encoding::for_label(label).err()?;
    let fault = codes::ENCODING.recoverable(file.span(range_in(&source.text, label)), message);
    Some(fault.help("save the file as UTF-8, and declare `encoding=\"UTF-8\"`"))
}

fn first_in(span: Span, sources: &Sources, is_wanted: fn(char) -> bool) -> Option<Span> {
    let (at, character) = sources.text(span).match_indices(is_wanted).next()?;
    let start = span.range().start + at;
    Some(span.file.span(start..start + character.len()))
}
