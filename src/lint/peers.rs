//! One entity whose stat is far above or far below that of all its kind.

use indexmap::IndexMap;

use crate::base::number::{Shortest, significant};
use crate::diagnostic::{Diagnostic, FileId, Report, Span, codes};
use crate::eval::{self, Member, Model, Subject};
use crate::front::lints::{Computed, Lint};
use crate::ir::{Base, Expr};

/// Fewer others are no norm.
const LEAST_PEERS: usize = 5;
/// It must be this many times its nearest peer, or that peer this many times it.
const LEAST_RATIO: f64 = 2.0;
/// And further from that peer than so many times the spread of the middle half.
const LEAST_SPREADS: f64 = 2.0;

#[derive(Default)]
pub struct Peers {
    /// By the name of each stat.
    kinds: IndexMap<Kind, IndexMap<String, Vec<Peer>>>,
}

/// Peers have one parent, or else one file, and are compared at their last level.
#[derive(PartialEq, Eq, Hash)]
struct Kind {
    parent: Option<String>,
    file: Option<FileId>,
    /// As bits, so that it can be hashed. `None` for those that have one level each, as in a
    /// bestiary, where the nearest levels must serve.
    last_level: Option<u64>,
}

#[derive(Clone, Copy)]
struct Peer {
    member: Member,
    level: f64,
    value: f64,
    is_allowed: bool,
}

impl Lint for Peers {
    fn check_entity(&mut self, entity: &Computed, _: &mut Report) {
        let &Computed { model, subject, .. } = entity;
        let Some(&level) = entity.table.levels.last() else { return };
        // A game's own files hold everything from a critter to a boss under one kind, but for its items.
        let slot = model.entity(subject).slot.as_deref().map(String::from);
        if !entity.resolved.profile.is_native && slot.is_none() || model.is_variant(subject) {
            return;
        }
        let has_slot = slot.is_some();
        let parent = slot.or(model.entity(subject).extends.as_ref().map(|name| name.text.clone()));
        let file = parent.is_none().then_some(entity.resolved.span.file);
        let last_level = (has_slot || entity.table.levels.len() > 1).then_some(level.to_bits());
        let stats = self.kinds.entry(Kind { parent, file, last_level }).or_default();
        for (stat, values) in entity.table.columns().filter(|(stat, _)| !stat.is_hidden) {
            let value = values[values.len() - 1];
            if value != 0.0 && value.is_finite() {
                let is_allowed = entity.allows(Some(stat), &codes::FAR_FROM_PEERS);
                stats.entry(stat.name.clone()).or_default().push(Peer {
                    member: Member::Entity(subject),
                    level,
                    value,
                    is_allowed,
                });
            }
        }
    }

    fn finish(&mut self, model: &Model, report: &mut Report) {
        self.add_effects(model);
        // One slip in an input moves many stats, so an entity is told of once.
        let mut notes = IndexMap::new();
        for (stat, kind) in self.kinds.values_mut().flatten() {
            kind.sort_by(|a, b| a.level.total_cmp(&b.level));
            for (level, peers) in by_level(kind) {
                for (peer, others) in outliers(&peers) {
                    if peer.level == level && !peer.is_allowed {
                        notes.entry(peer.member).or_insert_with(|| note(model, stat, peer, others));
                    }
                }
            }
        }
        report.extend(notes.into_values());
    }
}

impl Peers {
    /// Effects that extend one parent are compared by their inputs.
    fn add_effects(&mut self, model: &Model) {
        for index in model.effects() {
            let effect = &model.rules.effects[index];
            let Some(parent) = &effect.item.extends else { continue };
            let kind = Kind {
                parent: Some(parent.text.clone()),
                file: Some(effect.span.file),
                last_level: None,
            };
            let inputs = self.kinds.entry(kind).or_default();
            for (name, input) in &effect.item.inputs {
                let Some(value) = input.item.as_number().filter(|&it| it != 0.0) else { continue };
                let peer =
                    Peer { member: Member::Effect(index), level: 0.0, value, is_allowed: false };
                inputs.entry(name.clone()).or_default().push(peer);
            }
        }
    }
}

