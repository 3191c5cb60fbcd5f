// Screen-error selection beside 3d-tiles-renderer's, on one tree and flight. scripts/bench-tiles
// runs it.
//
// The library is timed on one `update()` a frame, made after that frame's loading has settled.
// lodscope is timed as a whole `lodscope diff` process, which also reads the files, runs its queue
// and compares the tiles. Both choices favour the library.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Tile } from "3d-tiles-renderer/core";
import { TilesRenderer } from "3d-tiles-renderer/three";
import { Group, PerspectiveCamera, Vector3 } from "three";

const GOAL: number = 20;
const ROUNDS: number = 5;
const FRAMES: number = 3600;
const FOV_DEGREES: number = 60;
const VIEWPORT: [number, number] = [1920, 1080];

const MIN_SIZE: number = 32;
const MAX_DEPTH: number = 7;
const CELLS_A_TILE: number = 16;
const ERROR_RATIO: number = 0.25;
const MAX_SCREEN_ERROR: number = 8;
const MAX_HEIGHT: number = 256;
const ROOT_SIZE: number = MIN_SIZE * 2 ** MAX_DEPTH;
/** Every vertex falls on a sample, so the two sides' boxes do not depend on interpolation. */
const CELL_SIZE: number = MIN_SIZE / CELLS_A_TILE;
const SAMPLES: number = ROOT_SIZE / CELL_SIZE + 1;
const MAX_SAMPLE: number = 0xffff;

const SCENE: string = `[terrain]
heightmap = "hills.r16"
cell_size = ${CELL_SIZE}
height_range = [0, ${MAX_HEIGHT}]
`;

// The budget and the pool are so large that lodscope, too, settles on every frame.
const PRESET: string = `[quadtree]
min_size = ${MIN_SIZE}
max_depth = ${MAX_DEPTH}
resolution = ${CELLS_A_TILE + 1}
error_ratio = ${ERROR_RATIO}
split_rule = "screen-error"
max_screen_error = ${MAX_SCREEN_ERROR}
unsplit_multiplier = 1
roots = "fixed"
cull = true
keep_ancestors = true

[queue]
order = "error"
ops_per_frame = 4096

[pool]
slots = 4096
cache_pieces = 6000
`;

interface Flight {
  /** The capture's header, then a line for each frame. */
  lines: string[];
  updateMs: number[];
  meanDrawn: number;
}

/** From 0 to 1. */
function hills(x: number, z: number): number {
  const ranges: number = Math.sin(x / 410 + 1) * Math.cos(z / 330);
  const ridges: number = Math.sin(x / 97 + z / 141);
  const bumps: number = Math.sin(x / 23) * Math.sin(z / 29);
  return 0.5 + 0.35 * ranges + 0.1 * ridges + 0.03 * bumps;
}

function sampleAt(x: number, z: number): number {
  return Math.round(hills(x, z) * MAX_SAMPLE);
}

function heightmap(): Buffer {
  const bytes: Buffer = Buffer.alloc(2 * SAMPLES * SAMPLES);
  const place = (index: number): number => index * CELL_SIZE - ROOT_SIZE / 2;
  for (let row: number = 0; row < SAMPLES; row++) {
    for (let column: number = 0; column < SAMPLES; column++) {
      bytes.writeUInt16LE(sampleAt(place(column), place(row)), 2 * (row * SAMPLES + column));
    }
  }
  return bytes;
}

