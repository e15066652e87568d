//! A scratch folder in which programs are run.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const LEVELMOD: &str = env!("CARGO_BIN_EXE_levelmod");

pub struct Bench(TempDir);

impl Bench {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("NODE_PATH", self.path("node_modules"))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    /// The arguments are split at spaces.
    pub fn call(&self, program: &str, arguments: &str) {
        let status = self.command(program).args(arguments.split(' ')).status().unwrap();
        assert!(status.success(), "{program} {arguments}");
    }

    pub fn levelmod(&self, arguments: &str) {
        self.call(LEVELMOD, arguments);
    }

    pub fn report_memory(&self, arguments: &str) {
        let mut time = self.command("time");
        time.args(["-f", "%M", "-o", "memory", LEVELMOD]).args(arguments.split(' '));
        time.status().unwrap();
        let measured = fs::read_to_string(self.path("memory")).unwrap();
        let kibibytes: f64 = measured.lines().last().unwrap().parse().unwrap();
        println!("  peak memory: {:.1} MiB", kibibytes / 1024.0);
    }
}
