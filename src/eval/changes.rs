//! The one way to change a number.
//!
//! A written number is a parameter of the programs that read it, known by its [`Place`]. Programs
//! are compiled with the numbers as they are written, and [`Changes`] gives them others afterwards.
//! So a new value compiles nothing, in the members of matchups and groups either.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::program::{BoundMember, Group, Instance, Place};
use crate::diagnostic::Diagnostic;

/// How many changed members, and how many changed groups, are kept for their next readers.
const MOST_KEPT: usize = 100_000;

/// Numbers in place of the written ones. A *setting* is one value, for any number of places.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub(super) overlay: Arc<Overlay>,
    /// The index of each place's setting.
    settings: Arc<HashMap<Place, usize>>,
    values: Vec<Setting>,
    /// Clones share it, so that a member is changed and computed once for all of them.
    kept: Arc<Mutex<Kept>>,
    followers: Option<Arc<Followers>>,
    /// Their values for these settings, once one has been asked for.
    followed: Option<Arc<OnceLock<Followed>>>,
}

/// Numbers that follow from the settings, as the results in a workbook follow from its cells.
struct Followers {
    /// The index of each among their values.
    indexes: HashMap<Place, usize>,
    values: Box<dyn Fn(&Changes) -> Followed + Send + Sync + RefUnwindSafe + UnwindSafe>,
}

/// The value of each follower, or why the settings give none.
pub type Followed = Result<Vec<f64>, Box<Diagnostic>>;

impl fmt::Debug for Followers {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.indexes.fmt(formatter)
    }
}

/// All that the compiler knows of some changes: where they put a number that no file has, and
/// which levels they give.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overlay {
    pub given: Vec<Given>,
    /// The formulas and lists that are compiled as one parameter, and the numbers within others
    /// that are compiled as parameters.
    pub replaced: HashSet<Place>,
    /// Whether every number is compiled as a parameter.
    pub opens_all: bool,
    /// The settings that end some levels, each with the bits of its value.
    pub ends: Vec<(usize, u64)>,
}

impl Overlay {
    /// Whether a number within a formula, a list or a curve can be given another value.
    pub fn opens(&self, place: Place) -> bool {
        self.opens_all || self.replaced.contains(&place)
    }
}

/// A definition that no file has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Given {
    pub name: String,
    pub kind: GivenKind,
    /// The entity or the effect that gets it, and hands it on. `None` stands for all.
    pub owner: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GivenKind {
    Input,
    /// The base of a stat that exists.
    Stat,
    /// A stat's base, or else an input, or else the base of a new stat.
    Any,
}

#[derive(Clone, Copy, Debug)]
struct Setting {
    value: f64,
    /// Of two settings for one place, the more specific counts, and else the later.
    specificity: usize,
}

/// By the address of the original, which is held so that nothing else gets that address.
#[derive(Debug, Default)]
struct Kept {
    members: HashMap<usize, [Arc<BoundMember>; 2]>,
    groups: HashMap<usize, [Arc<Group>; 2]>,
}

impl Changes {
    /// How many settings there are.
    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Adds a setting for these places, and gives its index.
    pub fn add(
        &mut self,
        places: impl IntoIterator<Item = Place>,
        value: f64,
        specificity: usize,
    ) -> usize {
        let (setting, settings) = (self.values.len(), Arc::make_mut(&mut self.settings));
        self.values.push(Setting { value, specificity });
        for place in places {
            let present = settings.entry(place).or_insert(setting);
            if self.values[*present].specificity <= specificity {
                *present = setting;
            }
        }
        self.set(setting, value);
        setting
    }

    /// The place of a new definition, which needs a setting.
    pub fn give(&mut self, given: Given) -> Place {
        let all = &mut Arc::make_mut(&mut self.overlay).given;
        all.push(given);
        Place::Given(all.len() - 1)
    }

    /// Has what is written at the place compiled as a parameter, which needs a setting.
    pub fn replace(&mut self, place: Place) {
        Arc::make_mut(&mut self.overlay).replaced.insert(place);
    }

    /// Has every number compiled as a parameter, so that any of them can be tried.
    pub fn open_all(&mut self) {
        Arc::make_mut(&mut self.overlay).opens_all = true;
    }

    /// Says that the setting ends some levels, so that each of its values has programs of its own.
    pub fn mark_level_end(&mut self, setting: usize) {
        Arc::make_mut(&mut self.overlay).ends.push((setting, self.values[setting].value.to_bits()));
    }

    /// Has these places take what `values` makes of the settings, in place of any earlier followers.
    /// Each comes with whether it is a part of a formula, a list or a curve.
    pub fn follow(
        &mut self,
        places: &[(Place, bool)],
        values: impl Fn(&Self) -> Followed + Send + Sync + RefUnwindSafe + UnwindSafe + 'static,
    ) {
        let parts = places.iter().filter(|(_, is_part)| *is_part).map(|(place, _)| place);
        Arc::make_mut(&mut self.overlay).replaced.extend(parts);
        let indexes = places.iter().map(|&(place, _)| place).zip(0..).collect();
        self.followers = Some(Arc::new(Followers { indexes, values: Box::new(values) }));
        (self.followed, self.kept) = (Some(Arc::default()), Arc::default());
    }

