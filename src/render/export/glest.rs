//! A `<levels>` block, with a level for each of an entity's ranks.
//!
//! A gain is written as a static, which GAE adds as it stands. What the game would make of the block
//! is not predicted: it is read back under the game's engine, and compared.

use std::fmt::Write as _;
use std::io::{self, Write};

use indexmap::IndexMap;
use itertools::Itertools;
use quick_xml::escape::escape;

use super::literals::one_line;
use super::target::{LARGEST_I64, Request, Target};
use crate::analysis::Origin;
use crate::analysis::export::{Cell, Column, Entity, Export};
use crate::analysis::select::{Query, Selection};
use crate::analysis::table;
use crate::base::number::{self, Shortest};
use crate::base::words;
use crate::diagnostic::{Diagnostic, Problems, Refusal, Severity, codes};
use crate::front::glest::{game_spelling, stat_meant};
use crate::ir::Engine;

pub const TARGET: Target = Target {
    name: "glest",
    extension: Some("xml"),
    has_inputs: false,
    has_formulas: false,
    largest_whole: LARGEST_I64,
    check,
    write,
};

/// An entity as Glest has a unit.
struct Unit<'a> {
    export: &'a Export,
    entity: &'a Entity,
    /// Each of its stats, with Glest's name for it.
    stats: Vec<(&'static str, &'a Column)>,
    /// The index among its levels at which each of Glest's levels starts, with the unit as it is built.
    starts: Vec<usize>,
    engine: Engine,
}

impl<'a> Unit<'a> {
    fn of(export: &'a Export, request: &Request) -> Result<Self, Refusal> {
        let [entity] = &export.entities[..] else {
            let help = format!("choose from {}", words::list(export.entity_names()));
            return Err(Refusal::wrong_call(
                "a `<levels>` block is for one entity; name it with `--entity`",
                help,
            ));
        };
        let mut stats = Vec::new();
        for column in &entity.columns {
            let Some(stat) = stat_meant(&column.stat) else {
                let error = codes::UNKNOWN_NAME
                    .error(column.span, format_args!("Glest has no stat `{}`", column.stat));
                let help =
                    "give it the game's name, such as `max-hp`, or select the others with `--stat`";
                return Err(Refusal::Faults(vec![error.help(help)]));
            };
            stats.push((stat, column));
        }
        let levels = export.levels(entity);
        let rank = |row: usize| entity.rank_at(levels[row]);
        let is_start =
            |&row: &usize| row == 0 || rank(row).is_some_and(|it| it.first > levels[row - 1]);
        let starts = Vec::from_iter((0..levels.len()).filter(is_start));
        for &row in &starts {
            let level = Shortest(levels[row]);
            let (fault, help) = match rank(row).map(|rank| (&rank.name, rank.kills)) {
                Some((_, Some(_))) if row == 0 => (
                    "is its first, but takes kills",
                    "start with a level for the unit as it is built",
                ),
                Some((None, _) | (_, None)) if row > 0 => (
                    "starts a rank that lacks a name or kills",
                    "give its modifier both `name` and `kills`",
                ),
                _ => continue,
            };
            return Err(Refusal::wrong_call(
                format_args!("level {level} of `{}` {fault}", entity.name),
                help,
            ));
        }
        let engine = request.engine.filter(|&it| it == Engine::MegaGlest).unwrap_or(Engine::Gae);
        Ok(Self { export, entity, stats, starts, engine })
    }

