//! Tells which subjects can share a program, without resolving them, and gives each its own numbers.

use crate::diagnostic::Name;
use crate::eval::changes::Overlay;
use crate::eval::model::{
    Contents, Forms, Member, Model, OwnNumbers, RulesOf, Setup, Shape, Subject,
};
use crate::eval::program::{Instance, Place, Source, Word, WordSource};
use crate::ir::{EntityDef, Expr};

/// `None` if no other subject, and no other value of a setting, could use the subject's program.
pub fn shape_of<'m>(
    model: &'m Model,
    subject: Subject,
    setup: &Setup,
    only: Option<&[Name]>,
) -> Option<(Shape, Option<OwnNumbers<'m>>)> {
    let Setup {
        with,
        slots,
        optional,
        keeps_effects,
        changes,
        is_traced,
        is_worded,
        shows_inputs,
        without,
        is_unrounded,
        tests,
    } = setup;
    if slots.iter().any(|slot| slot.len() > 1) {
        return None;
    }
    let optional_members = || optional.iter().flat_map(|slot| slot.iter().flatten());
    let with = || {
        slots.iter().flat_map(|slot| slot.iter().flatten()).chain(with).chain(optional_members())
    };
    let makeup = model.makeup(subject);
    let entity_at = |index: usize| &model.rules.entities[index].item;
    let ancestors = || model.entity_family.ancestors(makeup.entity);
    let given = &changes.overlay.given;
    let is_owner = |name| given.iter().any(|given| given.owner.as_deref() == Some(name));
    let stands_apart = |entity: usize| {
        is_owner(model.entity_name(entity))
            || entity_at(entity).inputs.keys().any(|name| model.is_level_end(name))
    };
    let entity = ancestors().find(|&it| has_own_rules(entity_at(it)) || stands_apart(it))?;
    // A worded program says where each input is written.
    if *is_worded || is_owner(model.name(subject)) && model.is_variant(subject) {
        return None;
    }
    // Lints read the spans of a traced program, so that must be the entity's own.
    let needs_own_program = *is_traced
        || without.is_some()
        || stands_apart(entity)
        || model.is_matchup(subject)
        || has_replaced(entity_at(entity), &changes.overlay);
    let forms = || model.cache.forms.get_or_init(|| Forms::of(&model.rules.entities));
    let form = (!needs_own_program).then(|| forms().get(entity));
    let (rules, own) = match form.filter(|(_, form)| form.entities > 1) {
        Some((index, form)) => {
            let own = OwnNumbers { entity: entity_at(entity), differ: &form.differs };
            (RulesOf::Form(index), Some(own))
        }
        None if entity == makeup.entity && changes.is_empty() => return None,
        None => (RulesOf::Entity(entity), None),
    };
    let below = ancestors().take_while(|&ancestor| ancestor != entity);
    let names = below.flat_map(|ancestor| entity_at(ancestor).inputs.keys());
    let inputs = names.map(|name| (name, model.input(subject, name).is_some_and(Expr::is_text)));
    let is_new = |&(name, is_word): &(&String, bool)| {
        let is_alike = |it: &Expr| is_plain(it) && it.is_text() == is_word;
        !model.input_of(entity, name).is_some_and(is_alike)
            || given.iter().any(|given| given.name == *name)
    };
    let added = with().filter_map(|with| model.rules.effects.get_index_of(&with.name));
    let effects = makeup.variant.into_iter().chain(added);
    let shape = Shape {
        rules,
        new_inputs: inputs.filter(is_new).map(|(name, is_word)| (name.clone(), is_word)).collect(),
        effects: effects.map(|effect| (effect, model.cases(effect, makeup.entity))).collect(),
        with: with().map(|it| (it.name.clone(), it.level.map(f64::to_bits))).collect(),
        slots: slots.len(),
        optional: optional.as_ref().map(|slot| slot.len()),
        overlay: changes.overlay.clone(),
        keeps_effects: *keeps_effects,
        is_unrounded: *is_unrounded,
        tests: tests.clone(),
        only: only.map(|names| names.iter().map(|name| name.text.clone()).collect()),
        is_traced: *is_traced,
        shows_inputs: *shows_inputs,
        without: *without,
    };
    Some((shape, own))
}

/// Gives another entity's instance the subject's own numbers and words. Its links are still the other's.
pub fn bind(
    model: &Model,
    mut instance: Instance,
    subject: Subject,
    own: Option<OwnNumbers>,
) -> Instance {
    let Contents { numbers, spans, .. } =
        own.map(|own| Contents::of(own.entity)).unwrap_or_default();
    let mut places = instance.places.to_vec();
    for (index, parameter) in instance.linked.parameters.iter().enumerate() {
        instance.arguments[index] = match parameter.source {
            Source::Entity => {
                let input = parameter.input.as_deref().and_then(|it| model.input(subject, it));
                places[index] = input.map(Place::of);
                input.and_then(Expr::as_number).unwrap_or(f64::NAN)
            }
            Source::Tag(ref tag) => model.has_tag(Member::Entity(subject), tag).into(),
            Source::Own(own) => {
                places[index] = Some(numbers[own].0);
                numbers[own].1
            }
            Source::Common => continue,
        };
    }
    if !instance.words.is_empty() {
        let word = |(source, common): (&WordSource, &Word)| match source {
            WordSource::Entity(name) => model
                .input(subject, name)
                .and_then(|it| it.words().pop())
                .unwrap_or_default()
                .into(),
            WordSource::OwnName => own_name(model, subject).into(),
            WordSource::Common => common.clone(),
        };
        instance.words = instance.linked.words.iter().zip(&*instance.words).map(word).collect();
    }
    let (name, span) = (model.name(subject).into(), model.span(subject));
    Instance { name, span, places: places.into(), spans: spans.into(), ..instance }
}

/// The word of the text `name`. A variant has its entity's.
pub fn own_name(model: &Model, subject: Subject) -> Name {
    Name::new(model.parts(subject).1, model.span(subject))
}

fn has_replaced(entity: &EntityDef, Overlay { replaced, .. }: &Overlay) -> bool {
    let inputs = entity.inputs.values().map(|input| Place::of(&input.item));
    let bases = entity.stats.values().flat_map(|stat| &stat.item.base).map(Place::of_base);
    let numbers = || Contents::of(entity).numbers.into_iter().map(|(place, _)| place);
    !replaced.is_empty() && inputs.chain(bases).chain(numbers()).any(|it| replaced.contains(&it))
}

/// Whether it changes more in its parent's program than the numbers and words of some inputs.
fn has_own_rules(entity: &EntityDef) -> bool {
    // Every field is named, so that a new one cannot be forgotten here.
    let EntityDef {
        extends,
        is_curve_file,
        is_item,
        engine,
        levels,
        is_fractional,
        show,
        inputs,
        roles,
        stat_defaults,
        stats,
        groups,
        is_broken,
        is_partial,
        is_template: _,
        is_hidden: _,
        level_span: _,
        faction: _,
        slot: _,
        tags: _,
        level_tags: _,
        caveats: _,
        allowed: _,
        literals: _,
    } = entity;
    extends.is_none()
        || *is_curve_file
        || *is_broken
        || *is_partial
        || is_item.is_some()
        || engine.is_some()
        || levels.is_some()
        || is_fractional.is_some()
        || show.is_some()
        || !stat_defaults.is_empty()
        || !roles.is_empty()
        || !stats.is_empty()
        || !groups.is_empty()
        || inputs.values().any(|input| !is_plain(&input.item))
}

fn is_plain(input: &Expr) -> bool {
    input.as_number().is_some() || input.as_word().is_some()
}