/** The tile with this least corner. Like lodscope's, its box holds only its own vertices. */
function tile(x: number, z: number, size: number): object {
  const [half, spacing] = [size / 2, size / CELLS_A_TILE];
  let [low, high] = [Infinity, -Infinity];
  for (let row: number = 0; row <= CELLS_A_TILE; row++) {
    for (let column: number = 0; column <= CELLS_A_TILE; column++) {
      const sample: number = sampleAt(x + column * spacing, z + row * spacing);
      const height: number = (sample / MAX_SAMPLE) * MAX_HEIGHT;
      [low, high] = [Math.min(low, height), Math.max(high, height)];
    }
  }
  const centre: number[] = [x + half, (low + high) / 2, z + half];
  const corners: number[] = size > MIN_SIZE ? [0, half] : [];
  return {
    boundingVolume: { box: [...centre, half, 0, 0, 0, (high - low) / 2, 0, 0, 0, half] },
    geometricError: ERROR_RATIO * spacing,
    refine: "REPLACE",
    content: { uri: `${x}_${z}_${size}.mesh` },
    extras: { rect: [x, z, size, size] },
    children: corners.flatMap((dx) => corners.map((dz) => tile(x + dx, z + dz, half))),
  };
}

/** An arc at about 60 m/s, which climbs, dives and looks from side to side. */
function pose(frame: number): { eye: Vector3; look: Vector3 } {
  const angle: number = frame / 1000;
  const [x, z] = [1000 * Math.cos(angle), 1000 * Math.sin(angle)];
  const y: number = hills(x, z) * MAX_HEIGHT + 70 + 55 * Math.sin(frame / 310);
  const heading: number = angle + 0.8 * Math.sin(frame / 170);
  return {
    eye: new Vector3(x, y, z),
    look: new Vector3(-Math.sin(heading), -0.3, Math.cos(heading)),
  };
}

/** Updates until one update finds nothing left to load, and gives the time of that one. */
async function settledUpdateMs(tiles: TilesRenderer): Promise<number> {
  const isBusy = (): boolean =>
    !tiles.root ||
    tiles.downloadQueue.running ||
    tiles.parseQueue.running ||
    tiles.processNodeQueue.running;
  const deadline: number = performance.now() + 60_000;
  // The first update at a pose is never the timed one: it may only have begun the work.
  tiles.update();
  while (performance.now() < deadline) {
    await nextTurn();
    if (!isBusy()) {
      const start: number = performance.now();
      tiles.update();
      const ms: number = performance.now() - start;
      if (!isBusy()) {
        return ms;
      }
    }
  }
  throw new Error("3d-tiles-renderer was still loading one frame after a minute");
}

async function fly(): Promise<Flight> {
  const root: object = tile(-ROOT_SIZE / 2, -ROOT_SIZE / 2, ROOT_SIZE);
  const tileset: object = { asset: { version: "1.0" }, geometricError: ROOT_SIZE, root };
  const tiles: TilesRenderer = new TilesRenderer("memory://bench/tileset.json");
  tiles.registerPlugin({
    fetchData: async (url: string) => (url.endsWith(".json") ? tileset : new ArrayBuffer(8)),
    parseToMesh: () => new Group(),
  });
  tiles.errorTarget = MAX_SCREEN_ERROR;
  // lodscope's frustum has no near or far plane, so these are put out of the way.
  const camera = new PerspectiveCamera(FOV_DEGREES, VIEWPORT[0] / VIEWPORT[1], 0.01, 1e5);
  tiles.setCamera(camera);
  tiles.setResolution(camera, ...VIEWPORT);

  const header: object = { lodscope_capture: 1, fov_degrees: FOV_DEGREES, viewport: VIEWPORT };
  const flight: Flight = { lines: [JSON.stringify(header)], updateMs: [], meanDrawn: 0 };
  let before: Set<Tile> = new Set();
  for (let frame: number = 0; frame < FRAMES; frame++) {
    const { eye, look } = pose(frame);
    camera.position.copy(eye);
    camera.lookAt(eye.clone().add(look));
    camera.updateMatrixWorld(true);
    flight.updateMs.push(await settledUpdateMs(tiles));

    const drawn: Set<Tile> = new Set(tiles.activeTiles);
    const gone: Tile[] = [...before].filter((it) => !drawn.has(it));
    const come: Tile[] = [...drawn].filter((it) => !before.has(it));
    const events: object[] = [
      ...gone.map((it) => ({ op: "release", id: it.content?.uri })),
      ...come.map((it) => ({ op: "show", id: it.content?.uri, rect: it.extras?.["rect"] })),
    ];
    const place: number[] = eye.toArray();
    flight.lines.push(JSON.stringify({ focus: place, eye: place, look: look.toArray(), events }));
    flight.meanDrawn += drawn.size / FRAMES;
    before = drawn;
  }
  tiles.dispose();
  return flight;
}

