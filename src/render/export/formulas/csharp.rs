//! Formulas in C#.

use std::io::{self, Write};

use heck::ToPascalCase;

use super::script::{Parameter, Spelling};
use crate::diagnostic::Problems;
use crate::eval::Listing;
use crate::render::export::csharp::{BRACES, NAMING, write_collection, write_enum};
use crate::render::export::literals::quoted;

const SPELLING: Spelling = Spelling {
    step: BRACES.step,
    comment: "//",
    name: |name| name.to_pascal_case(),
    parameter: |name| match Parameter::of(name) {
        Parameter::Outfit => format!("Outfit {name}"),
        Parameter::List => format!("double[] {name}"),
        Parameter::Index => format!("int {name}"),
        Parameter::Number => format!("double {name}"),
    },
    openings: &[
        ("fn", "internal static double @\n{"),
        ("if", "if (@)\n{"),
        ("while", "while (@)\n{"),
        (
            "for",
            "for (int next = 0; next < outfit.count; next++)\n{\n    int effect = outfit.@[next];",
        ),
        ("switch", "switch ((int)@)\n{"),
        ("case", "case @:\n{"),
    ],
    otherwise: "}\nelse\n{",
    closing: "}",
    declaration: "var",
    terminator: ";",
    index: [["[(int)(", ")]"], ["[", "]"]],
    point: ".0",
    words: &[
        ("INF", "double.PositiveInfinity"),
        ("NAN", "double.NaN"),
        ("TABLES", "Tables"),
        ("abs", "Math.Abs"),
        ("exp", "Math.Exp"),
        ("floor", "Math.Floor"),
        ("fmod", "Fmod"),
        ("is_nan", "double.IsNaN"),
        ("log", "Math.Log"),
        ("pow", "Math.Pow"),
        ("size", "Size"),
        ("sqrt", "Math.Sqrt"),
    ],
    most_variables: usize::MAX,
};

/// The members that it adds to the class.
pub const NAMES_IN_USE: [&str; 6] =
    ["Compute", "Formulas", "InputName", "Math", "Outfit", "StatName"];

const COMPUTE: &str = r#"
    /// <summary>The stat's value for that outfit, or null if there is none. It allocates nothing.</summary>
    public static double? Compute(Outfit outfit, StatName stat, double level)
    {
        double value = Formulas.Answer(outfit, (int)stat, level);
        if (double.IsNaN(value)) return null;
        return value;
    }

    /// <summary>The same, for names that are known only when the game runs.</summary>
    public static double? Compute(
        string entity, string stat, double level, string[] effects = null, IDictionary<string, double> inputs = null)
    {
        Entity? wearer = EntityNamed(entity);
        int? statId = Lookup(Formulas.StatIds, stat);
        if (wearer == null || statId == null) return null;
        var outfit = new Outfit(wearer.Value);
        foreach (string name in effects ?? new string[0])
        {
            Effect? effect = EffectNamed(name);
            if (effect == null) return null;
            outfit.PutOn(effect.Value);
        }
        foreach (var input in inputs ?? new Dictionary<string, double>())
        {
            int? id = Lookup(Formulas.InputIds, input.Key);
            if (id == null || !outfit.Set((InputName)id.Value, input.Value)) return null;
        }
        return Compute(outfit, (StatName)statId.Value, level);
    }

    /// <summary>An entity with what it wears and the inputs that it is given. Use it on one thread at a time.</summary>
    public sealed class Outfit
    {
        internal readonly int entity;
        internal readonly double[] inputs = new double[Formulas.InputIds.Count];
        internal readonly double[] memory = new double[Formulas.Memory];
        internal int[] worn = new int[32], sorted = new int[32];
        internal int count;

        /// <summary>The entity as the rules have it.</summary>
        public Outfit(Entity entity)
        {
            this.entity = Formulas.EntityIds[NameOf(entity)];
            for (int id = 0; id < inputs.Length; id++) inputs[id] = double.NaN;
        }

        /// <summary>Puts on the effect, or one more of it.</summary>
        public void PutOn(Effect effect)
        {
            int id = Formulas.EffectIds[NameOf(effect)];
            if (Formulas.ActsOnce(id) == 1 && Find(id) >= 0) return;
            if (count == worn.Length)
            {
                Array.Resize(ref worn, 2 * count);
                Array.Resize(ref sorted, 2 * count);
            }
            worn[count++] = id;
            Sort();
        }

        /// <summary>Takes off the effect once, and says whether it was on.</summary>
        public bool TakeOff(Effect effect)
        {
            int index = Find(Formulas.EffectIds[NameOf(effect)]);
            if (index < 0) return false;
            Array.Copy(worn, index + 1, worn, index, --count - index);
            Sort();
            return true;
        }

        /// <summary>Gives an input a finite number, and says whether the entity has that input.</summary>
        public bool Set(InputName input, double value)
        {
            bool isTaken = Formulas.Takes(this, (int)input) == 1 && Formulas.Finite(value) == 1;
            if (isTaken) inputs[(int)input] = value;
            return isTaken;
        }

        private int Find(int id)
        {
            int index = count - 1;
            while (index >= 0 && worn[index] != id) index--;
            return index;
        }

        private void Sort()
        {
            for (int next = 0; next < count; next++)
            {
                int place = next;
                for (; place > 0 && sorted[place - 1] > worn[next]; place--) sorted[place] = sorted[place - 1];
                sorted[place] = worn[next];
            }
        }
    }

    private static class Formulas
    {
        internal static readonly Dictionary<string, int> EntityIds = Entities(), StatIds = Stats();
        internal static readonly Dictionary<string, int> EffectIds = Effects(), InputIds = Inputs();
        private static readonly double[][] Tables = Lists().ToArray();

        private static double Size(double[] list) => list.Length;

        private static double Fmod(double a, double b) => a % b;
"#;

pub fn write(out: &mut Vec<u8>, listing: &Listing, problems: &mut Problems) -> io::Result<()> {
    let names = super::names(listing);
    let mut identifiers = |names: &[&'_ str]| NAMING.spell_all(names, problems);
    let (stats, inputs) = (identifiers(&names[1]), identifiers(&names[3]));
    write_enum(
        out,
        "StatName",
        "The stats that can be computed.",
        names[1].iter().copied().zip(stats.iter().map(String::as_str)),
    )?;
    write_enum(
        out,
        "InputName",
        "The inputs that can be given.",
        names[3].iter().copied().zip(inputs.iter().map(String::as_str)),
    )?;
    write!(out, "{COMPUTE}\n        internal const int Memory = {};\n\n", listing.memory)?;
    write!(out, "{}", SPELLING.print(&listing.code, 2))?;
    for (kind, names) in ["Entities", "Stats", "Effects", "Inputs"].into_iter().zip(names) {
        let ids = names.iter().enumerate().map(|(id, name)| (1, format!("{}, {id}", quoted(name))));
        write_collection(out, "Dictionary<string, int>", kind, ids)?;
    }
    let tables = super::tables(listing, &SPELLING, &BRACES, 4).into_iter();
    let tables = tables.map(|(comment, list)| {
        (8, format!("\n{}{comment}new double[] {list}", BRACES.step.repeat(4)))
    });
    write_collection(out, "List<double[]>", "Lists", tables)?;
    writeln!(out, "    }}")
}
