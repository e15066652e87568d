//! The names that matchups, groups and links read of a parent's rows, which a column can therefore
//! give.

use std::collections::{BTreeSet, HashSet};
use std::ptr;

use super::lineage::ancestors;
use crate::base::glob;
use crate::eval::Argument;
use crate::ir::{self, BinaryOp, Callee, Expr, ExprKind, Extends, Named, RuleSet};

#[derive(Default)]
pub struct OutsideReads {
    /// Each name that is read, with a name or pattern of those that it is read of.
    of_members: BTreeSet<(String, String)>,
    /// Those that are read through a link, which may lead to any row.
    pub by_link: BTreeSet<String>,
    /// Those that some formula, a parent's own too, takes for a text.
    pub texts: HashSet<String>,
}

impl OutsideReads {
    /// `defined` are the names of stats and inputs, which may have dots of their own.
    pub fn new(rules: &RuleSet, defined: &HashSet<String>) -> Self {
        let roles = || rules.entities.values().flat_map(|entity| &entity.item.roles);
        let role_names = HashSet::<&str>::from_iter(roles().map(|(name, _)| name.as_str()));
        let (mut reads, mut of_roles) = (Self::default(), HashSet::new());
        let mut waiting: Vec<&Expr> = rules.formulas().collect();
        while let Some(formula) = waiting.pop() {
            if let ExprKind::Name(name) = &formula.kind {
                let of_role = name.split_once('.').filter(|(role, _)| role_names.contains(role));
                let first = reads.add_links(of_role.map_or(name, |(_, path)| path), defined);
                of_roles.extend(of_role.map(|(role, _)| (role, first)));
            }
            let named = |wanted| {
                let (_, operand) =
                    Argument::of(formula, rules).find(|(kind, _)| *kind == wanted)?;
                operand.as_name().map(String::from)
            };
            if let Some((members, stat)) = named(Argument::Group).zip(named(Argument::Stat)) {
                let first = reads.add_links(&stat, defined);
                reads.of_members.insert((first.into(), members));
            }
            reads.add_texts(formula, rules);
            waiting.extend(formula.operands());
        }
        for (name, role) in roles() {
            let mut members: Vec<_> = role.item.of.iter().map(|name| &*name.text).collect();
            if members.is_empty() {
                members.push(glob::EVERYTHING);
            }
            let read = of_roles.iter().filter(|(role, _)| role == name).map(|&(_, stat)| stat);
            for stat in read.chain(role.item.having.iter().map(|name| &*name.text)) {
                reads.of_members.extend(members.iter().map(|&it| (stat.into(), it.into())));
            }
        }
        reads
    }

    /// Notes each step of a path such as `weapon.rarity.mult`, and gives the first.
    fn add_links<'p>(&mut self, path: &'p str, defined: &HashSet<String>) -> &'p str {
        let Some((text, rest)) = path.split_once('.').filter(|_| !defined.contains(path)) else {
            return path;
        };
        self.texts.insert(text.into());
        let next = self.add_links(rest, defined);
        self.by_link.insert(next.into());
        text
    }

    /// Notes the operands that are compared with a word, or are keys among words.
    fn add_texts(&mut self, formula: &Expr, rules: &RuleSet) {
        let operands = formula.operands();
        for (index, operand) in operands.iter().enumerate() {
            let is_text = match &formula.kind {
                ExprKind::Binary(BinaryOp::Equal | BinaryOp::NotEqual, sides) => {
                    sides[1 - index].is_text()
                }
                ExprKind::Call(Callee::Named(name), _) => {
                    rules.keys_of(name, operands.len()).get(index).is_some_and(ir::Keys::are_words)
                }
                _ => false,
            };
            if is_text && let ExprKind::Name(name) = &operand.kind {
                self.texts.extend(name.rsplit('.').next().map(String::from));
            }
        }
    }

    /// Whether another entity may read that name of a row with no parent.
    pub fn may_read(&self, name: &str) -> bool {
        self.by_link.contains(name) || self.of_members.iter().any(|(read, _)| read == name)
    }

    /// Those that are read of the parent, of an ancestor, or of an heir.
    pub fn of<T: Extends>(&self, parent: &str, named: &Named<T>) -> impl Iterator<Item = &str> {
        let descends = move |heir: &str, from: &str| {
            let lineage = ancestors(heir, named).unwrap_or_default();
            let is_among = |from: usize| lineage.iter().any(|&it| ptr::eq(it, &named[from].item));
            heir == from || ir::find_parent(named, from).is_some_and(is_among)
        };
        let is_kin = move |members: &str| descends(parent, members) || descends(members, parent);
        self.of_members
            .iter()
            .filter(move |(_, members)| is_kin(members))
            .map(|(name, _)| name.as_str())
    }

    /// Those that may be read of any row.
    pub fn by_pattern(&self) -> impl Iterator<Item = &str> {
        self.of_members
            .iter()
            .filter(|(_, members)| glob::is_pattern(members))
            .map(|(name, _)| name.as_str())
    }
}
