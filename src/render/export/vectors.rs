//! Test vectors as JSON, with a line for each.

use std::io::{self, Write};

use itertools::Itertools;

use super::target::{Request, Target, accept};
use crate::analysis::export::Export;
use crate::diagnostic::Problems;

pub const TARGET: Target = Target {
    name: "test-vectors",
    extension: None,
    has_inputs: false,
    has_formulas: false,
    largest_whole: f64::INFINITY,
    check: accept,
    write,
};

fn write(
    out: &mut Vec<u8>,
    export: &Export,
    request: &Request,
    _: &mut Problems,
) -> io::Result<()> {
    let about = serde_json::to_string(&request.head(export).join(" "))?;
    let vectors: Vec<_> = export.vectors.iter().map(serde_json::to_string).try_collect()?;
    writeln!(out, "{{\"about\": {about},\n\"vectors\": [\n{}\n]}}", vectors.join(",\n"))
}
