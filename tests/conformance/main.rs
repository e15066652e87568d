//! Runs the cases beside this file against the program: directly, and through `convert`.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
#[doc(hidden)]
pub mod common;

use base64::prelude::{BASE64_STANDARD, Engine};
use common::{Folder, cell, items};
use serde_json::Value;

macro_rules! families {
    ($($test:ident = $file:literal, $cases:literal;)*) => {$(
        #[test]
        fn $test() {
            run_family(include_str!(concat!($file, ".jsonl")), $cases);
        }
    )*};
}

families! {
    gae_levels = "gae-levels", 108;
    gae_upgrades = "gae-upgrades", 53;
    glest_errors = "glest-errors", 67;
    glest_exact = "glest-exact", 100;
    megaglest = "megaglest", 74;
    reldens_attributes = "reldens-attributes", 128;
    reldens_experience = "reldens-experience", 107;
    starbound_curves = "starbound-curves", 115;
    starbound_items = "starbound-items", 111;
    starbound_json = "starbound-json", 110;
    starbound_patches = "starbound-patches", 128;
    starbound_proposal = "starbound-proposal", 34;
}

fn run_family(lines: &str, count: usize) {
    let cases: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(cases.len(), count);
    for case in &cases {
        // Shown only on a failure, where the last name is the case at fault.
        println!("{}", case["name"]);
        run_case(case);
    }
}

fn run_case(case: &Value) {
    let folder = Folder::empty();
    for (name, content) in case["files"].as_object().unwrap() {
        let decoded = || BASE64_STANDARD.decode(content["base64"].as_str().unwrap()).unwrap();
        folder.write(name, content.as_str().map_or_else(decoded, Vec::from));
    }
    let arguments: Vec<_> = items(&case["args"]).iter().map(|it| it.as_str().unwrap()).collect();
    let json = |arguments: &[&str], status| {
        folder.run_with(&[arguments, &["--format", "json"]].concat()).exits(status).json()
    };
    let expectation = ["cells", "values", "writes", "error", "warning", "clean"]
        .into_iter()
        .find(|key| !case[key].is_null());
    match expectation.expect("a case expects something") {
        kind @ ("cells" | "values") => {
            let check = if kind == "cells" { check_cells } else { check_values };
            check(&json(&arguments, 0), case);
            let (paths, options) = arguments[1..]
                .split_at(arguments[1..].iter().take_while(|it| !it.starts_with('-')).count());
            let engine = options
                .iter()
                .position(|it| *it == "--engine")
                .map_or(&[][..], |at| &options[at..at + 2]);
            for converted in ["converted.ron", "converted.xml"] {
                folder
                    .run_with(&[&["convert", "-o", converted], paths, engine].concat())
                    .succeeds();
                check(&json(&[&[arguments[0], converted], options].concat(), 0), case);
            }
        }
        severity @ ("error" | "warning") => check_diagnostic(
            &json(&arguments, (severity == "error").into()),
            severity,
            &case[severity],
        ),
        "clean" => check_clean(&json(&arguments, 0), case),
        _ => {
            folder.run_with(&arguments).succeeds();
            for (name, text) in case["writes"].as_object().unwrap() {
                assert_eq!(folder.read(name), text.as_str().unwrap());
            }
        }
    }
}

/// Numbers agree within the case's tolerance, and `1.0` is `1` at any depth.
fn agrees(got: &Value, wanted: &Value, case: &Value) -> bool {
    match (got, wanted) {
        (Value::Number(got), Value::Number(wanted)) => {
            let (got, wanted) = (got.as_f64().unwrap(), wanted.as_f64().unwrap());
            (got - wanted).abs()
                <= case["tolerance"].as_f64().unwrap_or(0.0) * wanted.abs().max(1.0)
        }
        (Value::Array(got), Value::Array(wanted)) => {
            got.len() == wanted.len() && got.iter().zip(wanted).all(|(a, b)| agrees(a, b, case))
        }
        (Value::Object(ours), Value::Object(wanted)) => {
            ours.len() == wanted.len() && wanted.iter().all(|(key, it)| agrees(&got[key], it, case))
        }
        _ => got == wanted,
    }
}

fn check_cells(report: &Value, case: &Value) {
    for wanted in items(&case["cells"]) {
        let got = cell(
            report,
            wanted[0].as_str().unwrap(),
            wanted[1].as_f64().unwrap(),
            wanted[2].as_str().unwrap(),
        );
        assert!(agrees(&got.into(), &wanted[3], case), "got {got:?} for {wanted}");
    }
}

fn check_values(report: &Value, case: &Value) {
    let got = items(&report["points"]).iter().map(|point| point["value"].clone()).collect();
    assert!(agrees(&got, &case["values"], case), "got {got}, not {}", case["values"]);
}

fn check_clean(report: &Value, case: &Value) {
    let mut codes = Vec::new();
    for found in report["diagnostics"].as_array().unwrap() {
        if found["severity"] != "note" {
            codes.push(found["code"].clone());
        }
    }
    assert_eq!(codes, items(&case["warns"]), "{report:#}");
}

fn check_diagnostic(report: &Value, severity: &str, wanted: &Value) {
    let code = wanted["code"].as_str().expect("the case gives a code");
    let matches = |found: &Value| {
        let words =
            format!("{} {} {}", found["message"], found["help"], found["labels"]).to_lowercase();
        found["severity"] == severity
            && found["code"] == code
            && found["file"]
                .as_str()
                .unwrap()
                .replace('\\', "/")
                .ends_with(wanted["file"].as_str().unwrap_or_default())
            && (wanted["line"].is_null() || wanted["line"] == found["line"])
            && items(&wanted["mentions"])
                .iter()
                .all(|word| words.contains(&word.as_str().unwrap().to_lowercase()))
    };
    assert!(
        items(&report["diagnostics"]).iter().any(matches),
        "no {severity} matches {wanted} in {report:#}"
    );
}
