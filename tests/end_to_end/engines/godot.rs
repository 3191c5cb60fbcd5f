use serde_json::{Value, json};

use super::{replayed, same, tuned};
use crate::sandbox::Sandbox;

/// Runs a script in a project at `game/`, and returns the JSON that it leaves in `result.json`.
/// Godot exits with 0 after a script error, so its messages are checked too.
/// It calls the C locale an error.
fn run_in_godot3(sandbox: &Sandbox, script: &str) -> Value {
    sandbox.write("game/project.godot", "config_version=4\n");
    sandbox.write("game/test.gd", script);
    let run = sandbox
        .run_tool(
            "env",
            "LANG=en_US timeout 20 godot3-server --path game --fixed-fps 60 -s test.gd",
        )
        .succeeds();
    assert!(!run.stderr.contains("ERROR"), "{}", run.stderr);
    serde_json::from_str(&sandbox.read("game/result.json")).unwrap()
}

#[test]
fn godot_3_reads_every_value_and_what_it_saves_can_be_imported() {
    let (sandbox, preset) = tuned();
    sandbox.run("export tuned.toml --format godot3 -o game/lod").succeeds();
    let found = run_in_godot3(&sandbox, include_str!("read_policies.gd"));

    let mut expected = json!({ "is_valid": false, "default_is_valid": true });
    for (table, value) in preset.as_object().unwrap() {
        let Value::Object(keys) = value else {
            expected[if table == "scheme" { table.clone() } else { format!("preset_{table}") }] =
                value.clone();
            continue;
        };
        for (key, value) in keys {
            let property = match (table.as_str(), key.as_str()) {
                ("rings", "enabled") => "use_chunk_terrain_lods",
                ("rings", "skirt_drop") => "ring_skirt_drop",
                ("quadtree", "skirt_drop") => "quadtree_skirt_drop",
                (_, key) => key,
            };
            expected[property] = value.clone();
        }
    }
    assert!(same(&expected, &found), "expected {expected:#}, found {found:#}");

    // Godot saves six figures, and leaves out what equals the script's default.
    sandbox.run("import game/saved -o saved.toml").succeeds();
    let mut saved = sandbox.run("export saved.toml --format json -o -").succeeds().json();
    assert_eq!(saved["rings"]["chunk_size"], 16.6667);
    saved["rings"]["chunk_size"] = preset["rings"]["chunk_size"].clone();
    assert_eq!(saved, preset);
}

#[test]
fn the_godot_3_node_reloads_a_changed_export_and_records_a_route() {
    let (sandbox, _) = tuned();
    sandbox.write("first.toml", "");
    sandbox.run("export first.toml --format godot3 -o game/lod --runtime").succeeds();
    let program = json!(env!("CARGO_BIN_EXE_lodscope")).to_string();
    let script = include_str!("play.gd").replace("\"lodscope\"", &program);
    let found = run_in_godot3(&sandbox, &script);
    let expected = json!({ "alpha_before": 0.25, "alpha": 0.4, "radius": 2.5, "reloads": 1 });
    assert!(same(&expected, &found), "{found:#}");

    assert_eq!(
        sandbox
            .read("game/route.csv")
            .lines()
            .filter(|row| row.split(',').nth(1) == Some("1"))
            .count(),
        1
    );
    let frames = replayed(&sandbox, "game/route.csv");
    assert!((59..=60).contains(&frames.len()), "{} frames", frames.len());
    assert_eq!(frames[0]["focus"], json!([0.5, 3.0, -4.0]));
    assert_eq!(frames[0]["eye"], json!([0.5, 12.0, 6.0]));
    assert!((frames[40]["focus"][0].as_f64().unwrap() - 20.5).abs() < 0.01);
}

#[test]
fn the_godot_4_scripts_pass_gdtoolkit() {
    let (sandbox, _) = tuned();
    sandbox.run("export tuned.toml --format godot4 -o . --runtime").succeeds();
    for tool in ["gdparse", "gdlint"] {
        sandbox
            .run_tool(tool, "occlusion_policy.gd terrain_lod_policy.gd lodscope_link.gd")
            .succeeds();
    }
}
