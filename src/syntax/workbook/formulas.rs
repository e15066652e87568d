//! A cell's formula as a tree, with its names resolved to cells.

use formualizer_parse::parser::{
    ReferenceType, SpecialItem, TableReference, TableRowSpecifier, TableSpecifier,
};
use formualizer_parse::{
    ASTNode, ASTNodeType, BinaryOperator, FormulaDialect, LiteralValue, UnaryOperator,
    parse_with_dialect,
};

use super::parts::NamedTable;
use crate::base::limits;
use crate::diagnostic::cells::Address;
use crate::syntax::book::{BookFormat, Content, Flaw, Formula, Position, Reference, Region, Term};

/// How deep named ranges may be defined by each other.
const MOST_NAMES: usize = 8;

/// The functions that read cells which their arguments do not name. `DUMMYFUNCTION` is what Google
/// Sheets saves in place of its own, and `USER` a macro in an `.xls` file.
const OPAQUE: [&str; 6] =
    ["INDIRECT", "OFFSET", "EVALUATE", "GETPIVOTDATA", "DUMMYFUNCTION", "USER"];
const SUMMARIES: [&str; 6] = ["SUM", "AVERAGE", "MEDIAN", "MIN", "MAX", "SUBTOTAL"];
/// The functions that ask where a reference is, and not what is there.
const OF_ADDRESSES: [&str; 4] = ["ROW", "COLUMN", "ROWS", "COLUMNS"];

/// What a workbook's formulas can name.
pub struct Names {
    pub format: BookFormat,
    pub tabs: Vec<String>,
    /// Each with its formula.
    pub ranges: Vec<(String, String)>,
    pub tables: Vec<NamedTable>,
}

impl Names {
    pub fn formula(&self, text: &str, origin: Position) -> Formula {
        let formula = Formula {
            text: text.into(),
            origin,
            root: Term::Unclear,
            reads: Vec::new(),
            reads_anything: false,
            flaw: None,
        };
        let mut resolver = Resolver { names: self, formula, open_names: 0, depth: 0 };
        let root = resolver.text(text);
        let mut formula = resolver.formula;
        // LibreOffice saves `NA()` beside the true result of a formula that `.xls` cannot hold.
        formula.reads_anything |= matches!(&root, Term::Call(name, _) if **name == *"NA");
        Formula { root, ..formula }
    }

    fn tab(&self, name: &str) -> Option<u32> {
        Some(self.tabs.iter().position(|tab| is_same(tab, name))? as u32)
    }
}

struct Resolver<'a> {
    names: &'a Names,
    formula: Formula,
    open_names: usize,
    depth: usize,
}

