//! `lodscope check`, and what every command shares: usage, help and exit status.

use crate::sandbox::Sandbox;

#[test]
fn every_problem_is_shown_with_its_file_line_and_fix() {
    let sandbox = Sandbox::new();
    let text = "[quadtree]\nsplit_ration = 2\nmax_depth = 17\n";
    sandbox.write("bad.toml", text);
    sandbox.write("good.toml", "");
    let run = sandbox.run("check bad.toml good.toml missing.toml").exits(1);
    let run = run.says("bad.toml:2").says("did you mean `split_ratio`?").says("bad.toml:3");
    run.says("missing.toml").prints("bad.toml: failed on 2 errors").prints("good.toml: ok");
    assert_eq!(sandbox.read("bad.toml"), text);
}

#[test]
fn warnings_fail_unless_allowed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "[quadtree]\nunsplit_multiplier = 1\n");
    sandbox.run("check a.toml").exits(1).says("warning").prints("--allow-warnings");
    let report = sandbox.run("check a.toml --allow-warnings --json").succeeds().json();
    let problem = &report["files"][0]["problems"][0];
    assert_eq!(problem["key"], "quadtree.unsplit_multiplier");
    assert_eq!(problem["line"], 2);
}

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = Sandbox::new();
    for arguments in ["check", "--nonsense", "chekc", "completions basic"] {
        sandbox.run(arguments).exits(2).says("error");
    }
}

#[test]
fn completions_know_the_options() {
    Sandbox::new().run("completions bash").succeeds().prints("--allow-warnings");
}
