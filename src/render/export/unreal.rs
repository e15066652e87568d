//! CSV files that Unreal Engine imports as a Curve Table or as a Data Table.

use std::io;

use indexmap::IndexSet;
use itertools::Itertools;

use super::identifiers::{Naming, own_or_snake_case};
use super::literals::needs_escape;
use super::target::{LARGEST_I64, Request, Target, accept};
use crate::analysis::export::{Column, Entity, Export};
use crate::base::number::Shortest;
use crate::base::{limits, words};
use crate::diagnostic::{Problems, Refusal};
use crate::render::delimited::{Delimiter, Rows, Text};

pub const CURVES: Target = Target {
    name: "unreal-curves",
    extension: None,
    has_inputs: false,
    has_formulas: false,
    // A curve's keys are floats of 32 bits.
    largest_whole: (1 << f32::MANTISSA_DIGITS) as f64,
    check: check_curves,
    write: write_curves,
};

pub const DATA: Target = Target {
    name: "unreal-data",
    extension: None,
    has_inputs: false,
    has_formulas: false,
    largest_whole: LARGEST_I64,
    check: accept,
    write: write_data,
};

/// Unreal's names ignore case, and it drops a row whose name it has seen.
const ROW_NAMES: Naming = Naming { spell: row_name, reserved: &[], ignores_case: true };

/// A heading is the name of a field in the game's struct.
const HEADINGS: Naming = Naming {
    spell: own_or_snake_case,
    reserved: &["Name", "Entity", "Level", "Rank", "Tags"],
    ignores_case: true,
};

fn check_curves(export: &Export, _: &Request) -> Result<(), Refusal> {
    let is_lost = |value: f64| value != 0.0 && !(value as f32).is_normal();
    let mut errors = Vec::new();
    for cell in export.first_cells(|_, value| is_lost(value)) {
        let error = cell.error("which the 32-bit floats of a Curve Table cannot hold");
        errors.push(
            error.help("use `--to unreal-data`, or leave it out with `--stat` or `--levels`"),
        );
    }
    if !errors.is_empty() {
        return Err(Refusal::Faults(errors));
    }
    let levels = all_levels(export);
    if let Some((a, b)) = levels.iter().tuple_windows().find(|&(&a, &b)| a as f32 == b as f32) {
        return Err(Refusal::wrong_call(
            format_args!("a Curve Table cannot tell level {a} from level {b}"),
            "use `--to unreal-data`",
        ));
    }
    let curves: usize = export.entities.iter().map(|entity| entity.columns.len()).sum();
    if curves * levels.len() > limits::EXPORTED_CELLS {
        return Err(Refusal::wrong_call(
            "with every level in every row, that is past the limit of cells in an export",
            "export the entities that have the same levels together, with `--entity` or `--tag`",
        ));
    }
    Ok(())
}

fn write_curves(
    out: &mut Vec<u8>,
    export: &Export,
    _: &Request,
    problems: &mut Problems,
) -> io::Result<()> {
    let levels = all_levels(export);
    let mut curves = Vec::new();
    for entity in &export.entities {
        curves.extend(entity.columns.iter().map(|column| (entity, column)));
    }
    let names = curves.iter().map(|(entity, column)| format!("{}.{}", entity.name, column.stat));
    let names = ROW_NAMES.spell_all(&names.collect_vec(), problems);
    remark_on_formulas(export.entity_names().into_iter(), problems);

    let mut rows = Rows::new(out, Delimiter::Comma);
    let mut write_row = |name: &str, numbers: &[f64]| {
        rows.text(&Text::verbatim(name))?;
        numbers.iter().try_for_each(|&number| rows.number(Some(number)))?;
        rows.end_row()
    };
    write_row("Name", &levels)?;
    let mut filled = Vec::new();
    for ((entity, column), name) in curves.into_iter().zip(names) {
        write_row(&name, &at_every_level(export, entity, column, &levels))?;
        if export.points(entity, column).count() < levels.len() {
            filled.push(name);
        }
    }
    if !filled.is_empty() {
        problems.warn(format_args!(
            "a Curve Table needs every level in every row, so a value is repeated where {} has none; \
             export such rows apart, with `--entity` or `--stat`",
            words::few(&filled)
        ));
    }
    rows.finish()
}