impl Resolver<'_> {
    fn text(&mut self, text: &str) -> Term {
        match parse(text, self.names.format == BookFormat::Ods) {
            Some(root) => self.term(&root),
            None if text.contains("#REF!") => self.broken(),
            None if text.contains("'#") => self.flawed(Flaw::OtherWorkbook),
            None => self.anything(),
        }
    }

    fn anything(&mut self) -> Term {
        self.formula.reads_anything = true;
        Term::Unclear
    }

    fn flawed(&mut self, flaw: Flaw) -> Term {
        self.formula.flaw = Some(flaw);
        Term::Unclear
    }

    fn broken(&mut self) -> Term {
        // Of an `.xls` file, some sound references are read so too.
        self.formula.reads_anything |= self.names.format == BookFormat::Xls;
        self.flawed(Flaw::BrokenReference)
    }

    fn term(&mut self, node: &ASTNode) -> Term {
        if self.depth > limits::FORMULA_DEPTH || self.formula.reads.len() > limits::COLUMNS {
            return self.anything();
        }
        self.depth += 1;
        let term = match &node.node_type {
            ASTNodeType::Literal(LiteralValue::Error(error))
                if error.to_string().starts_with("#REF") =>
            {
                self.broken()
            }
            ASTNodeType::Literal(value) => content(value).map_or(Term::Unclear, Term::Constant),
            ASTNodeType::Omitted => Term::Omitted,
            ASTNodeType::Reference { original, .. } if original.contains("#REF!") => self.broken(),
            ASTNodeType::Reference { reference, .. } => self.reference(reference),
            ASTNodeType::UnaryOp { op, expr } => match (op, self.term(expr)) {
                (UnaryOperator::Plus, term) => term,
                (UnaryOperator::Minus, Term::Constant(Content::Number(number))) => {
                    Term::Constant(Content::Number(-number))
                }
                (UnaryOperator::Minus, term) => Term::Call("NEGATE".into(), vec![term]),
                (UnaryOperator::Percent, term) => Term::Call("%".into(), vec![term]),
                _ => self.anything(),
            },
            // `:` spans whatever its ends come to.
            ASTNodeType::BinaryOp { op: BinaryOperator::Range, .. } | ASTNodeType::Call { .. } => {
                self.anything()
            }
            ASTNodeType::BinaryOp { op, left, right } => {
                Term::Call(op.as_str().into(), vec![self.term(left), self.term(right)])
            }
            ASTNodeType::Function { name, args } => self.call(function_name(name), args),
            ASTNodeType::Array(rows) => {
                let mut constant = |node| match self.term(node) {
                    Term::Constant(content) => Some(content),
                    _ => None,
                };
                let rows = rows.iter().map(|row| row.iter().map(&mut constant).collect());
                rows.collect::<Option<_>>().map_or_else(|| self.anything(), Term::Array)
            }
        };
        self.depth -= 1;
        term
    }

    fn call(&mut self, name: String, arguments: &[ASTNode]) -> Term {
        let known = self.formula.reads.len();
        let arguments = Vec::from_iter(arguments.iter().map(|it| self.term(it)));
        let size = |term: &Term| {
            let Term::Reference(Reference { region, .. }) = term else { return None };
            Some([region.rows, region.columns].map(|[first, last]| first.abs_diff(last)))
        };
        self.formula.reads_anything |= match (&*name, &arguments[..]) {
            // The last range is stretched to the size of the one that is searched.
            ("SUMIF" | "AVERAGEIF", [searched, _, last]) | ("LOOKUP", [_, searched, last]) => {
                !matches!(last, Term::Array(_))
                    && size(searched).is_none_or(|it| size(last) != Some(it))
            }
            _ => {
                let is_lambda = self.names.ranges.iter().any(|(other, _)| is_same(other, &name));
                is_lambda || OPAQUE.contains(&&*name)
            }
        };
        if OF_ADDRESSES.contains(&&*name) && matches!(arguments[..], [Term::Reference(_)]) {
            self.formula.reads.truncate(known);
        }
        Term::Call(name.into(), arguments)
    }

    fn reference(&mut self, reference: &ReferenceType) -> Term {
        let resolved = match reference {
            ReferenceType::NamedRange(name) => return self.named(name),
            ReferenceType::External(_) => return self.flawed(Flaw::OtherWorkbook),
            ReferenceType::Table(table) => self.in_table(table),
            _ => self.cells(reference),
        };
        // In a named range, a reference without `$` moves with the cell that uses the name.
        let is_fixed = |it: &Reference| [it.rows_move, it.columns_move] == [[false; 2]; 2];
        match resolved.filter(|it| self.open_names == 0 || is_fixed(it)) {
            Some(reference) => {
                self.formula.reads.push(reference);
                Term::Reference(reference)
            }
            None if self.formula.text.contains("'#") => self.flawed(Flaw::OtherWorkbook),
            None => self.anything(),
        }
    }

    fn cells(&self, reference: &ReferenceType) -> Option<Reference> {
        let (sheet, rows, columns, fixed) = match *reference {
            ReferenceType::Cell { ref sheet, row, col, row_abs, col_abs } => {
                (sheet, [Some(row); 2], [Some(col); 2], [[row_abs; 2], [col_abs; 2]])
            }
            ReferenceType::Range {
                ref sheet,
                start_row,
                start_col,
                end_row,
                end_col,
                start_row_abs,
                start_col_abs,
                end_row_abs,
                end_col_abs,
            } => {
                let fixed = [[start_row_abs, end_row_abs], [start_col_abs, end_col_abs]];
                (sheet, [start_row, end_row], [start_col, end_col], fixed)
            }
            _ => return None,
        };
        let tab = match sheet {
            Some(name) => self.names.tab(name.trim_start_matches('$'))?,
            None => self.formula.origin.tab,
        };
        // Whole rows and columns are spelt out for each cell, and so need not move.
        let is_cell = |end: usize| rows[end].is_some() && columns[end].is_some();
        let [rows_move, columns_move] = fixed.map(|it| [0, 1].map(|end| !it[end] && is_cell(end)));
        let region = Region { tab, rows: from_zero(rows), columns: from_zero(columns) };
        Some(Reference { region, rows_move, columns_move })
    }

    /// Several tabs may each have a range of that name, and which is meant cannot be told.
    fn named(&mut self, name: &str) -> Term {
        let (names, name) = (self.names, name.rsplit('!').next().unwrap_or(name));
        if self.open_names == MOST_NAMES {
            return self.anything();
        }
        self.open_names += 1;
        let mut meanings = Vec::new();
        for (_, meaning) in names.ranges.iter().filter(|(other, _)| is_same(other, name)) {
            let is_bare = names.format == BookFormat::Ods && !meaning.contains(['[', '=']);
            meanings.push(self.text(&if is_bare {
                format!("[{meaning}]")
            } else {
                meaning.clone()
            }));
        }
        self.open_names -= 1;
        match meanings.len() {
            0 => self.reference(&ReferenceType::Table(TableReference {
                name: name.into(),
                specifier: None,
            })),
            1 => meanings.remove(0),
            _ => Term::Unclear,
        }
    }

    /// As `Foes[HP]`, or `Foes[[#This Row],[HP]]`.
    fn in_table(&self, reference: &TableReference) -> Option<Reference> {
        let table = self.names.tables.iter().find(|it| is_same(&it.name, &reference.name))?;
        let ASTNodeType::Reference { reference: whole, .. } = parse(&table.range, false)?.node_type
        else {
            return None;
        };
        let Region { rows: [top, bottom], mut columns, .. } = self.cells(&whole)?.region;
        let mut rows = [top + table.header_rows, bottom.checked_sub(table.totals_rows)?];
        let left = columns[0];
        let column = |name: &String| {
            Some(left + table.columns.iter().position(|it| is_same(it, name))? as u32)
        };
        let (mut parts, mut is_this_row) = (Vec::from_iter(&reference.specifier), false);
        while let Some(part) = parts.pop() {
            match part {
                TableSpecifier::Combination(all) => parts.extend(all.iter().map(|it| &**it)),
                TableSpecifier::Column(name) => columns = [column(name)?; 2],
                TableSpecifier::ColumnRange(first, last) => {
                    columns = [column(first)?, column(last)?]
                }
                TableSpecifier::Data | TableSpecifier::SpecialItem(SpecialItem::Data) => {}
                TableSpecifier::All | TableSpecifier::SpecialItem(SpecialItem::All) => {
                    rows = [top, bottom]
                }
                TableSpecifier::Row(TableRowSpecifier::Current)
                | TableSpecifier::SpecialItem(SpecialItem::ThisRow) => {
                    (rows, is_this_row) = ([self.formula.origin.row; 2], true)
                }
                _ => return None,
            }
        }
        let region = Region { tab: self.names.tab(&table.tab)?, rows, columns };
        Some(Reference { region, rows_move: [is_this_row; 2], columns_move: [false; 2] })
    }
}

