//! Computes an export, and says what it cannot hold.

use std::collections::HashMap;

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Column, Effect, Entity, Export, Inputs, Rank, Texts};
use crate::analysis::select::Selection;
use crate::analysis::table::{self, KeyedTable};
use crate::base::parallel::Workers;
use crate::base::{limits, words};
use crate::diagnostic::{Name, Problems, Refusal, Span};
use crate::eval::{
    self, DefinitionId, Draws, InputValue, Member, Model, Resolved, Setup, StatTable,
};
use crate::ir::{self, LevelList, LevelRange};

/// `has_seed` tells whether the seed was chosen, and is not just the usual one.
pub fn export(
    selection: &Selection,
    has_seed: bool,
    workers: Workers,
    problems: &mut Problems,
) -> Result<Export, Refusal> {
    let mut whole = selection.clone();
    whole.takes_all_levels = true;
    refuse_open_ranges(&whole)?;
    whole.check_size(limits::ENTITIES)?;

    let mut gatherer = Gatherer::default();
    let extent = table::extent(&whole, limits::EXPORTED_CELLS, problems)?;
    table::each_table(&whole, &extent, workers, problems, std::convert::identity, |table| {
        gatherer.add_entity(&whole, &table);
        Ok::<_, Refusal>(())
    })?;
    gatherer.add_effects_and_files(&whole);

    let Gatherer { mut export, random, .. } = gatherer;
    export.choose_widths(problems);
    if export.stats.is_empty() && !problems.has_failed {
        if selection.subjects().all(|subject| selection.levels_of(subject).is_empty()) {
            return Err(selection.no_such_levels());
        }
        let help = "`levelmod eval` shows the levels and the stats that the entities have";
        return Err(Refusal::unknown("there is no value to export at these levels", help));
    }
    let errors = export.past_declared_bounds();
    if !errors.is_empty() {
        problems.fail(errors);
    }

    let reads_seed = matches!(selection.dice.once, Draws::Seeded | Draws::Once);
    if !random.is_empty() && reads_seed && !has_seed {
        problems.warn(format_args!(
            "random values are fixed as seed 0 draws them: {}; choose with `{} N`",
            words::few(&random),
            selection.terms().seed
        ));
    }
    Ok(export)
}

/// Refuses more cells than an export may hold.
pub fn check_size(selection: &Selection, problems: &mut Problems) -> Result<(), Refusal> {
    table::extent(selection, limits::EXPORTED_CELLS, problems).map(drop)
}

/// A table for people may stop anywhere, but a game would run off its end.
fn refuse_open_ranges(selection: &Selection) -> Result<(), Refusal> {
    let asked = selection.levels.as_ref().and_then(LevelList::range);
    let is_endless = |entity: &Resolved| {
        let levels = entity.levels.range().intersect(asked.unwrap_or(LevelRange::ALL));
        let shown = entity.levels_among(None).unwrap_or_default();
        let has_own_level = entity.is_item && asked.is_none() && shown.len() == 1;
        let has_stats = selection.stats_of(entity).is_some_and(|stats| !stats.is_empty());
        // An error may have taken its levels, and is the thing to tell.
        let is_sound = !entity.is_broken && !entity.is_orphan;
        levels.count().is_infinite() && !has_own_level && has_stats && is_sound
    };
    let names: Vec<_> = selection.resolved().filter(is_endless).map(|entity| entity.name).collect();
    if names.is_empty() {
        return Ok(());
    }
    Err(Refusal::wrong_call(
        format_args!("the levels of {} are an open range, with no end", words::few(&names)),
        format!(
            "say which the game needs, as in `{} 1..100`; what does not grow takes `levels: \"1\"`",
            selection.terms().levels
        ),
    ))
}

#[derive(Default)]
struct Gatherer {
    export: Export,
    /// The index of each list of levels, by the bits of its levels.
    level_lists: HashMap<Vec<u64>, usize>,
    /// The stats and inputs that are drawn.
    random: Vec<String>,
    /// How each word is spelt, by its folded form.
    spellings: HashMap<String, String>,
}