fn all_levels(export: &Export) -> Vec<f64> {
    export.level_lists.iter().flatten().copied().sorted_by(f64::total_cmp).dedup().collect()
}

/// Unreal reads an empty cell as 0, so a missing level gets the value below it, or else the first.
fn at_every_level(export: &Export, entity: &Entity, column: &Column, levels: &[f64]) -> Vec<f64> {
    let points = export.points(entity, column).collect_vec();
    let reached = |level: f64| points.partition_point(|&(own, _)| own <= level);
    levels.iter().map(|&level| points[reached(level).saturating_sub(1)].1).collect()
}

fn write_data(
    out: &mut Vec<u8>,
    export: &Export,
    _: &Request,
    problems: &mut Problems,
) -> io::Result<()> {
    let words = export.entities.iter().flat_map(|entity| &entity.texts);
    let texts = IndexSet::<&str>::from_iter(words.clone().map(|(name, _)| &**name));
    let stats = export.stat_names();
    let headings = HEADINGS.spell_all(&stats.iter().chain(&texts).collect_vec(), problems);
    let headings = HEADINGS.reserved.iter().copied().chain(headings.iter().map(String::as_str));
    let mut rows = Rows::new(out, Delimiter::Comma);
    rows.header(headings)?;

    let has_gap = |entity: &&Entity| {
        let cells = entity.columns.iter().flat_map(Column::values).flatten().count();
        cells < export.stats.len() * export.levels(entity).len()
    };
    if let Some(Entity { name, .. }) = export.entities.iter().find(has_gap) {
        problems.note(format_args!(
            "where an entity such as `{name}` lacks a value, the cell is empty"
        ));
    }

    let ranks = export.entities.iter().flat_map(|entity| &entity.ranks);
    let ranks = ranks.filter_map(|rank| rank.name.as_deref());
    let words = words.map(|(_, word)| &**word);
    remark_on_formulas(export.entity_names().into_iter().chain(ranks).chain(words), problems);

    let mut names = Vec::new();
    for entity in &export.entities {
        let name = |&level: &f64| format!("{}_{}", entity.name, Shortest(level));
        names.extend(export.levels(entity).iter().map(name));
    }
    let mut names = ROW_NAMES.spell_all(&names, problems).into_iter();
    for entity in &export.entities {
        let columns = stats.iter().map(|stat| entity.column(stat)).collect_vec();
        let tags = Text::verbatim(&array(&entity.tags));
        for ((row, &level), name) in export.levels(entity).iter().enumerate().zip(&mut names) {
            let rank = entity.rank_at(level).and_then(|rank| rank.name.as_deref());
            rows.text(&Text::verbatim(&name))?;
            rows.text(&Text::verbatim(&entity.name))?;
            rows.number(Some(level))?;
            rows.text(&Text::verbatim(rank.unwrap_or_default()))?;
            rows.text(&tags)?;
            for column in &columns {
                rows.number(column.and_then(|column| column.value(row)))?;
            }
            texts.iter().try_for_each(|text| rows.text(&Text::verbatim(entity.word(text))))?;
            rows.end_row()?;
        }
    }
    rows.finish()
}

/// `("forest","caves")`, as Unreal writes an array of names.
fn array(names: &[String]) -> String {
    let quote = |name: &String| format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
    if names.is_empty() {
        String::new()
    } else {
        format!("({})", names.iter().map(quote).join(","))
    }
}

/// Unreal would drop these characters.
fn row_name(name: &str) -> String {
    name.replace(|it: char| "\"',".contains(it) || it.is_whitespace() || needs_escape(it), "_")
}

/// Unreal would keep the apostrophe that makes a name text to a spreadsheet, so none is written.
fn remark_on_formulas<'a>(names: impl Iterator<Item = &'a str>, problems: &mut Problems) {
    let names = names.filter(|name| Text::is_formula(name)).unique().collect_vec();
    if !names.is_empty() {
        problems.note(format_args!(
            "a spreadsheet would take {} for a formula, so open this file only in Unreal",
            words::few(&names)
        ));
    }
}
