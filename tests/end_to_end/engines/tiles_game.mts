// Streams a made-up tileset with 3d-tiles-renderer until it has settled under two pushed presets,
// and prints what it had loaded and was drawing under each.
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TilesRenderer } from "3d-tiles-renderer/three";
import { Group, PerspectiveCamera } from "three";
import { linkTilesRenderer, LodscopeLink } from "./lod.mjs";

Object.assign(globalThis, {
  window: { location: { href: "memory://game/" } },
  requestAnimationFrame: (callback: () => void) => setTimeout(callback, 0),
  cancelAnimationFrame: clearTimeout,
});

// Tilesets have Z up. `extras` says where a tile lies once the group has been turned and moved.
function tile(x: number, y: number, half: number): object {
  const quarters = half > 32 ? [-half / 2, half / 2] : [];
  return {
    boundingVolume: { box: [x, y, 0, half, 0, 0, 0, half, 0, 0, 0, 5] },
    geometricError: half / 32,
    refine: "REPLACE",
    content: { uri: `${x}_${y}_${half}.mesh` },
    extras: { rect: [100 + x - half, -y - half, 2 * half, 2 * half] },
    children: quarters.flatMap((dx) => quarters.map((dy) => tile(x + dx, y + dy, half / 2))),
  };
}

let downloads = 0;
const tiles = new TilesRenderer("memory://game/tileset.json");
tiles.registerPlugin({
  async fetchData(url: string) {
    if (url.endsWith(".json")) {
      return { asset: { version: "1.0" }, geometricError: 99, root: tile(0, 0, 512) };
    }
    downloads++;
    await sleep(5);
    return new ArrayBuffer(8);
  },
  parseToMesh: () => new Group(),
});
tiles.errorTarget = 1e9;
tiles.group.rotation.x = -Math.PI / 2;
tiles.group.position.x = 100;
tiles.group.updateMatrixWorld(true);
const camera = new PerspectiveCamera(60, 16 / 9, 1, 5000);
camera.position.set(0, 60, 300);
camera.lookAt(50, 0, 0);
camera.updateMatrixWorld(true);
tiles.setCamera(camera);
tiles.setResolution(camera, 1920, 1080);

const link = new LodscopeLink({ url: process.env["LINK"], fovDegrees: 60 });
const unlink = linkTilesRenderer(link, tiles, { resolution: 17 });
const results = [];
for (const errorTarget of [64, 8]) {
  for (let calm = 0; calm < 30; ) {
    const before = downloads;
    tiles.update();
    const isCalm = tiles.errorTarget === errorTarget && tiles.loadProgress === 1;
    await sleep(2);
    calm = isCalm && downloads === before ? calm + 1 : 0;
  }
  const drawn = [...tiles.activeTiles].map((it) => it.extras?.["rect"] as [number, number, number]);
  results.push({ downloads, drawn: drawn.sort((a, b) => a[0] - b[0] || a[1] - b[1]) });
  writeFileSync("settled", "");
}
unlink();
link.close();
console.log(JSON.stringify(results));
