//! The size of bodies, and the camera's clearance.

use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox};

/// Writes `wall.gltf`: a sheet 1 m wide and 2 m tall.
pub fn write_wall(sandbox: &Sandbox) {
    let square = [[-0.5, -1.0, 0.0], [0.5, -1.0, 0.0], [-0.5, 1.0, 0.0], [0.5f32, 1.0, 0.0]];
    sandbox.write(
        "wall.bin",
        square.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>(),
    );
    let wall = json!({
        "asset": { "version": "2.0" },
        "buffers": [{ "uri": "wall.bin", "byteLength": 48 }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
    });
    sandbox.write("wall.gltf", wall.to_string());
}

/// Walks past a body that stands between the route and the camera.
fn walk_past(body: &str) -> Run {
    let sandbox = Sandbox::new();
    write_wall(&sandbox);
    sandbox.write("a.toml", "scheme = 'quadtree'");
    let place = "terrain.height_range = [0, 0]\ncamera.yaw_degrees = 0\n[[route]]\nspeed = 4\npoints = [[-10, -7], [10, -7]]";
    sandbox.write("scene.toml", format!("{place}\n[[body]]\n{body}"));
    sandbox.run("simulate a.toml --scene scene.toml --json")
}

fn hidden_frames(body: &str) -> u64 {
    walk_past(body).succeeds().json()["hidden_frames"].as_u64().unwrap()
}

const WALL: &str = "shape = 'mesh'\nmesh = 'wall.gltf'";

#[test]
fn a_scaled_body_hides_what_one_of_that_size_does() {
    let large = hidden_frames("size = [10, 20, 0.001]");
    assert!((140..160).contains(&large), "{large}");
    assert_eq!(hidden_frames(&format!("{WALL}\nscale = 10")), large);
    assert_eq!(hidden_frames("size = [1, 2, 0.0001]\nscale = 10"), large);
    assert_eq!(hidden_frames(WALL), 0);
}

#[test]
fn a_key_that_does_not_apply_to_a_body_says_what_does() {
    walk_past(&format!("{WALL}\nsize = [10, 20, 10]")).succeeds().says("size it with `scale`");
    let run = walk_past("density = 2").exits(1).says("unknown key");
    assert!(!run.stderr.contains("scatter"), "{}", run.stderr);
}

#[test]
fn clearance_lifts_only_an_eye_that_is_too_low() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", "scheme = 'quadtree'");
    let eye_height = |camera: &str| {
        let route = "[[route]]\npoints = [[0, 0]]";
        sandbox.write(
            "scene.toml",
            format!("terrain.height_range = [5, 5]\ncamera = {{ {camera} }}\n{route}"),
        );
        let run = sandbox.run("simulate a.toml --scene scene.toml --trace -");
        let first: Value = serde_json::from_str(run.stdout.lines().next().unwrap()).unwrap();
        first["eye"][1].as_f64().unwrap().round()
    };
    assert_eq!(eye_height("pitch_degrees = -30"), -6.0);
    assert_eq!(eye_height("pitch_degrees = -30, clearance = 2"), 7.0);
    assert_eq!(eye_height("pitch_degrees = 30, clearance = 2"), 18.0);
}