pub struct TextValue<'m> {
    pub name: &'m str,
    pub span: Span,
    /// `None` if it differs with the level, or with the entity that reads it.
    pub word: Option<String>,
}

impl Gatherer {
    fn add_entity(&mut self, selection: &Selection, table: &KeyedTable) {
        let (model, name) = (selection.model(), table.stats.name());
        let rules = selection.resolve(table.subject);
        let mut columns = Vec::new();
        for (stat, values) in table.stats.columns() {
            if !values.iter().any(|value| value.is_finite()) {
                continue;
            }
            if table.instance.is_random(stat.value) {
                self.random.push(format!("{name}.{}", stat.name));
            }
            let options =
                rules.stats.get(&*stat.name).map(|it| it.options.clone()).unwrap_or_default();
            columns.push(Column {
                stat: stat.name.clone(),
                span: table.instance.own_span(stat.span).or(rules.span),
                format: stat.format,
                values: values.into(),
                declared_width: options.width,
                declared_range: options.range,
                has_decimals: options.decimals.is_some_and(|decimals| decimals > 0.0),
            });
        }
        if table.stats.levels.is_empty() || columns.is_empty() && !table.stats.stats.is_empty() {
            return;
        }
        let mut inputs = own_inputs(&rules, table);
        inputs.retain(|input| {
            rules
                .inputs
                .get(input.name)
                .is_none_or(|it| !model.rules.is_private(it.definition.span))
        });
        let entity = Entity {
            name: name.into(),
            level_list: self.level_list(&table.stats.levels),
            columns,
            ranks: ranks(&table.stats),
            tags: owned(model.tags(Member::Entity(table.subject))),
            inputs: self.single_values(Some(name), inputs),
            texts: self.single_words(model, name, own_texts(&rules, table)),
        };
        self.export.entities.push(entity);
    }

    fn add_effects_and_files(&mut self, selection: &Selection) {
        let (model, dice) = (selection.model(), selection.dice);
        let changes = selection.setup.changes.clone();
        let setup = Setup { changes, shows_inputs: true, ..Setup::default() };
        for (index, (name, effect)) in model.rules.effects.iter().enumerate() {
            if !effect.item.is_template {
                let mut inputs = eval::effect_inputs(model, index, &setup, dice);
                inputs.retain(|input| {
                    let mut lineage = model.ancestors_of(DefinitionId::Effect(index));
                    let defined =
                        lineage.find_map(|it| model.definitions_of(Some(it)).0.get(input.name));
                    defined.is_none_or(|it| !model.rules.is_private(it.span))
                });
                let inputs = self.single_values(Some(name), inputs);
                let tags = owned(model.tags(Member::Effect(index)));
                let texts = self.single_words(model, name, effect_texts(model, index, &setup));
                self.export.effects.push(Effect { name: name.clone(), tags, inputs, texts });
            }
        }
        self.export.inputs = self.single_values(None, eval::file_inputs(model, &setup, dice));
        let sources = selection.project.sources().iter();
        let names = sources.filter_map(|source| source.name.rsplit(['/', '\\']).next());
        self.export.files = names.unique().map(String::from).collect();
    }

    fn level_list(&mut self, levels: &[f64]) -> usize {
        let bits = levels.iter().map(|level| level.to_bits()).collect();
        *self.level_lists.entry(bits).or_insert_with(|| {
            self.export.level_lists.push(levels.into());
            self.export.level_lists.len() - 1
        })
    }

    fn single_values(&mut self, owner: Option<&str>, inputs: Vec<InputValue>) -> Inputs {
        let mut values = Vec::new();
        for InputValue { name, value, is_random } in inputs {
            let full_name = || owner.into_iter().chain([name]).join(".");
            match value {
                Some(value) => values.push((name.into(), value)),
                None => self.export.inputs_left_out.push(full_name()),
            }
            if is_random {
                self.random.push(full_name());
            }
        }
        values
    }

