//! A TypeScript module. It has no enums, so that taking its types away leaves JavaScript.

use std::io::{self, Write};

use itertools::Itertools;

use super::formulas;
use super::identifiers::is_identifier;
use super::literals::{Layout, quoted};
use super::target::{Request, Target, accept};
use crate::analysis::export::{Column, Effect, Entity, Export, Inputs, Rank, Texts};
use crate::base::number::{SAFE_INTEGER, Shortest};
use crate::diagnostic::Problems;

pub const TARGET: Target = Target {
    name: "typescript",
    extension: Some("ts"),
    has_inputs: true,
    has_formulas: true,
    largest_whole: SAFE_INTEGER,
    check: accept,
    write,
};

pub(super) const ARRAY: Layout = Layout { step: "  ", brackets: ['[', ']'] };
const OBJECT: Layout = Layout { step: "  ", brackets: ['{', '}'] };

const FUNCTIONS: &str = r#"
export type EntityName = keyof Entities;
export type EffectName = keyof Effects;
/** The stats that all of these entities have. */
export type StatOf<E extends EntityName> = keyof Entities[E]["stats"] & string;

export interface Entity<Stat extends string = string, Input extends string = string> {
  readonly levels: readonly number[];
  readonly ranks: readonly Rank[];
  readonly tags: readonly Tag[];
  readonly inputs: Readonly<Record<Input, number>>;
  /** A value for each of `levels`, so an index is no level. `at` finds a level's. */
  readonly stats: Readonly<Record<Stat, readonly (number | undefined)[]>>;
}

export interface Effect<Input extends string = string> {
  readonly tags: readonly Tag[];
  readonly inputs: Readonly<Record<Input, number>>;
}

export interface Rank {
  readonly name?: string;
  readonly kills?: number;
  readonly first: number;
  readonly last: number;
}

/** The stat's value at that level. The compiler checks both names. */
export function at<E extends EntityName>(
  entity: E,
  stat: StatOf<E>,
  level: number,
): number | undefined {
  return value(entity, stat, level);
}

/** The same, for names that are known only when the game runs. */
export function value(entity: string, stat: string, level: number): number | undefined {
  const found = own<Entity>(entities, entity);
  const values = found && own<readonly (number | undefined)[]>(found.stats, stat);
  const row = found ? rowOf(found.levels, level) : -1;
  return values && row >= 0 ? values[row] : undefined;
}

/** The highest level at which the stat is at most `amount`. The compiler checks both names. */
export function levelFor<E extends EntityName>(
  entity: E,
  stat: StatOf<E>,
  amount: number,
): number | undefined {
  return level_for(entity, stat, amount);
}

/** The same, for names that are known only when the game runs. */
export function level_for(entity: string, stat: string, amount: number): number | undefined {
  const found = own<Entity>(entities, entity);
  const values = found && own<readonly (number | undefined)[]>(found.stats, stat);
  if (found && values) {
    for (let row = values.length - 1; row >= 0; row--) {
      const reached = values[row];
      if (reached !== undefined && reached <= amount) {
        return found.levels[row];
      }
    }
  }
  return undefined;
}

/** The rank that the entity holds at that level. */
export function rankAt(entity: EntityName, level: number): Rank | undefined {
  const ranks = entities[entity].ranks;
  for (let row = 0; row < ranks.length; row++) {
    const rank = ranks[row];
    if (rank && rank.first <= level && level <= rank.last) {
      return rank;
    }
  }
  return undefined;
}

function own<T>(table: object, name: string): T | undefined {
  const isOwn = Object.prototype.hasOwnProperty.call(table, name);
  return isOwn ? (table as Record<string, T>)[name] : undefined;
}

function rowOf(levels: readonly number[], level: number): number {
  const ifUnbroken = level - (levels[0] ?? 0);
  return levels[ifUnbroken] === level ? ifUnbroken : levels.indexOf(level);
}
"#;

const WITH_TEXTS: &str = "
export interface WithTexts<Text extends keyof Words> {
  readonly texts: Pick<Words, Text>;
}";

fn write(
    out: &mut Vec<u8>,
    export: &Export,
    request: &Request,
    _: &mut Problems,
) -> io::Result<()> {
    for line in request.head(export) {
        writeln!(out, "// {line}")?;
    }
    write!(out, "{FUNCTIONS}")?;
    let has_texts = !export.texts().is_empty();
    write_types(out, export)?;

    let names = union(export.inputs.iter().map(|(name, _)| &**name));
    let inputs = OBJECT.block(0, input_fields(&export.inputs));
    writeln!(out, "\nexport const inputs: Readonly<Record<{names}, number>> = {inputs};")?;
    for (index, levels) in export.level_lists.iter().enumerate() {
        let levels = ARRAY.list(0, levels.iter().map(|&level| Shortest(level).to_string()));
        writeln!(out, "\nconst levels{index} = {levels};")?;
    }
    let entities = OBJECT.block(0, export.entities.iter().map(|it| entity(it, has_texts)));
    writeln!(out, "\nexport const entities: Entities = {entities};")?;
    let effects = OBJECT.block(0, export.effects.iter().map(|it| effect(it, has_texts)));
    writeln!(out, "\nexport const effects: Effects = {effects};")?;
    export.formulas.iter().try_for_each(|listing| formulas::typescript::write(out, listing))
}

