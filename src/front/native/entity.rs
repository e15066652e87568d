//! Entities.

use super::reader::{Reader, Record};
use super::shape;
use crate::diagnostic::{Name, codes};
use crate::ir::{self, Engine, EntityDef, Keyword, LevelRange, LevelSet};
use crate::syntax::Member;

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
            entity.stat_defaults = self.stat_options(&defaults);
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
        let levels: LevelSet = self.parse(&text)?;
        if levels.first > 1.0 && !text.text.contains("..") && levels.list().is_none() {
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
}
