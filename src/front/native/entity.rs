//! An entity, with its roles and its stats.

use super::reader::{Reader, Record};
use super::shape;
use crate::base::number;
use crate::diagnostic::{Name, codes};
use crate::ir::{
    self, Base, Engine, EntityDef, Keyword, LevelRange, LevelSet, NumberFormat, Piece, Role,
    Series, StatDef, StatOptions, ValueRange,
};
use crate::syntax::{Member, Node};

const MOST_PICKED: f64 = 64.0;

impl Reader<'_> {
    pub(super) fn entity(&mut self, Member { key: name, node }: &Member) -> EntityDef {
        let Some(record) = self.record(node, &shape::ENTITY) else { return EntityDef::default() };
        let mut entity = EntityDef {
            extends: self.text(&record, "extends"),
            is_template: self.flag(&record, "template").unwrap_or_default(),
            is_hidden: self.flag(&record, "hidden").unwrap_or_default(),
            is_item: self.flag(&record, "item"),
            engine: self.engine(&record),
            levels: self.own_levels(&record),
            is_fractional: self.flag(&record, "fractional"),
            show: self.parsed(&record, "show"),
            faction: self.string(&record, "faction"),
            tags: self.strings(&record, "tags"),
            caveats: self.names(&record, "not_modelled").unwrap_or_default(),
            allowed: self.codes(&record).into_iter().map(|code| code.text).collect(),
            groups: self.groups(&record),
            ..EntityDef::default()
        };
        self.inputs(&record, &mut entity.inputs);
        self.texts(&record, &mut entity.inputs);
        for Member { key, node } in self.entries(&record, "roles") {
            ir::insert(&mut entity.roles, &key.text, key.span, self.role(key, node));
        }
        for row in self.items(&record, "level_tags") {
            let Some(row) = self.record(row, &shape::LEVEL_TAGS) else { continue };
            let from = self.required(&row, "from").and_then(|from| self.number_of(from, "from"));
            entity.level_tags.extend(from.map(|from| (from, self.strings(&row, "tags"))));
        }
        if let Some(defaults) =
            record.get("stat_defaults").and_then(|node| self.record(node, &shape::STAT_DEFAULTS))
        {
            entity.stat_defaults = self.stat_options(&defaults).into();
        }
        for Member { key, node } in self.entries(&record, "stats") {
            if key.text == "level" {
                let warning = codes::DUPLICATE_NAME
                    .warning(key.span, "in a formula, `level` is the level and not this stat");
                self.report.add(warning.help("rename the stat, or read it in backticks"));
            }
            ir::insert(
                &mut entity.stats,
                &key.text,
                key.span,
                self.stat(node, entity.levels.as_ref()),
            );
        }
        self.gae_block(name, &mut entity);
        entity
    }

    fn own_levels(&mut self, record: &Record) -> Option<LevelSet> {
        let text = self.text(record, "levels")?;
        let levels = self.level_set(&text)?;
        let may_count = levels.first > 1.0 || levels.inputs().next().is_some();
        if may_count && !text.text.contains("..") && levels.list().is_none() {
            let error = codes::BAD_LEVELS.error(
                text.span,
                format_args!("`levels: {text}` could mean that many, or only that one"),
            );
            self.report.add(error.help(format_args!("write \"1..{text}\", or \"{text}..{text}\"")));
        }
        Some(levels)
    }

    /// A converted unit was read as one engine reads it, so it cannot be computed as another.
    fn engine(&mut self, record: &Record) -> Option<Engine> {
        let own: Engine = self.word(record, "engine")?;
        if let Some(asked) = self.context.engine.filter(|&asked| asked != own)
            && (self.context.games.share_files)(own, asked)
        {
            let (own, asked) = (own.word(), asked.word());
            let span = record.get("engine").map_or(record.node.span, |engine| engine.span);
            let error = codes::ENGINE_MISMATCH
                .error(span, format_args!("this entity's arithmetic is `{own}`, not `{asked}`"));
            let help = format!(
                "convert the game's own files again, with `levelmod convert --engine {asked}`"
            );
            self.report.add(error.help(help).caused_by(own));
        }
        Some(own)
    }

    fn gae_block(&mut self, name: &Name, entity: &mut EntityDef) {
        let mut blocks = self
            .document
            .gae_blocks
            .iter()
            .filter(|(owner, _)| *owner == name.span)
            .map(|(_, block)| block);
        let Some(block) = blocks.next() else { return };
        let ranks = (self.context.games.read_ranks)(block, entity, self.report);
        entity.levels.get_or_insert(LevelRange::new(0.0, ranks.len() as f64).into());
        entity.groups.extend(ranks);
        if let Some(second) = blocks.next() {
            let error = codes::DUPLICATE_KEY.error(second.span(), "`<levels>` is given twice");
            self.report.add(error.label(block.span(), "first here").help("merge the two"));
        }
    }

    fn role(&mut self, name: &Name, node: &Node) -> Role {
        if name.text.is_empty() || HEADINGS.contains(&&*name.text) {
            let message = format!("a role cannot be called `{name}`");
            let help = "it heads a column beside `entity`, `level` and `name`; try `hero` or `foe`";
            self.report.add(codes::BAD_ROLE.error(name.span, message).help(help));
        }
        let Some(record) = self.record(node, &shape::ROLE) else { return Role::default() };
        let role = Role {
            of: self.names(&record, "of").unwrap_or_default(),
            except: self.names(&record, "except").unwrap_or_default(),
            tags: self.names(&record, "tags").unwrap_or_default(),
            having: self.names(&record, "having").unwrap_or_default(),
            faction: self.text(&record, "faction"),
            with: self.names(&record, "with").unwrap_or_default(),
            level: record.get("level").map(|level| self.formula(level)),
            seats: self.seats(name, &record),
        };
        if [&role.of, &role.tags, &role.having].iter().all(|names| names.is_empty())
            && role.faction.is_none()
        {
            let message = format!("the role `{name}` does not say who takes it");
            let help = "name its members, as in `of: [\"monster\"]`, or give their `tags`";
            self.report.add(codes::BAD_ROLE.error(name.span, message).help(help));
        }
        role
    }

    fn seats(&mut self, role: &Name, record: &Record) -> Vec<String> {
        let Some((node, pick)) = record.get("pick").zip(self.number(record, "pick")) else {
            return Vec::new();
        };
        if pick.fract() != 0.0 || !(1.0..=MOST_PICKED).contains(&pick) {
            let message = format!("`pick` must be a whole number from 1 to {MOST_PICKED}");
            self.report.add(
                codes::BAD_ROLE
                    .error(node.span, message)
                    .help("it says how many members take the role together"),
            );
            return Vec::new();
        }
        (1..=pick as usize).filter(|_| pick > 1.0).map(|seat| format!("{role}_{seat}")).collect()
    }

    fn stat(&mut self, node: &Node, entity_levels: Option<&LevelSet>) -> StatDef {
        let Some(record) = self.record(node, &shape::STAT) else { return StatDef::default() };
        let options = self.stat_options(&record);
        let may_leave_gaps =
            options.levels.iter().chain(entity_levels).any(|it| it.list().is_some());
        let base = record.get("base").map(|base| match base.as_object() {
            Some(pieces) => Base::Pieces(self.pieces(base, pieces, may_leave_gaps)),
            None => Base::Whole(self.series(base)),
        });
        StatDef { base, options: options.into() }
    }

    pub(super) fn stat_options(&mut self, record: &Record) -> StatOptions {
        let options = StatOptions {
            round: self.word(record, "round"),
            decimals: self.decimals(record),
            format: NumberFormat {
                notation: self.word(record, "format"),
                places: self.places(record),
            },
            min: record.get("min").map(|min| self.formula(min).into()),
            max: record.get("max").map(|max| self.formula(max).into()),
            range: self.range(record),
            width: self.word(record, "width"),
            is_hidden: self.flag(record, "hidden"),
            is_fixed: self.flag(record, "fixed"),
            levels: self.text(record, "levels").and_then(|text| self.level_set(&text)),
            engine: self.word(record, "engine"),
            allowed: self.codes(record).into_iter().map(|code| code.text).collect(),
        };
        if let (Some(min), Some(max)) = (&options.min, &options.max)
            && min.as_number().zip(max.as_number()).is_some_and(|(min, max)| min > max)
        {
            let error = codes::REVERSED_RANGE
                .error(min.span, "`min` is above `max`")
                .label(max.span, "the `max`");
            self.report.add(error.help("swap them"));
        }
        options
    }

    fn range(&mut self, record: &Record) -> Option<ValueRange> {
        let text = self.text(record, "range")?;
        let help = "a range is written as \"0..100\" (both ends included), \"1..\" or \"..0.75\"";
        let error = |fault| codes::WRONG_TYPE.error(text.span, fault).help(help).into();
        self.report.take(text.text.parse().map_err(|fault: String| error(fault)))
    }

    fn decimals(&mut self, record: &Record) -> Option<f64> {
        let node = record.get("decimals")?;
        Some(self.number_of(node, "decimals")?)
            .filter(|&it| number::is_whole(it) && it.abs() <= 15.0)
            .or_else(|| {
                let error = codes::OUT_OF_RANGE
                    .error(node.span, "`decimals` must be a whole number from -15 to 15");
                self.report.fail(error.help("2 rounds to hundredths, and -1 to tens"))
            })
    }

    fn places(&mut self, record: &Record) -> Option<u8> {
        let node = record.get("places")?;
        let places = self.number_of(node, "places")?;
        if number::is_whole(places) && (0.0..=15.0).contains(&places) {
            return Some(places as u8);
        }
        let error =
            codes::OUT_OF_RANGE.error(node.span, "`places` must be a whole number from 0 to 15");
        self.report.fail(
            error.help("it is how many decimals are shown; `decimals` rounds the value itself"),
        )
    }

    fn series(&mut self, node: &Node) -> Series {
        let Some(items) = node.as_list() else { return Series::Formula(self.formula(node)) };
        let values =
            items.iter().map(|item| (self.number_of(item, "base").unwrap_or_default(), item.span));
        Series::Table(values.collect(), node.span)
    }

    /// Empty if they are at fault.
    fn pieces(&mut self, node: &Node, members: &[Member], may_leave_gaps: bool) -> Vec<Piece> {
        let failures = self.report.failures();
        let piece = |Member { key, node }: &Member| {
            let series = self.series(node);
            Some(Piece { levels: self.parse(key)?, span: key.span, series })
        };
        let written: Vec<Piece> = members.iter().filter_map(piece).collect();
        let are_all_read = written.len() == members.len();
        let pieces = in_order(written);
        if members.is_empty() {
            self.report.add(
                codes::PIECES
                    .error(node.span, "this base has no pieces")
                    .help("write them as `{\"1..9\": 5, \"10..\": 8}`"),
            );
        }
        for [before, after] in pieces.array_windows().filter(|_| are_all_read) {
            let (overlap, gap) = (
                before.levels.intersect(after.levels),
                LevelRange::new(before.levels.last + 1.0, after.levels.first - 1.0),
            );
            let (fault, help) = if !overlap.is_empty() {
                (
                    format!("two pieces overlap at level {overlap}"),
                    "a range includes both its ends, as in \"1..9\" and \"10..\"",
                )
            } else if !gap.is_empty() && !may_leave_gaps {
                (
                    format!("the pieces leave a gap at level {gap}"),
                    "widen one of them, or add a piece between them",
                )
            } else {
                continue;
            };
            self.report.add(
                codes::PIECES
                    .error(after.span, fault)
                    .label(before.span, "the piece before")
                    .help(help),
            );
        }
        if self.report.failures() == failures { pieces } else { Vec::new() }
    }
}

