/** Any string or integer that tells one mesh from the others. */
export type MeshId = string | number;

/** A step in a mesh's life. `show` and `release` alone are enough. */
export type MeshOp =
  | "request"
  | "start"
  | "finish"
  | "create"
  | "restore"
  | "show"
  | "hide"
  | "cancel"
  | "release";

/** What lodscope knows of a mesh. What is left out is reported as unknown. */
export interface MeshDescription {
  /** Least x, least z, width and depth. */
  rect: readonly [number, number, number, number];
  /** Vertices along a side. */
  resolution?: number | undefined;
  skirt?: number | undefined;
  triangles?: number | undefined;
  level?: number | undefined;
  bytes?: number | undefined;
  /** It shows only where no other mesh does. */
  underlay?: boolean | undefined;
}

export interface DrawnMesh extends MeshDescription {
  id: MeshId;
}

/** One frame of the game. `eye`, `look` and `faded` keep their values while they are left out. */
export interface GameFrame {
  /** The player, or whatever the camera looks at. */
  focus: RoutePoint;
  eye?: RoutePoint | undefined;
  /** The direction in which the camera faces. */
  look?: RoutePoint | undefined;
  /** Seconds. Defaults to the time since the link was made. */
  time?: number | undefined;
  /** What the frame cost the game. */
  frameMs?: number | undefined;
  /** The names of the bodies that are faded. */
  faded?: readonly string[] | undefined;
  /** Every drawn mesh, before frustum culling, for a game that reports no events. */
  drawn?: Iterable<DrawnMesh> | undefined;
}

interface MeshState {
  id: MeshId;
  /** As last described. It becomes `resident` at the next `create` or `show`. */
  described: MeshDescription | undefined;
  resident: MeshDescription | undefined;
  isResident: boolean;
  isDrawn: boolean;
  /** How far its request has come, as a count of `REQUEST_STEPS`. */
  requestSteps: number;
  /** The number of the last list of drawn meshes that had it. */
  listedIn: number;
}

const REQUEST_STEPS: readonly MeshOp[] = ["request", "start", "finish"];
/** Characters that are held for lodscope. At two bytes each, they leave room within 8 MiB. */
const MOST_HELD: number = 7 << 19;

/** Turns what a game reports into the lines of a capture, and can tell its whole state again. */
class CaptureLines {
  private readonly meshes: Map<MeshId, MeshState> = new Map();
  private events: string = "";
  private lists: number = 0;
  /** The last list of drawn meshes. Most frames have the same, which then needs no look-ups. */
  private listed: MeshState[] = [];
  private readonly lasting: Map<string, string> = new Map([["focus", "[0,0,0]"]]);
  private changes: string = "";
  private isFirst: boolean = true;
  mustRestate: boolean = false;

  report(op: MeshOp, id: MeshId, mesh?: MeshDescription): void {
    const state: MeshState = this.meshes.get(id) ?? {
      id,
      described: undefined,
      resident: undefined,
      isResident: false,
      isDrawn: false,
      requestSteps: 0,
      listedIn: 0,
    };
    const isNews: boolean = mesh !== undefined && !isSameMesh(mesh, state.described);
    if (mesh && isNews) {
      state.described = copyOfMesh(mesh);
    }
    this.addEvent(eventText(op, id, isNews ? mesh : undefined));
    if (op === "create" || op === "restore" || op === "show") {
      state.requestSteps = op === "show" && state.isResident ? state.requestSteps : 0;
      state.isResident = true;
      state.resident = state.described;
    }
    if (op === "show" || op === "hide") {
      state.isDrawn = op === "show";
    } else if (op === "cancel" || REQUEST_STEPS.indexOf(op) >= 0) {
      state.requestSteps = REQUEST_STEPS.indexOf(op) + 1;
    }
    if (op !== "release" && (state.isResident || state.requestSteps > 0)) {
      this.meshes.set(id, state);
    } else {
      state.isDrawn = false;
      this.meshes.delete(id);
    }
  }

