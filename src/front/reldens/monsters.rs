//! `monsters-experience-per-level`. It searches for each reward, which makes it a procedure and not
//! a rule, so it alone computes outside the evaluator.

use std::collections::HashMap;

use super::{array_index, check_keys, entry_number, members, required, sort_keys, strict_number};
use crate::base::limits;
use crate::base::number::{self, Shortest, to_fixed};
use crate::diagnostic::{Name, Report, codes, past_limit};
use crate::syntax::{Member, Node, Value};

const DECREMENTS: &str = "decrementProportionPerLevel";
const MOST_VARIATIONS: usize = 500;

#[derive(Debug)]
pub struct Monsters {
    /// Each variation's share of a level's `req`, in percent.
    pub shares: Vec<(Name, f64)>,
    decrements: HashMap<String, f64>,
}

/// One variation's reward at one level.
#[derive(Clone, Copy)]
struct Reward {
    decrement: f64,
    share: f64,
    exp: f64,
}

impl Reward {
    fn next(self, decrement: f64, req: f64) -> Self {
        let share = Some(to_fixed(self.share - decrement, 5))
            .filter(|&share| share > 0.0)
            .unwrap_or(self.share);
        Self { decrement, share, exp: to_fixed(share * req / 100.0, 0) }
    }

    /// The next reward, with ever smaller decrements tried if it would fall below `least`.
    fn next_at_least(self, decrement: f64, req: f64, least: Option<f64>) -> Self {
        let plain = self.next(decrement, req);
        let Some(least) = least.filter(|&least| least > plain.exp) else { return plain };
        // The error that these subtractions gather shows in the output.
        let parts = std::iter::successors(Some(0.9), |part| Some(part - 0.1)).take(9);
        let mut tries = parts.map(|part| self.next(to_fixed(decrement * part, 5), req));
        tries.find(|reward| reward.exp >= least).unwrap_or(plain)
    }
}

impl Monsters {
    pub fn read(root: &Node, report: &mut Report) -> Self {
        check_keys(root, &["variations", DECREMENTS], report);
        let [shares, decrements] = ["variations", DECREMENTS].map(|key| {
            required(root, key, report)
                .map(|node| members(node, format_args!("`{key}`"), report))
                .unwrap_or_default()
        });
        if shares.len() > MOST_VARIATIONS {
            report.add(past_limit(shares[MOST_VARIATIONS].key.span, MOST_VARIATIONS, "variations"));
        }
        let share = |Member { key, node }: &Member| {
            Some((
                key.clone(),
                strict_number(node, format_args!("`{key}` in `variations`"), report)?,
            ))
        };
        let shares = shares.iter().take(MOST_VARIATIONS).filter_map(share).collect();
        let decrement = |Member { key: level, node }: &Member| {
            let why = match array_index(&level.text) {
                None if node.as_number().is_none() => "its key is not a level in plain digits",
                _ => match entry_number(node, format_args!("`{level}` in `{DECREMENTS}`"), report)?
                {
                    0.0 => {
                        "0 counts as no entry, so the decrement before it goes on; use a tiny one"
                    }
                    decrement => return Some((level.text.clone(), decrement)),
                },
            };
            report.fail(
                codes::NOT_READ
                    .warning(
                        level.span,
                        format_args!("the decrement for `{level}` changes nothing"),
                    )
                    .help(why),
            )
        };
        Self { shares, decrements: decrements.iter().filter_map(decrement).collect() }
    }

    /// Adds each variation's reward to each row of the players' table.
    pub fn reward(&self, players: &mut Node, report: &mut Report) {
        if members(players, "the players' table", report).len() * self.shares.len()
            > limits::NODES / 5
        {
            return report.add(past_limit(players.span.opening(), limits::NODES / 5, "rewards"));
        }
        let Value::Object(rows) = &mut players.value else { return };
        let mut latest: Vec<_> = self
            .shares
            .iter()
            .map(|&(_, share)| Reward { decrement: 0.0, share, exp: 0.0 })
            .collect();
        let mut history: HashMap<String, Vec<f64>> = HashMap::new();
        for Member { key: level, node: row } in rows {
            let Some(req) = requirement(level, row, report) else { continue };
            let below = number::parse(&level.text)
                .and_then(|level| history.get(&Shortest(level - 1.0).to_string()));
            for (index, ((name, _), reward)) in self.shares.iter().zip(&mut latest).enumerate() {
                let decrement =
                    self.decrements.get(&level.text).copied().unwrap_or(reward.decrement);
                *reward = reward.next_at_least(decrement, req, below.map(|rewards| rewards[index]));
                let kills = (req / reward.exp).ceil();
                if !(kills.is_finite() && reward.exp.is_finite()) {
                    warn_of_null(name, level, reward.exp, report);
                }
                let fields = [
                    ("decrementProportion", reward.decrement),
                    ("randomVariation", reward.share),
                    ("exp", reward.exp),
                    ("kills", kills),
                ];
                row.set(
                    name.clone(),
                    fields.into_iter().map(|(key, value)| (key, Node::from(value))).collect(),
                );
            }
            history.insert(level.text.clone(), latest.iter().map(|reward| reward.exp).collect());
        }
        sort_keys(players);
    }
}

fn requirement(level: &Name, row: &Node, report: &mut Report) -> Option<f64> {
    match row.member("req").map(|member| &member.node) {
        // The players' generator writes null for what overflows, and JavaScript counts null as 0.
        Some(req) if req.is_null() => Some(0.0),
        Some(req) => super::lenient_number(req, format_args!("the `req` of level {level}"), report),
        None => report.fail(
            codes::MISSING_KEY
                .error(level.span, format_args!("`{level}` has no `req`"))
                .help("this file should be what `levelmod reldens players-experience-per-level` wrote")
                .caused_by("req"),
        ),
    }
}

fn warn_of_null(variation: &Name, level: &Name, exp: f64, report: &mut Report) {
    let (what, help) = if exp == 0.0 {
        (
            "rounds to 0 experience, so `kills` is written as `null`",
            "raise its share, which is a percentage of the level's `req`",
        )
    } else {
        ("overflows, and is written as `null`", "lower the players' growth")
    };
    let warning = codes::NOT_FINITE.warning(
        variation.span,
        format_args!("from level {level}, the reward of `{variation}` {what}"),
    );
    if !report.has_cause(warning.code, &variation.text) {
        report.add(warning.help(help).caused_by(variation));
    }
}
