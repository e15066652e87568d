//! Tests that hold the generated and the mirrored files to the source.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::base::limits;
use crate::base::progress::Silent;
use crate::diagnostic::codes::{self, Example};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::Function;
use crate::files::{self, Store};
use crate::front::native::shape::{self, Attribute, Field, Item, Xml};
use crate::ir::{Engine, Keyword};
use crate::load::{self, Options};
use crate::{emit, lint};

const PREAMBLE: &str = "# Diagnostics

<!-- Generated from src/diagnostic/codes/: `LEVELMOD_BLESS=1 cargo test` writes it anew. -->

A code never changes. `check --allow CODE`, or `allow` in a rule file, leaves out its warnings and notes.
Under a game's engine, what stops that game loading is an error, and what it logs or passes over is a
warning. Each entry shows what `check` says of the first example, and then the example mended.
";

const FUNCTIONS_PREAMBLE: &str = "# Functions

<!-- Generated from src/eval/compile/functions.rs: `LEVELMOD_BLESS=1 cargo test` writes it anew. -->

These can be called in any [formula](formulas.md). An argument in `[ ]` may be left out.

| call | gives |
| --- | --- |
";

fn keep_fresh(path: &str, fresh: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("LEVELMOD_BLESS").is_some() {
        std::fs::write(&path, fresh).unwrap();
    }
    let is_fresh = std::fs::read_to_string(&path).is_ok_and(|kept| kept == fresh);
    assert!(is_fresh, "{} is stale; `LEVELMOD_BLESS=1 cargo test` rewrites it", path.display());
}

fn findings(example: &Example, file: &str, bytes: Vec<u8>) -> Vec<Diagnostic> {
    let mut store = Store::default();
    store.insert(file.as_ref(), if file.ends_with(".xlsx") { workbook(bytes) } else { bytes });
    example.beside.iter().for_each(|(name, text)| store.insert(name.as_ref(), text.as_bytes()));
    let names = example
        .beside
        .iter()
        .map(|&(name, _)| name)
        .filter(|name| !name.ends_with(".csv"))
        .chain([file]);
    let paths: Vec<PathBuf> =
        names.filter_map(|name| name.split('/').next()).map(Into::into).collect();
    let mut loaded = load::load(
        &store,
        &paths,
        Options { engine: example.engine.and_then(Engine::from_word), ..Options::default() },
    );
    loaded.report.extend(loaded.workbooks.iter().flat_map(|it| it.findings(&loaded.sources)));
    let options =
        lint::CheckOptions { is_without_game: example.is_without_game, ..Default::default() };
    crate::diagnostic::fold(lint::findings(&loaded.model, loaded.report, &options, &Silent))
}

/// The rows have `|` between their cells, and a formula may have `=>` before its result.
fn workbook(rows: Vec<u8>) -> Vec<u8> {
    let mut book = rust_xlsxwriter::Workbook::new();
    let tab = book.add_worksheet();
    for (row, line) in (0..).zip(String::from_utf8(rows).unwrap().lines()) {
        for (column, cell) in (0..).zip(line.split('|')) {
            let (text, result) = cell.split_once(" => ").unwrap_or((cell, "0"));
            let formula = rust_xlsxwriter::Formula::new(text).set_result(result);
            match text.parse::<f64>() {
                Ok(number) => tab.write(row, column, number),
                Err(_) if text.starts_with('=') => tab.write(row, column, formula),
                Err(_) => tab.write(row, column, text),
            }
            .unwrap();
        }
    }
    book.save_to_buffer().unwrap()
}

fn bad_findings(example: &Example) -> Vec<Diagnostic> {
    let encoding = if example.is_legacy { encoding_rs::WINDOWS_1252 } else { encoding_rs::UTF_8 };
    findings(example, example.file, encoding.encode(example.bad).0.into())
}

