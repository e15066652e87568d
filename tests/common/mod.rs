//! Runs the program in a folder of files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub struct Folder(TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub struct Running {
    child: Child,
    lines: mpsc::Receiver<String>,
}

impl Folder {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::empty();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_levelmod"));
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env("XDG_STATE_HOME", self.0.path().join(".state"))
            .env_remove("COLUMNS")
            .stdin(Stdio::null());
        command
    }

    /// The arguments are split at spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.run_with(&Vec::from_iter(arguments.split(' ')))
    }

    pub fn run_with(&self, arguments: &[&str]) -> Run {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().expect("no signal ends it"), stdout, stderr }
    }

    /// Runs git in the folder, and gives what it prints.
    pub fn git(&self, arguments: &str) -> Vec<u8> {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
        let output = git.current_dir(self.0.path()).args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "git {arguments}");
        output.stdout
    }

    /// Starts a command that does not end by itself.
    pub fn start(&self, arguments: &str) -> Running {
        let (reader, writer) = std::io::pipe().unwrap();
        let mut command = self.command(&Vec::from_iter(arguments.split(' ')));
        let child = command.stderr(writer.try_clone().unwrap()).stdout(writer).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            let mut lines = BufReader::new(reader).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(line))
        });
        Running { child, lines }
    }

    /// The JSON of a command that succeeds.
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --format json")).succeeds().json()
    }
}

impl Running {
    /// As Ctrl-C does.
    #[cfg(unix)]
    pub fn interrupt(&self) {
        let status =
            Command::new("sh").args(["-c", &format!("kill -INT {}", self.child.id())]).status();
        assert!(status.unwrap().success());
    }

    pub fn next_line(&self) -> String {
        self.lines.recv_timeout(Duration::from_mins(1)).unwrap()
    }

    /// Waits for a line with these words. The time limit only keeps a failure from hanging.
    #[track_caller]
    pub fn prints(&self, words: &str) {
        let mut lines = std::iter::from_fn(|| self.lines.recv_timeout(Duration::from_mins(1)).ok());
        assert!(lines.any(|line| line.contains(words)), "no `{words}`");
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no `{words}` in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }
}

pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// One cell of what `eval` prints.
pub fn cell(report: &Value, entity: &str, level: f64, stat: &str) -> Option<f64> {
    let entity = items(&report["entities"]).iter().find(|it| it["name"] == entity)?;
    items(&entity["levels"]).iter().find(|row| row["level"].as_f64() == Some(level))?["stats"][stat]
        .as_f64()
}

/// The code and the cell of each finding in the JSON of `check`, as `bad-cell C4`, in sorted order.
pub fn findings(report: &Value) -> Vec<String> {
    let words = |finding: &Value| {
        let [code, cell] = ["code", "cell"].map(|key| finding[key].as_str().unwrap_or_default());
        format!("{code} {cell}").trim_end().to_owned()
    };
    let mut findings = Vec::from_iter(items(&report["diagnostics"]).iter().map(words));
    findings.sort();
    findings
}

/// A path in the project, for a command that runs elsewhere.
pub fn project(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).to_str().unwrap().into()
}
