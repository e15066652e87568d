//! A module for Lua 5.1 to 5.4 and LuaJIT. A stat is a table whose keys are levels.

use std::fmt;
use std::io::{self, Write};

use super::formulas;
use super::identifiers::is_identifier;
use super::literals::{self, Layout, needs_escape, number};
use super::target::{Request, Target, accept};
use crate::analysis::export::{Column, Effect, Entity, Export, Inputs, Rank, Texts};
use crate::base::number::{SAFE_INTEGER, Shortest};
use crate::diagnostic::Problems;

pub const TARGET: Target = Target {
    name: "lua",
    extension: Some("lua"),
    has_inputs: true,
    has_formulas: true,
    // Before 5.3, every number is a double.
    largest_whole: SAFE_INTEGER,
    check: accept,
    write,
};

/// LuaJIT takes 65,536 constants in a function, and Lua 5.1 four times as many.
pub(super) const CONSTANTS_IN_A_FUNCTION: usize = 20_000;

pub(super) const TABLE: Layout = Layout { step: "  ", brackets: ['{', '}'] };

const KEYWORDS: [&str; 23] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "global", "goto",
    "if", "in", "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while",
];

const FUNCTIONS: &str = r#"
local entities, effects = {}, {}
local M = { entities = entities, effects = effects }

--- The stat's value at that level, or nil if there is none.
---@param entity string
---@param stat string
---@param level number
---@return number?
function M.value(entity, stat, level)
  local found = entities[entity]
  local values = found and found.stats[stat]
  return values and values[level]
end

--- The highest level at which the stat is at most `value`, or nil if there is none.
---@param entity string
---@param stat string
---@param value number
---@return number?
function M.level_for(entity, stat, value)
  local found = entities[entity]
  local values = found and found.stats[stat]
  for row = values and #found.levels or 0, 1, -1 do
    local level = found.levels[row]
    if values[level] and values[level] <= value then
      return level
    end
  end
  return nil
end

--- The rank that the entity holds at that level, or nil if it holds none.
---@param entity string
---@param level number
---@return { name: string?, kills: number?, first: number, last: number }?
function M.rank_at(entity, level)
  local found = entities[entity]
  for row = 1, found and #found.ranks or 0 do
    local rank = found.ranks[row]
    if rank.first <= level and level <= rank.last then
      return rank
    end
  end
  return nil
end
"#;

fn write(
    out: &mut Vec<u8>,
    export: &Export,
    request: &Request,
    problems: &mut Problems,
) -> io::Result<()> {
    request.warn_of_lost_integers(export, problems, |stat| {
        request.has_integer_after(&format!("\n    {} = {{", key(stat)))
    });
    for line in request.head(export) {
        writeln!(out, "-- {line}")?;
    }
    write!(out, "{FUNCTIONS}")?;
    writeln!(out, "\nM.inputs = {}", TABLE.block(0, input_fields(&export.inputs)))?;

    let has_many = export.level_lists.iter().map(Vec::len).sum::<usize>() > CONSTANTS_IN_A_FUNCTION;
    let spell = |levels: &Vec<f64>| {
        let list = TABLE.list(1, levels.iter().map(|&level| Shortest(level).to_string()));
        apart_if(has_many, list)
    };
    writeln!(out, "\nlocal levels = {}", TABLE.block(0, export.level_lists.iter().map(spell)))?;

    let has_texts = !export.texts().is_empty();
    let size_of_effect = |it: &Effect| 5 + it.tags.len() + 2 * (it.inputs.len() + it.texts.len());
    let effect_parts = literals::parts(&export.effects, CONSTANTS_IN_A_FUNCTION, size_of_effect);
    let entity_parts =
        literals::parts(&export.entities, CONSTANTS_IN_A_FUNCTION, |it| size(export, it));
    let is_split = entity_parts.len() > 1 || effect_parts.len() > 1;
    let [open, close] = if is_split {
        writeln!(out, "\n-- Lua limits the size of a function, so the rest comes in parts.")?;
        writeln!(out, "local function run(part) part() end")?;
        ["\nrun(function()", "end)\n"]
    } else {
        ["", ""]
    };
    for part in entity_parts {
        write!(out, "{open}")?;
        part.iter().try_for_each(|entity| write_entity(out, export, entity, has_texts))?;
        write!(out, "{close}")?;
    }
    for part in effect_parts {
        writeln!(out, "{open}")?;
        for Effect { name, tags, inputs, texts } in part {
            let inputs = TABLE.list(0, input_fields(inputs));
            let mut fields =
                vec![format!("tags = {}", tag_set(tags)), format!("inputs = {inputs}")];
            fields.extend(has_texts.then(|| text_field(0, texts)));
            writeln!(out, "effects{} = {}", index(name), TABLE.list(0, fields))?;
        }
        write!(out, "{close}")?;
    }
    export.formulas.iter().try_for_each(|listing| formulas::lua::write(out, listing))?;
    writeln!(out, "\nreturn M")
}

