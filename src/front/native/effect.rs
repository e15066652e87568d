//! Effects, and the modifiers that they and entities have.

use super::reader::{Reader, Record};
use super::shape;
use crate::base::number::{self, Shortest};
use crate::diagnostic::{Diagnostic, codes};
use crate::ir::{Case, Effect, Expr, Group, LevelRange, Modifier, Precedence, Stage, When};
use crate::syntax::{Member, Node};

impl Reader<'_> {
    pub(super) fn effect(&mut self, node: &Node) -> Effect {
        let Some(record) = self.record(node, &shape::EFFECT) else { return Effect::default() };
        let mut effect = Effect {
            extends: self.text(&record, "extends"),
            is_template: self.flag(&record, "template").unwrap_or_default(),
            labels: self.strings(&record, "labels"),
            of: self.names(&record, "of").unwrap_or_default(),
            acts_once: self.flag(&record, "once").unwrap_or_default(),
            exclusive: self.text(&record, "exclusive"),
            caveats: self.names(&record, "not_modelled").unwrap_or_default(),
            cases: self.cases(&record),
            ..Effect::default()
        };
        self.inputs(&record, &mut effect.inputs);
        self.texts(&record, &mut effect.inputs);
        if !effect.of.is_empty() {
            self.warn_of_plain_multipliers(&effect);
        }
        effect
    }

    /// An effect without `cases` is its own only case.
    fn cases(&mut self, effect: &Record) -> Vec<Case> {
        if effect.get("cases").is_none() {
            return vec![self.case(effect)];
        }
        let mut given = shape::CASE.fields().filter(|field| effect.get(field.key).is_some());
        if let Some(stray) = given.find_map(|field| effect.node.member(field.key)) {
            let error = codes::UNKNOWN_KEY.error(
                stray.key.span,
                format_args!("an effect with `cases` takes no `{}`", stray.key),
            );
            self.report.add(error.help("move it into each case"));
        }
        let nodes = self.items(effect, "cases");
        nodes
            .iter()
            .filter_map(|node| self.record(node, &shape::CASE).map(|record| self.case(&record)))
            .collect()
    }

    fn case(&mut self, record: &Record) -> Case {
        let own = Some(self.group(record)).filter(|group| !group.modifiers.is_empty());
        Case {
            faction: self.string(record, "faction"),
            to: self.names(record, "to"),
            tags: self.names(record, "tags").unwrap_or_default(),
            groups: own.into_iter().chain(self.groups(record)).collect(),
        }
    }

    fn warn_of_plain_multipliers(&mut self, variant: &Effect) {
        let groups = variant
            .cases
            .iter()
            .flat_map(|case| &case.groups)
            .filter(|group| !matches!(group.when, When::Each(_)));
        for modifier in groups
            .flat_map(|group| &group.modifiers)
            .filter(|modifier| modifier.stage == Stage::Summed)
        {
            let warning = codes::VARIANT_MULTIPLIER.warning(
                modifier.span(),
                "this multiplier adds to the entity's growth, and does not multiply it",
            );
            self.report.add(warning.help("for a variant that is so many times the entity at every level, use `final_multipliers`"));
        }
    }

    /// The groups under `modifiers`.
    pub(super) fn groups(&mut self, owner: &Record) -> Vec<Group> {
        let nodes = self.items(owner, "modifiers");
        let group = |node| {
            let record = self.record(node, &shape::MODIFIER)?;
            Some(self.group(&record))
        };
        nodes.iter().filter_map(group).collect()
    }

    pub(super) fn group(&mut self, record: &Record) -> Group {
        let when = self.when(record);
        let multiplier = if self.flag(record, "compound") == Some(true) {
            Stage::Compounded
        } else {
            Stage::Summed
        };
        let is_optional = self.flag(record, "optional").unwrap_or_default();
        let mut modifiers = Vec::new();
        for (key, stage) in [
            ("multipliers", multiplier),
            ("statics", Stage::Static),
            ("final_multipliers", Stage::Final),
        ] {
            for Member { key: stat, node } in self.entries(record, key) {
                let (amount, is_percent) = self.amount(node, stage);
                if stage == Stage::Summed
                    && !is_percent
                    && matches!(when, When::Each(_))
                    && record.get("compound").is_none()
                {
                    self.report.add(ambiguous_growth(node, &amount));
                }
                modifiers.push(Modifier {
                    is_percent,
                    is_optional,
                    ..Modifier::new(stat.clone(), stage, amount)
                });
            }
        }
        let kills = self.number(record, "kills");
        if let Some(node) = record.get("kills").filter(|_| !matches!(when, When::At(_))) {
            self.report.add(
                codes::BAD_LEVELS
                    .error(node.span, "`kills` is the threshold of a rank, which needs `at`")
                    .help("add `at: \"1..\"`"),
            );
        }
        let span = record.get("name").map_or(record.node.span.opening(), |name| name.span);
        Group {
            span,
            name: self.string(record, "name"),
            note: self.string(record, "note"),
            when,
            kills,
            modifiers,
        }
    }

    fn when(&mut self, record: &Record) -> When {
        let (at, each) = (self.text(record, "at"), self.text(record, "each"));
        match (at, each) {
            (Some(_), Some(each)) => {
                let error =
                    codes::BAD_LEVELS.error(each.span, "a modifier has `at` or `each`, not both");
                self.report.add(error.help(
                    "`at` holds once at its levels; `each` is gained anew at every one of them",
                ));
                When::Always
            }
            (Some(at), None) => {
                let range: Option<LevelRange> = self.parse(&at);
                if range.is_some() && !at.text.contains("..") {
                    let error = codes::BAD_LEVELS.error(
                        at.span,
                        format_args!("`at: \"{at}\"` could mean from that level on, or only there"),
                    );
                    self.report.add(error.help(format_args!(
                        "write \"{at}..\" to keep it, or \"{at}..{at}\" for that level alone"
                    )));
                }
                range.map_or(When::Always, When::At)
            }
            (None, Some(each)) => self.parse(&each).map_or(When::Always, When::Each),
            (None, None) => When::Always,
        }
    }

    /// The amount, and whether it is a percentage.
    fn amount(&mut self, node: &Node, stage: Stage) -> (Expr, bool) {
        let Some(percent) = node.as_text().and_then(|text| text.trim_end().strip_suffix('%'))
        else {
            let amount = self.formula(node);
            let is_signed = node.as_text().is_some_and(|text| text.trim_start().starts_with('+'));
            if let Some(factor) =
                amount.as_number().filter(|_| is_signed && stage != Stage::Static).map(Shortest)
            {
                let error = codes::PERCENTAGE
                    .error(node.span, "this multiplier has the sign of a gain, but no `%`");
                self.report.add(error.help(format_args!(
                    "write \"+{factor}%\" for a gain, or {factor} to multiply by"
                )));
            }
            return (amount, false);
        };
        let amount = self.formula_in(node, percent);
        let (fault, help) = if stage == Stage::Static {
            ("a static cannot be a percentage", "move it to `multipliers`".into())
        } else if !percent.trim_start().starts_with(['+', '-']) {
            (
                "this percentage has no sign",
                format!(
                    "write \"+{}%\" for a gain, or a plain number to multiply by",
                    percent.trim()
                ),
            )
        } else if amount.precedence() < Precedence::Product
            && !percent.trim_start()[1..].trim_start().starts_with('(')
        {
            (
                "it is unclear how much of this is the percentage",
                "put it in parentheses: \"+(2 + level)%\"".into(),
            )
        } else {
            return (amount, true);
        };
        self.report.add(codes::PERCENTAGE.error(node.span, fault).help(help));
        (amount, true)
    }
}

fn ambiguous_growth(node: &Node, amount: &Expr) -> Diagnostic {
    let percent = amount.as_number().map_or("+8".into(), |factor| {
        let percent = number::significant((factor - 1.0) * 100.0, 12);
        format!("{}{}", if percent < 0.0 { "" } else { "+" }, Shortest(percent))
    });
    codes::AMBIGUOUS_GROWTH
        .error(node.span, "a multiplier that is gained at each level must say whether it adds up or compounds")
        .help(format_args!("write \"{percent}%\" to add that share of the base each time, or add `compound: true` to multiply each time"))
}
