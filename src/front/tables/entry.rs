//! What a rule file says of a table: where it is, how it is laid out, and what its rows are.

use std::fmt;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use itertools::Itertools;

use super::area::Area;
use crate::diagnostic::cells::column_letters;
use crate::diagnostic::{Name, Span};
use crate::files;
use crate::ir::{Bound, Interpolation, Keyword, keywords};
use crate::syntax::{Node, Value};

keywords!(RowKind {
    Entities = "entities",
    Effects = "effects",
    Inputs = "inputs",
});

/// What stands for the level in a heading, where each level has a column.
pub const LEVEL: &str = "{level}";

/// Where a table is, and how its cells are written.
#[derive(Clone)]
pub struct Location {
    pub file: Name,
    pub path: PathBuf,
    pub tab: Option<Name>,
    /// The path to the records in a data file.
    pub at: Option<Name>,
    /// In the sheet's own addresses, whichever way the table runs.
    pub area: Area,
    /// The records are columns. All else is then said of the table with rows and columns swapped.
    pub across: bool,
    /// How many rows of headings there are: 0, 1 or 2. Two give headings such as `Heat Low`.
    pub header: u32,
    pub skip: u32,
    /// A row whose first cell starts with this is no data.
    pub comment: Option<String>,
    /// A row with nothing under this heading is no data: a spare id, or the sums under levels.
    pub needs: Option<Name>,
    pub blank: Vec<String>,
    pub decimal: Option<char>,
    pub encoding: Option<(&'static Encoding, Span)>,
}

impl Location {
    /// All of a file that no rule file names.
    pub fn of_file(path: &Path) -> Self {
        Self {
            file: Name::new(files::shown(path), Span::NOWHERE),
            path: path.into(),
            tab: None,
            at: None,
            area: Area::ALL,
            across: false,
            header: 1,
            skip: 0,
            comment: None,
            needs: None,
            blank: Vec::new(),
            decimal: None,
            encoding: None,
        }
    }

    /// Whether it says where in its tab or file the table is, or how that is laid out.
    pub fn is_narrowed(&self) -> bool {
        let leaves_rows_out = self.skip > 0 || self.comment.is_some() || self.needs.is_some();
        self.at.is_some()
            || self.area != Area::ALL
            || self.across
            || self.header != 1
            || leaves_rows_out
    }

    /// What stands for the heading of the sheet's column `index`: `B:B`. In a table that runs
    /// across it is a row: `2:2`.
    pub fn reference(&self, index: u32) -> String {
        let line = if self.across { (index + 1).to_string() } else { column_letters(index) };
        format!("{line}:{line}")
    }
}

/// Any heading in it may be a [`Location::reference`].
#[derive(Clone)]
pub struct SheetEntry {
    pub location: Location,
    pub rows: RowKind,
    pub naming: Naming,
    /// A row with no name is the next level of the row above, whose values its empty cells keep.
    pub blocks: bool,
    pub level: Option<Name>,
    /// The level of a block's first row, or of a list's first number. With `level`, only a row at
    /// this level starts a block, and a name in any other is a remark.
    pub first_level: Option<f64>,
    /// The heading of the column that says which stat a row's `value` is.
    pub stat: Option<Name>,
    /// Beside `stat`, it may hold [`LEVEL`].
    pub value: Option<Name>,
    /// In these, `{Heading}` stands for the row's cell.
    pub extends: Option<Name>,
    pub tags: Vec<Name>,
    /// Each text's name, and its pattern.
    pub texts: Vec<(Name, Name)>,
    /// A name for each of some headings, which may hold [`LEVEL`].
    pub columns: Vec<(Name, String)>,
    /// The headings of columns that give no stat or input, such as those with lists in their cells.
    pub ignore: Vec<Name>,
    /// The names of rows that are data, however much they look like totals.
    pub keep: Vec<String>,
}

#[derive(Clone)]
pub enum Naming {
    /// By a heading, or by a pattern such as `weapon {Id}`. An empty heading stands for the first
    /// column that has none, which in a data file holds a map's keys.
    Column(Name),
    /// One name for all the rows.
    Fixed(Name),
}

/// A table that formulas call.
pub struct CurveEntry {
    pub name: Name,
    pub location: Location,
    pub kind: CurveKind,
}

pub enum CurveKind {
    Curve {
        modes: (Interpolation, Bound),
        headings: [Name; 2],
    },
    Grid {
        modes: (Interpolation, Bound),
        /// What an empty cell stands for.
        empty: Option<f64>,
    },
    /// By the headings of its two columns.
    Lookup {
        key: Option<Name>,
        value: Option<Name>,
    },
}

impl SheetEntry {
    /// Rows of entities, with no other key.
    pub fn new(location: Location, naming: Naming) -> Self {
        Self {
            location,
            rows: RowKind::Entities,
            naming,
            blocks: false,
            level: None,
            first_level: None,
            stat: None,
            value: None,
            extends: None,
            tags: Vec::new(),
            texts: Vec::new(),
            columns: Vec::new(),
            ignore: Vec::new(),
            keep: Vec::new(),
        }
    }

