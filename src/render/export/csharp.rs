//! A static class in C# 7, for Unity and Godot.
//!
//! A stat is one array for all entities. The compiler stores an array of numbers as plain data, so
//! its length costs no code, but a class can have only 65,535 of them.

use std::io::{self, Write};

use indexmap::IndexMap;
use itertools::Itertools;

use super::formulas;
use super::identifiers::{Enums, Naming, is_identifier, pascal_case};
use super::literals::{self, Layout, lines, number, one_line, quoted};
use super::target::{LARGEST_I64, Request, Target};
use crate::analysis::export::{Column, Entity, Export, Inputs, Rank, Texts};
use crate::base::number::Shortest;
use crate::diagnostic::{Problems, Refusal};
use crate::ir::Width;

pub const TARGET: Target = Target {
    name: "csharp",
    extension: Some("cs"),
    has_inputs: true,
    has_formulas: true,
    largest_whole: LARGEST_I64,
    check,
    write,
};

/// Runtimes refuse a method that is too large, or take minutes to compile it.
const ITEMS_IN_A_METHOD: usize = 500;

pub(super) const BRACES: Layout = Layout { step: "    ", brackets: ['{', '}'] };

pub(super) const NAMING: Naming = Naming { spell: pascal_case, reserved: &[], ignores_case: false };

/// A stat is a field of a class, and so must not hide what every object has.
const NAMING_OF_STATS: Naming = Naming {
    reserved: &[
        "Equals",
        "Finalize",
        "Generated",
        "GetHashCode",
        "GetType",
        "MemberwiseClone",
        "ReferenceEquals",
        "Stat",
        "ToString",
    ],
    ..NAMING
};

/// The class cannot have the name of one of its members, or of something that it uses.
const NAMES_IN_USE: [&str; 27] = [
    "Array",
    "Column",
    "Definition",
    "Effect",
    "EffectNamed",
    "Entity",
    "EntityNamed",
    "Find",
    "Generated",
    "HasTag",
    "IColumn",
    "Index",
    "Input",
    "LevelFor",
    "LevelsOf",
    "Lookup",
    "NameOf",
    "Rank",
    "RankAt",
    "RanksOf",
    "Stat",
    "System",
    "Tag",
    "TextName",
    "TextOf",
    "Texts",
    "Value",
];

