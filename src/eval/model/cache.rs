//! What has been compiled from a model, and the keys that it is kept under.
//!
//! It lives in the model only so that it lasts as long. `compile` alone reads and fills it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::forms::Forms;
use super::setup::{Setup, Test};
use super::subject::{Member, Subject};
use crate::diagnostic::{Diagnostic, Span};
use crate::eval::changes::Overlay;
use crate::eval::program::{Aggregate, BoundMember, Group, Instance};

/// The shared programs are dropped when they come to this many instructions.
const MOST_INSTRUCTIONS: usize = 1 << 20;
/// How many matchups and groups are kept, and each under how many setups.
const MOST_MATCHUPS: usize = 16;
const MOST_GROUPS: usize = 10_000;
const MOST_SETUPS: usize = 4;

pub struct Cache {
    pub forms: OnceLock<Forms>,
    programs: Mutex<Programs>,
    /// By the matchup, and the stats that are compiled if not all.
    pub matchups: BySetup<(Subject, Option<Vec<String>>), Arc<CompiledMatchup>>,
    pub groups: BySetup<GroupKey, Compiled<Arc<Group>>>,
}

/// The programs that entities share, each in the instance of its first entity.
#[derive(Default)]
struct Programs {
    by_shape: HashMap<Shape, Instance>,
    instructions: usize,
}

impl Cache {
    pub fn new() -> Self {
        Self {
            forms: OnceLock::new(),
            programs: Mutex::default(),
            matchups: BySetup { kept: Mutex::default(), most_keys: MOST_MATCHUPS },
            groups: BySetup { kept: Mutex::default(), most_keys: MOST_GROUPS },
        }
    }

    pub fn program(&self, shape: &Shape) -> Option<Instance> {
        lock(&self.programs).by_shape.get(shape).cloned()
    }

    pub fn keep_program(&self, shape: Shape, instance: Instance) {
        let mut kept = lock(&self.programs);
        if kept.instructions > MOST_INSTRUCTIONS {
            *kept = Programs::default();
        }
        kept.instructions +=
            instance.linked.programs().map(|it| it.instructions.len()).sum::<usize>();
        kept.by_shape.insert(shape, instance);
    }
}

impl std::fmt::Debug for Cache {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Cache").finish_non_exhaustive()
    }
}

pub struct BySetup<Key, Value> {
    kept: Mutex<HashMap<Key, Vec<(Setup, Value)>>>,
    most_keys: usize,
}

impl<Key: Eq + Hash, Value: Clone> BySetup<Key, Value> {
    pub fn get(&self, key: &Key, setup: &Setup) -> Option<Value> {
        let kept = lock(&self.kept);
        kept.get(key)?.iter().find(|(other, _)| other == setup).map(|(_, value)| value.clone())
    }

    pub fn keep(&self, key: Key, setup: Setup, value: Value) {
        let mut kept = lock(&self.kept);
        if kept.len() >= self.most_keys {
            kept.clear();
        }
        let latest = kept.entry(key).or_default();
        latest.insert(0, (setup, value));
        latest.truncate(MOST_SETUPS);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// All that a subject's program depends on. The values of its parameters are no part of that.
#[derive(PartialEq, Eq, Hash)]
pub struct Shape {
    pub rules: RulesOf,
    /// The subject's plain numbers and words, where that ancestor has something else or nothing;
    /// each with whether it is a word.
    pub new_inputs: Vec<(String, bool)>,
    /// The variant's effect and those that are added, each with the cases that reach the subject.
    pub effects: Vec<(usize, Option<Vec<usize>>)>,
    pub with: Vec<(String, Option<u64>)>,
    /// How many of the first of those are in slots.
    pub slots: usize,
    /// The size of the optional slot, whose members are the last of those.
    pub optional: Option<usize>,
    pub overlay: Arc<Overlay>,
    pub keeps_effects: bool,
    pub is_unrounded: bool,
    pub tests: Vec<Test>,
    /// The stats that are compiled, if not all.
    pub only: Option<Vec<String>>,
    pub is_traced: bool,
    pub shows_inputs: bool,
    pub without: Option<Span>,
}

/// Whose rules a program follows: the nearest of a subject's ancestors that has more of its own
/// than plain numbers and words.
#[derive(PartialEq, Eq, Hash)]
pub enum RulesOf {
    Entity(usize),
    /// Any entity that has this form.
    Form(usize),
}

/// What a group is of, as a formula names it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct GroupKey {
    pub aggregate: Aggregate,
    pub members: String,
    /// For a link, since an entity and an effect may have one name.
    pub target: Option<Member>,
    pub stat: String,
}

/// A matchup's program, with the bound members that its combinations are put together from.
#[derive(Debug)]
pub struct CompiledMatchup {
    /// The matchup's own, which has no members.
    pub instance: Instance,
    /// The setup of each role, which has the caller's effects for that role.
    pub setups: Vec<Setup>,
    /// For each role, one for each of its members with each choice of what it wears.
    pub members: Vec<Vec<OnceLock<Compiled<Arc<BoundMember>>>>>,
    /// For each role that has outfits, each member's one program for all of them, if it can have one.
    pub wardrobes: Vec<Vec<OnceLock<Option<Instance>>>>,
}

/// The errors are empty if they were all reported when the rules were loaded.
pub type Compiled<T> = Result<T, Vec<Diagnostic>>;
