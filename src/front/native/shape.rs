//! The shape of a rule file: every key, what it means, and how XML spells it.
//!
//! The RON spelling is the tree itself. Reading XML, writing either spelling, the check for unknown
//! keys, the XSD and the editor all follow these tables, so they cannot drift apart.

use self::Meaning::{
    AnyValue, Code, Defines, Effect, Entity, Formula, Gear, Member, Modified, Other, Path, Tag,
};
use crate::front::tables::RowKind;
use crate::ir::{Bound, Engine, Interpolation, Keyword, Notation, Rounding, Width};

type Str = &'static str;

pub struct Shape {
    /// What messages and the XSD call it.
    pub name: Str,
    pub fields: &'static [&'static [Field]],
    /// In RON, the value of this key may stand for the whole record.
    pub shorthand: Option<Str>,
}

impl Shape {
    pub fn fields(&self) -> impl DoubleEndedIterator<Item = &'static Field> + Clone + use<> {
        self.fields.iter().copied().flatten()
    }

    /// Of a key with several fields, the last, which is the one that can hold other values.
    pub fn field(&self, key: &str) -> Option<&'static Field> {
        self.fields().rfind(|field| field.key == key)
    }
}

/// One XML spelling of a key. A key that takes several kinds of value has a field for each.
pub struct Field {
    pub key: Str,
    pub xml: Xml,
    /// What its value is, or each value in its list or map.
    pub values: Meaning,
    /// What the keys of its map are.
    pub keys: Meaning,
    /// In its value, `{Heading}` stands for each row's own cell.
    pub is_per_row: bool,
    pub manual: Str,
}

impl Field {
    /// The words that are its only values, as XML spells them.
    pub fn words(&self) -> &'static [Str] {
        match self.xml {
            Xml::Attribute(Attribute { kind: Scalar::Word(words), .. }) => words,
            Xml::Attribute(Attribute { kind: Scalar::Flag, .. }) => &["true", "false"],
            _ => &[],
        }
    }
}

/// What a piece of a rule file's text stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// A key or one of its words, with the key's manual.
    Key(Str),
    Defines(Kind),
    Entity,
    Effect,
    /// An entity or an effect.
    Member,
    /// What `with` takes: an effect, an item or a role, perhaps as `ROLE=NAME@LEVEL`.
    Gear,
    Role,
    Tag,
    /// The stat that a modifier acts on.
    Modified,
    /// A stat or an input of any entity.
    AnyValue,
    /// A name in a formula, and the entity that it is read of, if not the scope's own.
    Read(Option<String>),
    /// A name in a formula, and the group that it is read of.
    ReadOfGroup(String),
    /// A word, and the text that it is given to or compared with, or the table that it is a key of.
    Word(String),
    Call,
    Level,
    Path,
    Code,
    Formula,
    Other,
}

/// What a definition is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Entity,
    Effect,
    Function,
    /// A curve, a grid or a look-up.
    Curve,
    Input,
    Stat,
    Role,
    Parameter,
}

