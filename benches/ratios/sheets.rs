//! `check` on a large workbook, beside `calamine` reading it alone.

use std::hint::black_box;

use calamine::{Reader, Xlsx};
use rust_xlsxwriter::Workbook;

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
