//! Bounds on what one run takes on. `docs/limits.md` lists them, and a test keeps the two alike.

/// Bytes in one file, or in one entry of a pak.
pub const FILE_BYTES: u64 = 16 << 20;
/// Bytes in all the text files of one project.
pub const TOTAL_BYTES: usize = 512 << 20;
/// Bytes in those of them that hold rules and little else, which take 20 times as much in memory.
pub const TOTAL_RULE_BYTES: usize = 64 << 20;
/// Cells in all its sheets.
pub const TOTAL_SHEET_CELLS: usize = 6_000_000;
/// Values in one JSON or RON document, elements in one XML file.
pub const NODES: usize = 500_000;
/// Cells in one CSV file, or in the tabs of one workbook that are read.
pub const SHEET_CELLS: usize = 2_000_000;
/// Bytes of text in those tabs, or in a YAML file with its aliases written out.
pub const SHEET_TEXT: usize = 32 << 20;
/// Columns that a data file's keys come to, or the rows of a table that is turned or pivoted.
pub const COLUMNS: usize = 16_384;
/// Those columns times their rows.
pub const TABLE_CELLS: usize = 20_000_000;
/// Bytes in the keys that lead to one value of a record.
pub const PATH_BYTES: usize = 1000;
/// Tables in a data file that is named with no rule file.
pub const TABLES: usize = 1000;
/// Brackets or elements open at once.
pub const NESTING: usize = 64;
/// Attributes on one XML element.
pub const ATTRIBUTES: usize = 100;
/// Folders within folders.
pub const FOLDER_DEPTH: usize = 64;
/// Operations between the top of a formula and its deepest number.
pub const FORMULA_DEPTH: usize = 200;
/// Depth of a formula, counted through every stat, input and function that the formula reads.
pub const READ_DEPTH: usize = 600;
/// The stack that a thread needs for those depths: as much as a program's first thread has on Unix.
pub const STACK_BYTES: usize = 8 << 20;
/// Bytes in a request to `tune`.
pub const REQUEST_BYTES: usize = 1 << 20;
/// Links in one chain of `extends`, `baseType`, `include` or `of`.
pub const CHAIN: usize = 64;
/// Operations that one entity's rules come to, with functions written out.
pub const OPERATIONS: usize = 250_000;
/// An entity's operations times its levels.
pub const STEPS: usize = 100_000_000;
/// In all the formulas of a workbook that one change reaches.
pub const CELL_OPERATIONS: usize = 2_000_000;
/// Levels of one entity in one command, and levels that a recurrence may step through.
pub const LEVELS: usize = 100_000;
/// The largest level, either side of 0.
pub const LEVEL_MAGNITUDE: f64 = 1e9;
/// Entities, variants included.
pub const ENTITIES: usize = 200_000;
/// Combinations of one matchup.
pub const COMBINATIONS: usize = 10_000_000;
/// Each combination of a matchup has a number, whether or not it is ever tried.
pub const NUMBERED_COMBINATIONS: usize = usize::MAX / 2;
/// Levels times stats of one entity.
pub const ENTITY_CELLS: usize = 5_000_000;
/// Cells, or rolled values, in one command.
pub const CELLS: usize = 500_000_000;
/// Cells in a command that must hold them all at once: a table or a chart.
pub const HELD_CELLS: usize = 2_000_000;
/// Cells in an export, which holds them too, but draws none.
pub const EXPORTED_CELLS: usize = 20_000_000;
/// Bytes of names that are held at once, counting each time that a table or a chart repeats one.
pub const HELD_TEXT: usize = 256 << 20;
/// Bytes that a changelog for people takes, all of which is held so that it can be sorted.
pub const CHANGELOG_BYTES: usize = 512 << 20;
/// Combinations of the values of varied inputs.
pub const VARIATIONS: usize = 1_000_000;
/// Rolls of one entity.
pub const ROLLS: u64 = 10_000_000;
/// Combinations in one `roll`, each of which is held.
pub const ROLLED_COMBINATIONS: usize = 20_000;
/// Files that a pak may claim to hold.
pub const PAK_ENTRIES: u64 = 500_000;
/// Bytes in a pak's index.
pub const PAK_INDEX_BYTES: u64 = 48 << 20;
/// Diagnostics shown for one code in one file; the rest are counted.
pub const DIAGNOSTICS: usize = 100;
/// Bytes of findings that one report keeps; the rest are counted.
pub const FINDING_BYTES: usize = 128 << 20;
/// Entities that are listed as failing one expectation; the rest are counted.
pub const OFFENDERS: usize = 100_000;
/// The cells that trying an effect on an entity counts as beside its own, since it is compiled too.
pub const CELLS_PER_TRIAL: usize = 50;
/// Levels of an entity with no last one that `diff` searches for a difference.
pub const FAR_LEVELS: usize = 1000;
