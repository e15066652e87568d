//! Which combinations to check of a matchup that has too many to try: the rest are proven sound.

use std::collections::BTreeSet;

use crate::base::progress::Silent;
use crate::diagnostic::Diagnostic;
use crate::eval::Dice;
use crate::eval::{self, Member, Model, Quest, Region, Resolved, Search, Setup, Subject, Subset};

/// A matchup of gear that has so many combinations is searched.
pub const LEAST_SEARCHED: usize = 50_000;

/// How many combinations are taken that may break one stat.
const MOST_SUSPECTS: usize = 3;

pub fn is_searched(model: &Model, subject: Subject) -> bool {
    model.is_whole_matchup(subject)
        && model.matchup(subject).is_some_and(|it| it.is_searched(LEAST_SEARCHED))
}

/// A stat of the matchup or of one who wears its gear.
struct Watched<'m> {
    wearer: Option<(usize, &'m str)>,
    stat: &'m str,
    /// The least and the most that it may be.
    limits: [f64; 2],
}

impl<'m> Watched<'m> {
    fn all(entity: &Resolved<'m>, wearer: Option<(usize, &'m str)>) -> Vec<Self> {
        let mut all = Vec::new();
        for (&stat, rule) in &entity.stats {
            let options = &rule.options;
            let ranges = options.range.into_iter().chain(options.width.map(|it| it.range()));
            let limits = ranges
                .fold([f64::MIN, f64::MAX], |[low, high], it| [low.max(it.low), high.min(it.high)]);
            all.extend((!options.is_hidden() || options.is_bounded()).then_some(Self {
                wearer,
                stat,
                limits,
            }));
        }
        all
    }
}

/// Looks for where a stat is highest or lowest, or for where it is at fault or past its limits.
struct Probe<'a> {
    watched: &'a Watched<'a>,
    /// 1 for the lowest value, and -1 for the highest. Those are only guessed, by one descent.
    sign: Option<f64>,
    found: BTreeSet<Subject>,
    is_unbounded: bool,
}

impl Quest for Probe<'_> {
    fn hope(&self, region: &Region) -> Option<f64> {
        let Watched { wearer, stat, limits: [least, most] } = *self.watched;
        let bounds = region.stat(wearer, stat)?;
        match self.sign {
            Some(sign) => Some((sign * bounds.low).min(sign * bounds.high)),
            None => Some((bounds.low - least).min(most - bounds.high)).filter(|&room| room < 0.0),
        }
    }

    fn wants(&self, _: f64, _: &dyn Fn() -> Subject) -> bool {
        self.is_unbounded || self.found.len() < if self.sign.is_some() { 1 } else { MOST_SUSPECTS }
    }

    fn visit(&mut self, combination: Subject, _: f64, hope: f64) {
        self.is_unbounded |= hope.is_nan();
        self.found.insert(combination);
    }
}

/// One combination for each member, those with the extremes of each stat, and a few for each stat
/// that bounds cannot clear. It also says whether there were any of the last kind.
pub fn to_check(
    model: &Model,
    entity: &Resolved,
    (subject, setup, dice): (Subject, &Setup, Dice),
    levels: &[f64],
) -> Result<(BTreeSet<Subject>, bool), Box<Diagnostic>> {
    let Some(matchup) = model.matchup(subject) else { return Ok(Default::default()) };
    let (plain, mut watched) = (Setup::default(), Watched::all(entity, None));
    let mut combinations = BTreeSet::new();
    for (index, role) in matchup.roles.iter().enumerate() {
        let firsts = matchup.first_combinations(index);
        combinations.extend(firsts.flat_map(|it| model.combinations_in(subject, it..it + 1)));
        let wearers = role.members.iter().filter(|_| role.has_outfits(&matchup.roles));
        for wearer in wearers.copied().filter_map(Member::subject) {
            let wearer = eval::resolve(model, wearer, &plain);
            watched.extend(Watched::all(&wearer, Some((index, wearer.name))));
        }
    }
    let subset = &Subset::new(model, subject, std::iter::empty(), &[]);
    let search = Search {
        model,
        subject,
        setup,
        dice,
        subset,
        levels,
        bounds_wearers: true,
        progress: &Silent,
    };
    let mut has_suspects = false;
    for watched in &watched {
        for sign in [None, Some(1.0), Some(-1.0)] {
            let mut probe = Probe { watched, sign, found: BTreeSet::new(), is_unbounded: false };
            search.run(&mut probe, None)?;
            if probe.is_unbounded {
                return Ok((model.combinations(subject).collect(), false));
            }
            has_suspects |= sign.is_none() && probe.found.len() >= MOST_SUSPECTS;
            combinations.extend(probe.found);
        }
    }
    Ok((combinations, has_suspects))
}
