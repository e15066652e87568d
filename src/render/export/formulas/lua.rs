//! Formulas in Lua.

use std::io::{self, Write};

use super::script::Spelling;
use crate::eval::Listing;
use crate::render::export::literals;
use crate::render::export::lua::{CONSTANTS_IN_A_FUNCTION, TABLE, apart_if, key};

const SPELLING: Spelling = Spelling {
    step: TABLE.step,
    comment: "--",
    // A chunk can have only 200 local names.
    name: |name| format!("rules.{name}"),
    parameter: |name| name.into(),
    openings: &[
        ("fn", "function @"),
        ("if", "if @ then"),
        ("while", "while @ do"),
        ("for", "for _, effect in ipairs(outfit.@) do"),
        ("case", "if $ == @ then"),
    ],
    otherwise: "else",
    closing: "end",
    declaration: "local",
    terminator: "",
    index: [["[", "]"]; 2],
    // From 5.3 on, integers wrap around.
    point: ".0",
    words: &[
        ("&&", "and"),
        ("||", "or"),
        ("!=", "~="),
        ("INF", "math.huge"),
        ("abs", "math.abs"),
        ("exp", "math.exp"),
        ("fmod", "math.fmod"),
        ("log", "math.log"),
        ("sqrt", "math.sqrt"),
    ],
    most_variables: 150,
};

const PRELUDE: &str = "
local NAN, TABLES, rules = 0 / 0, {}, {}
local function floor(x) return math.floor(x) + 0.0 end
local function is_nan(x) return x ~= x end
local function pow(a, b) return a ^ b end
-- The formulas' lists start at 0.
local function size(list) return list[0] and #list + 1.0 or 0.0 end
";

const COMPUTE: &str = r#"
--- The stat's value with these effects put on and these inputs given, or nil if there is none.
---@param entity string
---@param stat string
---@param level number
---@param worn string[]?
---@param inputs table<string, number>?
---@return number?
function M.compute(entity, stat, level, worn, inputs)
  local outfit = { entity = entity_ids[entity], worn = {}, sorted = {}, inputs = {}, memory = {} }
  if not outfit.entity or not stat_ids[stat] or type(level) ~= "number" then
    return nil
  end
  local is_on = {}
  for _, name in ipairs(worn or {}) do
    local effect = effect_ids[name]
    if not effect then
      return nil
    elseif not is_on[effect] or rules.acts_once(effect) == 0 then
      is_on[effect] = true
      table.insert(outfit.worn, effect)
      table.insert(outfit.sorted, effect)
    end
  end
  table.sort(outfit.sorted)
  for id = 0, INPUT_COUNT - 1 do
    outfit.inputs[id] = NAN
  end
  for name, number in pairs(inputs or {}) do
    local id = input_ids[name]
    if not id or rules.takes(outfit, id) == 0 or type(number) ~= "number" or rules.finite(number) == 0 then
      return nil
    end
    outfit.inputs[id] = number + 0.0
  end
  local value = rules.answer(outfit, stat_ids[stat], level + 0.0)
  if is_nan(value) then
    return nil
  end
  -- A whole number is an integer, where Lua has those.
  return floor(value) == value and math.floor(value) or value
end
"#;

pub fn write(out: &mut Vec<u8>, listing: &Listing) -> io::Result<()> {
    write!(out, "{PRELUDE}\n{}", SPELLING.print(&listing.code, 0))?;
    writeln!(out, "\nlocal INPUT_COUNT = {}", listing.inputs.len())?;
    for (kind, names) in
        ["entity", "stat", "effect", "input"].into_iter().zip(super::names(listing))
    {
        let ids = TABLE
            .list(0, names.iter().enumerate().map(|(id, name)| format!("{} = {id}", key(name))));
        writeln!(
            out,
            "local {kind}_ids = {}",
            apart_if(names.len() > CONSTANTS_IN_A_FUNCTION / 20, ids)
        )?;
    }
    write!(out, "{COMPUTE}")?;

    let tables =
        Vec::from_iter(super::tables(listing, &SPELLING, &TABLE, 1).into_iter().enumerate());
    let size = |&(index, _): &(usize, _)| 2 + listing.tables[index].numbers.len();
    writeln!(out, "\nlocal function fill(part) part() end")?;
    for part in literals::parts(&tables, CONSTANTS_IN_A_FUNCTION, size) {
        writeln!(out, "\nfill(function()")?;
        for (index, (comment, list)) in part {
            let start = list.find(|it: char| it != '{' && !it.is_whitespace()).unwrap_or_default();
            let (opening, numbers) = list.split_at(start);
            let first = if numbers == "}" { "" } else { "[0] = " };
            writeln!(out, "  {comment}TABLES[{index}] = {opening}{first}{numbers}")?;
        }
        writeln!(out, "end)")?;
    }
    Ok(())
}
