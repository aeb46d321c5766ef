// Lines in 3D on a canvas, seen by a camera that orbits.
/* global colour, surface, clamp */
/* exported Stage */
"use strict";

const FOCAL_LENGTH = 1.6;
const GRID_LINES = 14;
/** Two fingers pan once their middle has moved this many pixels, so that a pinch alone does not. */
const PAN_PIXELS = 24;

class Stage {
  /** The angles that it opens with, in radians. */
  static YAW = 0.9;
  static PITCH = 0.22;

  /** `redraw` is called when the user has moved the camera. */
  constructor(canvas, distance, redraw) {
    Object.assign(this, { canvas, redraw, yaw: Stage.YAW, pitch: Stage.PITCH, target: [0, 0, 0] });
    this.setHome(distance, 1);
    this.pointers = new Map();
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.pointers.set(event.pointerId, event);
      this.slid = [0, 0];
      this.isPanning = false;
    });
    canvas.addEventListener("pointermove", (event) => this.drag(event));
    for (const end of ["pointerup", "pointercancel"]) {
      canvas.addEventListener(end, (event) => this.pointers.delete(event.pointerId));
    }
  }

  /** Sets the distance that zooming is limited around, and stands at `zoom` times that. */
  setHome(distance, zoom) {
    this.distance = distance * zoom;
    this.reach = [distance / 50, distance * 200];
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
      this.slid = [this.slid[0] + across / 2, this.slid[1] + down / 2];
      this.isPanning ||= Math.hypot(...this.slid) > PAN_PIXELS;
      this.zoom(gap(before) / gap(event));
      if (this.isPanning) this.pan?.(across / 2, down / 2);
    } else if (event.shiftKey && this.pan) {
      this.pan(across, down);
    } else {
      this.orbit(-across * 0.008, down * 0.006);
    }
  }

  static focalFor(width, height) {
    return FOCAL_LENGTH * Math.min(height, width * 1.2);
  }

  static turnOf(yaw, pitch) {
    return [yaw, pitch].flatMap((angle) => [Math.sin(angle), Math.cos(angle)]);
  }

  /** An offset from the target, along the camera's right, its up and the way toward it. */
  static turned([sinYaw, cosYaw, sinPitch, cosPitch], x, y, z) {
    const near = x * sinYaw + z * cosYaw;
    return [x * cosYaw - z * sinYaw, y * cosPitch - near * sinPitch, near * cosPitch + y * sinPitch];
  }

  /** Clears the canvas. */
  begin(hasGrid = true) {
    Object.assign(this, surface(this.canvas));
    this.focal = Stage.focalFor(this.width, this.height);
    this.turn = Stage.turnOf(this.yaw, this.pitch);
    this.cell = null;
    if (hasGrid) this.drawGrid();
  }

  /** Right, up and depth, from the camera. */
  toView([x, y, z]) {
    const [right, up, toward] = Stage.turned(this.turn, x - this.target[0], y - this.target[1], z - this.target[2]);
    return [right, up, this.distance - toward];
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

  /** A level disc of a `radius` in metres. */
  disc(centre, radius, ink, alpha) {
    const at = this.project(centre);
    if (!at) return;
    const { pen } = this;
    const flatness = Math.abs(Math.sin(this.pitch + Math.atan((at[1] - this.height / 2) / this.focal)));
    pen.beginPath();
    pen.ellipse(at[0], at[1], radius * at[2], radius * at[2] * Math.max(flatness, 0.1), 0, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colour(ink), globalAlpha: alpha }).fill();
    pen.globalAlpha = 1;
  }

  arrow(from, to, label, ink, alpha) {
    const [a, b] = [this.project(from), this.project(to)];
    if (!a || !b) return;
    const { pen } = this;
    const angle = Math.atan2(b[1] - a[1], b[0] - a[0]);
    this.lines([[from, to]], ink, 2.5, alpha);
    pen.beginPath();
    for (const [turn, length] of [[0, 6], [2.5, 9], [-2.5, 9]]) {
      pen.lineTo(b[0] + length * Math.cos(angle + turn), b[1] + length * Math.sin(angle + turn));
    }
    Object.assign(pen, { fillStyle: colour(ink), globalAlpha: alpha }).fill();
    this.write(label, b[0] + 10, b[1], ink);
    pen.globalAlpha = 1;
  }

  /** Rings a point, and names it on a `line` of its own, so that two labels at one joint stay apart. */
  ring(point, label, line, ink) {
    const at = this.project(point);
    if (!at) return;
    const { pen } = this;
    pen.beginPath();
    pen.arc(at[0], at[1], 13, 0, 2 * Math.PI);
    Object.assign(pen, { strokeStyle: colour(ink), lineWidth: 2.5 }).stroke();
    this.write(label, at[0] + 18, at[1] + 4 - 13 * line, ink);
  }

  /** Writes with a rim of paper, to be read over anything, and within the canvas. */
  write(text, x, y, ink) {
    const { pen } = this;
    const left = Math.max(2, Math.min(x, this.width - pen.measureText(text).width - 2));
    Object.assign(pen, { strokeStyle: colour("paper"), lineWidth: 3 }).strokeText(text, left, y);
    Object.assign(pen, { fillStyle: colour(ink) }).fillText(text, left, y);
  }

  /** How far a place on the canvas is from the line between two points. */
  pixelsFrom([x, y], pair) {
    const [a, b] = pair.map((point) => this.project(point));
    if (!a || !b) return Infinity;
    const [across, down] = [b[0] - a[0], b[1] - a[1]];
    const share = clamp(((x - a[0]) * across + (y - a[1]) * down) / (across ** 2 + down ** 2) || 0, 0, 1);
    return Math.hypot(a[0] + share * across - x, a[1] + share * down - y);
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
