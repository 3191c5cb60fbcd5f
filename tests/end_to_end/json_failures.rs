//! With `--json`, a failure is JSON too.

use crate::sandbox::Sandbox;

#[test]
fn a_bad_file_or_argument_is_json_with_the_same_status_and_message() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.toml", "[quadtree]\nsplit_ration = 2");
    sandbox.write("good.toml", "");
    for (command, status, cause) in [
        ("simulate bad.toml", 1, "split_ration"),
        ("simulate good.toml --route nowhere", 1, "nowhere"),
        ("simulate good.toml --fail-on holes", 2, "holes"),
        ("simulate good.toml --trace t --capture t", 2, "one file"),
        ("compare good.toml gone.toml", 1, "gone.toml"),
        ("why bad.toml --at 0,0", 1, "split_ration"),
        ("terrain gone.png", 1, "gone.png"),
        ("analyze gone.jsonl", 1, "gone.jsonl"),
        ("diff gone.jsonl good.toml", 1, "gone.jsonl"),
        ("fit gone.jsonl -o fit.toml", 1, "gone.jsonl"),
        ("sweep bad.toml", 1, "split_ration"),
        ("verify bad.toml", 1, "split_ration"),
        ("check good.toml --strict", 2, "--strict"),
        ("check", 2, "<FILE>"),
    ] {
        let plain = sandbox.run(command).exits(status);
        let run = sandbox.run(&format!("{command} --json")).exits(status).says(cause);
        let failure = run.json();
        assert_eq!(failure["ok"], false, "{command}");
        assert!(failure["error"].as_str().unwrap().contains(cause), "{failure}");
        assert_eq!(plain.stdout, "");
        assert_eq!(run.stderr.lines().next(), plain.stderr.lines().next());
    }
    let problem = &sandbox.run("simulate bad.toml --json").json()["problems"][0];
    assert_eq!((&problem["file"], &problem["line"]), (&"bad.toml".into(), &2.into()));
}

#[test]
fn help_and_commands_without_the_flag_print_no_json() {
    let sandbox = Sandbox::new();
    assert!(!sandbox.run("simulate --json --help").succeeds().stdout.contains("\"ok\""));
    assert_eq!(sandbox.run("export p.toml --json").exits(2).stdout, "");
}
