//! Tells whether today's output keeps what a release printed.

use std::collections::HashSet;

use serde_json::Value;

/// The first character of the released output tells its kind.
pub fn output(released: &str, today: &str) -> Result<(), String> {
    match released.chars().next() {
        None => Ok(()),
        Some('{') => same_values("", &json(released)?, &json(today)?),
        Some('.') => same_keys(released, &json(today)?),
        Some(_) => same_lines(released, today),
    }
}

fn json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| format!("no JSON ({error}): {text}"))
}

fn same_lines(released: &str, today: &str) -> Result<(), String> {
    for (old, new) in released.lines().zip(today.lines()) {
        if old != new {
            return Err(format!("was {old}\nnow {new}"));
        }
    }
    same_length("the output", released.lines().count(), today.lines().count())
}

fn same_length(what: &str, old: usize, new: usize) -> Result<(), String> {
    if old == new { Ok(()) } else { Err(format!("{what} had a length of {old}, and now {new}")) }
}

/// Objects may have gained keys.
fn same_values(path: &str, released: &Value, today: &Value) -> Result<(), String> {
    match (released, today) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, old) in old {
                let path = format!("{path}.{key}");
                let new = new.get(key).ok_or_else(|| format!("{path} is gone"))?;
                same_values(&path, old, new)?;
            }
            Ok(())
        }
        (Value::Array(old), Value::Array(new)) => {
            for (index, (old, new)) in old.iter().zip(new).enumerate() {
                same_values(&format!("{path}[{index}]"), old, new)?;
            }
            same_length(path, old.len(), new.len())
        }
        (old, new) if old == new => Ok(()),
        (old, new) => Err(format!("{path} was {old}, and is now {new}")),
    }
}

fn same_keys(released: &str, today: &Value) -> Result<(), String> {
    let mut keys = HashSet::new();
    collect_keys("", today, &mut keys);
    match released.lines().find(|&key| !keys.contains(key)) {
        Some(key) => Err(format!("`{key}` is gone")),
        None => Ok(()),
    }
}

/// Adds a line such as `.rolls[].level number` for the value and for all that is in it.
fn collect_keys(path: &str, value: &Value, keys: &mut HashSet<String>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(items) => {
            for item in items {
                collect_keys(&format!("{path}[]"), item, keys);
            }
            "array"
        }
        Value::Object(members) => {
            for (key, member) in members {
                collect_keys(&format!("{path}.{key}"), member, keys);
            }
            "object"
        }
    };
    keys.insert(format!("{path} {kind}"));
}

#[test]
fn a_new_key_is_no_break() {
    let today = r#"{"rows": [{"hp": 1, "mp": 2}], "seed": 0}"#;
    assert_eq!(output(r#"{"rows": [{"hp": 1}]}"#, today), Ok(()));
    assert_eq!(output(".rows[].hp number", today), Ok(()));
}

#[test]
fn a_change_or_a_loss_is_a_break() {
    for (released, today) in [
        ("hp\n1", "hp\n2"),
        ("hp\n1", "hp"),
        ("hp\n1", "hp\n1\n2"),
        (r#"{"hp": 0.1}"#, r#"{"hp": 0.10000000000000002}"#),
        (r#"{"hp": null}"#, "{}"),
        (r#"{"rows": [1, 2]}"#, r#"{"rows": [1]}"#),
        (".hp number", r#"{"hp": "1"}"#),
        (".rows[].hp number", r#"{"rows": [{"mp": 1}]}"#),
        (".hp number", ""),
    ] {
        assert!(output(released, today).is_err(), "{released} against {today}");
    }
}