/// About how many constants it takes.
fn size(export: &Export, entity: &Entity) -> usize {
    let cells = entity.columns.len() * (2 + export.levels(entity).len());
    let named = entity.inputs.len() + entity.texts.len();
    8 + cells + 4 * entity.ranks.len() + entity.tags.len() + 2 * named
}

fn write_entity(
    out: &mut Vec<u8>,
    export: &Export,
    entity: &Entity,
    has_texts: bool,
) -> io::Result<()> {
    let is_large = size(export, entity) > CONSTANTS_IN_A_FUNCTION;
    let stat = |column: &Column| {
        let values = TABLE.list(2, by_level(export, entity, column));
        format!("{} = {}", key(&column.stat), apart_if(is_large, values))
    };
    let mut fields = vec![
        format!("levels = levels[{}]", entity.level_list + 1),
        format!("ranks = {}", TABLE.block(1, entity.ranks.iter().map(rank))),
        format!("tags = {}", tag_set(&entity.tags)),
        format!("inputs = {}", TABLE.list(1, input_fields(&entity.inputs))),
        format!("stats = {}", TABLE.block(1, entity.columns.iter().map(stat))),
    ];
    fields.extend(has_texts.then(|| text_field(1, &entity.texts)));
    writeln!(out, "\nentities{} = {}", index(&entity.name), TABLE.block(0, fields))
}

/// The levels from 1 up need no key.
fn by_level(export: &Export, entity: &Entity, column: &Column) -> Vec<String> {
    let (is_whole, mut next_without_key) = (export.is_whole(&column.stat), 1.0);
    let mut fields = Vec::new();
    for (level, value) in export.points(entity, column) {
        let value = number(value, is_whole);
        if level == next_without_key {
            next_without_key += 1.0;
            fields.push(value);
        } else {
            fields.push(format!("[{}] = {value}", Shortest(level)));
        }
    }
    fields
}

fn rank(Rank { name, kills, first, last }: &Rank) -> String {
    let mut fields = Vec::from_iter(name.iter().map(|name| format!("name = {}", quoted(name))));
    fields.extend(kills.map(|kills| format!("kills = {}", Shortest(kills))));
    fields.push(format!("first = {}, last = {}", Shortest(*first), Shortest(*last)));
    TABLE.list(2, fields).to_string()
}

fn tag_set(tags: &[String]) -> impl fmt::Display {
    TABLE.list(1, tags.iter().map(|tag| format!("{} = true", key(tag))))
}

fn input_fields(inputs: &Inputs) -> impl Iterator<Item = String> {
    inputs.iter().map(|(name, value)| format!("{} = {}", key(name), Shortest(*value)))
}

fn text_field(depth: usize, texts: &Texts) -> String {
    let fields = texts.iter().map(|(name, word)| format!("{} = {}", key(name), quoted(word)));
    format!("texts = {}", TABLE.list(depth, fields))
}

/// A large table gets a function of its own.
pub(super) fn apart_if(is_large: bool, table: impl fmt::Display) -> String {
    if is_large { format!("(function() return {table} end)()") } else { table.to_string() }
}

pub(super) fn key(name: &str) -> String {
    let is_bare = is_identifier(name) && !KEYWORDS.contains(&name);
    if is_bare { name.into() } else { format!("[{}]", quoted(name)) }
}

/// `.knight`, or `["boss/ogre"]`.
fn index(name: &str) -> String {
    let key = key(name);
    if key == name { format!(".{name}") } else { key }
}

/// Lua 5.1 has no escape but a byte in decimal.
fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => literal.extend(['\\', character]),
            _ if needs_escape(character) => {
                literal.extend(character.to_string().bytes().map(|byte| format!("\\{byte:03}")));
            }
            _ => literal.push(character),
        }
    }
    literal + "\""
}