/// The columns that every table has. A role gets a column beside them.
const HEADINGS: [&str; 3] = ["entity", "level", "name"];

/// Sorts the pieces. A piece of one level overrides a wider one, which is cut in two around it.
fn in_order(mut written: Vec<Piece>) -> Vec<Piece> {
    let by_level = |a: &Piece, b: &Piece| a.levels.first.total_cmp(&b.levels.first);
    written.sort_by(by_level);
    let (mut pieces, wide): (Vec<_>, Vec<_>) =
        written.into_iter().partition(|piece| piece.levels.count() == 1.0);
    let overridden: Vec<_> = pieces.iter().map(|piece| piece.levels.first).collect();
    for piece in wide {
        let mut rest = piece.levels;
        let from_here = &overridden[overridden.partition_point(|&level| level < rest.first)..];
        let can_be_cut = match &piece.series {
            Series::Formula(_) => true,
            Series::Table(values, _) => values.len() as f64 == piece.levels.count(),
        };
        for &level in from_here.iter().take_while(|&&it| can_be_cut && piece.levels.covers(it)) {
            pieces.extend(part_of(&piece, LevelRange::new(rest.first, level - 1.0)));
            rest.first = level + 1.0;
        }
        pieces.extend(if rest == piece.levels { Some(piece) } else { part_of(&piece, rest) });
    }
    pieces.sort_by(by_level);
    pieces
}

fn part_of(piece: &Piece, levels: LevelRange) -> Option<Piece> {
    if levels.is_empty() {
        return None;
    }
    let series = match &piece.series {
        Series::Formula(formula) => Series::Formula(formula.clone()),
        Series::Table(values, span) => {
            let skipped = (levels.first - piece.levels.first) as usize;
            Series::Table(values[skipped..][..levels.count() as usize].into(), *span)
        }
    };
    Some(Piece { levels, span: piece.span, series })
}
