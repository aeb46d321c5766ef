// Lines in 3D on a canvas, seen by a camera that orbits.
/* global colour, surface, clamp */
/* exported Stage */
"use strict";

const FOCAL_LENGTH = 1.6;
const GRID_LINES = 14;

class Stage {
  /** `redraw` is called when the user has moved the camera. */
  constructor(canvas, distance, redraw) {
    Object.assign(this, { canvas, distance, redraw, yaw: 0.9, pitch: 0.22, target: [0, 0, 0] });
    this.reach = [distance / 50, distance * 200];
    this.pointers = new Map();
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, event);
    });
    canvas.addEventListener("pointermove", (event) => this.drag(event));
    for (const end of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(end, (event) => this.pointers.delete(event.pointerId));
    }
  }

  orbit(yaw, pitch) {
    this.yaw += yaw;
    this.pitch = clamp(this.pitch + pitch, -0.3, 1.55);
    this.redraw();
  }

  zoom(factor) {
    this.distance = clamp(this.distance * factor, ...this.reach);
    this.redraw();
  }

  drag(event) {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    const other = [...this.pointers.values()].find((it) => it !== before);
    const [across, down] = [event.clientX - before.clientX, event.clientY - before.clientY];
    this.pointers.set(event.pointerId, event);
    if (other) {
      const gap = (it) => Math.hypot(it.clientX - other.clientX, it.clientY - other.clientY) + 1;
      this.zoom(gap(before) / gap(event));
    } else if (event.shiftKey && this.pan) {
      this.pan(across, down);
    } else {
      this.orbit(-across * 0.008, down * 0.006);
    }
  }

  /** Clears the canvas and draws the ground. */
  begin() {
    Object.assign(this, surface(this.canvas));
    this.focal = FOCAL_LENGTH * Math.min(this.height, this.width * 1.2);
    this.turn = [this.yaw, this.pitch].flatMap((angle) => [Math.sin(angle), Math.cos(angle)]);
    this.drawGrid();
  }

  /** Right, up and depth, from the camera. */
  toView([x, y, z]) {
    const [sinYaw, cosYaw, sinPitch, cosPitch] = this.turn;
    const [dx, dy, dz] = [x - this.target[0], y - this.target[1], z - this.target[2]];
    const near = dx * sinYaw + dz * cosYaw;
    const depth = this.distance - near * cosPitch - dy * sinPitch;
    return [dx * cosYaw - dz * sinYaw, dy * cosPitch - near * sinPitch, depth];
  }

  toScreen([right, up, depth]) {
    const scale = this.focal / depth;
    return [this.width / 2 + right * scale, this.height / 2 - up * scale, scale];
  }

  /** A point's place and its pixels per metre, unless it is behind the camera. */
  project(point) {
    const view = this.toView(point);
    return view[2] > this.distance / 20 ? this.toScreen(view) : null;
  }

  /** Strokes pairs of points, cutting off what is behind the camera. */
  lines(pairs, ink, width, alpha = 1) {
    const { pen } = this;
    const near = this.distance / 20;
    pen.beginPath();
    for (const pair of pairs) {
      const [a, b] = pair.map((point) => this.toView(point)).sort((p, q) => q[2] - p[2]);
      if (a[2] <= near) continue;
      const share = b[2] < near ? (a[2] - near) / (a[2] - b[2]) : 1;
      const from = this.toScreen(a);
      const to = this.toScreen(a.map((value, axis) => value + (b[axis] - value) * share));
      pen.moveTo(from[0], from[1]);
      pen.lineTo(to[0], to[1]);
    }
    Object.assign(pen, { strokeStyle: colour(ink), lineWidth: width, globalAlpha: alpha }).stroke();
    pen.globalAlpha = 1;
  }

  dots(points, ink, radius) {
    this.pen.fillStyle = colour(ink);
    for (const at of points.map((point) => this.project(point)).filter(Boolean)) {
      this.pen.beginPath();
      this.pen.arc(at[0], at[1], radius, 0, 2 * Math.PI);
      this.pen.fill();
    }
  }

  /** The bones that end in the joints that `isWanted`. */
  static bones(points, parents, isWanted = () => true) {
    return points.flatMap((point, joint) =>
      parents[joint] !== null && isWanted(joint) ? [[points[parents[joint]], point]] : [],
    );
  }

  /** It is fixed to the world, so that a planted foot is seen to stay put. */
  drawGrid() {
    const rough = this.distance / 7;
    const decade = 10 ** Math.floor(Math.log10(rough));
    this.cell = decade * (rough >= 5 * decade ? 5 : rough >= 2 * decade ? 2 : 1);
    const [x, , z] = this.target.map((value) => Math.round(value / this.cell) * this.cell);
    for (const lines of [GRID_LINES, GRID_LINES / 2]) {
      const far = lines * this.cell;
      const offsets = Array.from({ length: 2 * lines + 1 }, (_, at) => (at - lines) * this.cell);
      const pairs = offsets.flatMap((by) => [
        [[x + by, 0, z - far], [x + by, 0, z + far]],
        [[x - far, 0, z + by], [x + far, 0, z + by]],
      ]);
      this.lines(pairs, "line", 1, 0.55);
    }
  }
}