const MEMBERS: &str = r#"
    /// <summary>The stat's value at that level, or null if there is none.</summary>
    public static T? Value<T>(Entity entity, Column<T> stat, double level) where T : struct =>
        stat.At(entity, level);

    /// <summary>The same, for names that are known only when the game runs.</summary>
    public static double? Value(string entity, string stat, double level) =>
        Find(entity, stat, out Entity owner, out IColumn found) ? found.Value(owner, level) : null;

    /// <summary>The highest level at which the stat is at most the value, if any.</summary>
    public static double? LevelFor<T>(Entity entity, Column<T> stat, double value) where T : struct =>
        ((IColumn)stat).LevelFor(entity, value);

    /// <summary>The same, for names that are known only when the game runs.</summary>
    public static double? LevelFor(string entity, string stat, double value) =>
        Find(entity, stat, out Entity owner, out IColumn found) ? found.LevelFor(owner, value) : null;

    /// <summary>An input of the whole game, or null if it has no such input.</summary>
    public static double? Value(Input input) => Lookup(inputs, input);

    /// <summary>An input of the entity, or null if it has no such input.</summary>
    public static double? Value(Entity entity, Input input) =>
        Lookup(entities[(int)entity].Inputs, input);

    /// <summary>An input of the effect, or null if it has no such input.</summary>
    public static double? Value(Effect effect, Input input) =>
        Lookup(effects[(int)effect].Inputs, input);

    /// <summary>The entity's levels, rising.</summary>
    public static IReadOnlyList<double> LevelsOf(Entity entity) => entities[(int)entity].Levels;

    /// <summary>The entity's ranks, by rising level.</summary>
    public static IReadOnlyList<Rank> RanksOf(Entity entity) => entities[(int)entity].Ranks;

    /// <summary>The rank that the entity holds at that level, or null if it holds none.</summary>
    public static Rank RankAt(Entity entity, double level)
    {
        foreach (Rank rank in entities[(int)entity].Ranks)
        {
            if (rank.First <= level && level <= rank.Last) return rank;
        }
        return null;
    }

    /// <summary>Whether the entity has the tag.</summary>
    public static bool HasTag(Entity entity, Tag tag) => entities[(int)entity].Tags.Contains(tag);

    /// <summary>Whether the effect has the tag.</summary>
    public static bool HasTag(Effect effect, Tag tag) => effects[(int)effect].Tags.Contains(tag);

    /// <summary>Its name in the rules. Save that, since its number changes with them.</summary>
    public static string NameOf(Entity entity) => entities[(int)entity].Name;

    /// <summary>Its name in the rules. Save that, since its number changes with them.</summary>
    public static string NameOf(Effect effect) => effects[(int)effect].Name;

    /// <summary>The entity of that name, or null if there is none.</summary>
    public static Entity? EntityNamed(string name) => (Entity?)Lookup(entityNames, name);

    /// <summary>The effect of that name, or null if there is none.</summary>
    public static Effect? EffectNamed(string name) => (Effect?)Lookup(effectNames, name);

    /// <summary>What an entity is called over a run of levels.</summary>
    public sealed class Rank
    {
        /// <summary>Null if it has none.</summary>
        public string Name { get; internal set; }

        /// <summary>The kills that it takes, or null.</summary>
        public double? Kills { get; internal set; }

        /// <summary>Its first level.</summary>
        public double First { get; internal set; }

        /// <summary>Its last level.</summary>
        public double Last { get; internal set; }
    }

    /// <summary>One stat's values, for all the entities that have it.</summary>
    public sealed class Column<T> : IColumn where T : struct
    {
        private readonly int[] owners, levelLists, starts;
        private readonly T[] values;
        private readonly Func<T, double> toDouble;

        // Each owner has a list of levels, and a run of `values` that is as long.
        internal Column(Func<T, double> toDouble, int[] owners, int[] levelLists, T[] values)
        {
            this.toDouble = toDouble;
            this.owners = owners;
            this.levelLists = levelLists;
            this.values = values;
            starts = new int[owners.Length];
            for (int run = 1; run < starts.Length; run++)
            {
                starts[run] = starts[run - 1] + Generated.Levels[levelLists[run - 1]].Length;
            }
        }

        internal T? At(Entity entity, double level)
        {
            int run = Array.BinarySearch(owners, (int)entity);
            int row = run < 0 ? -1 : Array.BinarySearch(Generated.Levels[levelLists[run]], level);
            return row < 0 ? (T?)null : values[starts[run] + row];
        }

        double? IColumn.Value(Entity entity, double level)
        {
            T? value = At(entity, level);
            return value.HasValue ? toDouble(value.Value) : (double?)null;
        }

        double? IColumn.LevelFor(Entity entity, double value)
        {
            int run = Array.BinarySearch(owners, (int)entity);
            if (run < 0) return null;
            double[] levels = Generated.Levels[levelLists[run]];
            for (int row = levels.Length - 1; row >= 0; row--)
            {
                if (toDouble(values[starts[run] + row]) <= value) return levels[row];
            }
            return null;
        }
    }

    private interface IColumn
    {
        double? Value(Entity entity, double level);
        double? LevelFor(Entity entity, double value);
    }

    private sealed class Definition
    {
        public string Name { get; set; }
        public double[] Levels { get; set; }
        public List<Rank> Ranks { get; } = new List<Rank>();
        public List<Tag> Tags { get; } = new List<Tag>();
        public Dictionary<Input, double> Inputs { get; } = new Dictionary<Input, double>();
    }

    private static readonly Dictionary<Input, double> inputs = Generated.Inputs();
    private static readonly Dictionary<string, IColumn> stats = Generated.Stats();
    private static readonly List<Definition> entities = Generated.Entities();
    private static readonly List<Definition> effects = Generated.Effects();
    private static readonly Dictionary<string, int> entityNames = Index(entities);
    private static readonly Dictionary<string, int> effectNames = Index(effects);

    private static Dictionary<string, int> Index(List<Definition> definitions)
    {
        var places = new Dictionary<string, int>();
        foreach (Definition definition in definitions) places.Add(definition.Name, places.Count);
        return places;
    }

    private static V? Lookup<K, V>(Dictionary<K, V> table, K key) where V : struct =>
        key != null && table.TryGetValue(key, out V value) ? value : (V?)null;

    private static bool Find(string entity, string stat, out Entity owner, out IColumn found)
    {
        Entity? named = EntityNamed(entity);
        owner = named.GetValueOrDefault();
        found = null;
        return named.HasValue && stat != null && stats.TryGetValue(stat, out found);
    }
