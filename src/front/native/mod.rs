//! levelmod's own rule files. Both spellings become one tree, and one lowering reads that.

mod curves;
mod damage;
mod effect;
mod entity;
mod from_xml;
mod front_end;
mod half_typed_xml;
mod reader;
pub mod shape;
mod sheets;
pub mod symbols;

use std::path::Path;

pub use front_end::{CSV, JSON, Native, RON, TOML, XML, YAML, is_rule_file};
use reader::{Reader, Record};

use crate::base::number::Shortest;
use crate::diagnostic::{Name, Report, Sources, Span, codes};
use crate::front::formula;
use crate::front::tables::Sheets;
use crate::ir::{
    self, Callee, Engine, Expectation, Expr, ExprKind, Function, Group, LevelSet, Named, RuleSet,
    TestedLevels,
};
use crate::syntax::quoted::Escapes;
use crate::syntax::ron::{self, Damage};
use crate::syntax::xml::{self, Element};
use crate::syntax::{Member, Node};

/// The newest format that this release reads, and the one that it writes.
pub const VERSION: f64 = 1.0;

pub struct Document {
    root: Node,
    escapes: Escapes,
    /// Each GAE `<levels>` block, by the span of its entity's name.
    gae_blocks: Vec<(Span, Element)>,
    /// The names of the definitions of which a part was dropped with an error.
    faulty: Vec<Span>,
    /// Such a part was dropped, and which entities that touches is not known.
    is_broken: bool,
    damage: Damage,
}

impl Document {
    pub fn from_ron(document: ron::Document, report: &mut Report) -> Option<Self> {
        let ron::Document { root, diagnostics, damage } = document;
        let Some(root) = root else {
            report.extend(diagnostics);
            return None;
        };
        for diagnostic in diagnostics {
            report.add(if diagnostic.is_error() {
                damage::with_subject(diagnostic, &root, &damage)
            } else {
                diagnostic
            });
        }
        if root.as_object().is_none() {
            let error = root.mismatch("a rule file", "`Rules(version: 1, …)`");
            let error = error.help("`levelmod init` writes one to start from");
            report.extend(damage.is_empty().then_some(error));
            return None;
        }
        let version = root.get("version");
        let version =
            version.map(|it| (it.as_number().or_else(|| it.as_text()?.parse().ok()), it.span));
        let may_be_lost = version.is_none() && !damage.is_empty();
        (may_be_lost || is_readable(version, root.span, report)).then_some(Self {
            root,
            escapes: Escapes::Backslash,
            gae_blocks: Vec::new(),
            faulty: Vec::new(),
            is_broken: false,
            damage,
        })
    }

    /// `damaged` tells of each of the root's children whether it has a syntax error.
    pub fn from_xml(
        document: xml::Document,
        damaged: &[bool],
        report: &mut Report,
    ) -> Option<Self> {
        let version = document.root.get("version").map(|it| (it.text.trim().parse().ok(), it.span));
        if !is_readable(version, document.root.span(), report) {
            return None;
        }
        let mut costs = damage::XmlCosts::new(&document.root, damaged);
        let mut faults = Report::default();
        let (root, gae_blocks) = from_xml::convert(document, &mut faults);
        report.extend(faults.finish().into_iter().filter(|fault| costs.add(fault)));
        let damage::XmlCosts { faulty, is_broken, damage, .. } = costs;
        Some(Self { root, escapes: Escapes::Entity, gae_blocks, faulty, is_broken, damage })
    }

    fn spell(&self, word: &str) -> String {
        if self.escapes == Escapes::Backslash { shape::ron_word(word) } else { word.into() }
    }

    /// The paths that it includes.
    pub fn includes(&self) -> Vec<Name> {
        let include = self.root.get("include");
        include
            .into_iter()
            .chain(include.into_iter().flat_map(Node::children))
            .filter_map(as_name)
            .collect()
    }
}

fn as_name(node: &Node) -> Option<Name> {
    Some(Name::new(node.as_text()?, node.span))
}

/// A newer file is not read at all: its other faults would only be guesses.
fn is_readable(version: Option<(Option<f64>, Span)>, root: Span, report: &mut Report) -> bool {
    let error = match version {
        Some((Some(VERSION), _)) => return true,
        Some((Some(newer), span)) if newer > VERSION && newer.fract() == 0.0 => codes::VERSION
            .error(
                span,
                format_args!(
                    "this file is of version {}, and this levelmod reads up to {VERSION}",
                    Shortest(newer)
                ),
            )
            .help("install a newer levelmod"),
        Some((_, span)) => codes::VERSION
            .error(span, "there is no such `version` of rule files")
            .help(format_args!("write `{VERSION}`")),
        None => codes::VERSION
            .error(root.opening(), "this file does not give its `version`")
            .help("start it with `Rules(version: 1,` or `<rules version=\"1\">`"),
    };
    report.add(error);
    false
}

/// What rule files borrow from the games' front ends.
#[derive(Clone, Copy)]
pub struct Games {
    /// Reads a game's `<levels>` block, for an entity of that engine, as a group for each rank.
    pub read_ranks: fn(&Element, &mut ir::EntityDef, &mut Report) -> Vec<Group>,
    /// Whether two engines compute the same game's files.
    pub share_files: fn(Engine, Engine) -> bool,
}

/// What lowering needs besides the document.
pub struct Context<'a> {
    pub sources: &'a Sources,
    /// The rule file's own.
    pub path: &'a Path,
    /// The engine that the caller named.
    pub engine: Option<Engine>,
    pub games: Games,
}

