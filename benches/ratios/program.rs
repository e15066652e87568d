//! The program against Reldens' own generator, against itself on less input, and against `cat`.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::{inputs, race, report};

const LEVELMOD: &str = env!("CARGO_BIN_EXE_levelmod");
const ORIGINAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reldens/original.mjs");

pub fn run() {
    let scratch = tempfile::tempdir().unwrap();
    let bench = Bench(scratch.path());
    bench.call(
        "npm",
        "install --prefix . --silent --ignore-scripts @reldens/game-data-generator@0.25.0",
    );
    for (name, variations, types, stats) in
        [("large", 10, 1000, 20), ("tenth", 10, 100, 20), ("small", 3, 2, 9)]
    {
        fs::write(
            bench.0.join(format!("{name}.json")),
            inputs::attributes(variations, types, stats),
        )
        .unwrap();
    }
    bench.generator("large", "20 million values", 5);
    bench.generator("small", "5,400 values", 21);
    ["csv", "json"].into_iter().for_each(|format| bench.streaming(format));
    bench.check();
}

struct Bench<'a>(&'a Path);

impl Bench<'_> {
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0)
            .env("NODE_PATH", self.0.join("node_modules"))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    fn call(&self, program: &str, arguments: &str) {
        assert!(
            self.command(program).args(arguments.split(' ')).status().unwrap().success(),
            "{program} {arguments}"
        );
    }

    fn report_memory(&self, arguments: &str) {
        self.command("time")
            .args(["-f", "%M", "-o", "memory", LEVELMOD])
            .args(arguments.split(' '))
            .status()
            .unwrap();
        let kibibytes: f64 =
            fs::read_to_string(self.0.join("memory")).unwrap().trim().parse().unwrap();
        println!("  peak memory: {:.1} MiB", kibibytes / 1024.0);
    }

    fn generator(&self, input: &str, size: &str, rounds: usize) {
        let arguments = format!("attributes-per-level {input}.json");
        // Each writes a new file, as the default name with its date has them do.
        let written = Cell::new(0);
        let set_aside = || {
            fs::rename(
                self.0.join("generated"),
                self.0.join(format!("{input}{}", written.replace(written.get() + 1))),
            )
            .unwrap()
        };
        let [ours, theirs] = race(
            rounds,
            [
                &mut || {
                    self.call(LEVELMOD, &format!("reldens {arguments}"));
                    set_aside();
                },
                &mut || {
                    assert!(
                        self.command("node")
                            .arg(ORIGINAL)
                            .args(arguments.split(' '))
                            .status()
                            .unwrap()
                            .success()
                    );
                    set_aside();
                },
            ],
        );
        report(&format!("reldens attributes-per-level, {size}"), ours, "the npm package", theirs);
        self.report_memory(&format!("reldens {arguments}"));
        fs::remove_dir_all(self.0.join("generated")).unwrap();
        (0..2 * rounds)
            .for_each(|round| fs::remove_dir_all(self.0.join(format!("{input}{round}"))).unwrap());
    }

    fn streaming(&self, format: &str) {
        let arguments = |input: &str| format!("eval {input}.json --format {format}");
        let [large, tenth] = race(
            7,
            [&mut || self.call(LEVELMOD, &arguments("large")), &mut || {
                self.call(LEVELMOD, &arguments("tenth"))
            }],
        );
        report(
            &format!("eval --format {format}, 20 million values"),
            large,
            "a tenth of the types",
            tenth,
        );
        self.report_memory(&arguments("large"));
    }

    fn check(&self) {
        inputs::starbound_stack(&self.0.join("many"), 20_000);
        inputs::starbound_stack(&self.0.join("few"), 2_000);
        let [many, cat, few] = race(
            9,
            [
                &mut || self.call(LEVELMOD, "check many/base many/mod --deny-warnings"),
                &mut || self.call("find", "many -type f -exec cat {} +"),
                &mut || self.call(LEVELMOD, "check few/base few/mod --deny-warnings"),
            ],
        );
        report("check, 20,000 files", many, "find and cat", cat);
        report("check, 20,000 files", many, "2,000 files", few);
    }
}