    pub fn has_followers(&self) -> bool {
        self.followers.is_some()
    }

    pub fn is_follower(&self, place: Place) -> bool {
        self.followers.as_ref().is_some_and(|it| it.indexes.contains_key(&place))
    }

    /// Why the followers have no values, if so.
    pub fn fault(&self) -> Option<&Diagnostic> {
        self.followed()?.as_ref().err().map(|error| &**error)
    }

    fn followed(&self) -> Option<&Followed> {
        let followers = self.followers.as_ref()?;
        Some(self.followed.as_ref()?.get_or_init(|| (followers.values)(self)))
    }

    /// The setting that gives a stat of that name its base.
    pub fn base(&self, name: &str) -> Option<usize> {
        let is_it = |given: &Given| given.kind == GivenKind::Any && given.name == name;
        self.setting_of(Place::Given(self.overlay.given.iter().rposition(is_it)?))
    }

    pub fn has_bases(&self) -> bool {
        self.overlay.given.iter().any(|given| given.kind == GivenKind::Any)
    }

    /// Gives a setting another value. It allocates only the first time after a clone.
    pub fn set(&mut self, setting: usize, value: f64) {
        self.values[setting].value = value;
        if let Some(end) = self.overlay.ends.iter().position(|&(end, _)| end == setting) {
            Arc::make_mut(&mut self.overlay).ends[end].1 = value.to_bits();
        }
        self.followed = self.followers.as_ref().map(|_| Arc::default());
        match Arc::get_mut(&mut self.kept) {
            Some(kept) => *kept = Mutex::default(),
            None => self.kept = Arc::default(),
        }
    }

    pub fn setting_of(&self, place: Place) -> Option<usize> {
        self.settings.get(&place).copied()
    }

    pub fn value(&self, place: Place) -> Option<f64> {
        self.setting_of(place).map(|setting| self.value_of(setting)).or_else(|| {
            let index = *self.followers.as_ref()?.indexes.get(&place)?;
            Some(self.followed()?.as_ref().map_or(f64::NAN, |values| values[index]))
        })
    }

    pub fn value_of(&self, setting: usize) -> f64 {
        self.values[setting].value
    }

    /// Every place that has a setting, in no order.
    pub fn places(&self) -> impl Iterator<Item = Place> {
        self.settings.keys().copied()
    }

    /// Gives the instance these numbers, and says whether any of them is new to it.
    pub(super) fn apply(&self, instance: &mut Instance) -> bool {
        if self.is_empty() {
            return false;
        }
        let mut is_changed = false;
        for (argument, place) in instance.arguments.iter_mut().zip(&*instance.places) {
            if let Some(value) = place.and_then(|place| self.value(place)) {
                is_changed |= value.to_bits() != argument.to_bits();
                *argument = value;
            }
        }
        for member in &mut instance.members {
            let new = self.member(member);
            is_changed |= !Arc::ptr_eq(&new, member);
            *member = new;
        }
        for group in &mut instance.groups {
            let new = self.group(group);
            is_changed |= !Arc::ptr_eq(&new, group);
            *group = new;
        }
        is_changed
    }

    /// The member with these numbers. If none of them is its own, that is the very same member.
    pub(super) fn member(&self, member: &Arc<BoundMember>) -> Arc<BoundMember> {
        let change = || {
            let mut instance = member.instance.clone();
            let is_changed = self.apply(&mut instance);
            is_changed
                .then(|| BoundMember::new(instance, member.facts.clone(), member.values.emptied()))
        };
        self.once(member, |kept| &mut kept.members, change)
    }

    fn group(&self, group: &Arc<Group>) -> Arc<Group> {
        let change = || {
            let (mut members, mut is_changed) = (group.members.clone(), false);
            for member in &mut members {
                is_changed |= self.apply(member);
            }
            is_changed.then(|| Group::new(group.name.clone(), group.aggregate, members))
        };
        self.once(group, |kept| &mut kept.groups, change)
    }

    /// The changed copy of `original`, made by `change` unless it has been kept.
    fn once<T>(
        &self,
        original: &Arc<T>,
        table: fn(&mut Kept) -> &mut HashMap<usize, [Arc<T>; 2]>,
        change: impl FnOnce() -> Option<T>,
    ) -> Arc<T> {
        let address = Arc::as_ptr(original).addr();
        if let Some([_, changed]) = table(&mut self.kept()).get(&address) {
            return changed.clone();
        }
        let changed = change().map_or_else(|| original.clone(), Arc::new);
        let mut kept = self.kept();
        let table = table(&mut kept);
        if table.len() >= MOST_KEPT {
            table.clear();
        }
        table.entry(address).or_insert([original.clone(), changed])[1].clone()
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Two are equal if they compile alike, whatever their values.
impl PartialEq for Changes {
    fn eq(&self, other: &Self) -> bool {
        self.overlay == other.overlay
    }
}

impl Hash for Overlay {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.given, self.replaced.len(), &self.ends).hash(state);
    }
}
