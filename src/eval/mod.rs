//! The one evaluator. It knows no file format, and a game only as a [`Profile`].
//!
//! # Its words
//!
//! - A [`Model`] is the loaded rules, which are the IR, with their inheritance checked and their
//!   names indexed. [`build_model`] makes it, and it never changes afterwards.
//! - A [`Subject`] is a handle on one thing in the model that has stats. That is an entity; a
//!   *variant*, which is an entity under an effect, such as `boss/ogre`; a *matchup*, which is an
//!   entity with roles, such as a fight with a hero and a foe; or one *combination* of a matchup,
//!   with a [`Member`] in each role. A member is an entity or an effect.
//! - A [`Setup`] is what a caller adds to the rules: effects, changed numbers, and whether to keep
//!   each stat's steps for the lints and `explain`.
//! - A [`Program`] is a subject's formulas as a straight line of instructions. Each writes one
//!   register, a [`Reg`]. A number that may differ is left open, as a *parameter*, so that entities
//!   which differ only in their numbers share one program.
//! - An [`Instance`] is a program with one subject's *arguments*, a value for each parameter. It
//!   also holds what the program reads: other entities' stats, a combination's members, and
//!   *groups* such as `mean_of('monster', hp)`. It has its own *words*, the values of its texts,
//!   and for each *link* such as `weapon.damage` a group of the one entity that the word names.
//! - A *wardrobe* is an instance for all of a wearer's outfits. Its first arguments say what each
//!   [`Slot`] holds, so putting on an effect compiles nothing.
//! - A [`Machine`] is an instance with memory for its registers, and [`Dice`] for its *draws*, the
//!   values of `random` and its kin. It computes up to 128 levels at once.
//!
//! # From the IR to a table
//!
//! Take a cell that gives the ogre `hp` 120. A front end has lowered it to a number in the IR, with
//! the cell's span.
//!
//! 1. [`select`] or [`find`] turns the name `ogre` into a subject.
//! 2. [`resolve()`] lays its ancestors' rules, its own and the setup's in order, as a [`Resolved`].
//! 3. [`compile()`] gives an instance. The 120 becomes a parameter, and the game's profile writes
//!    the instructions that take it through the stat's modifiers and rounding. If an entity with
//!    the same rules has been compiled, resolving is skipped and that program gets the ogre's
//!    arguments.
//! 4. [`Machine::of`] does steps 2 and 3, and makes the machine. Tables get theirs from a
//!    [`CombinationRunner`], which for a matchup takes one machine through all the combinations.
//! 5. [`StatTable::new`] runs the machine over some levels, and copies out each stat's register.
//!
//! No operation fails. A fault is a NaN, which the table traces back to the instruction that made
//! it. Every value on the way stays in a register, and every instruction keeps its span, so
//! [`explain()`] and the lints read the very numbers that made the result.
//!
//! # Changing a number
//!
//! `changes.rs` is the one way. A written number is known by its [`Place`] in the model.
//! [`find_target`] turns a name such as `ogre.hp` into places, and [`Target::set`] gives them a
//! value in the setup's [`Changes`]. Those replace the arguments of an instance, when it is made or
//! later by [`Machine::change`], so a new value compiles nothing. Only where the name stands for a
//! formula, a list, a number within those or in a curve, or something inherited is a program
//! compiled once more, with a parameter there.
//! The saved results of a workbook's formulas are *followers*, which take their values from the settings.
//! An input that ends some levels is the exception: each of its values has its own programs.
//!
//! # Folders
//!
//! Each imports only those above it, except that `program` and `profile` know each other.
//!
//! | folder | job |
//! | --- | --- |
//! | `random` | draws, as hashes of the seed and of names |
//! | `program` | operations, programs and instances |
//! | `profile` | each game's arithmetic, which writes instructions |
//! | `changes.rs` | other values for written numbers |
//! | `model` | what names mean, and each subject's rules |
//! | `compile` | from a subject to an instance |
//! | `run` | machines, tables and faults |
//! | `inspect` | a value's working, its origins and its bounds, how far a condition misses, and the search among combinations |
//!
//! # Caches
//!
//! None changes a result, and none goes stale, because a model never changes. One that is full is
//! emptied, unless the table says otherwise.
//!
//! | what is kept | by | in | bound |
//! | --- | --- | --- | --- |
//! | shared programs | the model | `model/cache.rs` | 2^20 instructions |
//! | compiled matchups | the model | `model/cache.rs` | 16, each for its last 4 setups |
//! | compiled groups and links | the model | `model/cache.rs` | 10,000, each for its last 4 setups |
//! | compiled members | a compiled matchup | `compile/matchup.rs` | the first 50,000 of each role |
//! | wardrobes | a compiled matchup | `compile/matchup.rs` | one for each wearer |
//! | the machines of wardrobes | a thread | `run/members.rs` | the last 4 |
//! | a member's values by level | the member | `program/columns.rs` | 16 million in each role |
//! | a group's values by level | the group | `program/columns.rs` | `limits::LEVELS` levels |
//! | members and groups with changed numbers | [`Changes`], until a value is set | `changes.rs` | 100,000 of each |
//! | values of stats that `of` reads more than once | a machine | `run/registers.rs` | 50,000 |
//! | the memory of the last dropped registers | a thread | `run/registers.rs` | one block, of about 2^20 values |
//! | columns of powers | a thread | `run/lanes.rs` | the last 8 |
//!
//! Some indexes are built when first needed, and are no larger than what they index: a model's
//! sorted and folded names and its entities' forms, a role's members by name, and what each register of a
//! program depends on.

mod changes;
mod compile;
mod inspect;
mod listing;
mod model;
mod profile;
mod program;
mod random;
mod run;

pub use changes::{Changes, Followed, Given, GivenKind};
pub use compile::{
    Argument, Function, KnownWords, Operand, Step, check_words, compile, compile_as_written,
    compile_stats, compile_steps, compile_wardrobe, formula_errors,
};
pub use inspect::{
    ConditionDistance, End, Line, Origins, Quest, Region, Search, StatReads, bounds, explain,
    too_many_combinations,
};
pub use listing::{Listing, listing};
pub use model::{
    Compiled, DefinitionId, InputRule, Member, Model, NamePattern, Number, Options, Purpose,
    Resolved, RoleMembers, Setup, Slot, StatUse, Subject, Subset, Target, Test, With, Written,
    add_base, added_to_role, all_written, build_model, check_role_of, check_with,
    combinations_matching, definitions_in_role, each_number, find, find_exact, find_target,
    full_name, how_to_name_a_combination, is_last_part, is_spelt, levels_tested, linked,
    matchup_named_in, member_name, members_by_role, no_such_entity, numbers_where, own_name,
    pattern_within, resolve, resolve_member, roles_reached, select, select_definitions, spelling,
    splits, tested_by, unmatched_modifiers, worn_in,
};
pub use profile::Profile;
pub use program::{
    Action, Adjustment, Condition, Instance, Interval, Owner, Place, PlacesRead, Program, Rank,
    Reg, StatPlan, TracedStep,
};
pub use random::{Dice, Draws, hash, mix};
pub use run::{
    CombinationRunner, FaultKind, Frame, InputValue, Machine, RollPlan, Show, StatTable,
    effect_inputs, evaluate, file_inputs, highest_level, trace_fault, trace_stat_fault,
    words_by_row,
};
