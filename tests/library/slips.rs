//! Plants one slip in healthy tables, and counts how often `check` marks the right cell.

use itertools::Itertools;
use levelmod::{Diagnostic, Loader, Rules, Severity};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const MADE_UP_TABLES: usize = 400;
const SLIPS_PER_TABLE: usize = 10;

/// A level and its value, as it is typed.
type Table = Vec<(u32, String)>;

/// Each takes a size from 5 to 500, a bend from 0 to 1, and the level.
const SHAPES: [fn(f64, f64, f64) -> f64; 11] = [
    |size, bend, level| size + size * bend * (level - 1.0) / 2.0,
    |size, _, level| size * level,
    |size, bend, level| size * level.powf(1.2 + 1.8 * bend),
    |size, bend, level| size * (1.04 + bend / 4.0).powf(level - 1.0),
    |size, bend, level| size * level * level + 200.0 * bend * level + size,
    |size, _, level| size * level * (level - 1.0),
    |size, bend, level| size * level.powf(0.4 + bend / 2.0),
    |size, bend, level| size * (1.0 + (1.0 + 3.0 * bend) * level.ln()),
    |size, bend, level| 20.0 * size / (1.0 + ((15.0 - level) / (4.0 + 6.0 * bend)).exp()),
    |size, bend, level| size * (1.0 + level / 4.0 + bend * (level - 10.0).max(0.0) / 2.0),
    // A cooldown.
    |size, bend, level| 10.0 * size * (0.99 - bend / 20.0).powf(level),
];

struct Random(TestRng);

impl Random {
    fn below(&mut self, count: usize) -> usize {
        self.0.next_u32() as usize % count
    }

    fn fraction(&mut self) -> f64 {
        f64::from(self.0.next_u32()) / f64::from(u32::MAX)
    }
}

fn made_up(random: &mut Random) -> Table {
    let shape = SHAPES[random.below(SHAPES.len())];
    let (size, bend) = ((5.0 * 100_f64.powf(random.fraction())).round(), random.fraction());
    let (rows, way) = (6 + random.below(55) as u32, random.below(5));
    let (mut table, mut value) = (Table::new(), shape(size, bend, 1.0));
    for level in 1..=rows {
        let text = match way {
            0 => format!("{:.2}", value / 10.0),
            1 => format!("{value:.1e}").parse::<f64>().unwrap().round().to_string(),
            _ => value.round().to_string(),
        };
        table.push((level, text));
        // By hand, a step is anything from half to one and a half times the formula's.
        let wobble = if way == 2 { 0.5 + random.fraction() } else { 1.0 };
        let [here, next] = [level, level + 1].map(|it| shape(size, bend, it.into()));
        value = (value + wobble * (next - here)).max(1.0);
    }
    table
}

/// Every stat that moves in the games of `rules/known`.
fn published() -> Vec<Table> {
    let mut tables = Vec::new();
    for game in ["dnd5e", "minecraft", "pokemon", "rpgmaker", "runescape", "warcraft3"] {
        let path = format!("{}/rules/known/{game}.ron", env!("CARGO_MANIFEST_DIR"));
        let rules = Rules::from_path(path).unwrap();
        for name in rules.entities().filter(|name| !name.contains('/')) {
            let entity = rules.entity(name).build().unwrap();
            for (_, stat) in entity.stats() {
                let row = |level: u32| Some((level, entity.value(stat, level)?.to_string()));
                tables.push(Table::from_iter((1..=60).filter_map(row)));
            }
        }
    }
    tables.retain(|table| table.iter().unique_by(|row| &row.1).count() > 5);
    tables
}

/// What `check` says of the table, which has row `n` on line `n + 2` in each of its spellings.
fn check(table: &Table, spelling: usize) -> Vec<Diagnostic> {
    let (first, last) = (table[0].0, table[table.len() - 1].0);
    let lines = |line: fn(u32, &str) -> String| table.iter().map(|it| line(it.0, &it.1)).join("\n");
    let entity = |base: &str| {
        format!(r#"entities: {{"e": (levels: "{first}..{last}", stats: {{"s": {base}}})}}"#)
    };
    let is_whole = table.len() as u32 == last - first + 1;
    let (name, text) = match spelling {
        0 if is_whole => {
            let list = format!("[\n{}]", lines(|_, value| format!("{value},")));
            ("t.ron", format!("(version: 1, {})", entity(&list)))
        }
        1 => ("t.csv", format!("Level,S\n{}", lines(|level, value| format!("{level},{value}")))),
        _ => {
            let points = lines(|level, value| format!("({level}, {value}),"));
            (
                "t.ron",
                format!(
                    "(version: 1, curves: {{\"c\": [\n{points}]}}, {})",
                    entity("\"c(level)\"")
                ),
            )
        }
    };
    Loader::new().text(name, &text).load().unwrap().check()
}

/// The text with a digit added, dropped or swapped, or with a sign.
fn slip(text: &str, kind: usize, random: &mut Random) -> String {
    let mut typed: Vec<char> = text.chars().collect();
    let place = random.below(typed.len());
    match kind {
        0 => typed.insert(place + 1, char::from(b'0' + random.below(10) as u8)),
        1 if typed[place] != '.' => _ = typed.remove(place),
        2 if place > 0 => typed.swap(place - 1, place),
        3 => typed.insert(0, '-'),
        _ => {}
    }
    String::from_iter(typed)
}

/// The harmed table and the row to mark, unless the slip moves its value by less than half.
fn harm(mut table: Table, kind: usize, random: &mut Random) -> Option<(Table, usize)> {
    if kind == 4 {
        let row = 1 + random.below(table.len() - 2);
        table.remove(row);
        return Some((table, row));
    }
    let row = random.below(table.len());
    let old: f64 = table[row].1.parse().unwrap();
    let new: f64 = slip(&table[row].1, kind, random).parse().ok()?;
    table[row].1 = new.to_string();
    (old != 0.0 && (new - old).abs() >= old.abs() / 2.0).then_some((table, row))
}

/// `cargo test --test library slips -- --nocapture` prints the figures of docs/checking.md.
#[test]
fn most_slips_are_found_at_their_cell_and_healthy_tables_get_no_warning() {
    let mut random = Random(TestRng::from_seed(RngAlgorithm::ChaCha, &[16; 32]));
    let mut tables = published();
    tables.extend((0..MADE_UP_TABLES).map(|_| made_up(&mut random)));
    let is_warning = |it: &Diagnostic| it.severity() == Severity::Warning;
    let (mut planted, mut found, mut false_notes) = ([0; 5], [0; 5], 0);
    for table in &tables {
        for finding in check(table, random.below(3)) {
            assert!(!is_warning(&finding), "{finding} in {table:?}");
            false_notes += usize::from(finding.code() == "odd-entry");
        }
        for kind in (0..5).cycle().take(SLIPS_PER_TABLE) {
            let Some((harmed, row)) = harm(table.clone(), kind, &mut random) else { continue };
            let findings = check(&harmed, random.below(3));
            let is_at_row = |it: &Diagnostic| it.location().is_some_and(|it| it.line == row + 2);
            planted[kind] += 1;
            found[kind] += usize::from(findings.iter().any(|it| is_warning(it) && is_at_row(it)));
        }
    }
    println!("{} tables, {false_notes} false notes", tables.len());
    for (kind, name) in ["added", "dropped", "swapped", "sign", "missing row"].iter().enumerate() {
        println!("{name}: {} of {}", found[kind], planted[kind]);
    }
    let [found, planted] = [found, planted].map(|counts| counts.iter().sum::<usize>());
    assert!(100 * found >= 95 * planted, "{found} of {planted}");
}
