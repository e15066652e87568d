//! The entries that say where a table is: those under `sheets`, and the curves, grids and
//! look-ups that name a file.

use std::ops::RangeInclusive;

use encoding_rs::Encoding;

use super::reader::{Reader, Record};
use super::shape;
use crate::base::{encoding, limits, number};
use crate::diagnostic::{Name, Span, codes};
use crate::files;
use crate::front::tables::{
    Area, CurveEntry, CurveKind, LEVEL, Location, Naming, RowKind, SheetEntry, Sheets,
};
use crate::front::{data_file, path_beside};
use crate::syntax::{Member, Node};

fn is_data_file(location: &Location) -> bool {
    location.at.is_some() || data_file::format_of(&files::extension(&location.path)).is_some()
}

type ReadKind = fn(&mut Reader, &Record) -> Option<CurveKind>;

fn curve(reader: &mut Reader, record: &Record) -> Option<CurveKind> {
    let [x, y] = ["x", "y"].map(|key| reader.required_text(record, key));
    Some(CurveKind::Curve { modes: reader.modes(record), headings: [x?, y?] })
}

fn grid(reader: &mut Reader, record: &Record) -> Option<CurveKind> {
    Some(CurveKind::Grid { modes: reader.modes(record), empty: reader.number(record, "empty") })
}

fn lookup(reader: &mut Reader, record: &Record) -> Option<CurveKind> {
    Some(CurveKind::Lookup { key: reader.text(record, "key"), value: reader.text(record, "value") })
}

