//! Each kind of work at a size N and at 10 N. About 10× the time is linear growth.

use crate::bench::Bench;
use crate::{race, report};

struct Case {
    work: &'static str,
    size: usize,
    /// The keys of `game.ron`.
    rules: fn(usize) -> String,
    arguments: &'static str,
}

const CASES: [Case; 10] = [
    Case {
        work: "entities that each read the next twice",
        size: 6,
        rules: |links| chain(links, r#""a": "of(NEXT, a) + of(NEXT, a)""#),
        arguments: "eval FILE --entity e0 --stat a --format csv",
    },
    Case {
        work: "links in a ladder of two stats",
        size: 6,
        rules: |links| {
            chain(links, r#""a": "of(NEXT, a) + of(NEXT, b)", "b": "of(NEXT, a) - of(NEXT, b)""#)
        },
        arguments: "eval FILE --entity e0 --format csv",
    },
    Case {
        work: "entities with an effect `of` each",
        size: 2000,
        rules: |count| {
            let entities = each(count, |n| format!(r#""e{n}": (stats: {{"hp": "level"}})"#));
            let effects =
                each(count, |n| format!(r#""v{n}": (of: ["e{n}"], statics: {{"hp": 1}})"#));
            format!("entities: {{{entities}}}, effects: {{{effects}}}")
        },
        arguments: "eval FILE --format csv",
    },
    Case {
        work: "modifiers in `explain`",
        size: 2000,
        rules: |count| {
            let modifiers = each(count, |n| format!(r#"(statics: {{"hp": {n}}})"#));
            format!(r#"entities: {{"e": (stats: {{"hp": 1}}, modifiers: [{modifiers}])}}"#)
        },
        arguments: "explain FILE --level 1",
    },
    Case {
        work: "stats in `diff`",
        size: 2000,
        rules: |count| format!(r#"entities: {{"e": (stats: {{{}}})}}"#, stats(count)),
        arguments: "diff FILE --against FILE --base s*=1",
    },
    Case {
        work: "entities in `diff`",
        size: 2000,
        rules: |count| {
            let entities = each(count, |n| format!(r#""e{n}": (stats: {{"hp": {n}}})"#));
            format!("entities: {{{entities}}}")
        },
        arguments: "diff FILE --against FILE",
    },
    Case {
        work: "entities that each link to a weapon of their own",
        size: 2000,
        rules: |count| {
            let pair = |n| {
                format!(
                    r#""w{n}": (stats: {{"cut": {n}}}), "e{n}": (extends: "m", texts: {{"arm": "w{n}"}})"#
                )
            };
            let template = r#""m": (template: true, stats: {"attack": "arm.cut"})"#;
            format!("entities: {{{template}, {}}}", each(count, pair))
        },
        arguments: "eval FILE --format csv",
    },
    Case {
        work: "stats in `check`",
        size: 2000,
        rules: |count| format!(r#"entities: {{"e": (stats: {{{}}})}}"#, stats(count)),
        arguments: "check FILE",
    },
    Case {
        work: "children of a template of 500 stats, with one selected",
        size: 2000,
        rules: |count| {
            let children = each(count, |n| format!(r#""e{n}": (extends: "t")"#));
            format!(r#"entities: {{"t": (template: true, stats: {{{}}}), {children}}}"#, stats(500))
        },
        arguments: "eval FILE --entity e0 --format csv",
    },
    Case {
        work: "entities that read their own group, under 20 values of `--vary`",
        size: 100,
        rules: |count| {
            let stats = r#"{"hp": "size * k * level", "share": "hp / mean_of('m', hp)"}"#;
            let members =
                each(count, |n| format!(r#""e{n}": (extends: "m", inputs: {{"size": {n}}})"#));
            format!(
                r#"inputs: {{"k": 1}}, entities: {{"m": (template: true, stats: {stats}), {members}}}"#
            )
        },
        arguments: "eval FILE --vary k=1..20 --format csv",
    },
];

pub fn run(bench: &Bench) {
    for Case { work, size, rules, arguments } in CASES {
        let [small, large] = [size, 10 * size].map(|size| {
            let file = format!("growth{size}.ron");
            bench.write(&file, format!("Rules(version: 1, {})", rules(size)));
            arguments.replace("FILE", &file)
        });
        let [large, small] =
            race(7, [&mut || bench.levelmod(&large), &mut || bench.levelmod(&small)]);
        report(&format!("{} {work}", 10 * size), large, &size.to_string(), small);
    }
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(",\n")
}

fn stats(count: usize) -> String {
    each(count, |n| format!(r#""s{n}": "{n} + level""#))
}

/// `e0` to `e{links}`. Each but the last has these stats, with `NEXT` for the one after it.
fn chain(links: usize, stats: &str) -> String {
    let entities = each(links, |n| {
        let stats = stats.replace("NEXT", &format!("'e{}'", n + 1));
        format!(r#""e{n}": (levels: "1..1000", stats: {{{stats}}})"#)
    });
    format!(r#"entities: {{{entities}, "e{links}": (stats: {{"a": "level", "b": 1}})}}"#)
}