/** Times `lodscope diff` on a flight's first frames, and throws unless it finds them all equal. */
function checkedDiffMs(program: string, folder: string, flight: Flight, frames: number): number {
  writeFileSync(join(folder, "flight.jsonl"), `${flight.lines.slice(0, frames + 1).join("\n")}\n`);
  const args: string[] = ["diff", "flight.jsonl", "preset.toml", "--scene", "scene.toml", "--json"];
  const start: number = performance.now();
  const run = spawnSync(program, args, { cwd: folder, encoding: "utf8" });
  const ms: number = performance.now() - start;
  if (run.error) {
    throw new Error(`cannot run ${program}: ${run.error.message}`);
  }
  if (run.status !== 0 || JSON.parse(run.stdout).equal_frames !== frames) {
    throw new Error(`lodscope diff did not find the same tiles:\n${run.stdout}${run.stderr}`);
  }
  return ms;
}

function microseconds(flightMs: number): string {
  return `${((flightMs * 1000) / FRAMES).toFixed(1)} µs`;
}

async function compare(program: string, folder: string): Promise<void> {
  writeFileSync(join(folder, "hills.r16"), heightmap());
  writeFileSync(join(folder, "scene.toml"), SCENE);
  writeFileSync(join(folder, "preset.toml"), PRESET);

  let [theirs, ours, startUp, meanDrawn] = [Infinity, Infinity, Infinity, 0];
  // The sides take turns, so that a busy spell on the machine falls on both.
  for (let round: number = 1; round <= ROUNDS; round++) {
    const flight: Flight = await fly();
    const updateMs: number = flight.updateMs.reduce((sum, ms) => sum + ms);
    const diffMs: number = checkedDiffMs(program, folder, flight, FRAMES);
    console.log(`round ${round}: ${microseconds(updateMs)} against ${microseconds(diffMs)}`);
    theirs = Math.min(theirs, updateMs);
    ours = Math.min(ours, diffMs);
    startUp = Math.min(startUp, checkedDiffMs(program, folder, flight, 1));
    meanDrawn = flight.meanDrawn;
  }

  const beside = (ms: number): string => `${microseconds(ms)}, ${(theirs / ms).toFixed(1)} times`;
  console.log(`Both draw the same tiles on all ${FRAMES} frames, ${meanDrawn.toFixed(0)} a frame.`);
  console.log(`Mean time a frame in each side's best round (goal: ${GOAL} times as fast):`);
  console.log(`  3d-tiles-renderer, a settled update(): ${microseconds(theirs)}`);
  console.log(`  lodscope diff, the whole process:      ${beside(ours)}`);
  console.log(`  the same, less a run of one frame:     ${beside(ours - startUp)}`);
}

// The library expects a browser. Animation frames come at once, so that loading settles quickly.
Object.assign(globalThis, {
  window: { location: { href: "memory://bench/" } },
  requestAnimationFrame: setImmediate,
  // It also cancels -1, on which `clearImmediate` throws.
  cancelAnimationFrame: (handle: NodeJS.Immediate | number): void =>
    clearImmediate(typeof handle === "number" ? undefined : handle),
});

const [program, ...surplus] = process.argv.slice(2);
if (program === undefined || surplus.length > 0) {
  console.error("Usage: scripts/bench-tiles PATH_OF_LODSCOPE");
  process.exit(2);
}
const folder: string = mkdtempSync(join(tmpdir(), "lodscope-tiles-"));
try {
  await compare(resolve(program), folder);
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true });
}