impl Reader<'_> {
    pub(super) fn sheets(&mut self, file: &Record, sheets: &mut Sheets) {
        for node in self.items(file, "sheets") {
            let failures = self.report.failures();
            let entry = (!self.document.damage.touches(node.span)).then(|| self.sheet_entry(node));
            match entry.flatten().filter(|_| self.report.failures() == failures) {
                Some(entry) => sheets.entries.push(entry),
                None => sheets.is_incomplete = true,
            }
        }
        let kinds: [(_, _, &[_], ReadKind); 3] = [
            ("curves", &shape::CURVE, &["points"], curve),
            ("grids", &shape::GRID, &["columns", "rows"], grid),
            ("lookups", &shape::LOOKUP, &["entries"], lookup),
        ];
        for (key, shape, own_keys, read_kind) in kinds {
            for member @ Member { key: name, node } in self.entries(file, key) {
                let (entry, is_sound) = self.about(member, |reader| {
                    let record = reader.record(node, shape)?;
                    let file_key = record.file_key()?;
                    reader.refuse_strangers(&record, own_keys)?;
                    let (location, kind) =
                        (reader.location(&record, file_key), read_kind(reader, &record));
                    Some(CurveEntry { name: name.clone(), location: location?, kind: kind? })
                });
                sheets.curves.extend(entry.filter(|_| is_sound));
            }
        }
    }

    fn sheet_entry(&mut self, node: &Node) -> Option<SheetEntry> {
        let record = self.record(node, &shape::SHEET)?;
        let location = self.location(&record, "file");
        let rows = self.word(&record, "rows").unwrap_or(RowKind::Entities);
        self.check_keys(&record, rows);
        let naming = match self.text(&record, "entity") {
            Some(name) => Naming::Fixed(name),
            // A map's keys name its records.
            None if record.get("name").is_none() && location.as_ref().is_some_and(is_data_file) => {
                Naming::Column(Name::new("", node.span.opening()))
            }
            None => Naming::Column(self.required_text(&record, "name")?),
        };
        let mut columns = Vec::new();
        for Member { key, node } in self.entries(&record, "columns") {
            columns.extend(self.text_of(node, "columns").map(|name| (key.clone(), name.text)));
        }
        let mut texts = Vec::new();
        for Member { key, node } in self.entries(&record, "texts") {
            self.check_free(key);
            texts.extend(self.text_of(node, "texts").map(|pattern| (key.clone(), pattern)));
        }
        let levels = -limits::LEVEL_MAGNITUDE..=limits::LEVEL_MAGNITUDE;
        let entry = SheetEntry {
            rows,
            blocks: self.flag(&record, "blocks").unwrap_or_default(),
            level: self.text(&record, "level"),
            first_level: self.whole(&record, "first_level", levels, "of at most nine digits"),
            stat: self.text(&record, "stat"),
            value: self.text(&record, "value"),
            extends: self.text(&record, "extends"),
            tags: self.names(&record, "tags").unwrap_or_default(),
            texts,
            columns,
            ignore: self.names(&record, "ignore").unwrap_or_default(),
            keep: self.strings(&record, "keep"),
            ..SheetEntry::new(location?, naming)
        };
        self.check_levels(&entry, &record);
        Some(entry)
    }

    /// Each kind of row needs some keys, and has no use for others.
    fn check_keys(&mut self, record: &Record, rows: RowKind) {
        let has = |key| record.get(key).is_some();
        let (kind, needed, barred): (_, &[_], &[_]) = match rows {
            RowKind::Entities if has("entity") => ("one entity", &[], &["name"]),
            RowKind::Entities => ("entities", &[], &[]),
            RowKind::Effects => {
                ("effects", &["extends"], &["level", "entity", "blocks", "first_level"])
            }
            RowKind::Inputs => (
                "inputs",
                &["value"],
                &["level", "entity", "extends", "tags", "texts", "blocks", "first_level", "stat"],
            ),
        };
        for key in needed {
            self.required(record, key);
        }
        for key in barred {
            let message = format!("a sheet whose rows are {kind} takes no `{key}`");
            self.refuse_key(
                record,
                key,
                &message,
                "remove it, or say what the rows are with `rows`",
            );
        }
        if rows != RowKind::Inputs && has("stat") {
            self.required(record, "value");
        } else if rows != RowKind::Inputs {
            let message = format!("a sheet whose rows are {kind} takes no `value`");
            let help = "name the column of stats with `stat`, or say what the rows are with `rows`";
            self.refuse_key(record, "value", &message, help);
        }
    }

    /// Levels run either down the rows or along the columns.
    fn check_levels(&mut self, entry: &SheetEntry, record: &Record) {
        let headings = entry.columns.iter().map(|(heading, _)| heading).chain(&entry.value);
        let Some(heading) = headings.into_iter().find(|it| it.text.contains(LEVEL)) else { return };
        if entry.rows != RowKind::Entities {
            let error = codes::SHEET.error(heading.span, "only entities have levels");
            return self.report.add(error.help("name each column by its whole heading"));
        }
        let message = format!("the levels are already columns, by `{heading}`");
        self.refuse_key(record, "level", &message, "remove one of the two");
        if entry.blocks && entry.stat.is_none() {
            self.refuse_key(record, "blocks", &message, "remove one of the two");
        }
    }

    fn refuse_key(&mut self, record: &Record, key: &str, message: &str, help: &str) {
        if let Some(member) = record.node.member(key).filter(|it| !it.node.is_null()) {
            self.report.add(codes::UNKNOWN_KEY.error(member.key.span, message).help(help));
        }
    }

    fn location(&mut self, record: &Record, key: &str) -> Option<Location> {
        let mut refuse = |span: Span, message, help| {
            self.report.add(codes::SHEET.error(span, message).help(help))
        };
        let text =
            |key| record.get(key).map(|node| (node.as_text().unwrap_or_default(), node.span));

        let mut area = Area::ALL;
        if let Some((text, span)) = text("range") {
            match Area::parse(text) {
                Some(parsed) => area = parsed,
                None => refuse(
                    span,
                    "this is no range of cells",
                    "write \"I2:P24\", or \"I2:P\" for all rows",
                ),
            }
        }
        if let Some((_, span)) = text("decimal").filter(|(mark, _)| !matches!(*mark, "." | ",")) {
            refuse(span, "`decimal` must be \".\" or \",\"", "give the file's decimal mark");
        }
        let decimal = text("decimal").and_then(|(mark, _)| mark.chars().next());
        let skip = self.whole(record, "skip", 0.0..=f64::MAX, "from 0 up");
        let header = self.whole(record, "header", 0.0..=2.0, "from 0 to 2");
        let file = self.required_text(record, key)?;
        Some(Location {
            path: path_beside(self.context.path, &file),
            file,
            tab: self.text(record, "tab"),
            at: self.text(record, "at"),
            area,
            across: self.flag(record, "across").unwrap_or_default(),
            header: header.map_or(1, |rows| rows as u32),
            skip: skip.map_or(0, |rows| rows as u32),
            comment: self.string(record, "comment").filter(|mark| !mark.is_empty()),
            needs: self.text(record, "needs"),
            blank: self.strings(record, "blank"),
            decimal,
            encoding: self.encoding(record),
        })
    }

    fn encoding(&mut self, record: &Record) -> Option<(&'static Encoding, Span)> {
        let Name { text, span } = self.text(record, "encoding")?;
        match encoding::for_label(&text) {
            Ok(encoding) => Some((encoding, span)),
            Err(message) => {
                self.report.fail(codes::ENCODING.error(span, message).help(encoding::USUAL_LABELS))
            }
        }
    }

    /// `which` puts `range` in words.
    fn whole(
        &mut self,
        record: &Record,
        key: &str,
        range: RangeInclusive<f64>,
        which: &str,
    ) -> Option<f64> {
        let (value, node) = self.number(record, key).zip(record.get(key))?;
        if number::is_whole(value) && range.contains(&value) {
            return Some(value);
        }
        let message = format!("`{key}` must be a whole number {which}");
        let error = codes::OUT_OF_RANGE.error(node.span, message);
        self.report.fail(error.help("docs/sheets.md says what it counts"))
    }
}
