//! Reads a record: commands, each with what the release printed and its exit status.

pub struct Case {
    pub line: usize,
    pub command: String,
    pub output: String,
    pub status: i32,
}

pub fn parse(text: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    for (index, line) in text.lines().enumerate() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        if let Some(command) = line.strip_prefix("$ ") {
            let command = command.to_owned();
            cases.push(Case { line: index + 1, command, output: String::new(), status: 0 });
            continue;
        }
        let case = cases.last_mut().expect("a command comes before its output");
        if let Some(status) = line.strip_prefix("? ") {
            case.status = status.parse().unwrap();
        } else {
            case.output.push_str(line);
            case.output.push('\n');
        }
    }
    cases
}

/// One command for each way to choose among the `{a|b}` in it.
pub fn expand(command: &str) -> Vec<String> {
    let Some((before, rest)) = command.split_once('{') else {
        return vec![command.to_owned()];
    };
    let (choices, after) = rest.split_once('}').expect("a `{` is closed");
    let mut commands = Vec::new();
    for choice in choices.split('|') {
        commands.extend(expand(&format!("{before}{choice}{after}")));
    }
    commands
}

#[test]
fn every_choice_is_run() {
    assert_eq!(expand("{a|b c} x.{d|e}"), ["a x.d", "a x.e", "b c x.d", "b c x.e"]);
}