"#;

const MEMBERS_FOR_TEXTS: &str = r#"
    /// <summary>The word of one of the entity's texts, or null if it has no such text.</summary>
    public static string TextOf(Entity entity, TextName text) =>
        entityTexts[(int)entity].TryGetValue(text, out string word) ? word : null;

    /// <summary>The word of one of the effect's texts, or null if it has no such text.</summary>
    public static string TextOf(Effect effect, TextName text) =>
        effectTexts[(int)effect].TryGetValue(text, out string word) ? word : null;

    private sealed class Texts : Dictionary<TextName, string> { }

    private static readonly List<Texts> entityTexts = Generated.EntityTexts();
    private static readonly List<Texts> effectTexts = Generated.EffectTexts();
"#;

fn class_name(request: &Request) -> String {
    let is_fit = is_identifier(request.name) && request.name.starts_with(char::is_uppercase);
    if is_fit { request.name.into() } else { pascal_case(request.name) }
}

fn check(export: &Export, request: &Request) -> Result<(), Refusal> {
    let class = class_name(request);
    let is_for_formulas =
        export.formulas.is_some() && formulas::csharp::NAMES_IN_USE.contains(&&*class);
    if NAMES_IN_USE.contains(&&*class) || is_for_formulas {
        return Err(Refusal::wrong_call(
            format_args!("the class takes the file's name, and has another use for `{class}`"),
            "give the file another name, such as `Balance.cs`",
        ));
    }
    Ok(())
}

fn write(
    out: &mut Vec<u8>,
    export: &Export,
    request: &Request,
    problems: &mut Problems,
) -> io::Result<()> {
    writeln!(out, "// <auto-generated>")?;
    for line in request.head(export) {
        writeln!(out, "// {line}")?;
    }
    writeln!(out, "// </auto-generated>\n\nusing System;\nusing System.Collections.Generic;")?;
    writeln!(out, "\n/// <summary>The game's numbers, level by level.</summary>")?;
    write!(out, "public static class {}\n{{", class_name(request))?;
    let class = Class { export, enums: Enums::new(export, &NAMING, &NAMING_OF_STATS, problems) };
    class.write_names(out)?;
    request.warn_of_lost_integers(export, problems, |stat| {
        let field = format!("> {} = Generated.Load", &class.enums.stats[stat]);
        request.old.split_once(&field).is_some_and(|(before, _)| !before.ends_with("double"))
    });
    let has_texts = !class.enums.texts.is_empty();
    write!(out, "{MEMBERS}{}", if has_texts { MEMBERS_FOR_TEXTS } else { "" })?;
    export
        .formulas
        .iter()
        .try_for_each(|listing| formulas::csharp::write(out, listing, problems))?;
    write!(out, "\n    private static class Generated\n    {{")?;
    class.write_definitions(out)?;
    if has_texts {
        class.write_texts(out, "EntityTexts", export.entities.iter().map(|it| &it.texts))?;
        class.write_texts(out, "EffectTexts", export.effects.iter().map(|it| &it.texts))?;
    }
    class.write_stats(out)?;
    writeln!(out, "    }}\n}}")
}

struct Class<'a> {
    export: &'a Export,
    enums: Enums<'a>,
}