/// Each level and its entities by rising value, with those of the nearest levels if they are few.
fn by_level(kind: &[Peer]) -> Vec<(f64, Vec<Peer>)> {
    let (mut groups, mut start) = (Vec::new(), 0);
    for own in kind.chunk_by(|a, b| a.level == b.level) {
        let size = own.len().max(LEAST_PEERS + 1).min(kind.len());
        let first = usize::saturating_sub(start, (size - own.len()) / 2).min(kind.len() - size);
        let mut peers = kind[first..first + size].to_vec();
        peers.sort_by(|a, b| a.value.total_cmp(&b.value));
        groups.push((own[0].level, peers));
        start += own.len();
    }
    groups
}

/// The peers that stand far from the others, each with the others. `peers` rise.
fn outliers(peers: &[Peer]) -> Vec<(&Peer, &[Peer])> {
    let (negative, peers) = peers.split_at(peers.partition_point(|peer| peer.value < 0.0));
    let mut outliers = Vec::new();
    if let [lone] = negative
        && peers.len() >= LEAST_PEERS
    {
        outliers.push((lone, peers));
    }
    // Two are also set apart together, since a boss would hide a typo of its own size.
    for count in [2, 1].into_iter().filter(|count| peers.len() >= LEAST_PEERS + count) {
        let (lowest, above) = peers.split_at(count);
        let (below, highest) = peers.split_at(peers.len() - count);
        for (ends, others) in [(lowest, above), (highest, below)] {
            if ends.iter().all(|peer| is_far(peer, others)) {
                outliers.extend(ends.iter().map(|peer| (peer, others)));
            }
        }
    }
    outliers
}

/// `others` rise.
fn is_far(peer: &Peer, others: &[Peer]) -> bool {
    let (count, value) = (others.len(), |index: usize| others[index].value);
    let ratio = f64::max(peer.value / value(count - 1), value(0) / peer.value);
    let spread = value(count - 1 - count / 4) / value(count / 4);
    ratio >= LEAST_RATIO && ratio >= libm::pow(spread, LEAST_SPREADS)
}

fn note(model: &Model, stat: &str, peer: &Peer, others: &[Peer]) -> Diagnostic {
    let (name, count) = (eval::member_name(model, peer.member), others.len());
    let mean = others.iter().map(|other| other.value).sum::<f64>() / count as f64;
    let share = if peer.value < 0.0 {
        "unlike any".into()
    } else if peer.value > mean {
        format!("{} times the mean", Shortest(significant(peer.value / mean, 2)))
    } else {
        format!("{}% of the mean", Shortest(significant(100.0 * peer.value / mean, 2)))
    };
    let nearest = if others.iter().all(|it| it.level == peer.level) { "" } else { " nearest" };
    let [value, level, low, high] =
        [peer.value, peer.level, others[0].value, others[count - 1].value].map(Shortest);
    let at = peer.member.subject().map(|_| format!(" at level {level}")).unwrap_or_default();
    let message =
        format!("`{stat}` of `{name}` is {value}{at}, {share} of its {count}{nearest} peers");
    let help =
        format!("they have {low} to {high}; if it is meant to stand out, allow `far-from-peers`");
    let note =
        |span| codes::FAR_FROM_PEERS.note(span, message).help(help).about(&name).of_stat(stat);
    match peer.member {
        Member::Effect(effect) => note(model.rules.effects[effect].item.inputs[stat].item.span),
        Member::Entity(subject) => {
            let middling = others[others.len() / 2].member.subject().unwrap_or(subject);
            note(location(model, stat, subject, middling)).at_level(level.0)
        }
    }
}

/// The entity's own base of the stat, or else its input that is least like a middling peer's.
fn location(model: &Model, stat: &str, subject: Subject, middling: Subject) -> Span {
    let entity = model.entity(subject);
    if let Some(own) = entity.stats.get(stat) {
        return match &own.item.base {
            Some(Base::Whole(series)) => series.span(),
            _ => own.span,
        };
    }
    let unlikeness = |name: &str| {
        let ratio = model.input(subject, name).and_then(Expr::as_number)?
            / model.input(middling, name).and_then(Expr::as_number)?;
        Some(libm::log(ratio.abs()).abs()).filter(|&it| it > 0.0)
    };
    let inputs =
        entity.inputs.iter().filter_map(|(name, it)| Some((unlikeness(name)?, it.item.span)));
    inputs.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(model.span(subject), |(_, span)| span)
}