fn write_types(out: &mut Vec<u8>, export: &Export) -> io::Result<()> {
    let input_names = |inputs: &Inputs| union(inputs.iter().map(|(name, _)| &**name));
    writeln!(out, "\nexport type StatName = {};", union(export.stat_names()))?;
    writeln!(out, "export type Tag = {};", union(export.tags()))?;
    let words = export.texts();
    if !words.is_empty() {
        writeln!(out, "\n/** The words of each text. */\nexport type Words = {{")?;
        for (name, words) in &words {
            writeln!(out, "  readonly {}: {};", type_key(name), union(words.iter().copied()))?;
        }
        writeln!(out, "}};\n{WITH_TEXTS}")?;
    }
    let with = |texts: &Texts| match words.is_empty() {
        true => String::new(),
        false => format!(" & WithTexts<{}>", union(texts.iter().map(|(name, _)| &**name))),
    };
    writeln!(out, "\nexport type Entities = {{")?;
    for Entity { name, columns, inputs, texts, .. } in &export.entities {
        let (stats, inputs) = (union(columns.iter().map(|it| &*it.stat)), input_names(inputs));
        writeln!(out, "  readonly {}: Entity<{stats}, {inputs}>{};", type_key(name), with(texts))?;
    }
    writeln!(out, "}};\n\nexport type Effects = {{")?;
    for Effect { name, inputs, texts, .. } in &export.effects {
        let inputs = input_names(inputs);
        writeln!(out, "  readonly {}: Effect<{inputs}>{};", type_key(name), with(texts))?;
    }
    writeln!(out, "}};")
}

fn entity(entity: &Entity, has_texts: bool) -> String {
    let spell =
        |value: Option<f64>| value.map_or("undefined".into(), |it| Shortest(it).to_string());
    let stat = |column: &Column| {
        format!("{}: {}", key(&column.stat), ARRAY.list(3, column.values().map(spell)))
    };
    let mut fields = vec![
        format!("levels: levels{}", entity.level_list),
        format!("ranks: {}", ARRAY.block(2, entity.ranks.iter().map(rank))),
        format!("tags: {}", ARRAY.list(2, entity.tags.iter().map(|tag| quoted(tag)))),
        format!("inputs: {}", OBJECT.list(2, input_fields(&entity.inputs))),
        format!("stats: {}", OBJECT.block(2, entity.columns.iter().map(stat))),
    ];
    fields.extend(has_texts.then(|| text_field(2, &entity.texts)));
    format!("{}: {}", key(&entity.name), OBJECT.block(1, fields))
}

fn effect(Effect { name, tags, inputs, texts }: &Effect, has_texts: bool) -> String {
    let mut fields = vec![
        format!("tags: {}", ARRAY.list(1, tags.iter().map(|tag| quoted(tag)))),
        format!("inputs: {}", OBJECT.list(1, input_fields(inputs))),
    ];
    fields.extend(has_texts.then(|| text_field(1, texts)));
    format!("{}: {}", key(name), OBJECT.list(1, fields))
}

fn text_field(depth: usize, texts: &Texts) -> String {
    let fields = texts.iter().map(|(name, word)| format!("{}: {}", key(name), quoted(word)));
    format!("texts: {}", OBJECT.list(depth, fields))
}

fn rank(Rank { name, kills, first, last }: &Rank) -> String {
    let mut fields = Vec::from_iter(name.iter().map(|name| format!("name: {}", quoted(name))));
    fields.extend(kills.map(|kills| format!("kills: {}", Shortest(kills))));
    fields.push(format!("first: {}, last: {}", Shortest(*first), Shortest(*last)));
    OBJECT.list(3, fields).to_string()
}

fn input_fields(inputs: &Inputs) -> impl Iterator<Item = String> {
    inputs.iter().map(|(name, value)| format!("{}: {}", key(name), Shortest(*value)))
}

pub(super) fn union<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let union = names.into_iter().map(quoted).join(" | ");
    if union.is_empty() { "never".into() } else { union }
}

fn type_key(name: &str) -> String {
    if is_identifier(name) { name.into() } else { quoted(name) }
}

/// Unless it is computed, the key `__proto__` sets an object's prototype.
fn key(name: &str) -> String {
    if name == "__proto__" { format!("[{}]", quoted(name)) } else { type_key(name) }
}
