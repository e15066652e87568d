//! A script of constants and static functions, in what GDScript 1 and 2 have in common.

use std::fmt;
use std::io::{self, Write};

use super::formulas;
use super::identifiers::{Enums, Naming, constant_case};
use super::literals::{Layout, number, quoted};
use super::target::{LARGEST_I64, Request, Target};
use crate::analysis::export::{Column, Effect, Entity, Export, Inputs, Rank, Texts};
use crate::base::number::Shortest;
use crate::diagnostic::{Problems, Refusal};

pub const TARGET: Target = Target {
    name: "gdscript",
    extension: Some("gd"),
    has_inputs: true,
    has_formulas: true,
    largest_whole: LARGEST_I64,
    check,
    write,
};

pub(super) const ARRAY: Layout = Layout { step: "\t", brackets: ['[', ']'] };
pub(super) const DICTIONARY: Layout = Layout { step: "\t", brackets: ['{', '}'] };

const NAMING: Naming = Naming {
    spell: constant_case,
    reserved: &["AABB", "INF", "NAN", "PI", "RID", "TAU"],
    ignores_case: false,
};

const FUNCTIONS: &str = r#"

## The stat's value at that level, or null if there is none. A whole stat gives an int.
## Here and below, an entity or a stat is a member of its enum, or its name.
static func at(entity, stat, level):
	var values = _values(entity, stat)
	if values == null:
		return null
	var levels = _entity(entity).levels
	var row = levels.bsearch(level)
	return values[row] if row < levels.size() and levels[row] == level else null


## The same value, always as a float.
static func value(entity, stat, level):
	var found = at(entity, stat, level)
	# In Godot 3, float() and a parameter of that type round an int to 32 bits.
	return null if found == null else found * 1.0


## The highest level at which the stat is at most the amount, or null if there is none.
static func level_for(entity, stat, amount):
	var values = _values(entity, stat)
	var row = -1 if values == null else values.size() - 1
	while row >= 0:
		if values[row] != null and values[row] <= amount:
			return _entity(entity).levels[row]
		row -= 1
	return null


## The rank that the entity holds at that level, or null if it holds none.
static func rank_at(entity, level):
	var found = _entity(entity)
	if found != null:
		for rank in found.ranks:
			if rank.first <= level and level <= rank.last:
				return rank
	return null


static func _entity(entity):
	return ENTITIES.get(ENTITY_NAMES.get(entity, entity))


static func _values(entity, stat):
	var found = _entity(entity)
	return null if found == null else found.stats.get(STAT_NAMES.get(stat, stat))
"#;

fn check(export: &Export, _: &Request) -> Result<(), Refusal> {
    let ranks = export.entities.iter().flat_map(|entity| &entity.ranks);
    let words = export.texts().into_values().flatten().collect();
    let names = [export.entity_names(), export.stat_names(), export.effect_names(), words];
    let mut names = names.into_iter().flatten().chain(ranks.filter_map(|it| it.name.as_deref()));
    match names.find(|name| name.contains('\0')) {
        Some(name) => Err(Refusal::wrong_call(
            format_args!("`{name}` has a null character, which Godot's strings cannot hold"),
            "rename it",
        )),
        None => Ok(()),
    }
}

fn write(
    out: &mut Vec<u8>,
    export: &Export,
    request: &Request,
    problems: &mut Problems,
) -> io::Result<()> {
    for line in request.head(export) {
        writeln!(out, "# {line}")?;
    }
    let script = Script { export, enums: Enums::new(export, &NAMING, &NAMING, problems) };
    script.write_names(out)?;
    script.write_tables(out)?;
    let was_integer =
        |stat: &str| request.has_integer_after(&format!("\tStat.{}: [", &script.enums.stats[stat]));
    request.warn_of_lost_integers(export, problems, was_integer);
    write!(out, "{FUNCTIONS}")?;
    export.formulas.iter().try_for_each(|listing| formulas::gdscript::write(out, listing))
}

struct Script<'a> {
    export: &'a Export,
    enums: Enums<'a>,
}

