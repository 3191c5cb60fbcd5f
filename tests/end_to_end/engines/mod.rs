//! Exports, read by the programs that they are for.

mod godot;
mod typescript;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A sandbox with `tuned.toml`, and that preset's values.
fn tuned() -> (Sandbox, Value) {
    let sandbox = Sandbox::new();
    sandbox.write("tuned.toml", include_str!("tuned.toml"));
    sandbox.write("flat.toml", "terrain.height_range = [0, 0]");
    let preset = sandbox.run("export tuned.toml --format json -o - --allow-warnings");
    (sandbox, preset.succeeds().json())
}

/// Equality, where `4` is `4.0` and a float may have lost its last digit to the reader.
fn same(expected: &Value, found: &Value) -> bool {
    match (expected, found) {
        (Value::Number(a), Value::Number(b)) => {
            let (a, b) = (a.as_f64().unwrap(), b.as_f64().unwrap());
            (a - b).abs() <= a.abs() * 1e-15
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, value)| same(value, &found[key]))
        }
        _ => expected == found,
    }
}

/// The frames of a recorded route, as `simulate` replays it.
fn replayed(sandbox: &Sandbox, route: &str) -> Vec<Value> {
    sandbox.write("plain.toml", "");
    let run =
        sandbox.run(&format!("simulate plain.toml --scene flat.toml --route {route} --trace -"));
    run.succeeds().stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