#[test]
fn each_bad_example_gives_only_its_code_and_each_good_one_nothing() {
    for code in codes::all() {
        let example = &code.example;
        let names =
            |findings: Vec<Diagnostic>| Vec::from_iter(findings.iter().map(|it| it.code.name));
        assert_eq!(names(bad_findings(example)), [code.name]);
        assert_eq!(
            names(findings(
                example,
                example.good_file.unwrap_or(example.file),
                example.good.into()
            )),
            [""; 0],
            "{}",
            code.name
        );
    }
}

#[test]
fn each_error_and_warning_has_advice_and_each_safe_fix_mends_its_example() {
    for code in codes::all() {
        let (example, finding) = (&code.example, bad_findings(&code.example).remove(0));
        assert!(finding.help.is_some() || finding.severity == Severity::Note, "{}", code.name);
        let Some(mut fix) = finding.fix.filter(|fix| fix.safe) else { continue };
        let mut text = example.bad.to_owned();
        fix.edits.sort();
        fix.edits
            .iter()
            .rev()
            .for_each(|(span, replacement)| text.replace_range(span.range(), replacement));
        assert!(findings(example, example.file, text.into()).is_empty(), "{}", code.name);
    }
}

#[test]
fn the_manual_of_diagnostics_is_fresh() {
    let mut page = PREAMBLE.to_owned();
    for (title, codes) in codes::CHAPTERS {
        write!(page, "\n## {title}\n").unwrap();
        for codes::Code { name, about, example } in codes {
            let Diagnostic { severity, message, .. } = bad_findings(example).remove(0);
            let language = files::extension(example.file.as_ref());
            let language = if ["ron", "xml", "csv", "toml"].contains(&&*language) {
                &language
            } else {
                "json"
            };
            let beside = crate::base::words::list(example.beside.iter().map(|(name, _)| name));
            let setting = [
                example.is_legacy.then(|| ", saved as Windows-1252".into()),
                (!beside.is_empty()).then(|| format!(", beside {beside}")),
                example.engine.map(|engine| format!(", with `--engine {engine}`")),
            ];
            let (file, setting) = (example.file, String::from_iter(setting.into_iter().flatten()));
            write!(page, "\n### {name}\n\n{about}\n\n`{file}`{setting}:\n\n```{language}\n{}\n```\n\n> {severity}: {message}\n\n", example.bad).unwrap();
            match example.good_file {
                _ if example.is_legacy => page += "The same file is sound in UTF-8.\n",
                Some(name) => writeln!(page, "The same file is sound as `{name}`.").unwrap(),
                None => writeln!(page, "```{language}\n{}\n```", example.good).unwrap(),
            }
        }
    }
    keep_fresh("docs/diagnostics.md", &page);
}

#[test]
fn the_manual_of_functions_is_fresh() {
    let mut page = FUNCTIONS_PREAMBLE.to_owned();
    for Function { name, parameters, manual, .. } in Function::all() {
        writeln!(page, "| `{name}({parameters})` | {manual} |").unwrap();
    }
    keep_fresh("docs/functions.md", &page);
}

#[test]
fn the_schema_of_rule_files_is_fresh() {
    keep_fresh("schemas/rules.xsd", &emit::xsd::rules());
}

/// `<input name value>` for an element, and `levels=` for an attribute.
fn xml_of(field: &Field) -> String {
    let attributes = |item: &Item| match *item {
        Item::OneOf([first, ..]) => vec![first.name],
        Item::Tuple(all) => all.iter().map(|it| it.name).collect(),
        _ => Vec::new(),
    };
    let (element, attributes) = match &field.xml {
        Xml::Attribute(Attribute { name, .. }) | Xml::Names(name) => return format!("`{name}=`"),
        Xml::Record(element, _) => (element, Vec::new()),
        Xml::List(element, item) => (element, attributes(item)),
        Xml::Map(element, key, item) => (element, [vec![*key], attributes(item)].concat()),
    };
    format!("`<{}>`", [vec![*element], attributes].concat().join(" "))
}