pub enum Xml {
    Attribute(Attribute),
    /// Names: one as an attribute, or several as elements, both called this.
    Names(Str),
    /// One element.
    Record(Str, &'static Shape),
    /// An element for each item.
    List(Str, Item),
    /// An element for each entry, and the attribute that holds the entry's key.
    Map(Str, Str, Item),
}

#[derive(Clone, Copy)]
pub enum Item {
    /// The value of whichever of these attributes is there.
    OneOf(&'static [Attribute]),
    /// A tuple of all of these.
    Tuple(&'static [Attribute]),
    Record(&'static Shape),
}

#[derive(Clone, Copy)]
pub struct Attribute {
    pub name: Str,
    pub kind: Scalar,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Text,
    Number,
    Flag,
    Word(&'static [Str]),
    /// A list of numbers, with spaces between them.
    Numbers,
}

/// The element that holds a GAE block inside an entity.
pub const GAE_LEVELS: &str = "levels";

/// A keyword as RON spells it: `half-step` is `HalfStep`.
pub fn ron_word(word: &str) -> String {
    word.split('-').map(|part| part[..1].to_uppercase() + &part[1..]).collect()
}

const fn attribute(name: Str, kind: Scalar) -> Attribute {
    Attribute { name, kind }
}

const fn field(key: Str, xml: Xml, values: Meaning, manual: Str) -> Field {
    Field { key, xml, values, keys: Other, is_per_row: false, manual }
}

const fn plain(key: Str, kind: Scalar, values: Meaning, manual: Str) -> Field {
    field(key, Xml::Attribute(attribute(key, kind)), values, manual)
}

const fn text(key: Str, values: Meaning, manual: Str) -> Field {
    plain(key, Scalar::Text, values, manual)
}

const fn number(key: Str, manual: Str) -> Field {
    plain(key, Scalar::Number, Other, manual)
}

const fn flag(key: Str, manual: Str) -> Field {
    plain(key, Scalar::Flag, Other, manual)
}

const fn word<K: Keyword>(key: Str, manual: Str) -> Field {
    plain(key, Scalar::Word(K::WORDS), Other, manual)
}

const fn names(key: Str, xml: Str, values: Meaning, manual: Str) -> Field {
    field(key, Xml::Names(xml), values, manual)
}

const fn list(key: Str, element: Str, item: Item, values: Meaning, manual: Str) -> Field {
    field(key, Xml::List(element, item), values, manual)
}

const fn map(
    key: Str,
    element: Str,
    by: Str,
    item: Item,
    keys: Meaning,
    values: Meaning,
    manual: Str,
) -> Field {
    Field { key, xml: Xml::Map(element, by, item), values, keys, is_per_row: false, manual }
}

/// A map that defines a record of that shape under each name.
const fn definitions(key: Str, shape: &'static Shape, kind: Kind, manual: Str) -> Field {
    map(key, shape.name, "name", Item::Record(shape), Defines(kind), Other, manual)
}

const fn per_row(mut field: Field) -> Field {
    field.is_per_row = true;
    field
}

const VALUE: Item = Item::OneOf(&[attribute("value", Scalar::Text)]);
const VALUES: Attribute = attribute("values", Scalar::Numbers);
const NAME: Item = Item::OneOf(&[attribute("name", Scalar::Text)]);
const PATH: Item = Item::OneOf(&[attribute("path", Scalar::Text)]);
const FORMULA: Item = Item::OneOf(&[attribute("formula", Scalar::Text)]);
const REMARK: Item = Item::OneOf(&[attribute("text", Scalar::Text)]);
const PIECE: Item = Item::OneOf(&[attribute("base", Scalar::Text), VALUES]);
const POINT: Item = Item::Tuple(&[attribute("x", Scalar::Number), attribute("y", Scalar::Number)]);
const ROW: Item = Item::Tuple(&[attribute("y", Scalar::Text), VALUES]);
const ENTRY: Item =
    Item::Tuple(&[attribute("key", Scalar::Text), attribute("value", Scalar::Text)]);

const ALLOW: Field =
    names("allow", "allow", Code, "The codes of warnings and notes not to give here.");
const ENGINE: Field =
    word::<Engine>("engine", "Whose arithmetic it is computed in. The default is exact.");
const NOT_MODELLED: Field = list(
    "not_modelled",
    "not-modelled",
    REMARK,
    Other,
    "Remarks on what the game does and these rules leave out.",
);
const TEXTS: Field = map(
    "texts",
    "text",
    "name",
    VALUE,
    Defines(Kind::Input),
    Meaning::Word(String::new()),
    "Named words, such as an element. One that names an entity or an effect is a link to it.",
);
const MODIFIERS: Field = list(
    "modifiers",
    "modifier",
    Item::Record(&MODIFIER),
    Other,
    "What changes the stats, and at which levels.",
);

#[rustfmt::skip]
pub const RULES: Shape = Shape { name: "rules", shorthand: None, fields: &[&[
    number("version", "The version of the rule format. It is `1`."),
    list("include", "include", PATH, Path,
        "Other files or folders to load, by their paths from this file's folder. All share their names."),
    ALLOW,
    list("sheets", "sheet", Item::Record(&SHEET), Other,
        "Tables of spreadsheets whose rows are entities, effects or inputs."),
    map("inputs", "input", "name", VALUE, Defines(Kind::Input), Formula,
        "Named numbers or formulas that every entity can read."),
    map("functions", "function", "name", FORMULA, Defines(Kind::Function), Formula,
        "Formulas of your own, each named as it is called: `blow(attack, armor)`."),
    definitions("curves", &CURVE, Kind::Curve, "Tables of points, each read as `name(x)`."),
    definitions("grids", &GRID, Kind::Curve,
        "Tables with rows and columns, each read as `name(x, y)`."),
    definitions("lookups", &LOOKUP, Kind::Curve,
        "Tables of a value for each word or number, each read as `name(x)`."),
    definitions("entities", &ENTITY, Kind::Entity, "The things that have stats, by name."),
    definitions("effects", &EFFECT, Kind::Effect,
        "Modifiers that belong to no entity: gear, upgrades and variants."),
    list("expect", "expect", Item::Record(&EXPECTATION), Other,
        "Claims about the numbers, which `check` tests."),
]] };

/// Where a table is in a spreadsheet, and how its cells are written.
#[rustfmt::skip]
const TABLE: &[Field] = &[
    text("file", Path, "A sheet or a data file, by its path from this file's folder."),
    text("tab", Other, "The workbook's tab. It may be left out if only one has cells."),
    text("at", Other, "The path to the records in JSON, YAML or TOML, such as `data.foes`."),
    text("range", Other, "The table's cells, header first: `I2:P24`, or `I2:P` for all rows."),
    flag("across", "Whether the records are columns, and the headings run down the side."),
    number("header", "How many rows of headings there are: 0, 1 or 2. The default is 1."),
    number("skip", "How many rows under the header are no data."),
    text("comment", Other, "A row whose first cell starts with this, such as `#`, is no data."),
    text("needs", Other, "A row with nothing under this heading is no data."),
    names("blank", "blank", Other, "Texts that count as an empty cell, such as `-`."),
    text("decimal", Other, "The decimal mark, `.` or `,`, where the cells do not tell."),
    text("encoding", Other, "A CSV file's encoding, such as `windows-1252`. The default is UTF-8."),
];

#[rustfmt::skip]
pub const SHEET: Shape = Shape { name: "sheet", shorthand: None, fields: &[TABLE, &[
    word::<RowKind>("rows", "What each row is. The default is entities."),
    text("name", Other, "The heading of the rows' names, or a pattern such as `weapon {Id}`."),
    text("entity", Other, "One name for all the rows."),
    flag("blocks",
        "Whether a row with no name is the next level of the one above, and keeps its values."),
    number("first_level", "The level at which each block or list starts. The default is 1."),
    text("stat", Other, "With a row for each stat, the heading of the column that names it."),
    text("value", Other, "For rows of inputs or stats, the heading of their values."),
    text("level", Other,
        "The heading of a column of levels. The rows of one name are then one entity."),
    per_row(text("extends", Member, "Each row's parent. `{Heading}` stands for the row's cell.")),
    per_row(names("tags", "tag", Tag, "Each row's tags. `{Heading}` stands for the row's cell.")),
    per_row(map("texts", "text", "name", VALUE, Defines(Kind::Input), Other,
        "Texts that are built for each row, such as `item {Item}`.")),
    names("keep", "keep", Other, "The names of rows that are data, though they look like totals."),
    names("ignore", "ignore", Other, "The headings of columns that give no stat or input."),
    map("columns", "column", "heading", NAME, Other, AnyValue,
        "The stat or input that a heading stands for, or those such as `Damage {level}`."),
]] };

#[rustfmt::skip]
const MODES: &[Field] = &[
    word::<Interpolation>("interpolation",
        "How values between the points are found. The default is linear."),
    word::<Bound>("bound",
        "What happens outside the table. By default, the value at its end holds."),
];

#[rustfmt::skip]
pub const CURVE: Shape = Shape { name: "curve", shorthand: Some("points"), fields: &[MODES, TABLE, &[
    text("csv", Path, "An older word for `file`."),
    text("x", Other, "The heading of the column with the points' x."),
    text("y", Other, "The heading of the column with the points' y."),
    list("points", "point", POINT, Other, "Each point's x and y, by rising x."),
]] };

#[rustfmt::skip]
pub const GRID: Shape = Shape { name: "grid", shorthand: None, fields: &[MODES, TABLE, &[
    number("empty", "What an empty cell of the `file` stands for. Without it, one is an error."),
    plain("columns", Scalar::Numbers, Other, COLUMNS_MANUAL),
    list("columns", "heading", NAME, Other, COLUMNS_MANUAL),
    list("rows", "row", ROW, Other, "Each row's y or word, and its value for each column."),
]] };

const COLUMNS_MANUAL: &str = "The x of each column, rising, or its word.";

#[rustfmt::skip]
pub const LOOKUP: Shape = Shape { name: "lookup", shorthand: Some("entries"), fields: &[TABLE, &[
    text("key", Other, "The heading of the column with the keys. The default is the first."),
    text("value", Other, "The heading of the column with the values, if there are several."),
    list("entries", "entry", ENTRY, Other, "Each value, with its word or the x above which it holds."),
]] };

#[rustfmt::skip]
pub const ENTITY: Shape = Shape { name: "entity", shorthand: None, fields: &[&[
    text("extends", Entity, "Its parent, from which it takes all that it does not say itself."),
    flag("template", "Whether it is only for other entities to extend, and is not shown."),
    flag("hidden", "Whether it is shown only when it is named."),
    flag("item", "Whether others can wear it, through `--with`."),
    ENGINE,
    text("levels", Other,
        "The levels that exist: `1..60`, `0..`, `1,5,9`, or `1..cap` with an input. The default is `1..`."),
    flag("fractional", "Whether levels such as 2.5 exist too."),
    text("show", Other, "The levels that are shown unless others are asked for."),
    text("faction", Other, "Its faction, which effects can aim at and roles can choose by."),
    names("tags", "tag", Tag, "What effects can aim at, and roles can choose by."),
    list("level_tags", "level-tags", Item::Record(&LEVEL_TAGS), Other,
        "More tags, by the level from which they hold. `roll` gives them."),
    ALLOW,
    NOT_MODELLED,
    map("inputs", "input", "name", VALUE, Defines(Kind::Input), Formula,
        "Named numbers or formulas that its stats read. They are neither shown nor modified."),
    TEXTS,
    definitions("roles", &ROLE, Kind::Role,
        "They make it a matchup, which stands for every combination of their members."),
    field("stat_defaults", Xml::Record("stat-defaults", &STAT_DEFAULTS), Other,
        "Options for all its stats that are not hidden."),
    definitions("stats", &STAT, Kind::Stat,
        "Each stat's base, by name. Its value is `limit(round((base × multipliers + statics) × final multipliers))`."),
    MODIFIERS,
]] };

#[rustfmt::skip]
pub const ROLE: Shape = Shape { name: "role", shorthand: None, fields: &[&[
    names("of", "of", Member,
        "The entities or effects that take the role, with their descendants."),
    names("except", "except", Member, "Those to leave out."),
    names("tags", "tag", Tag, "A member has at least one of these."),
    names("having", "having", AnyValue, "A member has all of these stats or inputs."),
    text("faction", Other, "A member is of this faction."),
    names("with", "with", Gear, "Effects, items, or roles of those, that act on this role alone."),
    text("level", Formula, "A formula for the level at which the member is read."),
    number("pick", "How many different members take it together, in no order. The default is 1."),
]] };

#[rustfmt::skip]
pub const LEVEL_TAGS: Shape = Shape { name: "level-tags", shorthand: None, fields: &[&[
    number("from", "The level from which these tags hold."),
    names("tags", "tag", Tag, "The tags that hold from that level."),
]] };

/// The options of a stat that `stat_defaults` can give too.
#[rustfmt::skip]
const DEFAULTABLE: &[Field] = &[
    word::<Rounding>("round", "How its value is rounded."),
    number("decimals", "The place to round at. Alone, it rounds to the nearest."),
    text("min", Formula, "A formula for its least value. It acts last."),
    text("max", Formula, "A formula for its greatest value. It acts last."),
    text("range", Other, "The values that it may have, as `0..100`. `check` fails on one outside."),
    word::<Width>("width",
        "The integer type that the game holds it in. `check` fails on a value that does not fit."),
    word::<Notation>("format", "How people see it. The value stays as it is."),
    number("places", "How many decimals people see."),
];

pub const STAT_DEFAULTS: Shape =
    Shape { name: "stat-defaults", shorthand: None, fields: &[DEFAULTABLE] };

const BASE_MANUAL: &str =
    "Its value before any modifier: a formula, a value for each level, or pieces by level.";
const BASE: &[Field] = &[
    text("base", Formula, BASE_MANUAL),
    field("base", Xml::Attribute(VALUES), Formula, BASE_MANUAL),
    map("base", "piece", "levels", PIECE, Other, Formula, BASE_MANUAL),
];

#[rustfmt::skip]
pub const STAT: Shape = Shape { name: "stat", shorthand: Some("base"), fields: &[BASE, DEFAULTABLE, &[
    text("levels", Other, "The levels at which it has a value, if not all of the entity's."),
    flag("hidden", "Whether it is a helper, which is shown only when it is named."),
    flag("fixed", "Whether modifiers with a pattern, such as `*`, pass it over."),
    ENGINE,
    ALLOW,
]] };

#[rustfmt::skip]
const AMOUNTS: &[Field] = &[
    flag("compound", "Whether these multipliers multiply each other, and do not add up."),
    flag("optional", "Whether it is no error if no entity has the stat."),
    text("note", Other, "What `explain` calls it."),
    map("multipliers", "multiplier", "stat", VALUE, Modified, Formula,
        "For each stat, a factor or a gain such as `+8%`. Their gains add up."),
    map("statics", "static", "stat", VALUE, Modified, Formula,
        "For each stat, an amount to add after the multipliers."),
    map("final_multipliers", "final-multiplier", "stat", VALUE, Modified, Formula,
        "For each stat, a factor that acts after the statics. They always compound."),
];

#[rustfmt::skip]
pub const MODIFIER: Shape = Shape { name: "modifier", shorthand: None, fields: &[&[
    text("at", Other, "The levels at which it holds, once: `20..` or `20..29`."),
    text("each", Other, "The levels at each of which it is gained anew, and kept."),
    text("name", Other,
        "With `at`, it makes this a rank. A child's modifier of the same name replaces it."),
    number("kills", "The kills that the rank takes."),
], AMOUNTS] };

#[rustfmt::skip]
const REACH: &[Field] = &[
    text("faction", Other, "It reaches only this faction."),
    names("to", "to", Entity, "It reaches these entities and their descendants."),
    names("tags", "tag", Tag, "It reaches the entities that have one of these tags."),
];

pub const CASE: Shape =
    Shape { name: "case", shorthand: None, fields: &[REACH, AMOUNTS, &[MODIFIERS]] };

#[rustfmt::skip]
pub const EFFECT: Shape = Shape { name: "effect", shorthand: None, fields: &[&[
    text("extends", Effect, "Another effect, which this one gives other inputs or more modifiers."),
    flag("template", "Whether it is only for other effects to extend."),
    names("labels", "label", Tag, "What it is, as `tags` say of an entity."),
    names("of", "of", Entity,
        "It makes a variant, `effect/entity`, of each of these and their descendants."),
    flag("once", "Whether giving it twice is the same as giving it once."),
    text("exclusive", Other, "A word. Of the effects that have it, only the strongest change counts."),
    NOT_MODELLED,
    map("inputs", "input", "name", VALUE, Defines(Kind::Input), Formula,
        "Its own inputs. One with the name of an entity's or a file's replaces that."),
    TEXTS,
], REACH, AMOUNTS, &[
    MODIFIERS,
    list("cases", "case", Item::Record(&CASE), Other,
        "Other modifiers for other entities. An entity gets the last case that reaches it."),
]] };

#[rustfmt::skip]
pub const EXPECTATION: Shape = Shape { name: "expect", shorthand: None, fields: &[&[
    text("entity", Entity,
        "The entities that are tested, with their descendants. The default is all."),
    text("levels", Other, "The levels that are tested. The default is all."),
    names("with", "with", Gear, "Effects or items that the entities have for the test."),
    text("that", Formula, "The claim, such as `hp > previous(hp)`."),
]] };
