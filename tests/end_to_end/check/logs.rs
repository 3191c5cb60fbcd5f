//! A game's log as a route: its flags and keys, and the notes on how it fits the scene.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

fn project(ground_m: u32, log: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "scheme = 'quadtree'");
    sandbox.write("flat.toml", format!("terrain.height_range = [{ground_m}, {ground_m}]"));
    sandbox.write("log.csv", log);
    sandbox
}

fn trace(sandbox: &Sandbox, flags: &str) -> Run {
    sandbox.run(&format!("simulate a.toml --scene flat.toml --route log.csv --trace - {flags}"))
}

/// How many frames a trace has, and its last focus.
fn ending(run: &Run) -> Value {
    let last: Value = serde_json::from_str(run.stdout.lines().last().unwrap()).unwrap();
    json!([run.stdout.lines().count(), last["focus"]])
}

#[test]
fn usual_columns_play_at_their_own_pace() {
    let sandbox = project(0, "timestamp,PosX,PosY,PosZ\n0,0,1,0\n1,10,1,0\n2,20,1,0\n");
    let run = trace(&sandbox, "").succeeds().says("`PosX` as x").says("`timestamp` as time");
    assert_eq!(ending(&run), json!([121, [20.0, 1.0, 0.0]]));
}

#[test]
fn flags_and_keys_read_a_log_alike_and_flags_win() {
    let sandbox = project(0, "0;a;0;0;100\n1000;b;300;400;100\n");
    let flags = "--columns time,_,x,y,z --axes unreal --time-unit ms";
    assert_eq!(ending(&trace(&sandbox, flags).succeeds()), json!([61, [3.0, 1.0, 4.0]]));
    let route =
        "file = 'log.csv'\ncolumns = ['time', '_', 'position']\naxes = 'unreal'\ntime_unit = 'ms'";
    sandbox.write("scene.toml", format!("terrain.height_range = [0, 0]\n[[route]]\n{route}"));
    let run = |flags| sandbox.run(&format!("simulate a.toml --scene scene.toml --trace - {flags}"));
    assert_eq!(ending(&run("").succeeds()), json!([61, [3.0, 1.0, 4.0]]));
    assert_eq!(ending(&run("--units m").succeeds()), json!([61, [300.0, 100.0, 400.0]]));
    run("--route across --units m").exits(1).says("for a CSV route");
    sandbox.write("scene.toml", "[[route]]\nfile = 'log.csv'\ncolumns = ['hight=2']");
    sandbox.run("check scene.toml").exits(1).says("scene.toml:3").says("no field `hight`");
}

#[test]
fn z_as_the_height_is_noticed_until_the_axes_are_given() {
    let sandbox = project(0, "time,x,y,z\n0,0,1,1\n2,0,61,1\n");
    trace(&sandbox, "").succeeds().says("y spans 60 m and z 0 m");
    let run = trace(&sandbox, "--axes z-up").succeeds();
    assert_eq!(ending(&run), json!([121, [0.0, 1.0, -61.0]]));
    assert!(
        !run.stderr.contains("note") && !trace(&sandbox, "--axes y-up").stderr.contains("note")
    );
}

#[test]
fn a_route_under_the_ground_is_noticed_by_simulate_and_check() {
    let sandbox = project(50, "time,x,y,z\n0,0,1,0\n2,20,1,0\n");
    trace(&sandbox, "").says("`y` (1 m) is 49 m under the ground").says("y=none");
    assert_eq!(ending(&trace(&sandbox, "--columns y=none")), json!([121, [20.0, 51.0, 0.0]]));
    sandbox.write("scene.toml", "terrain.height_range = [50, 50]\n[[route]]\nfile = 'log.csv'");
    sandbox.run("check scene.toml").succeeds().says("under the ground");
}

#[test]
fn rows_at_another_rate_than_fps_are_noticed_despite_a_pause() {
    let time = |row: u32| f64::from(row) / 30.0 + if row > 20 { 2.0 } else { 0.0 };
    let rows: String = (0..40).map(|row| format!("{:.4},{row},0\n", time(row))).collect();
    let sandbox = project(0, &format!("time,x,z\n{rows}"));
    trace(&sandbox, "").says("30 a second while the scene runs at 60").says("fps = 30");
    sandbox.write("flat.toml", "fps = 30");
    assert!(!trace(&sandbox, "").stderr.contains("a second"));
}
