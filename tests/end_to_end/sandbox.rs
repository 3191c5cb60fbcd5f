//! An empty folder to run the program in.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `lodscope` with arguments that are split at spaces, ready to run in this folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lodscope"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("NO_COLOR", "1").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs another program in this folder: the copy that `scripts/test` installed, if there is one.
    pub fn run_tool(&self, name: &str, arguments: &str) -> Run {
        let tools = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("target/tools");
        let copies = ["python/bin", "node/node_modules/.bin"].map(|bin| tools.join(bin).join(name));
        let mut command =
            Command::new(copies.into_iter().find(|copy| copy.exists()).unwrap_or(name.into()));
        // Godot would otherwise keep its logs in the home folder.
        command
            .env("XDG_DATA_HOME", self.path(".data"))
            .env("XDG_CONFIG_HOME", self.path(".config"));
        Run::of(command.args(arguments.split_whitespace()).current_dir(self.0.path()))
    }

    /// Runs a shell line in this folder, with the program as `$LODSCOPE`.
    #[cfg(unix)]
    pub fn run_shell(&self, line: &str) -> Run {
        let mut command = Command::new("sh");
        command.env("LODSCOPE", env!("CARGO_BIN_EXE_lodscope")).env("NO_COLOR", "1");
        Run::of(command.args(["-c", line]).current_dir(self.0.path()))
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

/// What a finished program left. The assertions chain, and show all of it when they fail.
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| {
            panic!("cannot run {command:?}: {error}. scripts/test installs what the tests need")
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// Asserts that standard output holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stdout)
    }
}

/// 16-bit heights that rise smoothly.
pub fn raw_heights(width: u16, height: u16) -> Vec<u8> {
    (0..height)
        .flat_map(|z| (0..width).flat_map(move |x| (x * 37 + z * 91).to_le_bytes()))
        .collect()
}