    /// A game compares words letter for letter, so each has one spelling: that of what it names, or
    /// else its first.
    fn single_words(&mut self, model: &Model, owner: &str, texts: Vec<TextValue>) -> Texts {
        let mut words = Vec::new();
        let public = texts.into_iter().filter(|text| !model.rules.is_private(text.span));
        for TextValue { name, span, word } in public {
            let Some(word) = word else {
                self.export.inputs_left_out.push(format!("{owner}.{name}"));
                continue;
            };
            let word = match eval::linked(model, &Name::new(&word, span)) {
                Ok(member) => eval::member_name(model, member).into(),
                Err(_) => self.spellings.entry(ir::folded(&word)).or_insert(word).clone(),
            };
            words.push((name.into(), word));
        }
        words
    }
}

pub fn own_texts<'m>(rules: &Resolved<'m>, table: &KeyedTable) -> Vec<TextValue<'m>> {
    let mut texts = Vec::new();
    for (name, text) in rules.texts() {
        let word = table.words(name).into_iter().exactly_one().ok().map(|(_, word)| word);
        texts.push(TextValue { name, span: text.span, word });
    }
    texts
}

pub fn effect_texts<'m>(model: &'m Model, effect: usize, setup: &'m Setup) -> Vec<TextValue<'m>> {
    let mut texts = Vec::new();
    for (name, text) in eval::resolve_member(model, Member::Effect(effect), setup).texts() {
        let word = text.item.as_word().map(|word| word.trim().into());
        texts.push(TextValue { name, span: text.span, word });
    }
    texts
}

/// A file's input counts as the entity's own where it is set for that entity.
pub fn own_inputs<'t>(rules: &Resolved, table: &'t KeyedTable) -> Vec<InputValue<'t>> {
    let is_own = |name| rules.inputs.contains_key(name);
    let program = &table.stats.program;
    let inputs = program.inputs.iter().filter(|(name, _)| is_own(&**name));
    let inputs = inputs.chain(&program.replaced_inputs);
    let inputs = Vec::from_iter(inputs.filter(|&&(_, reg)| !program.is_text(reg)));
    let levels = &table.stats.levels;
    let mut values = vec![0.0; inputs.len() * levels.len()];
    table.machine().fill(levels, inputs.iter().map(|(_, reg)| *reg), &mut values);

    let mut own = Vec::new();
    for ((name, reg), by_level) in inputs.into_iter().zip(values.chunks(levels.len())) {
        let is_single = by_level[0].is_finite() && by_level.iter().all_equal();
        let value = is_single.then(|| rules.profile.precision.present(by_level[0]));
        own.push(InputValue {
            name,
            value,
            is_random: is_single && table.instance.is_random(*reg),
        });
    }
    own
}

/// The ranks held at some of the table's levels, with the true level at which each begins.
pub fn ranks(table: &StatTable) -> Vec<Rank> {
    let (program, levels) = (&table.program, &table.levels);
    let (lowest, highest) = (levels[0], levels[levels.len() - 1]);
    let ends = program.ranks.iter().flat_map(|rank| [rank.levels.first, rank.levels.last + 1.0]);
    let changes = ends.map(|level| if level == f64::NEG_INFINITY { lowest.floor() } else { level });
    let mut changes = changes.filter(|&level| level <= highest).collect_vec();
    changes.sort_by(f64::total_cmp);
    changes.dedup_by(|later, earlier| program.rank_at(*later) == program.rank_at(*earlier));
    changes.push(highest.floor() + 1.0);

    let mut ranks = Vec::new();
    for (&first, &next) in changes.iter().tuple_windows().filter(|&(_, &next)| next > lowest) {
        // The table may have levels such as 9.5, which go with the whole level below.
        let last = levels[levels.partition_point(|&level| level < next) - 1].max(next - 1.0);
        if let Some(rank) = program.rank_at(first) {
            let name = rank.name.as_deref().map(String::from);
            ranks.push(Rank { name, kills: rank.kills, first, last });
        }
    }
    ranks
}

fn owned(names: IndexSet<&str>) -> Vec<String> {
    names.into_iter().map(String::from).collect()
}