  /** Shows what is new or changed since the last list, and releases what has left it. */
  reportDrawn(drawn: Iterable<DrawnMesh>): void {
    const meshes: readonly DrawnMesh[] = Array.isArray(drawn) ? drawn : Array.from(drawn);
    const before: readonly MeshState[] = this.listed;
    const isAsBefore = (mesh: DrawnMesh, index: number): boolean => isDrawnAs(before[index], mesh);
    if (meshes.length === before.length && meshes.every(isAsBefore)) {
      return;
    }
    const list: number = ++this.lists;
    this.listed = [];
    for (const mesh of meshes) {
      if (!isDrawnAs(this.meshes.get(mesh.id), mesh)) {
        this.report("show", mesh.id, mesh);
      }
      const state: MeshState = this.meshes.get(mesh.id) as MeshState;
      state.listedIn = list;
      this.listed.push(state);
    }
    for (const state of before) {
      if (state.listedIn < list && this.meshes.get(state.id) === state) {
        this.report("release", state.id);
      }
    }
  }

  reset(): void {
    this.meshes.clear();
    this.listed = [];
    this.addEvent('{"op":"reset"}');
  }

  /** Sets a field that keeps its value from frame to frame, or forgets it. */
  setLasting(name: string, json: string | undefined): void {
    if (json === undefined) {
      this.lasting.delete(name);
    } else if (this.lasting.get(name) !== json) {
      this.lasting.set(name, json);
      this.changes += `,"${name}":${json}`;
    }
  }

  /** The line of the frame so far. `fields` are its own, and at least one. */
  line(fields: string): string {
    let changes: string = this.changes;
    if (this.mustRestate || this.isFirst) {
      changes = "";
      this.lasting.forEach((json: string, name: string): void => {
        changes += `,"${name}":${json}`;
      });
    }
    const events: string = this.mustRestate ? this.wholeState() : this.events;
    return `{${fields}${changes}${events === "" ? "" : `,"events":[${events}]`}}\n`;
  }

  startNextFrame(): void {
    this.events = this.changes = "";
    this.mustRestate = this.isFirst = false;
  }

  private addEvent(json: string): void {
    this.events += this.events === "" ? json : `,${json}`;
    // A game that ends no frames must not fill its memory.
    if (this.events.length > MOST_HELD) {
      this.events = "";
      this.mustRestate = true;
    }
  }

  private wholeState(): string {
    const events: string[] = ['{"op":"reset"}'];
    this.meshes.forEach((state: MeshState, id: MeshId): void => {
      if (state.isResident) {
        events.push(eventText(state.isDrawn ? "show" : "create", id, state.resident));
      }
      REQUEST_STEPS.slice(0, state.requestSteps).forEach((op: MeshOp, step: number): void => {
        events.push(eventText(op, id, step === 0 ? state.described : undefined));
      });
    });
    return events.join(",");
  }
}

function eventText(op: MeshOp, id: MeshId, mesh: MeshDescription | undefined): string {
  const isUsable: boolean = mesh !== undefined && mesh.rect.every(Number.isFinite);
  const fields: object = mesh && isUsable ? copyOfMesh(mesh) : {};
  return JSON.stringify({ op, id: Number.isSafeInteger(id) ? id : String(id), ...fields });
}

/** A game may reuse its objects, and they may hold more than this. */
function copyOfMesh(mesh: MeshDescription): MeshDescription {
  return {
    rect: [mesh.rect[0], mesh.rect[1], mesh.rect[2], mesh.rect[3]],
    resolution: finite(mesh.resolution),
    skirt: finite(mesh.skirt),
    triangles: finite(mesh.triangles),
    level: finite(mesh.level),
    bytes: finite(mesh.bytes),
    underlay: mesh.underlay,
  };
}

function isDrawnAs(state: MeshState | undefined, mesh: DrawnMesh): boolean {
  return state?.id === mesh.id && state.isDrawn && isSameMesh(mesh, state.resident);
}

function isSameMesh(mesh: MeshDescription, copy: MeshDescription | undefined): boolean {
  return (
    copy !== undefined &&
    mesh.rect[0] === copy.rect[0] &&
    mesh.rect[1] === copy.rect[1] &&
    mesh.rect[2] === copy.rect[2] &&
    mesh.rect[3] === copy.rect[3] &&
    finite(mesh.resolution) === copy.resolution &&
    finite(mesh.skirt) === copy.skirt &&
    finite(mesh.triangles) === copy.triangles &&
    finite(mesh.level) === copy.level &&
    finite(mesh.bytes) === copy.bytes &&
    mesh.underlay === copy.underlay
  );
}

/** JSON has no word for the other numbers. */
function finite(value: number | undefined): number | undefined {
  return Number.isFinite(value) ? value : undefined;
}

function rounded(value: number, steps: number): number {
  return Math.round(value * steps) / steps;
}
