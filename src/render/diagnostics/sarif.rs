//! Findings as SARIF 2.1.0, which code scanning services and editors read.

use std::path::Path;

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::analysis::{Finding, Location};
use crate::diagnostic::codes;

/// All but what stands for itself in the path of a URI.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log(findings: &[Finding]) -> Value {
    let codes: IndexSet<_> = findings.iter().map(|finding| finding.code).collect();
    let rule = |code: &&str| {
        let about = codes::find(code).map_or(*code, |it| it.about);
        let first_sentence = about.split_inclusive(". ").next().unwrap_or_default().trim_end();
        json!({ "id": code, "shortDescription": { "text": first_sentence }, "fullDescription": { "text": about } })
    };
    let rules = Vec::from_iter(codes.iter().map(rule));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": { "name": "levelmod", "version": env!("CARGO_PKG_VERSION"), "rules": rules },
            },
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(findings.iter().map(result)),
        }],
    })
}

fn result(finding: &Finding) -> Value {
    let Finding { severity, code, message, help, location, .. } = finding;
    let help = help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    let mut related = Vec::new();
    for (id, label) in finding.labels.iter().filter(|it| it.location.is_known()).enumerate() {
        related.push(json!({
            "id": id,
            "physicalLocation": physical_location(&label.location),
            "message": text(&label.location, &label.message),
        }));
    }
    let own =
        location.is_known().then(|| json!({ "physicalLocation": physical_location(location) }));
    json!({
        "ruleId": code,
        "level": severity.to_string(),
        "message": text(location, &format!("{message}{help}")),
        "locations": Vec::from_iter(own),
        "relatedLocations": related,
    })
}

/// A region cannot name a cell, so the message does. Braces and brackets are doubled and escaped,
/// since a viewer would take them for arguments and links.
fn text(location: &Location, message: &str) -> Value {
    let cell = location.cell.as_ref().map(|cell| format!("{cell}: ")).unwrap_or_default();
    let text = (cell + message).replace('{', "{{").replace('}', "}}").replace("](", "\\](");
    json!({ "text": text })
}

fn physical_location(location: &Location) -> Value {
    json!({
        "artifactLocation": { "uri": uri(&location.file) },
        "region": { "startLine": location.line, "startColumn": location.column },
    })
}

fn uri(file: &str) -> String {
    let escaped = |path| utf8_percent_encode(path, ESCAPED).to_string();
    if !Path::new(file).is_absolute() {
        return escaped(file.trim_start_matches("./"));
    }
    match file.split_once(":/") {
        Some((drive, path)) if cfg!(windows) => format!("file:///{drive}:/{}", escaped(path)),
        // `//server/share`, whose server is the URI's host.
        None if cfg!(windows) => format!("file:{}", escaped(file)),
        _ => format!("file:///{}", escaped(file.trim_start_matches('/'))),
    }
}
