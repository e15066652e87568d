//! An editor, as the language server sees one. The benchmark uses it too.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

pub struct Editor {
    pub server: Child,
    pub input: ChildStdin,
    output: mpsc::Receiver<Value>,
    folder: PathBuf,
    /// The last that was given, to a request or to a text.
    number: i64,
    /// By file: its text, and that text's version.
    pub texts: HashMap<String, (String, i64)>,
    /// The latest `publishDiagnostics` for each URI.
    pub published: HashMap<String, Value>,
}

impl Editor {
    pub fn start(folder: &Path, settings: Value) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_levelmod"));
        let mut server = command
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, stdout) = (server.stdin.take().unwrap(), server.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            while let Some(message) = read_message(&mut stdout) {
                _ = sender.send(message);
            }
        });
        let (texts, published) = (HashMap::new(), HashMap::new());
        let mut editor =
            Self { server, input, output, folder: folder.into(), number: 0, texts, published };
        let params = json!({"rootUri": editor.uri(""), "capabilities": {}, "initializationOptions": settings});
        editor.request("initialize", params);
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, file: &str) -> String {
        Url::from_file_path(self.folder.join(file)).unwrap().into()
    }

    pub fn send(&mut self, body: &str) {
        self.input
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
            .unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The time limit only keeps a failure from hanging.
    pub fn receive(&mut self) -> Value {
        let message =
            self.output.recv_timeout(Duration::from_mins(1)).expect("the server is silent");
        if message["method"] == "textDocument/publishDiagnostics" {
            let uri = message["params"]["uri"].as_str().unwrap();
            self.published.insert(uri.into(), message["params"].clone());
        }
        message
    }

    /// The whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.number += 1;
        let id = self.number;
        self.send(
            &json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string(),
        );
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == id).unwrap()
    }

    /// Asks about the place at a byte offset of an open file. `more` has any further parameters.
    pub fn ask_at(&mut self, method: &str, file: &str, offset: usize, mut more: Value) -> Value {
        more["textDocument"] = json!({"uri": self.uri(file)});
        more["position"] = position(&self.texts[file].0, offset);
        self.request(&format!("textDocument/{method}"), more)
    }

    pub fn open(&mut self, file: &str, text: &str) {
        self.number += 1;
        self.texts.insert(file.into(), (text.into(), self.number));
        let document =
            json!({"uri": self.uri(file), "languageId": "", "version": self.number, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn edit(&mut self, file: &str, range: std::ops::Range<usize>, new: &str) {
        self.number += 1;
        let document = json!({"uri": self.uri(file), "version": self.number});
        let (text, version) = self.texts.get_mut(file).unwrap();
        let change = json!({"range": {"start": position(text, range.start), "end": position(text, range.end)}, "text": new});
        text.replace_range(range, new);
        *version = self.number;
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
    }

    /// Waits for those of the open file's latest text.
    pub fn diagnostics(&mut self, file: &str) -> Vec<Value> {
        let (uri, version) = (self.uri(file), self.texts[file].1);
        while self.published.get(&uri).is_none_or(|published| published["version"] != version) {
            self.receive();
        }
        self.published[&uri]["diagnostics"].as_array().unwrap().clone()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

fn read_message(input: &mut impl std::io::BufRead) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        input.read_line(&mut header).ok().filter(|&count| count > 0)?;
    }
    let mut body = vec![0; header.trim().strip_prefix("Content-Length: ")?.parse().ok()?];
    input.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
