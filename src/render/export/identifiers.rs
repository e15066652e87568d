//! Users' names as identifiers: one for each name, and no two alike.

use std::collections::{HashMap, HashSet};
use std::ops::Index;

use heck::{ToPascalCase, ToShoutySnakeCase, ToSnakeCase};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::analysis::export::Export;
use crate::base::words;
use crate::diagnostic::Problems;

/// Compilers limit the length, the strictest to 512 characters.
const LONGEST: usize = 200;

/// A target's rules for its identifiers.
pub struct Naming {
    pub spell: fn(&str) -> String,
    pub reserved: &'static [&'static str],
    pub ignores_case: bool,
}

pub struct Identifiers<'a>(IndexMap<&'a str, String>);

/// The identifiers of all that an export names.
pub struct Enums<'a> {
    pub entities: Identifiers<'a>,
    pub stats: Identifiers<'a>,
    pub effects: Identifiers<'a>,
    pub tags: Identifiers<'a>,
    pub inputs: Identifiers<'a>,
    pub texts: Identifiers<'a>,
}

impl<'a> Enums<'a> {
    pub fn new(
        export: &'a Export,
        naming: &Naming,
        of_stats: &Naming,
        problems: &mut Problems,
    ) -> Self {
        Self {
            entities: naming.identifiers(export.entity_names(), problems),
            stats: of_stats.identifiers(export.stat_names(), problems),
            effects: naming.identifiers(export.effect_names(), problems),
            tags: naming.identifiers(export.tags(), problems),
            inputs: naming.identifiers(export.input_names(), problems),
            texts: naming.identifiers(export.texts().into_keys().collect(), problems),
        }
    }
}

impl Naming {
    pub fn identifiers<'a>(
        &self,
        names: IndexSet<&'a str>,
        problems: &mut Problems,
    ) -> Identifiers<'a> {
        let spelt = self.spell_all(&Vec::from_iter(&names), problems);
        Identifiers(names.into_iter().zip(spelt).collect())
    }

    /// Where names are spelt alike, all but one get a number. They are taken in sorted order, so
    /// that moving a row does not make an identifier mean another thing.
    pub fn spell_all(&self, names: &[impl AsRef<str>], problems: &mut Problems) -> Vec<String> {
        let key = |text: &str| if self.ignores_case { text.to_lowercase() } else { text.into() };
        let names = names.iter().map(AsRef::as_ref).collect_vec();
        let spell = |name: &&str| (self.spell)(name).chars().take(LONGEST).collect();
        let mut spelt: Vec<String> = names.iter().map(spell).collect();

        let mut taken: HashSet<_> = self.reserved.iter().map(|word| key(word)).collect();
        let mut clashing = (0..names.len()).sorted_by_key(|&index| names[index]).collect_vec();
        clashing.retain(|&index| !taken.insert(key(&spelt[index])));

        let (mut last_numbers, mut renamed) = (HashMap::new(), Vec::new());
        for index in clashing {
            let stem = key(&spelt[index]);
            let number = last_numbers.entry(stem.clone()).or_insert(2);
            while !taken.insert(format!("{stem}_{number}")) {
                *number += 1;
            }
            spelt[index] += &format!("_{number}");
            renamed.push(format!("`{}` is `{}`", names[index], spelt[index]));
        }
        if let Some(first) = renamed.first() {
            let others = match renamed.len() - 1 {
                0 => String::new(),
                count => format!(", and so for {}", words::count(count, "other name")),
            };
            problems.note(format_args!("a name that is taken gets a number: {first}{others}"));
        }
        spelt
    }
}

impl<'a> Identifiers<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each name with its identifier, in the order of the names.
    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &str)> {
        self.0.iter().map(|(&name, identifier)| (name, &**identifier))
    }
}

impl Index<&str> for Identifiers<'_> {
    type Output = str;

    fn index(&self, name: &str) -> &str {
        &self.0[name]
    }
}

/// `IronSword`
pub fn pascal_case(name: &str) -> String {
    legal(latin(name).to_pascal_case(), "Unnamed")
}

/// `IRON_SWORD`
pub fn constant_case(name: &str) -> String {
    legal(latin(name).to_shouty_snake_case(), "UNNAMED")
}

/// The name itself if that is an identifier, and else `iron_sword`.
pub fn own_or_snake_case(name: &str) -> String {
    if is_identifier(name) { name.into() } else { legal(latin(name).to_snake_case(), "unnamed") }
}

/// Whether every language takes it for one, keywords aside.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
}

/// Godot 3 takes no other letters, and compilers differ in those that they know.
fn latin(name: &str) -> String {
    deunicode::deunicode(name).replace('\'', "")
}

fn legal(word: String, unnamed: &str) -> String {
    match word.chars().next() {
        None => unnamed.into(),
        Some('0'..='9') => format!("_{word}"),
        Some(_) => word,
    }
}