impl Class<'_> {
    fn write_names(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let mut enums = vec![
            ("Entity", "What has stats.", &self.enums.entities),
            ("Effect", "Gear, upgrades and variants.", &self.enums.effects),
            ("Tag", "What entities and effects are tagged with.", &self.enums.tags),
            ("Input", "The numbers that the stats are made from.", &self.enums.inputs),
        ];
        // Unity has a `Text` of its own.
        let texts = ("TextName", "What holds a word, such as an element.", &self.enums.texts);
        enums.extend(Some(texts).filter(|(.., names)| !names.is_empty()));
        for (kind, about, members) in enums {
            write_enum(out, kind, about, members.iter())?;
        }
        let about = summary("Each stat, with a type that holds all its values.");
        writeln!(out, "\n    {about}\n    public static class Stat\n    {{")?;
        for (name, stat) in self.enums.stats.iter() {
            let kind = type_of(self.export.stats[name]);
            writeln!(out, "        {}", summary(name))?;
            writeln!(
                out,
                "        public static readonly Column<{kind}> {stat} = Generated.Load{stat}();"
            )?;
        }
        writeln!(out, "    }}")
    }

    fn write_definitions(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let export = self.export;
        let inputs = self.inputs(&export.inputs).into_iter().map(|entry| (1, entry));
        write_collection(out, "Dictionary<Input, double>", "Inputs", inputs)?;

        let stat = |(name, stat)| (1, format!("{}, Stat.{stat}", quoted(name)));
        write_collection(
            out,
            "Dictionary<string, IColumn>",
            "Stats",
            self.enums.stats.iter().map(stat),
        )?;

        let entities = export.entities.iter().map(|entity| {
            let mut fields = vec![format!("Levels = Levels[{}]", entity.level_list)];
            if !entity.ranks.is_empty() {
                fields.push(format!("Ranks = {}", BRACES.block(4, entity.ranks.iter().map(rank))));
            }
            let (size, text) = self.definition(&entity.name, fields, &entity.tags, &entity.inputs);
            (size + entity.ranks.len(), text)
        });
        write_collection(out, "List<Definition>", "Entities", entities)?;

        let effects = export.effects.iter();
        let effects = effects.map(|it| self.definition(&it.name, Vec::new(), &it.tags, &it.inputs));
        write_collection(out, "List<Definition>", "Effects", effects)
    }

    fn write_texts<'t>(
        &self,
        out: &mut Vec<u8>,
        name: &str,
        owners: impl Iterator<Item = &'t Texts>,
    ) -> io::Result<()> {
        let entry = |(name, word): &(String, String)| {
            format!("{{TextName.{}, {}}}", &self.enums.texts[name], quoted(word))
        };
        let item = |texts: &Texts| {
            (1 + texts.len(), format!("new Texts {}", BRACES.list(3, texts.iter().map(entry))))
        };
        write_collection(out, "List<Texts>", name, owners.map(item))
    }

    /// An entity or an effect, and its size.
    fn definition(
        &self,
        name: &str,
        mut fields: Vec<String>,
        tags: &[String],
        inputs: &Inputs,
    ) -> (usize, String) {
        fields.insert(0, format!("Name = {}", quoted(name)));
        if !tags.is_empty() {
            let tags = tags.iter().map(|tag| format!("Tag.{}", &self.enums.tags[tag]));
            fields.push(format!("Tags = {}", BRACES.list(4, tags)));
        }
        if !inputs.is_empty() {
            let inputs = self.inputs(inputs).into_iter().map(|entry| format!("{{{entry}}}"));
            fields.push(format!("Inputs = {}", BRACES.list(4, inputs)));
        }
        (1 + tags.len() + inputs.len(), format!("new Definition {}", BRACES.block(3, fields)))
    }

    fn inputs(&self, inputs: &Inputs) -> Vec<String> {
        let entry = |(name, value): &(String, f64)| {
            format!("Input.{}, {}", &self.enums.inputs[name], number(*value, false))
        };
        inputs.iter().map(entry).collect()
    }

    fn write_stats(&self, out: &mut Vec<u8>) -> io::Result<()> {
        let export = self.export;
        let mut owners: IndexMap<&str, Vec<(usize, &Entity, &Column)>> = IndexMap::new();
        for (index, entity) in export.entities.iter().enumerate() {
            for column in &entity.columns {
                owners.entry(&column.stat).or_default().push((index, entity, column));
            }
        }
        // An integer cannot say "no value", so a stat that lacks levels gets a list of its own.
        let mut level_lists = export.level_lists.clone();
        let mut level_list = |entity: &Entity, column: &Column| {
            let levels = export.points(entity, column).map(|(level, _)| level).collect_vec();
            if levels.len() == export.levels(entity).len() {
                return entity.level_list;
            }
            level_lists.iter().position(|list| *list == levels).unwrap_or_else(|| {
                level_lists.push(levels);
                level_lists.len() - 1
            })
        };
        for (stat, owners) in owners {
            let (kind, name) = (type_of(export.stats[stat]), &self.enums.stats[stat]);
            let indices = owners.iter().map(|(index, ..)| index.to_string());
            let lists =
                owners.iter().map(|(_, entity, column)| level_list(entity, column).to_string());
            writeln!(
                out,
                "\n        public static Column<{kind}> Load{name}() => new Column<{kind}>("
            )?;
            writeln!(out, "            toDouble: value => value,")?;
            writeln!(out, "            owners: new[] {},", BRACES.list(3, indices))?;
            writeln!(out, "            levelLists: new[] {},", BRACES.list(3, lists))?;
            writeln!(out, "            values: new {kind}[] {{")?;
            for (_, entity, column) in owners {
                writeln!(out, "                // {}", one_line(&entity.name))?;
                let is_whole = export.is_whole(stat);
                let values = column.values().flatten().map(|value| number(value, is_whole));
                write!(out, "{}", lines("                ", &values.collect_vec()))?;
            }
            writeln!(out, "            }});")?;
        }
        let list = |levels: &Vec<f64>| {
            let levels = levels.iter().map(|&level| Shortest(level).to_string());
            format!("new double[] {}", BRACES.list(3, levels))
        };
        let lists = BRACES.block(2, level_lists.iter().map(list));
        writeln!(out, "\n        public static readonly double[][] Levels = {lists};")
    }
}

