//! The language server, through its protocol.

#[path = "../../common/editor.rs"]
mod editor;
mod findings;
mod names;
mod protocol;
mod values;

use std::io::Read;

use editor::{Editor, position};
use serde_json::{Value, json};

use crate::common::{Folder, items, project};

const NOTE: u8 = 3;
const RON: &str = "emberfall.ron";
const XML: &str = "emberfall.xml";

/// A folder, and an editor in it.
struct Desk {
    editor: Editor,
    folder: Folder,
}

impl Desk {
    /// The first file is opened.
    fn with(files: &[(&str, &str)]) -> Self {
        Self::with_settings(files, Value::Null)
    }

    fn with_settings(files: &[(&str, &str)], settings: Value) -> Self {
        let folder = Folder::with(files);
        let mut desk = Self { editor: Editor::start(&folder.path(""), settings), folder };
        desk.open(files[0].0);
        desk
    }

    /// The example game in one of its spellings.
    fn example(file: &str) -> Self {
        let names = [file, "monsters.csv", "weapons.csv", "xp.csv", "versus.csv"];
        let texts = names
            .map(|name| std::fs::read_to_string(project(&format!("rules/game/{name}"))).unwrap());
        Self::with(&Vec::from_iter(names.into_iter().zip(texts.iter().map(String::as_str))))
    }

    fn open(&mut self, file: &str) {
        self.editor.open(file, &self.folder.read(file));
    }

    /// The offset of `|` in `marked`, which is a piece of the open file.
    fn offset(&self, file: &str, marked: &str) -> usize {
        let found = self.editor.texts[file].0.find(&marked.replace('|', ""));
        found.unwrap_or_else(|| panic!("no {marked}")) + marked.find('|').unwrap()
    }

    /// Types over the first `old`.
    fn replace(&mut self, file: &str, old: &str, new: &str) {
        let start = self.offset(file, &format!("|{old}"));
        self.editor.edit(file, start..start + old.len(), new);
    }

    fn ask(&mut self, method: &str, file: &str, marked: &str, more: Value) -> Value {
        self.editor.ask_at(method, file, self.offset(file, marked), more)
    }

    fn hover(&mut self, file: &str, marked: &str) -> String {
        let answer = self.ask("hover", file, marked, json!({}));
        let text = answer["result"]["contents"]["value"].as_str().unwrap_or_default();
        Vec::from_iter(text.split(' ').filter(|word| !word.is_empty())).join(" ")
    }

    /// The errors and warnings, each as `code: the text that it marks`.
    fn findings(&mut self, file: &str) -> Vec<String> {
        if self.editor.texts.contains_key(file) {
            self.editor.diagnostics(file);
        }
        // Those of other files may come later, but come before the answer to a later request.
        self.editor.request("nothing", Value::Null);
        let published =
            self.editor.published.get(&self.editor.uri(file)).cloned().unwrap_or_default();
        let text = self.text(file);
        let spell = |it: &Value| {
            format!("{}: {}", it["code"].as_str().unwrap(), &text[offsets(&text, &it["range"])])
        };
        published["diagnostics"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| it["severity"] != NOTE)
            .map(spell)
            .collect()
    }

    fn text(&self, file: &str) -> String {
        self.editor.texts.get(file).map_or_else(|| self.folder.read(file), |(text, _)| text.clone())
    }

    fn file_of<'u>(&self, uri: &'u str) -> &'u str {
        uri.strip_prefix(&self.editor.uri("")).unwrap().trim_start_matches('/')
    }

    /// Each as `file:line text`.
    fn places(&self, locations: &Value) -> Vec<String> {
        let spell = |location: &Value| {
            let (file, range) =
                (self.file_of(location["uri"].as_str().unwrap()), &location["range"]);
            let text = self.text(file);
            format!(
                "{file}:{} {}",
                range["start"]["line"].as_u64().unwrap() + 1,
                &text[offsets(&text, range)]
            )
        };
        items(locations).iter().map(spell).collect()
    }

    /// Saves the edited files, and leaves the open texts as they are.
    fn apply(&self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap_or_else(|| panic!("{edit}")) {
            let mut text = self.text(self.file_of(uri));
            for edit in items(edits).iter().rev() {
                text.replace_range(
                    offsets(&text, &edit["range"]),
                    edit["newText"].as_str().unwrap(),
                );
            }
            self.folder.write(self.file_of(uri), text);
        }
    }

    /// Ends the server as an editor does, and gives what it has logged.
    fn close(mut self) -> String {
        assert_eq!(self.editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
        self.editor.notify("exit", Value::Null);
        let mut log = String::new();
        self.editor.server.stderr.take().unwrap().read_to_string(&mut log).unwrap();
        assert!(self.editor.server.wait().unwrap().success());
        log
    }
}

fn offsets(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |wanted: &Value| {
        let start: usize = text
            .split_inclusive('\n')
            .take(wanted["line"].as_u64().unwrap() as usize)
            .map(str::len)
            .sum();
        (start..=text.len())
            .find(|&at| text.is_char_boundary(at) && position(text, at) == *wanted)
            .unwrap()
    };
    offset(&range["start"])..offset(&range["end"])
}