#[test]
fn each_table_of_keys_has_their_spelling_in_xml() {
    use shape::*;
    const TABLES: Shape = Shape { fields: &[GRID.fields[2], LOOKUP.fields[1]], ..GRID };
    let pages: [(_, &[&Shape]); 6] = [
        ("rules", &[&RULES, &ENTITY, &STAT, &MODIFIER]),
        ("effects", &[&EFFECT]),
        ("expectations", &[&EXPECTATION]),
        ("matchups", &[&ROLE]),
        ("sheets", &[&SHEET]),
        ("texts", &[&TABLES]),
    ];
    for (page, shapes) in pages {
        let path = format!("{}/docs/{page}.md", env!("CARGO_MANIFEST_DIR"));
        let (mut shapes, mut shape, mut fresh) = (shapes.iter(), None, String::new());
        for line in std::fs::read_to_string(&path).unwrap().lines() {
            match shape.filter(|_| line.starts_with("| `")) {
                Some::<&&Shape>(shape) => {
                    let keys = line.split(" | ").next().unwrap().split('`').skip(1).step_by(2);
                    let spelt =
                        Vec::from_iter(keys.map(|key| xml_of(shape.field(key).expect(key))));
                    let (others, _) = line.trim_end_matches('|').rsplit_once('|').unwrap();
                    writeln!(fresh, "{others}| {} |", spelt.join(", ")).unwrap();
                }
                None => writeln!(fresh, "{line}").unwrap(),
            }
            if line.ends_with("in XML |") || line.is_empty() {
                shape = line.ends_with('|').then(|| shapes.next().unwrap());
            }
        }
        keep_fresh(&path, &fresh);
    }
}

#[test]
fn the_manual_has_the_limits_of_the_source() {
    let page = include_str!("../docs/limits.md").replace(',', "");
    let limits = [
        ("bytes in a file", limits::FILE_BYTES),
        ("bytes in all text files", limits::TOTAL_BYTES as u64),
        ("bytes in those that", limits::TOTAL_RULE_BYTES as u64),
        ("cells in all sheets", limits::TOTAL_SHEET_CELLS as u64),
        ("values in a JSON", limits::NODES as u64),
        ("cells in a CSV file", limits::SHEET_CELLS as u64),
        ("bytes of text in those tabs", limits::SHEET_TEXT as u64),
        ("nested brackets", limits::NESTING as u64),
        ("attributes on one", limits::ATTRIBUTES as u64),
        ("links in a chain", limits::CHAIN as u64),
        ("depth of a formula", limits::FORMULA_DEPTH as u64),
        ("that depth", limits::READ_DEPTH as u64),
        ("operations in an entity", limits::OPERATIONS as u64),
        ("operations in the formulas", limits::CELL_OPERATIONS as u64),
        ("those operations", limits::STEPS as u64),
        ("levels of an entity", limits::LEVELS as u64),
        ("entities and variants", limits::ENTITIES as u64),
        ("cells of an entity", limits::ENTITY_CELLS as u64),
        ("cells in a table", limits::HELD_CELLS as u64),
        ("cells in an export", limits::EXPORTED_CELLS as u64),
        ("cells in CSV", limits::CELLS as u64),
        ("bytes of names", limits::HELD_TEXT as u64),
        ("bytes in a changelog", limits::CHANGELOG_BYTES as u64),
        ("bytes in a request", limits::REQUEST_BYTES as u64),
        ("rolls of an entity", limits::ROLLS),
        ("entries in a pak", limits::PAK_ENTRIES),
        ("bytes in a pak's index", limits::PAK_INDEX_BYTES),
        ("entities that are listed", limits::OFFENDERS as u64),
        ("diagnostics of one code", limits::DIAGNOSTICS as u64),
        ("bytes of findings", limits::FINDING_BYTES as u64),
        ("cells that `check`", limits::CELLS as u64),
    ];
    for (what, limit) in limits {
        assert!(
            page.lines().any(|row| row.starts_with(&format!("| {what}"))
                && row.ends_with(&format!("| {limit} |"))),
            "{what}"
        );
    }
}
