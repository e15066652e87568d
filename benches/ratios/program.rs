//! The program against Reldens' own generator, against itself on less input, and against `cat`.

use std::cell::Cell;
use std::fs;

use crate::bench::Bench;
use crate::{inputs, race, report};

const ORIGINAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reldens/original.mjs");

pub fn run(bench: &Bench) {
    let package = "@reldens/game-data-generator@0.25.0";
    bench.call("npm", &format!("install --prefix . --silent --ignore-scripts {package}"));
    bench.write("large.json", inputs::attributes(10, 1000, 20));
    bench.write("tenth.json", inputs::attributes(10, 100, 20));
    bench.write("small.json", inputs::attributes(3, 2, 9));
    generator(bench, "large", "20 million values", 5);
    generator(bench, "small", "5,400 values", 21);
    streaming(bench, "csv");
    streaming(bench, "json");
    check(bench);
}

fn generator(bench: &Bench, input: &str, size: &str, rounds: usize) {
    let arguments = format!("attributes-per-level {input}.json");
    // Each writes a new file, as the default name with its date has them do.
    let written = Cell::new(0);
    let set_aside = || {
        let round = written.replace(written.get() + 1);
        fs::rename(bench.path("generated"), bench.path(&format!("{input}{round}"))).unwrap();
    };
    let mut ours = || {
        bench.levelmod(&format!("reldens {arguments}"));
        set_aside();
    };
    let mut theirs = || {
        let status = bench.command("node").arg(ORIGINAL).args(arguments.split(' ')).status();
        assert!(status.unwrap().success());
        set_aside();
    };
    let [ours, theirs] = race(rounds, [&mut ours, &mut theirs]);
    report(&format!("reldens attributes-per-level, {size}"), ours, "the npm package", theirs);
    bench.report_memory(&format!("reldens {arguments}"));
    fs::remove_dir_all(bench.path("generated")).unwrap();
    for round in 0..2 * rounds {
        fs::remove_dir_all(bench.path(&format!("{input}{round}"))).unwrap();
    }
}

fn streaming(bench: &Bench, format: &str) {
    let [large, tenth] = ["large", "tenth"].map(|it| format!("eval {it}.json --format {format}"));
    let [ours, less] = race(7, [&mut || bench.levelmod(&large), &mut || bench.levelmod(&tenth)]);
    let work = format!("eval --format {format}, 20 million values");
    report(&work, ours, "a tenth of the types", less);
    bench.report_memory(&large);
}

fn check(bench: &Bench) {
    inputs::starbound_stack(&bench.path("many"), 20_000);
    inputs::starbound_stack(&bench.path("few"), 2_000);
    let [many, cat, few] = race(
        9,
        [
            &mut || bench.levelmod("check many/base many/mod --deny-warnings"),
            &mut || bench.call("find", "many -type f -exec cat {} +"),
            &mut || bench.levelmod("check few/base few/mod --deny-warnings"),
        ],
    );
    report("check, 20,000 files", many, "find and cat", cat);
    report("check, 20,000 files", many, "2,000 files", few);
}
