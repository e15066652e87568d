//! How each command tells its own earlier results, which `-o` may replace, from other files.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;

use self::Sign::{LikeNew, Mark, Opening, RuleFile, Workbook};
use super::likeness;
use crate::base::glob;
use crate::front::native;
use crate::render::workbook;

/// How much of a file is looked at.
const MOST_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    /// The first two lines, or JSON without its white space, start so. `0` is any number, and `*`
    /// any text.
    Opening(&'static str),
    /// One of the first lines starts so.
    Mark(&'static str),
    Workbook,
    RuleFile,
    /// For results that hold only the user's own names: the file is much like the new result.
    LikeNew,
}

pub const EVAL: &[Sign] = &[
    Opening(r#"{"seed":0,"entities":[{"name":*"levels":["#),
    Opening(r#"{"seed":0,"entities":[]}"#),
    Opening(r#"{"seed":0,"pivot":{"stat":"#),
    Opening("entity,level,name"),
    Opening("entity,level,*stat,value\n"),
    BY_VARIATION,
    Workbook,
    LikeNew,
];
pub const CHECK: &[Sign] = &[
    Opening(r#"{"seed":0,"diagnostics":["#),
    Opening(r#"{"$schema":*"driver":{"name":"levelmod""#),
    Opening("error[*]: "),
    Opening("warning[*]: "),
    Opening("note[*]: "),
    Opening("checked 0 entit"),
    Opening("::* *title=*::"),
];
pub const DIFF: &[Sign] = &[
    Opening(r#"{"seed":0,"changes":["#),
    Opening("Causes\n  ?*  "),
    Opening("*\n  ?*  level * → "),
    Opening("### *\n| * | old → new | "),
    Opening("Left out: *`--all`"),
    LikeNew,
];
pub const ROLL: &[Sign] = &[
    Opening(r#"{"seed":0,"rolls":["#),
    Opening(r#"{"seed":0,"summaries":["#),
    Opening(r#"{*"levelmodBaked":true"#),
    // Items that were baked before there was a mark.
    Opening(r#"{*"itemName":"*_l0_s0_0""#),
    Opening(r#"{*"itemName":"*_l0""#),
    Opening("entity,roll,level"),
    LikeNew,
];
pub const EXPORT: &[Sign] = &[
    Opening("*Made by levelmod from `"),
    Opening("Name,Entity,Level,Rank,Tags"),
    BY_VARIATION,
    LikeNew,
];
pub const EXPLAIN: &[Sign] = &[OF_ONE_STAT, LikeNew];
pub const FIND: &[Sign] = &[
    OF_ONE_STAT,
    Opening("level *0: * is * there"),
    Opening("none: * is above * at every"),
    Opening("none: * has none of the selected"),
];
pub const SOLVE: &[Sign] = &[
    Opening(r#"{"seed":0,"solved":"#),
    Opening("solved*\n  ?*  "),
    Opening("not solved*\n  ?*  "),
];
pub const PLOT: &[Sign] = &[PAGE, Opening("*\n*0* ┤"), Opening("*: always *0* for "), LikeNew];
pub const FIT: &[Sign] =
    &[PAGE, Opening(r#"{"seed":0,"fits":["#), Opening("no shape fits these numbers"), LikeNew];
pub const CURVE: &[Sign] = &[Opening(r#"{"curve":"*","points":["#), LikeNew];
pub const RELDENS: &[Sign] =
    &[BY_VARIATION, Opening(r#"{"0":{"req":"#), Opening(r#"{"0":{"diff":"#), Opening("{}")];
pub const CONVERT: &[Sign] = &[RuleFile];
pub const MAN: &[Sign] = &[Mark(".TH levelmod")];

const BY_VARIATION: Sign = Opening(r#"{"statsByVariation":{"#);
const OF_ONE_STAT: Sign = Opening(r#"{"seed":0,"entity":*,"stat":*,"level":"#);
/// SVG or HTML, by the first words of its style sheet.
const PAGE: Sign = Mark("/* Okabe and Ito's colours.");

/// The start of a file's text. Git and shells change line ends, and add byte-order marks.
pub fn text_of(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_BYTES as u64).read_to_end(&mut bytes)?;
    if bytes.len() == MOST_BYTES {
        bytes.truncate(bytes.iter().rposition(|&it| it == b'\n').unwrap_or(MOST_BYTES));
    }
    Ok(UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
}

/// Whether the file at `path` is blank, or an earlier result. `new` is the text of the new result,
/// or `None` if that is yet to come, and so may be like any file.
pub fn is_replaceable(path: &Path, new: Option<&str>, signs: &[Sign]) -> io::Result<bool> {
    let old = text_of(path)?;
    if old.trim().is_empty() {
        return Ok(path.metadata()?.len() < MOST_BYTES as u64);
    }
    let is_old = |sign: &Sign| match sign {
        Opening(_) | Mark(_) => has_sign(&old, sign),
        Workbook => File::open(path).is_ok_and(workbook::is_as_written),
        RuleFile => native::is_rule_file(&old),
        // Where the new result is a workbook, or has a sign of its own, so would an earlier one.
        LikeNew => new.is_none_or(|new| {
            let is_marked = new.contains('\0') || signs.iter().any(|sign| has_sign(new, sign));
            !is_marked && likeness::are_alike(&old, new) || likeness::is_repeated_table(&old, new)
        }),
    };
    Ok(!likeness::is_markdown_with_prose(&old) && signs.iter().any(is_old))
}

fn has_sign(text: &str, sign: &Sign) -> bool {
    match sign {
        Opening(pattern) => {
            let opening = match [pattern, text.trim_start()].map(|it| it.starts_with('{')) {
                [true, true] => text.replace(char::is_whitespace, ""),
                [false, false] => likeness::first_lines(text).join("\n").replace('\t', ","),
                _ => return false,
            };
            glob::matches(&format!("{pattern}*"), &likeness::with_zeros(&opening))
        }
        Mark(mark) => text.lines().take(12).any(|line| line.starts_with(mark)),
        _ => false,
    }
}
