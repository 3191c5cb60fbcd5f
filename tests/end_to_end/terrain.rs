//! `lodscope terrain`

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn terrain_says_how_a_file_was_read() {
    let sandbox = Sandbox::new();
    sandbox.write("gully.asc", "ncols 3\nnrows 2\ncellsize 2.5\n10 20 -9999\n40 50 60.5\n");
    let run = sandbox.run("terrain gully.asc").succeeds().says("1 undeclared void");
    run.prints("3 x 2 samples").prints("10 to 60.5 m").prints("2.5 x 2.5 m, from the file");
    let read = sandbox.run("terrain gully.asc --json --nodata -9999").succeeds().json();
    let fields =
        ["width", "height", "min", "max", "voids", "cell_size", "notes"].map(|key| &read[key]);
    assert_eq!(json!(fields), json!([3, 2, 10.0, 60.5, 1, [2.5, 2.5], []]));
}

#[test]
fn flags_correct_the_reading() {
    let sandbox = Sandbox::new();
    sandbox.write("strip.r16", (1..=10u16).flat_map(u16::to_be_bytes).collect::<Vec<_>>());
    sandbox.run("terrain strip.r16").exits(1).says("strip.r16").says("5 x 2");
    let read = sandbox
        .run("terrain strip.r16 --raw-size 5x2 --byte-order big --flip-z --json")
        .succeeds()
        .json();
    assert_eq!(json!([read["width"], read["max"], read["cell_size"]]), json!([5, 10.0, null]));
    sandbox.run("terrain strip.r16 --raw-size 5").exits(2);
}

#[test]
fn a_raw_layout_is_named_by_flags_or_by_keys() {
    let sandbox = Sandbox::new();
    let pixels = [-7i16, 0, 12, 0, 30, 0, 41, 0];
    sandbox.write("two.raw", pixels.map(i16::to_le_bytes).as_flattened());
    let read =
        sandbox.run("terrain two.raw --raw-type i16 --raw-channels 2 --json").succeeds().json();
    assert_eq!(json!([read["width"], read["min"], read["max"]]), json!([2, -7.0, 41.0]));
    sandbox.write(
        "scene.toml",
        "[terrain]\nheightmap = 'two.raw'\nraw_type = 'i16'\nraw_channels = 2",
    );
    sandbox.run("check scene.toml").succeeds().says("16-bit signed grey and alpha");
}