/// Each member has its name in the rules, and its identifier.
pub(super) fn write_enum<'a>(
    out: &mut Vec<u8>,
    kind: &str,
    about: &str,
    members: impl Iterator<Item = (&'a str, &'a str)>,
) -> io::Result<()> {
    writeln!(out, "\n    {}\n    public enum {kind}\n    {{", summary(about))?;
    for (name, identifier) in members {
        writeln!(out, "        {}\n        {identifier},", summary(name))?;
    }
    writeln!(out, "    }}")
}

/// A method that gives a collection. Each item has a size, and the arguments of its `Add`.
pub(super) fn write_collection(
    out: &mut Vec<u8>,
    kind: &str,
    name: &str,
    items: impl Iterator<Item = (usize, String)>,
) -> io::Result<()> {
    let items = items.collect_vec();
    let parts = literals::parts(&items, ITEMS_IN_A_METHOD, |(size, _)| *size);
    writeln!(out, "\n        public static {kind} {name}()\n        {{")?;
    writeln!(out, "            var all = new {kind}();")?;
    for index in 0..parts.len() {
        writeln!(out, "            Add{name}{index}(all);")?;
    }
    writeln!(out, "            return all;\n        }}")?;
    for (index, part) in parts.into_iter().enumerate() {
        writeln!(out, "\n        private static void Add{name}{index}({kind} all)\n        {{")?;
        for (_, arguments) in part {
            writeln!(out, "            all.Add({arguments});")?;
        }
        writeln!(out, "        }}")?;
    }
    Ok(())
}

fn rank(Rank { name, kills, first, last }: &Rank) -> String {
    let mut fields = Vec::from_iter(name.iter().map(|name| format!("Name = {}", quoted(name))));
    fields.extend(kills.map(|kills| format!("Kills = {}", number(kills, false))));
    fields.push(format!("First = {}, Last = {}", Shortest(*first), Shortest(*last)));
    format!("new Rank {}", BRACES.list(5, fields))
}

fn summary(text: &str) -> String {
    format!("/// <summary>{}</summary>", quick_xml::escape::partial_escape(one_line(text)))
}

fn type_of(width: Option<Width>) -> &'static str {
    match width {
        Some(Width::I8) => "sbyte",
        Some(Width::U8) => "byte",
        Some(Width::I16) => "short",
        Some(Width::U16) => "ushort",
        Some(Width::I32) => "int",
        Some(Width::U32) => "uint",
        Some(Width::I64) => "long",
        Some(Width::U64) => "ulong",
        None => "double",
    }
}