impl Script<'_> {
    fn write_names(&self, out: &mut Vec<u8>) -> io::Result<()> {
        // Godot has a singleton called `Input`.
        let mut enums = vec![
            ("Entity", &self.enums.entities),
            ("Stat", &self.enums.stats),
            ("Effect", &self.enums.effects),
            ("Tag", &self.enums.tags),
            ("InputName", &self.enums.inputs),
        ];
        enums.extend(Some(("TextName", &self.enums.texts)).filter(|(_, it)| !it.is_empty()));
        for (kind, members) in &enums {
            let members = members.iter().map(|(_, identifier)| identifier.into());
            writeln!(out, "\nenum {kind} {}", DICTIONARY.block(0, members))?;
        }
        for (kind, members) in &enums[..3] {
            let entry = |(name, identifier)| format!("{}: {kind}.{identifier}", quoted(name));
            let entries = DICTIONARY.block(0, members.iter().map(entry));
            writeln!(out, "\nconst {}_NAMES = {entries}", kind.to_uppercase())?;
        }
        Ok(())
    }

    fn write_tables(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let export = self.export;
        writeln!(out, "\nconst INPUTS = {}", DICTIONARY.block(0, self.inputs(&export.inputs)))?;
        for (index, levels) in export.level_lists.iter().enumerate() {
            let levels = ARRAY.list(0, levels.iter().map(|&level| Shortest(level).to_string()));
            writeln!(out, "\nconst _LEVELS_{index} = {levels}")?;
        }
        let entities = export.entities.iter().map(|entity| self.entity(entity));
        writeln!(out, "\n## Each stat has a value for each of the entity's levels.")?;
        writeln!(out, "const ENTITIES = {}", DICTIONARY.block(0, entities))?;
        let effects = export.effects.iter().map(|effect| self.effect(effect));
        writeln!(out, "\nconst EFFECTS = {}", DICTIONARY.block(0, effects))
    }

    fn entity(&self, entity: &Entity) -> String {
        let stat = |column: &Column| {
            let is_whole = self.export.is_whole(&column.stat);
            let spell = |value: Option<f64>| value.map_or("null".into(), |it| number(it, is_whole));
            let values = ARRAY.list(3, column.values().map(spell));
            format!("Stat.{}: {values}", &self.enums.stats[&column.stat])
        };
        let mut fields = vec![
            format!("\"name\": {}", quoted(&entity.name)),
            format!("\"levels\": _LEVELS_{}", entity.level_list),
            format!("\"ranks\": {}", ARRAY.block(2, entity.ranks.iter().map(rank))),
            format!("\"tags\": {}", self.tags(&entity.tags)),
            format!("\"inputs\": {}", DICTIONARY.list(2, self.inputs(&entity.inputs))),
            format!("\"stats\": {}", DICTIONARY.block(2, entity.columns.iter().map(stat))),
        ];
        fields.extend(self.text_field(&entity.texts));
        format!("Entity.{}: {}", &self.enums.entities[&entity.name], DICTIONARY.block(1, fields))
    }

    fn effect(&self, Effect { name, tags, inputs, texts }: &Effect) -> String {
        let mut fields = vec![
            format!("\"name\": {}", quoted(name)),
            format!("\"tags\": {}", self.tags(tags)),
            format!("\"inputs\": {}", DICTIONARY.list(2, self.inputs(inputs))),
        ];
        fields.extend(self.text_field(texts));
        format!("Effect.{}: {}", &self.enums.effects[name], DICTIONARY.block(1, fields))
    }

    /// `None` if nothing in the export has a text.
    fn text_field(&self, texts: &Texts) -> Option<String> {
        let names = Some(&self.enums.texts).filter(|names| !names.is_empty())?;
        let entries =
            texts.iter().map(|(name, word)| format!("TextName.{}: {}", &names[name], quoted(word)));
        Some(format!("\"texts\": {}", DICTIONARY.list(2, entries)))
    }

    fn tags(&self, tags: &[String]) -> impl fmt::Display {
        ARRAY.list(2, tags.iter().map(|tag| format!("Tag.{}", &self.enums.tags[tag])))
    }

    fn inputs(&self, inputs: &Inputs) -> impl Iterator<Item = String> {
        let entry = |(name, value): &(String, f64)| {
            format!("InputName.{}: {}", &self.enums.inputs[name], number(*value, false))
        };
        inputs.iter().map(entry)
    }
}

/// Every key is there, since reading one that is not is an error.
fn rank(Rank { name, kills, first, last }: &Rank) -> String {
    let name = name.as_deref().map_or("null".into(), quoted);
    let kills = kills.map_or("null".into(), |kills| Shortest(kills).to_string());
    let (first, last) = (Shortest(*first), Shortest(*last));
    format!(r#"{{"name": {name}, "kills": {kills}, "first": {first}, "last": {last}}}"#)
}