/// Whether the formula at `at` is just a sum, an average or the like of other rows of its column.
pub fn sums_up_column(formula: &str, at: Address) -> bool {
    // Few formulas need to be parsed for this.
    if !SUMMARIES.iter().any(|name| formula.contains(name)) {
        return false;
    }
    let Some(root) = parse(formula, formula.starts_with("of:")) else { return false };
    let inner = match call(&root) {
        Some((name, [number, ..])) if name.starts_with("ROUND") => number,
        _ => &root,
    };
    let Some((name, [.., last])) = call(inner) else { return false };
    let ASTNodeType::Reference { reference, .. } = &last.node_type else { return false };
    match *reference {
        ReferenceType::Range { sheet: None, start_row, start_col, end_row, end_col, .. } => {
            let [first, last] = from_zero([start_row, end_row]);
            SUMMARIES.contains(&&*name)
                && from_zero([start_col, end_col]) == [at.column; 2]
                && !(first.min(last)..=first.max(last)).contains(&at.row)
        }
        // The row of totals that Excel puts under a table.
        ReferenceType::Table(_) => name == "SUBTOTAL",
        _ => false,
    }
}

fn parse(formula: &str, is_open_document: bool) -> Option<ASTNode> {
    let formula = formula.trim_start_matches("of:").trim_start_matches('=');
    let dialect =
        if is_open_document { FormulaDialect::OpenFormula } else { FormulaDialect::Excel };
    parse_with_dialect(format!("={formula}"), dialect).ok().filter(|_| !formula.is_empty())
}

fn call(node: &ASTNode) -> Option<(String, &[ASTNode])> {
    let ASTNodeType::Function { name, args } = &node.node_type else { return None };
    Some((function_name(name), args))
}

/// In upper case, and without the prefixes that mark a later function.
fn function_name(name: &str) -> String {
    let prefixes = ["_XLFN.", "_XLWS.", "__XLUDF."];
    prefixes.iter().fold(name.to_uppercase(), |name, prefix| name.replace(prefix, ""))
}

fn content(value: &LiteralValue) -> Option<Content> {
    match value {
        &LiteralValue::Int(number) => Some(Content::Number(number as f64)),
        &LiteralValue::Number(number) => Some(Content::Number(number)),
        &LiteralValue::Boolean(holds) => Some(Content::Bool(holds)),
        LiteralValue::Text(text) => Some(Content::Text(text.as_str().into())),
        LiteralValue::Error(_) => Some(Content::Error),
        _ => None,
    }
}

fn is_same(a: &str, b: &str) -> bool {
    a.chars().flat_map(char::to_lowercase).eq(b.chars().flat_map(char::to_lowercase))
}

/// A reference counts from 1, and may leave an end open.
fn from_zero([first, last]: [Option<u32>; 2]) -> [u32; 2] {
    [first.unwrap_or(1), last.unwrap_or(1 << 20)].map(|it| it.saturating_sub(1))
}
