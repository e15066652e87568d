//! Formulas in TypeScript.

use std::io::{self, Write};

use heck::ToLowerCamelCase;

use super::script::{Parameter, Spelling};
use crate::eval::Listing;
use crate::render::export::literals::quoted;
use crate::render::export::typescript::ARRAY;

const SPELLING: Spelling = Spelling {
    step: ARRAY.step,
    comment: "//",
    name: |name| name.to_lower_camel_case(),
    parameter: |name| match Parameter::of(name) {
        Parameter::Outfit => format!("{name}: Outfit"),
        Parameter::List => format!("{name}: readonly number[]"),
        Parameter::Index | Parameter::Number => format!("{name}: number"),
    },
    openings: &[
        ("fn", "function @: number {"),
        ("if", "if (@) {"),
        ("while", "while (@) {"),
        ("for", "for (const effect of outfit.@) {"),
        ("switch", "switch (@) {"),
        ("case", "case @: {"),
    ],
    otherwise: "} else {",
    closing: "}",
    declaration: "let",
    terminator: ";",
    index: [["[", "]!"]; 2],
    point: "",
    words: &[
        ("INF", "Infinity"),
        ("NAN", "NaN"),
        ("abs", "Math.abs"),
        ("exp", "Math.exp"),
        ("floor", "Math.floor"),
        ("fmod", "((a: number, b: number) => a % b)"),
        ("is_nan", "isNaN"),
        ("log", "Math.log"),
        ("pow", "Math.pow"),
        ("sqrt", "Math.sqrt"),
    ],
    most_variables: usize::MAX,
};

const COMPUTE: &str = r#"
/** The stat's value with these effects put on and these inputs given. The compiler checks the names. */
export function computeAt<E extends EntityName>(
  entity: E,
  stat: StatOf<E>,
  level: number,
  worn: readonly EffectName[] = [],
  given: Readonly<Partial<Record<InputName, number>>> = {},
): number | undefined {
  return compute(entity, stat, level, worn, given as Record<string, number>);
}

/** The same, for names that are known only when the game runs. */
export function compute(
  entity: string,
  stat: string,
  level: number,
  worn: readonly string[] = [],
  given: Readonly<Record<string, number>> = {},
): number | undefined {
  const [entityId, statId] = [entityIds.get(entity), statIds.get(stat)];
  if (entityId === undefined || statId === undefined) {
    return undefined;
  }
  const unset = new Array<number>(inputIds.size).fill(NaN);
  const outfit: Outfit = { entity: entityId, worn: [], sorted: [], inputs: unset, memory: [] };
  for (const name of worn) {
    const effect = effectIds.get(name);
    if (effect === undefined) {
      return undefined;
    } else if (outfit.worn.indexOf(effect) < 0 || !actsOnce(effect)) {
      outfit.worn.push(effect);
    }
  }
  outfit.sorted = outfit.worn.slice().sort((a, b) => a - b);
  for (const name of Object.keys(given)) {
    const id = inputIds.get(name);
    if (id === undefined || !takes(outfit, id) || !finite(given[name] ?? NaN)) {
      return undefined;
    }
    outfit.inputs[id] = given[name]!;
  }
  const result = answer(outfit, statId, level);
  return isNaN(result) ? undefined : result;
}

interface Outfit {
  entity: number;
  worn: number[];
  sorted: number[];
  inputs: number[];
  memory: number[];
}

function ids(names: readonly string[]): Map<string, number> {
  return new Map(names.map((name, id) => [name, id]));
}

function size(list: readonly number[]): number {
  return list.length;
}
"#;

pub fn write(out: &mut Vec<u8>, listing: &Listing) -> io::Result<()> {
    let inputs =
        crate::render::export::typescript::union(listing.inputs.iter().map(String::as_str));
    writeln!(out, "\nexport type InputName = {inputs};")?;
    write!(out, "{COMPUTE}\n{}", SPELLING.print(&listing.code, 0))?;
    for (kind, names) in
        ["entity", "stat", "effect", "input"].into_iter().zip(super::names(listing))
    {
        writeln!(
            out,
            "\nconst {kind}Ids = ids({});",
            ARRAY.list(0, names.into_iter().map(quoted))
        )?;
    }
    let tables = super::tables(listing, &SPELLING, &ARRAY, 1)
        .into_iter()
        .map(|(comment, list)| comment + &list);
    writeln!(out, "\nconst TABLES: readonly (readonly number[])[] = {};", ARRAY.block(0, tables))
}
