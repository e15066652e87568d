//! One entity whose stat is far above or far below that of all its kind.

use indexmap::IndexMap;

use crate::base::number::{Shortest, significant};
use crate::diagnostic::{Diagnostic, FileId, Report, Span, codes};
use crate::eval::{Model, Subject};
use crate::front::lints::{Computed, Lint};
use crate::ir::Base;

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

/// Peers have one parent, or else one file, and end at one level, where they are compared.
#[derive(PartialEq, Eq, Hash)]
struct Kind {
    parent: Option<String>,
    file: Option<FileId>,
    /// As bits, so that it can be hashed.
    last_level: u64,
}

struct Peer {
    subject: Subject,
    value: f64,
    is_allowed: bool,
}

impl Lint for Peers {
    fn check_entity(&mut self, entity: &Computed, _: &mut Report) {
        let &Computed { model, subject, .. } = entity;
        let Some(last_level) = entity.table.levels.last() else { return };
        // A game's own files hold everything from a critter to a boss under one kind.
        if !entity.resolved.profile.is_native || model.is_variant(subject) {
            return;
        }
        let parent = model.entity(subject).extends.as_ref().map(|name| name.text.clone());
        let file = parent.is_none().then_some(entity.resolved.span.file);
        let stats =
            self.kinds.entry(Kind { parent, file, last_level: last_level.to_bits() }).or_default();
        for (stat, values) in entity.table.columns().filter(|(stat, _)| !stat.is_hidden) {
            let value = values[values.len() - 1];
            if value > 0.0 && value.is_finite() {
                let is_allowed = entity.allows(Some(stat), &codes::FAR_FROM_PEERS);
                stats.entry(stat.name.clone()).or_default().push(Peer {
                    subject,
                    value,
                    is_allowed,
                });
            }
        }
    }

    fn finish(&mut self, model: &Model, report: &mut Report) {
        // One slip in an input moves many stats, so an entity is told of once.
        let mut notes = IndexMap::new();
        for (kind, stats) in &mut self.kinds {
            for (stat, peers) in stats.iter_mut().filter(|(_, peers)| peers.len() > LEAST_PEERS) {
                peers.sort_by(|a, b| a.value.total_cmp(&b.value));
                let last = peers.len() - 1;
                for (peer, others) in [(&peers[0], &peers[1..]), (&peers[last], &peers[..last])] {
                    if !peer.is_allowed && is_far(peer, others) {
                        let level = f64::from_bits(kind.last_level);
                        notes
                            .entry(peer.subject)
                            .or_insert_with(|| note(model, stat, level, peer, others));
                    }
                }
            }
        }
        report.extend(notes.into_values());
    }
}

/// `others` rise.
fn is_far(peer: &Peer, others: &[Peer]) -> bool {
    let (count, value) = (others.len(), |place: usize| others[place].value);
    let ratio = f64::max(peer.value / value(count - 1), value(0) / peer.value);
    let spread = value(count - 1 - count / 4) / value(count / 4);
    ratio >= LEAST_RATIO && ratio >= libm::pow(spread, LEAST_SPREADS)
}

fn note(model: &Model, stat: &str, level: f64, peer: &Peer, others: &[Peer]) -> Diagnostic {
    let (name, count) = (model.name(peer.subject), others.len());
    let mean = others.iter().map(|other| other.value).sum::<f64>() / count as f64;
    let share = if peer.value > mean {
        format!("{} times", Shortest(significant(peer.value / mean, 2)))
    } else {
        format!("{}% of", Shortest(significant(100.0 * peer.value / mean, 2)))
    };
    let [value, level, low, high] =
        [peer.value, level, others[0].value, others[count - 1].value].map(Shortest);
    let message = format!(
        "`{stat}` of `{name}` is {value} at level {level}, {share} the mean of its {count} peers"
    );
    let help =
        format!("they have {low} to {high}; if it is meant to stand out, allow `far-from-peers`");
    let note = codes::FAR_FROM_PEERS.note(place(model, stat, peer, others), message);
    note.help(help).about(name).of_stat(stat).at_level(level.0)
}

/// The entity's own base of the stat, or else its input that is least like a middling peer's.
fn place(model: &Model, stat: &str, peer: &Peer, others: &[Peer]) -> Span {
    let (entity, middling) = (model.entity(peer.subject), others[others.len() / 2].subject);
    if let Some(own) = entity.stats.get(stat) {
        return match &own.item.base {
            Some(Base::Whole(series)) => series.span(),
            _ => own.span,
        };
    }
    let unlikeness = |name: &str| {
        let ratio = model.number_input(peer.subject, name)? / model.number_input(middling, name)?;
        Some(libm::log(ratio.abs()).abs()).filter(|&it| it > 0.0)
    };
    let inputs =
        entity.inputs.iter().filter_map(|(name, it)| Some((unlikeness(name)?, it.item.span)));
    inputs.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(model.span(peer.subject), |(_, span)| span)
}
