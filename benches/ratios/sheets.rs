//! `check` on a large workbook, beside `calamine` reading it alone, and a what-if through its formulas.

use std::hint::black_box;

use calamine::{Reader, Xlsx};
use rust_xlsxwriter::{Formula, Workbook};

use crate::bench::Bench;
use crate::{race, report};

const LEVELS: u32 = 100;
const STATS: u16 = 8;

pub fn run(bench: &Bench) {
    for (file, entities) in [("large.xlsx", 1000), ("small.xlsx", 100)] {
        monsters(entities).save(bench.path(file)).unwrap();
    }
    let mut read_alone = || {
        let mut workbook: Xlsx<_> = calamine::open_workbook(bench.path("large.xlsx")).unwrap();
        black_box(workbook.worksheet_range("Sheet1").unwrap());
    };
    let [large, small, alone] = race(
        7,
        [
            &mut || bench.levelmod("check large.xlsx"),
            &mut || bench.levelmod("check small.xlsx"),
            &mut read_alone,
        ],
    );
    let work = "check, a workbook of 100,000 rows and 10 columns";
    report(work, large, "calamine", alone);
    report(work, large, "a tenth of it", small);
    bench.report_memory("check large.xlsx");
    what_if(bench);
}

fn what_if(bench: &Bench) {
    for (file, levels) in [("live.xlsx", 25_000), ("tenth.xlsx", 2_500)] {
        formulas(levels).save(bench.path(file)).unwrap();
    }
    let [changed, tenth, read] = race(
        7,
        [
            &mut || bench.levelmod("eval live.xlsx --format csv --set Constants!B2=120"),
            &mut || bench.levelmod("eval tenth.xlsx --format csv --set Constants!B2=120"),
            &mut || bench.levelmod("eval live.xlsx --format csv"),
        ],
    );
    let work = "a what-if through 100,000 formula cells";
    report(work, changed, "the same command with no change", read);
    report(work, changed, "a tenth of it", tenth);
}

/// Four formulas for each level: growth, a running total in two ways, and a look-up.
fn formulas(levels: u32) -> Workbook {
    let mut workbook = Workbook::new();
    let constants = workbook.add_worksheet().set_name("Constants").unwrap();
    constants.write_column(0, 0, ["Name", "Base", "Growth"]).unwrap().write(0, 1, "Value").unwrap();
    constants.write_column(1, 1, [100.0, 1.1]).unwrap();
    constants.write_row_matrix(5, 3, [[0, 1], [1000, 2], [100_000, 3]]).unwrap();
    let (tab, mut total) = (workbook.add_worksheet().set_name("Levels").unwrap(), 0.0);
    tab.write_row(0, 0, ["Level", "XP", "Total", "Sum", "Tier"]).unwrap();
    for level in 1..=levels {
        let (row, xp) = (level + 1, (100.0 * f64::from(level).powf(1.1)).round());
        total += xp;
        let cells = [
            (format!("ROUND(Constants!$B$2*POWER(A{row},Constants!$B$3),0)"), xp),
            (if level == 1 { "B2".into() } else { format!("C{level}+B{row}") }, total),
            (format!("SUM(B$2:B{row})"), total),
            (
                format!("VLOOKUP(B{row},Constants!$D$6:$E$8,2)"),
                1.0 + f64::from(xp >= 1e3) + f64::from(xp >= 1e5),
            ),
        ];
        let cells = cells.map(|(text, result)| Formula::new(text).set_result(result.to_string()));
        tab.write(level, 0, level).unwrap().write_row(level, 1, cells).unwrap();
    }
    workbook
}

/// A row for each level of each monster.
fn monsters(count: u32) -> Workbook {
    let mut workbook = Workbook::new();
    let tab = workbook.add_worksheet();
    let stats = (0..STATS).map(|stat| format!("Stat {stat}"));
    tab.write_row(0, 0, ["Name".into(), "Level".into()].into_iter().chain(stats)).unwrap();
    for monster in 0..count {
        for level in 1..=LEVELS {
            let row = monster * LEVELS + level;
            tab.write(row, 0, format!("Monster {monster}")).unwrap().write(row, 1, level).unwrap();
            for stat in 0..STATS {
                let value = f64::from(monster + 10) + f64::from(level) * f64::from(stat + 1) / 4.0;
                tab.write(row, 2 + stat, value).unwrap();
            }
        }
    }
    workbook
}