    /// Those that its table must have.
    pub fn headings(&self) -> Vec<Name> {
        let (mut headings, mut patterns) = (Vec::new(), Vec::new());
        match &self.naming {
            Naming::Column(name) if is_pattern(&name.text) => patterns.push(name),
            Naming::Column(name) => headings.push(name.clone()),
            Naming::Fixed(_) => {}
        }
        headings.extend([&self.stat, &self.value, &self.level].into_iter().flatten().cloned());
        patterns.extend(self.texts.iter().map(|(_, pattern)| pattern));
        for pattern in patterns.into_iter().chain(&self.extends).chain(&self.tags) {
            let parts = split_pattern(&pattern.text).filter_map(|(_, heading)| heading);
            headings.extend(parts.map(|heading| Name::new(heading, pattern.span)));
        }
        headings.extend(self.location.needs.clone());
        // With a row for each stat, these may name stats.
        if self.stat.is_none() {
            headings.extend(self.columns.iter().map(|it| &it.0).chain(&self.ignore).cloned());
        }
        headings.retain(|heading| !heading.text.is_empty());
        headings
    }

    /// The entry as a rule file has it, without the keys that have their defaults.
    pub fn to_node(&self) -> Node {
        let Self { location, .. } = self;
        let text = |text: &str| Some(Node::from(text));
        let name = |name: &Option<Name>| text(&name.as_ref()?.text);
        let flag = |is_set: bool| is_set.then(|| Value::Bool(true).into());
        let count = |count: u32, default| (count != default).then(|| f64::from(count).into());
        let range = (location.area != Area::ALL).then(|| location.area.to_string());
        let columns = self.columns.iter().map(|(heading, name)| (&heading.text, (**name).into()));
        let keys = [
            ("file", text(&location.file.text)),
            ("encoding", location.encoding.and_then(|(encoding, _)| text(encoding.name()))),
            ("tab", name(&location.tab)),
            ("at", name(&location.at)),
            ("range", range.and_then(|range| text(&range))),
            ("across", flag(location.across)),
            ("header", count(location.header, 1)),
            ("skip", count(location.skip, 0)),
            ("comment", location.comment.as_deref().and_then(text)),
            ("needs", name(&location.needs)),
            ("blank", list(&location.blank)),
            ("decimal", location.decimal.and_then(|mark| text(&mark.to_string()))),
            ("rows", text(self.rows.word()).filter(|_| self.rows != RowKind::Entities)),
            match &self.naming {
                Naming::Column(heading) => ("name", text(&heading.text)),
                Naming::Fixed(name) => ("entity", text(&name.text)),
            },
            ("blocks", flag(self.blocks)),
            ("level", name(&self.level)),
            ("first_level", self.first_level.map(Node::from)),
            ("stat", name(&self.stat)),
            ("value", name(&self.value)),
            ("extends", name(&self.extends)),
            ("tags", list(&self.tags)),
            ("keep", list(&self.keep)),
            ("ignore", list(&self.ignore)),
            ("columns", (!self.columns.is_empty()).then(|| columns.collect())),
        ];
        keys.into_iter().filter_map(|(key, node)| Some((key, node?))).collect()
    }
}

fn list(items: &[impl ToString]) -> Option<Node> {
    (!items.is_empty()).then(|| items.iter().map(|item| Node::from(&*item.to_string())).collect())
}

/// The entry in RON, on one line.
impl fmt::Display for SheetEntry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let entry = self.to_node();
        let keys = entry.as_object().unwrap_or_default().iter();
        let mut keys = keys.map(|it| format!("{}: {}", it.key, in_ron(&it.node)));
        write!(formatter, "({})", keys.join(", "))
    }
}

fn in_ron(node: &Node) -> String {
    match &node.value {
        Value::Null => "None".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => format!("{text:?}"),
        Value::List(items) => format!("[{}]", items.iter().map(in_ron).join(", ")),
        Value::Object(members) => {
            let members = members.iter();
            let mut members = members.map(|it| format!("{:?}: {}", it.key.text, in_ron(&it.node)));
            format!("{{ {} }}", members.join(", "))
        }
    }
}

pub fn is_pattern(text: &str) -> bool {
    split_pattern(text).any(|(_, heading)| heading.is_some())
}

/// Each run of plain text, and the `{Heading}` after it.
pub fn split_pattern(pattern: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    pattern.split_inclusive('}').map(|part| {
        match part.strip_suffix('}').and_then(|open| open.split_once('{')) {
            Some((text, heading)) => (text, Some(heading)),
            None => (part, None),
        }
    })
}
