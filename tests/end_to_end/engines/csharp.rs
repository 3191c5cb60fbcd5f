use std::process::Command;

use super::link::{self, Game};
use super::{assert_imports_as_tuned, same, tuned};
use crate::sandbox::{Run, Sandbox};

/// Compiles a program with `Lod.cs`, and gives the command that runs it. Unity takes C# 7.3 and up.
fn compiled(sandbox: &Sandbox, program: &str) -> Command {
    sandbox.write("Program.cs", program);
    let options = "-langversion:7.2 -warn:4 -warnaserror -checked -out:program.exe";
    sandbox.run_tool("mcs", &format!("{options} Lod.cs Program.cs")).succeeds();
    let mut mono = Command::new("mono");
    mono.arg("program.exe").current_dir(sandbox.path(""));
    mono
}

#[test]
fn mono_reads_every_value_from_the_source_and_from_json() {
    let (sandbox, tuned) = tuned();
    sandbox.write("plain.toml", "");
    for (source, json) in [("tuned", None), ("plain", Some("tuned")), ("tuned", Some("plain"))] {
        sandbox.run(&format!("export {source}.toml --format csharp -o Lod.cs")).succeeds();
        let wanted = json.unwrap_or(source);
        sandbox.run(&format!("export {wanted}.toml --format json -o wanted.json")).succeeds();
        let mut mono = compiled(&sandbox, include_str!("PrintPreset.cs"));
        let found = Run::of(mono.args(json.map(|_| "wanted.json"))).succeeds().json();
        assert!(same(&sandbox.read("wanted.json").parse().unwrap(), &found), "{found:#}");
        if wanted == "tuned" {
            assert_imports_as_tuned(&sandbox, &found, &tuned);
        }
    }
}

fn start(sandbox: &Sandbox, link: &str) -> Game {
    sandbox.run("export plain.toml --format csharp -o Lod.cs --runtime").succeeds();
    Game::spawn(&mut compiled(sandbox, include_str!("LinkedGame.cs")), sandbox, link)
}

#[test]
fn the_csharp_client_keeps_its_link() {
    link::check_client(start);
}

#[test]
fn the_csharp_client_writes_a_file() {
    link::check_file(start);
}
