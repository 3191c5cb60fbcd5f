/** A point in metres, with Y up. A three.js `Vector3` is one. */
export interface RoutePoint {
  x: number;
  y: number;
  z: number;
}

/** Records the player's route as CSV, for `lodscope simulate --route`. */
export class RouteRecorder {
  private readonly rows: string[] = [];
  private startSeconds = 0;
  private hasEye = false;
  private isLoading = false;

  /**
   * Call once a frame. `focus` is the point that the camera looks at. Pass `eye`, the camera's
   * position, in every frame or in none; without it lodscope uses the scene's follow camera.
   */
  record(timeSeconds: number, focus: RoutePoint, eye?: RoutePoint): void {
    if (this.rows.length === 0) {
      this.startSeconds = timeSeconds;
      this.hasEye = eye !== undefined;
    } else if (this.hasEye !== (eye !== undefined)) {
      throw new Error("RouteRecorder: pass `eye` in every frame or in none");
    }
    const cells: string[] = [(timeSeconds - this.startSeconds).toFixed(6)];
    for (const point of eye ? [focus, eye] : [focus]) {
      cells.push(point.x.toFixed(3), point.y.toFixed(3), point.z.toFixed(3));
    }
    cells.push(this.isLoading ? "1" : "0");
    this.rows.push(cells.join(",") + "\n");
    this.isLoading = false;
  }

  /** Call where a loading screen starts, so that lodscope lets the terrain catch up there. */
  markLoading(): void {
    this.isLoading = true;
  }

  /** Everything recorded so far. */
  toCsv(): string {
    return `time,x,y,z,${this.hasEye ? "eye_x,eye_y,eye_z," : ""}loading\n${this.rows.join("")}`;
  }
}