/// What is to come from sheets is added to `sheets`.
fn lower(
    document: &Document,
    context: &Context,
    rules: &mut RuleSet,
    sheets: &mut Sheets,
    report: &mut Report,
) {
    let mut reader = Reader { document, context, report };
    let Some(file) = reader.record(&document.root, &shape::RULES) else { return };
    let may_lack_names = damage::may_lack_names(&document.root, &document.damage);
    reader.names(&file, "include");
    rules.allowed.extend(reader.codes(&file));
    reader.inputs(&file, &mut rules.inputs);
    for member in reader.entries(&file, "functions") {
        if document.is_damaged(member) {
            keep_function_name(&member.key, &mut rules.functions);
        } else {
            reader.function(&member.key, &member.node, &mut rules.functions);
        }
    }
    reader.curves(&file, rules);
    reader.sheets(&file, sheets);
    for member in reader.entries(&file, "entities") {
        let (entity, is_sound) = reader.about(member, |reader| reader.entity(member));
        let is_partial = may_lack_names || document.is_partial(member);
        let entity = ir::EntityDef { is_broken: !is_sound, is_partial, ..entity };
        ir::define(&mut rules.entities, "entity", member.key.clone(), entity, reader.report);
    }
    for member in reader.entries(&file, "effects") {
        let (effect, is_sound) = reader.about(member, |reader| reader.effect(&member.node));
        let is_partial = may_lack_names || document.is_partial(member);
        let effect = ir::Effect { is_broken: !is_sound, is_partial, ..effect };
        ir::define(&mut rules.effects, "effect", member.key.clone(), effect, reader.report);
    }
    for node in reader.items(&file, "expect") {
        if !may_lack_names && !document.damage.touches(node.span) {
            rules.expectations.extend(reader.expectation(node));
        }
    }
}

impl Reader<'_> {
    fn inputs(&mut self, record: &Record, inputs: &mut Named<Expr>) {
        for member @ Member { key, node } in self.entries(record, "inputs") {
            self.check_free(key);
            let formula = if self.document.is_damaged(member) {
                Expr { kind: ExprKind::Broken, span: node.span }
            } else {
                self.formula(node)
            };
            ir::define(inputs, "input", key.clone(), formula, self.report);
        }
    }

    fn texts(&mut self, record: &Record, inputs: &mut Named<Expr>) {
        for Member { key, node } in self.entries(record, "texts") {
            self.check_free(key);
            let broken = Expr { kind: ExprKind::Broken, span: node.span };
            let word = self.text_of(node, "texts").map_or(broken, Expr::word);
            ir::define(inputs, "text or input", key.clone(), word, self.report);
        }
    }

    fn check_free(&mut self, name: &Name) {
        if name.text == "level" {
            let error =
                codes::DUPLICATE_NAME.error(name.span, "in a formula, `level` is always the level");
            self.report.add(error.help("choose another name"));
        }
    }

    /// The key is the function's signature, as in `points(n)`.
    fn function(&mut self, key: &Name, node: &Node, functions: &mut Named<Option<Function>>) {
        let formula = self.formula(node);
        let signature = formula::parser::parse(&key.text, &|_| key.span).ok();
        let Some((name, parameters)) = signature.as_ref().and_then(as_signature) else {
            let error =
                codes::FORMULA.error(key.span, format_args!("`{key}` cannot name a function"));
            let help = "write `name(a, b)`, with a name that is not built in and parameters that differ and are not `level`";
            keep_function_name(key, functions);
            return self.report.add(error.help(help));
        };
        ir::define(
            functions,
            "function",
            Name::new(name, key.span),
            Some(Function { parameters, formula }),
            self.report,
        );
    }

    fn expectation(&mut self, node: &Node) -> Option<Expectation> {
        let record = self.record(node, &shape::EXPECTATION)?;
        let that = self.required(&record, "that").map(|that| self.formula(that))?;
        if that.is_arithmetic() {
            let error =
                codes::FORMULA.error(that.span, "this is a number, and no claim that could fail");
            return self.report.fail(error.help("compare it with something, as in `hp >= 100`"));
        }
        Some(Expectation {
            entity: self.text(&record, "entity").unwrap_or(Name::new("*", node.span.opening())),
            levels: self.text(&record, "levels").and_then(|text| {
                match LevelSet::with_inputs(&text) {
                    Some(_) => self.level_set(&text).map(TestedLevels::WithInputs),
                    None => self.parse(&text).map(TestedLevels::Listed),
                }
            }),
            with: self.names(&record, "with").unwrap_or_default(),
            that: that.into(),
        })
    }
}

/// Defines a function that has an error, so that its callers are not blamed too.
fn keep_function_name(key: &Name, functions: &mut Named<Option<Function>>) {
    let name = key.text.split('(').next().unwrap_or_default().trim();
    functions.get_or_insert(name, key.span, None);
}

fn as_signature(call: &Expr) -> Option<(&str, Vec<String>)> {
    let ExprKind::Call(Callee::Named(name), arguments) = &call.kind else { return None };
    let mut parameters = Vec::new();
    for argument in arguments {
        match &argument.kind {
            ExprKind::Name(name) if !parameters.iter().any(|other| *other == **name) => {
                parameters.push(name.to_string())
            }
            _ => return None,
        }
    }
    Some((name, parameters))
}