    /// MegaGlest reads nothing within a level.
    fn block(&self) -> String {
        let mut text = String::from("<levels>\n");
        for &[before, row] in self.starts.array_windows() {
            let Some(rank) = self.entity.rank_at(self.export.levels(self.entity)[row]) else {
                continue;
            };
            let (name, kills) =
                (rank.name.as_deref().unwrap_or_default(), rank.kills.unwrap_or_default());
            _ = write!(text, r#"  <level name="{}" kills="{}""#, escape(name), Shortest(kills));
            let gains = self.gains(before, row);
            if self.engine == Engine::MegaGlest {
                text += "/>\n";
            } else if gains.is_empty() {
                text += " defaults=\"false\"/>\n";
            } else {
                text += " defaults=\"false\">\n    <static-modifiers>\n";
                for (stat, gain) in gains {
                    _ = writeln!(
                        text,
                        r#"      <{} value="{}"/>"#,
                        game_spelling(stat),
                        Shortest(gain)
                    );
                }
                text += "    </static-modifiers>\n  </level>\n";
            }
        }
        text + "</levels>\n"
    }

    /// All the skills that have a stat get one gain, so the first speaks for them.
    fn gains(&self, before: usize, row: usize) -> IndexMap<&str, f64> {
        let mut gains = IndexMap::new();
        for &(stat, column) in &self.stats {
            let gain =
                column.value(row).zip(column.value(before)).map_or(0.0, |(new, old)| new - old);
            // That one is given in percent.
            let gain =
                if stat == "effect-strength" { (100.0 * gain).ceil() } else { number::floor(gain) };
            gains.entry(stat).or_insert(gain);
        }
        gains.retain(|_, gain| *gain != 0.0);
        gains
    }

    /// The error for the first value of each stat that the game would not give.
    fn differences(&self) -> Result<Vec<Diagnostic>, Refusal> {
        let mut origin = Origin { paths: vec!["levels.xml".into()], ..Origin::default() };
        origin.options.engine = Some(self.engine);
        origin.store.insert(&origin.paths[0], self.block().into_bytes());
        let project = origin.load();
        if let Some(fault) =
            project.static_findings().into_iter().find(|it| it.severity > Severity::Note)
        {
            let message = format!("Glest would not take these levels: {}", fault.message);
            return Err(Refusal::wrong_call(message, fault.help.unwrap_or_default()));
        }
        let (levels, mut errors) = (self.export.levels(self.entity), Vec::new());
        for &(stat, column) in &self.stats {
            let bases = vec![(stat.into(), number::floor(column.value(0).unwrap_or_default()))];
            let selection = Selection::new(&project, &Query { bases, ..Query::default() })?;
            let table = selection
                .subjects()
                .next()
                .map(|unit| table::table_of(&selection, unit))
                .transpose()?;
            let in_game =
                table.as_ref().and_then(|table| table.as_ref()?.column(stat)).unwrap_or_default();
            for (row, (&level, value)) in levels.iter().zip(column.values()).enumerate() {
                let rank = self.starts.partition_point(|&start| start <= row) - 1;
                let (Some(value), Some(&in_game)) = (value, in_game.get(rank)) else { continue };
                if value != in_game {
                    let cell = Cell { entity: self.entity, column, level, value };
                    let why = match in_game.is_nan() {
                        true => "which is more than the game can hold".into(),
                        false => format!("where the game would have {}", Shortest(in_game)),
                    };
                    errors
                        .push(cell.error(&why).help(self.advice(value, self.starts[rank] == row)));
                    break;
                }
            }
        }
        Ok(errors)
    }

    fn advice(&self, value: f64, starts_rank: bool) -> &'static str {
        if !starts_rank {
            "a unit changes only with its rank; give each level one, or pick the ranks' levels with `--levels`"
        } else if self.engine == Engine::MegaGlest {
            "MegaGlest gives every level its default gains; only GAE takes others"
        } else if !number::is_whole(value) {
            "Glest's stats are whole numbers; give this one a `round`"
        } else {
            "all of a unit's skills gain alike and none can fall, and docs/glest.md has each stat's limits"
        }
    }
}

fn check(export: &Export, request: &Request) -> Result<(), Refusal> {
    let errors = Unit::of(export, request)?.differences()?;
    if errors.is_empty() { Ok(()) } else { Err(Refusal::Faults(errors)) }
}

fn write(
    out: &mut Vec<u8>,
    export: &Export,
    request: &Request,
    _: &mut Problems,
) -> io::Result<()> {
    let Ok(unit) = Unit::of(export, request) else { return Ok(()) };
    let bases = unit
        .stats
        .iter()
        .filter_map(|(_, it)| Some(format!("{} {}", it.stat, Shortest(it.value(0)?))));
    let mut head = request.head(export);
    head.push(one_line(&format!("It is for a unit that is built with {}.", bases.format(", "))));
    // A comment can hold no two hyphens.
    let head = head.join("\n").replace("--", "- -").replace("--", "- -");
    write!(out, "<!--\n{head}\n-->\n{}", unit.block())
}
