// What the TypeScript client costs on frames where the camera moves and no mesh changes.
// benches/live.rs runs it.
import { setTimeout as sleep } from "node:timers/promises";
import { type DrawnMesh, LodscopeLink } from "./lod.mjs";

const MESHES: number = 200;
const ROUNDS: number = 300;
/** At 60 frames a second, about this many share one message. */
const FRAMES_A_ROUND: number = 3;
const UNPACED_FRAMES: number = 5000;

let sendMs: number = 0;
const Socket = (globalThis as unknown as { WebSocket: typeof WebSocket }).WebSocket;
class TimedSocket extends Socket {
  override send(text: string): void {
    const start: number = performance.now();
    super.send(text);
    sendMs += performance.now() - start;
  }
}

const link: LodscopeLink = new LodscopeLink({ url: process.argv[2], WebSocket: TimedSocket });
const meshes: DrawnMesh[] = Array.from({ length: MESHES }, (_, id: number): DrawnMesh => {
  return { id, rect: [id * 100, 0, 100, 100], resolution: 32, skirt: 15 };
});
let frame: number = 0;

function timeFrame(drawn: DrawnMesh[] | undefined): number {
  const x: number = ++frame / 7;
  const start: number = performance.now();
  link.endFrame({ focus: { x, y: 1, z: x }, eye: { x, y: 13, z: x + 15 }, frameMs: 16.6, drawn });
  return performance.now() - start;
}

function medianUs(times: number[]): string {
  return ((times.sort((a, b) => a - b)[times.length >> 1] ?? NaN) * 1000).toFixed(1);
}

while (!link.isConnected) {
  await sleep(10);
}
for (const drawn of [undefined, meshes]) {
  const unpaced: number[] = Array.from({ length: UNPACED_FRAMES }, () => timeFrame(drawn));
  const [frames, sends]: [number[], number[]] = [[], []];
  for (let round: number = 0; round < ROUNDS; round++) {
    sendMs = 0;
    for (let count: number = 0; count < FRAMES_A_ROUND; count++) {
      frames.push(timeFrame(drawn));
    }
    await sleep(50);
    sends.push(sendMs / FRAMES_A_ROUND);
  }
  const style: string = drawn ? `a list of ${MESHES} drawn meshes` : "events";
  console.log(`TypeScript, median quiet frame with ${style}:`);
  console.log(`  ${medianUs(unpaced)} µs back to back, ${medianUs(frames)} µs with pauses between`);
  console.log(`  and ${medianUs(sends)} µs a frame in Node's WebSocket, outside the frame`);
}
link.close();
