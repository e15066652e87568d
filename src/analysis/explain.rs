//! How one value comes about, and which mod or patch set each part of it.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;

use super::{Location, Project, cell_formulas};
use crate::base::words;
use crate::diagnostic::{Diagnostic, FileId, Sources, Span, codes};
use crate::eval::{self, Dice, Line, Machine, Member, Setup, Subject};
use crate::ir::{NumberFormat, Override};

/// One cell, worked as on paper.
#[derive(Debug, Serialize)]
pub struct Working {
    pub entity: String,
    /// For a combination, the member in each role.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub roles: IndexMap<String, String>,
    pub stat: String,
    pub level: f64,
    pub value: f64,
    #[serde(skip)]
    pub format: NumberFormat,
    pub steps: Vec<WorkingStep>,
    /// What bears on the value in the game, and levelmod leaves out.
    pub not_modelled: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct WorkingStep {
    pub what: String,
    /// The stat's value after it.
    pub value: f64,
    #[serde(flatten)]
    pub location: Option<Location>,
    /// It only tells of something that the step above it read.
    #[serde(rename = "detail", skip_serializing_if = "std::ops::Not::not")]
    pub is_detail: bool,
    /// In a matchup or a workbook, how many details it stands under.
    #[serde(skip_serializing_if = "is_zero")]
    pub depth: usize,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// `stat` is the index of one of the subject's stats, and `level` one of its levels.
pub fn working(
    project: &Project,
    subject: Subject,
    setup: &Setup,
    dice: Dice,
    (stat, level): (usize, f64),
) -> Result<Working, Vec<Diagnostic>> {
    let (model, setup) =
        (project.model(), Setup { is_traced: true, is_worded: true, ..setup.clone() });
    let resolved = eval::resolve(model, subject, &setup);
    let mut machine = Machine::of(model, subject, &setup, dice)?;
    let program = machine.program().clone();
    let stat = &program.stats[stat];
    if !stat.levels.covers(level) {
        let message = format!("`{}` has a value only at the levels {}", stat.name, stat.levels);
        let error = codes::BAD_LEVELS.error(stat.span, message).help("ask for one of those");
        return Err(vec![error]);
    }
    if let Some(error) = machine.missing_row(level) {
        return Err(vec![error]);
    }
    let entity = eval::full_name(model, subject);
    let Some(value) = machine.value(stat, level) else {
        return Err(vec![
            eval::trace_stat_fault(&mut machine, stat, level).in_stat(&entity, stat, level),
        ]);
    };

    let (mut steps, mut cells) =
        (Steps::new(project), cell_formulas::Teller::new(project, &setup.changes));
    let is_own_level = resolved.rows(None).is_ok_and(|own| own == [level]);
    let mut level_span = is_own_level.then_some(model.entity(subject).level_span);
    for Line { what, value, spans, depth, .. } in eval::explain(&mut machine, stat, level) {
        steps.depth = depth.saturating_sub(1);
        steps.push(what, value, spans.first().copied().unwrap_or_default(), depth > 0);
        for span in spans {
            steps.add_origin(THIS, span, value);
            for (deeper, what, span) in cells.lines(span) {
                steps.depth = depth + deeper;
                steps.push(what, value, span, true);
            }
        }
        if let Some(span) = level_span.take() {
            steps.add_origin("the item's level", span, value);
        }
    }
    let mut caveats = caveats_of(project, subject);
    let of_effects = setup.with.iter().flat_map(|with| model.rules.caveats_of(&with.name));
    caveats.extend(of_effects.map(|caveat| caveat.text.clone()));
    Ok(Working {
        entity: entity.into(),
        roles: eval::members_by_role(model, subject),
        stat: stat.name.clone(),
        level,
        value,
        format: stat.format,
        steps: steps.steps,
        not_modelled: caveats.into_iter().unique().collect(),
    })
}

/// The subject's caveats, with those of its members and of the whole project.
fn caveats_of(project: &Project, subject: Subject) -> Vec<String> {
    let (model, plain) = (project.model(), Setup::default());
    let entity = eval::resolve(model, subject, &plain);
    let own = entity.caveats().chain(&model.rules.caveats);
    let mut caveats = Vec::from_iter(own.map(|caveat| caveat.text.clone()));
    for (_, member) in model.members(subject) {
        if let Member::Entity(member) = member {
            caveats.extend(caveats_of(project, member));
        }
    }
    caveats
}

/// What a detail calls the step above it.
const THIS: &str = "this";

struct Steps<'a> {
    steps: Vec<WorkingStep>,
    /// The depth of the steps that are added next.
    depth: usize,
    sources: &'a Sources,
    /// By the file of the new value.
    overrides: HashMap<FileId, Vec<&'a Override>>,
    has_several_mods: bool,
    /// Each file and each override is told of once.
    told_files: HashSet<FileId>,
    told_overrides: HashSet<Span>,
}

impl<'a> Steps<'a> {
    fn new(project: &'a Project) -> Self {
        let sources = project.sources();
        let overrides = project.model().rules.overrides.iter();
        Self {
            steps: Vec::new(),
            depth: 0,
            sources,
            overrides: overrides.into_group_map_by(|it| it.new.file),
            has_several_mods: !sources.iter().filter_map(|it| it.asset_source.as_ref()).all_equal(),
            told_files: HashSet::new(),
            told_overrides: HashSet::new(),
        }
    }

    fn push(&mut self, what: String, value: f64, span: Span, is_detail: bool) {
        let location = Location::of(span, self.sources);
        self.steps.push(WorkingStep { what, value, location, is_detail, depth: self.depth });
    }

    /// Says which mod or patch wrote what stands at `span`, and what that overrode.
    fn add_origin(&mut self, what: &str, span: Span, value: f64) {
        let Some(source) = self.sources.get(span.file) else { return };
        let is_new_file = self.told_files.insert(span.file);
        if self.add_overrides(what, span, value) || !is_new_file {
            return;
        }
        let text = match (&source.asset_source, &source.replaces) {
            (Some(name), Some(hidden)) => {
                format!("`{name}` supplies this file, overriding {hidden}")
            }
            (Some(name), None) if self.has_several_mods && what == THIS => {
                format!("set by `{name}`")
            }
            _ => return,
        };
        self.push(text, value, span, true);
        self.add_reason(&source.why_later, value);
    }

    fn add_reason(&mut self, why: &Option<String>, value: f64) {
        if let Some(why) = why {
            self.push(why.clone(), value, Span::NOWHERE, true);
        }
    }

    /// Follows the patches back from `span`, and says whether there were any to tell of.
    fn add_overrides(&mut self, what: &str, mut span: Span, value: f64) -> bool {
        let before = self.steps.len();
        while let Some(&Override { new, old, ref why }) = self.override_at(span)
            && self.told_overrides.insert(new)
        {
            let old_text = self.sources.text(old).split_whitespace().join(" ");
            let old_text = words::shorten(&old_text, 40);
            let (new_mod, old_mod) = (self.of_mod(new), self.of_mod(old));
            let text = format!("a patch{new_mod} set {what}, overriding {old_text}{old_mod}");
            self.push(text, value, old, true);
            self.add_reason(why, value);
            span = old;
        }
        self.steps.len() > before
    }

    fn override_at(&self, span: Span) -> Option<&'a Override> {
        self.overrides.get(&span.file)?.iter().rfind(|it| it.new.contains(span)).copied()
    }

    fn of_mod(&self, span: Span) -> String {
        let name = self.sources.get(span.file).and_then(|source| source.asset_source.as_ref());
        name.map(|name| format!(" of `{name}`")).unwrap_or_default()
    }
}
