use serde_json::json;

use super::{replayed, same, tuned};

const GAME: &str = r#"
import { preset, quadTreeConfig, RouteRecorder } from "./lod.mjs";

const recorder: RouteRecorder = new RouteRecorder();
for (let frame: number = 0; frame <= 30; frame++) {
  if (frame === 15) recorder.markLoading();
  recorder.record(100 + frame / 30, { x: frame, y: 1, z: -2 }, { x: frame, y: 9, z: 7 });
}
// This compiles only if the types allow values other than the exported ones.
const isQuadtree: boolean = preset.scheme === "quadtree";
console.log(JSON.stringify({ preset, quadTreeConfig, isQuadtree, route: recorder.toCsv() }));
"#;

#[test]
fn it_compiles_strictly_and_node_reads_its_values_and_records_a_route() {
    let (sandbox, mut expected) = tuned();
    sandbox.run("export tuned.toml --format typescript -o lod.mts --runtime").succeeds();
    sandbox.write("game.mts", GAME);
    let options = "--strict --noUnusedLocals --module nodenext --target es2020 --skipLibCheck";
    sandbox.run_tool("tsc", &format!("{options} game.mts")).succeeds();
    let found = sandbox.run_tool("node", "game.mjs").succeeds().json();

    let config = json!({
        "minSize": 62.5, "maxDepth": 6, "splitRatio": 2.1, "unsplitMultiplier": 1.35,
        "resolution": 17, "skirtDrop": 1e20,
    });
    assert!(same(&config, &found["quadTreeConfig"]), "{found:#}");
    expected["quadtree"] = json!({ "game_tile_size": 62.5 });
    assert!(same(&expected, &found["preset"]), "{found:#}");

    sandbox.write("route.csv", found["route"].as_str().unwrap());
    let frames = replayed(&sandbox, "route.csv");
    assert_eq!(frames.len(), 61);
    assert_eq!(frames[60]["focus"], json!([30.0, 1.0, -2.0]));
    assert_eq!(frames[60]["eye"], json!([30.0, 9.0, 7.0]));
}
