//! Faults in the rows of a spreadsheet.

use super::chapter;

/// A rule file that reads `monsters.csv`, with these further keys.
#[cfg(test)]
macro_rules! reading {
    ($keys:literal) => {
        concat!(
            "Rules(version: 1,\n    sheets: [(file: \"monsters.csv\", ",
            $keys,
            ")],\n",
            "    entities: {\"monster\": (template: true, stats: {\"attack\": 1})},\n)"
        )
    };
}

chapter! { SHEETS:
    /// A sheet lacks a tab or a column, or has one heading twice, a second header that differs, or a
    /// row with a cell too many. Or a sheet that is named with no rule file needs one,
    /// and the message has the entry to start from.
    SHEET = "sheet" {
        beside: &[("monsters.csv", "Name,Attack\nRat,2")],
        bad: reading!(r#"name: "Nmae""#),
        good: reading!(r#"name: "Name""#),
    }

    /// A cell of a column that is used holds neither a number nor a formula: a stray word, a date,
    /// a range, the spreadsheet's own error, or a formula with no result that levelmod cannot compute. Or it
    /// is empty, and the parent has no value to keep. The other rows are still computed.
    BAD_CELL = "bad-cell" {
        file: "monsters.csv",
        bad: "Name,Attack\nRat,2\nBat,3\nOgre,76 - 90",
        good: "Name,Attack\nRat,2\nBat,3\nOgre,83",
    }

    /// A column is ignored, though its name is nearly one that the parent has. A note lists the
    /// other columns of numbers that nothing reads or, without a parent, the columns that are no stats.
    UNUSED_COLUMN = "unused-column" {
        beside: &[("monsters.csv", "Name,Atack\nRat,2")],
        bad: reading!(r#"name: "Name", extends: "monster""#),
        good: reading!(r#"name: "Name", extends: "monster", columns: {"Atack": "attack"}"#),
    }

    /// A column has the name of a stat, so its cells replace the parent's formula for that stat, and
    /// no row is left that uses the formula. Most often the column was meant as the formula's input.
    REPLACED_FORMULA = "replaced-formula" {
        beside: &[("monsters.csv", "Name,Attack\nRat,2")],
        bad: r#"Rules(version: 1,
    sheets: [(file: "monsters.csv", name: "Name", extends: "monster")],
    entities: {"monster": (template: true, stats: {"attack": "base_attack + level"})},
)"#,
        good: r#"Rules(version: 1,
    sheets: [(file: "monsters.csv", name: "Name", extends: "monster", columns: {"Attack": "base_attack"})],
    entities: {"monster": (template: true, stats: {"attack": "base_attack + level"})},
)"#,
    }

    /// In a workbook, a cell breaks a run of one formula: it holds a typed number, or another formula.
    /// The example has `|` between its cells.
    ODD_FORMULA = "odd-formula" {
        file: "levels.xlsx",
        bad: "Level|XP\n1|=A2*30\n2|=A3*30\n3|90\n4|=A5*30\n5|=A6*30",
        good: "Level|XP\n1|=A2*30\n2|=A3*30\n3|=A4*30\n4|=A5*30\n5|=A6*30",
    }

    /// A workbook's formula is part of a circle, has lost a reference, or reads another workbook.
    /// It keeps its saved result, and no change can pass through it.
    CELL_REFERENCE = "cell-reference" {
        file: "levels.xlsx",
        bad: "Level|XP\n1|30\n2|=[1]Costs!B2*2 => 60",
        good: "Level|XP\n1|30\n2|=B2*2 => 60",
    }

    /// A workbook's formula was saved with another result than it gives, as when a script has
    /// changed a number that it reads.
    STALE_RESULT = "stale-result" {
        file: "levels.xlsx",
        bad: "Level|XP\n1|40\n2|=B2*2 => 60",
        good: "Level|XP\n1|40\n2|=B2*2 => 80",
    }

    /// A row is left out. It is a warning for a row that sums up others, a row with numbers and no
    /// name, or one just past the `range`. It is a note for one that is taken for the title of a
    /// section or for descriptions, and for one that stays though it may be a total.
    SKIPPED_ROW = "skipped-row" {
        file: "monsters.csv",
        bad: "Name,Attack\nRat,2\nBat,3\n,9",
        good: "Name,Attack\nRat,2\nBat,3\nOgre,9",
    }
}
