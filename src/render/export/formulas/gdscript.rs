//! Formulas in GDScript.

use std::io::{self, Write};

use super::script::Spelling;
use crate::eval::Listing;
use crate::render::export::gdscript::{ARRAY, DICTIONARY};
use crate::render::export::literals::quoted;

const SPELLING: Spelling = Spelling {
    step: ARRAY.step,
    comment: "#",
    name: |name| format!("_rule_{name}"),
    parameter: |name| name.into(),
    openings: &[
        ("fn", "static func @:"),
        ("if", "if @:"),
        ("while", "while @:"),
        ("for", "for effect in outfit.@:"),
        ("case", "if $ == @:"),
    ],
    otherwise: "else:",
    closing: "",
    declaration: "var",
    terminator: "",
    index: [["[int(", ")]"], ["[", "]"]],
    point: ".0",
    words: &[("&&", "and"), ("||", "or"), ("TABLES", "_TABLES"), ("size", "len")],
    most_variables: usize::MAX,
};

const COMPUTE: &str = r#"

## The stat's value with these effects put on and these inputs given, or null if there is none.
## An effect is a member of its enum, or its name. The inputs go by their names.
static func compute(entity, stat, level, effects = [], inputs = {}):
	var found = _entity(entity)
	var stat_id = STAT_NAMES.get(stat, stat)
	if found == null or not _is_number(stat_id) or not _is_number(level):
		return null
	var outfit = {"entity": _ENTITY_IDS[found.name], "worn": [], "inputs": [], "memory": {}}
	for name in effects:
		var known = EFFECTS.get(EFFECT_NAMES.get(name, name))
		if known == null:
			return null
		var effect = _EFFECT_IDS[known.name]
		if not outfit.worn.has(effect) or _rule_acts_once(effect) == 0:
			outfit.worn.append(effect)
	outfit["sorted"] = outfit.worn.duplicate()
	outfit.sorted.sort()
	for _id in _INPUT_IDS.size():
		outfit.inputs.append(NAN)
	for name in inputs:
		var id = _INPUT_IDS.get(name)
		if id == null or _rule_takes(outfit, id) == 0 or not _is_number(inputs[name]):
			return null
		outfit.inputs[id] = inputs[name] * 1.0
	var result = _rule_answer(outfit, stat_id, level * 1.0)
	return null if is_nan(result) else result


static func _is_number(number):
	return typeof(number) in [typeof(1), typeof(1.5)] and abs(number) < INF
"#;

pub fn write(out: &mut Vec<u8>, listing: &Listing) -> io::Result<()> {
    write!(out, "{COMPUTE}\n\n{}", SPELLING.print(&listing.code, 0))?;
    // A stat's number is that of its enum.
    let [entities, _, effects, inputs] = super::names(listing);
    for (kind, names) in [("ENTITY", entities), ("EFFECT", effects), ("INPUT", inputs)] {
        let ids = names.iter().enumerate().map(|(id, name)| format!("{}: {id}", quoted(name)));
        writeln!(out, "\nconst _{kind}_IDS = {}", DICTIONARY.list(0, ids))?;
    }
    let tables = super::tables(listing, &SPELLING, &ARRAY, 1)
        .into_iter()
        .map(|(comment, list)| comment + &list);
    writeln!(out, "\nconst _TABLES = {}", ARRAY.block(0, tables))
}
