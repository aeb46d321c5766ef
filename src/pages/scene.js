// Draws one frame of a film, and tells who is at a place in it.
/* global Stage, colour, clamp */
/* exported Scene, LINGER */
"use strict";

const TRAIL_SECONDS = 0.4;
const PRINT_SECONDS = 2;
/** A signal is shown for this many seconds. */
const LINGER = 0.5;
/** A character that is fewer pixels tall gets only its bones. */
const DETAILED_PIXELS = 110;
/** A click counts within this many pixels of a body, whose limbs are this share of its size thick. */
const CLICK_PIXELS = 12;
const THICKNESS = 0.05;

class Scene {
  /** `solids` is `null` without WebGL2. */
  constructor(stage, solids, film, camera) {
    Object.assign(this, { stage, solids, film, camera, frame: 0, seen: [], isSkinned: false });
  }

  /** `chosen` is the followed character's row, or `null`. `shows` says which layers are on. */
  draw(frame, chosen, shows) {
    const { stage, film } = this;
    const solids = this.solids?.isLost === false ? this.solids : null;
    const hasGround = solids?.groundCorners > 0;
    Object.assign(this, { frame, isSkinned: Boolean(solids) && shows.mesh });
    stage.begin(!hasGround);
    this.seen = this.inView();
    solids?.begin(stage);
    if (hasGround) solids.drawGround(stage, this.camera);
    for (const { row, pixels } of this.seen) if (shows.signals && pixels > DETAILED_PIXELS / 2) this.drawPrints(row);
    const isThere = chosen !== null && film.isAlive(frame, chosen);
    if (isThere && film.rows > 1) stage.disc(film.root(frame, chosen), 0.25 * this.camera.size, "blue", 0.25);
    if (this.isSkinned) solids.drawCharacters(stage, film, frame, this.seen.map(({ row }) => row));

    // From far to near, and the chosen one over all.
    const order = this.seen.toSorted((a, b) => (a.row === chosen) - (b.row === chosen) || a.pixels - b.pixels);
    for (const { row, pixels } of order) this.drawLines(row, pixels, row === chosen, shows);
    if (isThere && shows.signals) this.drawRemarks(chosen);
  }

  /** Each row that may be in view, and how many pixels tall it is. */
  inView() {
    const { stage, film, frame, camera } = this;
    return [...Array(film.rows).keys()].flatMap((row) => {
      const root = film.root(frame, row);
      const [right, , depth] = stage.toView(camera.middle.map((offset, axis) => root[axis] + offset));
      const reach = 2 * camera.size;
      const isInView = Math.abs(right) < reach + ((depth + reach) * stage.width) / 2 / stage.focal;
      const pixels = (camera.size * stage.focal) / Math.max(depth, stage.distance / 20);
      return film.isAlive(frame, row) && depth > -reach && isInView ? [{ row, pixels }] : [];
    });
  }

  drawLines(row, pixels, isChosen, shows) {
    const { stage, film, frame } = this;
    const hasBones = shows.bones || !this.isSkinned;
    if (!hasBones && !isChosen) return;
    const pose = film.pose(frame, row);
    const width = clamp(pixels / 130, 0.8, 3);
    const alpha = isChosen ? 1 : Math.min(0.6, 0.2 + pixels / 500);
    const isMoved = (joint) => film.isMoved[joint];
    if (isChosen || (pixels > DETAILED_PIXELS && !this.isSkinned)) {
      if (shows.colliders) film.collidersOf(frame, row).forEach((it) => this.drawCollider(it));
      if (shows.trails && isChosen) this.drawTrails(row);
      if (shows.ghost) stage.lines(Stage.bones(film.sourcePose(frame, row, pose), film.parents, isMoved), "ghost", width, alpha);
    }
    if (!hasBones) return;
    stage.lines(Stage.bones(pose, film.parents, (joint) => !isMoved(joint)), "ink", width, alpha);
    stage.lines(Stage.bones(pose, film.parents, isMoved), "orange", width, alpha);
    stage.dots(film.loose.map((joint) => pose[joint]), "ink", width + 1);
    if (isChosen) stage.dots(film.tips.map((tip) => pose[tip]), "orange", width + 1);
  }

  drawTrails(row) {
    const { film, frame } = this;
    const length = Math.round(TRAIL_SECONDS / film.interval);
    for (let age = 0; age < Math.min(length, frame); age++) {
      const at = frame - age;
      if (film.isReset(at, row) || !film.isAlive(at - 1, row)) break;
      const pairs = film.tips.map((tip) => [film.joint(at, row, tip), film.joint(at - 1, row, tip)]);
      this.stage.lines(pairs, "blue", 1.5, 0.9 * (1 - age / length));
    }
  }

  /** A row's signals of the last so many seconds, each with its age as a share of those. */
  recent(row, seconds) {
    const aged = (signal) => ({ ...signal, age: ((this.frame - signal.frame) * this.film.interval) / seconds });
    const first = this.frame - seconds / this.film.interval;
    return this.film.signals[row].filter(({ frame }) => frame > first && frame <= this.frame).map(aged);
  }

  /** A print stays where its foot came down, so a foot that slides leaves it. */
  drawPrints(row) {
    const { film } = this;
    for (const signal of this.recent(row, PRINT_SECONDS)) {
      const foot = film.footOf(signal);
      if (foot < 0) continue;
      const ankle = film.joint(signal.frame, row, foot);
      const toe = film.parents[foot + 1] === foot ? film.joint(signal.frame, row, foot + 1) : ankle;
      const print = [(ankle[0] + toe[0]) / 2, Math.min(ankle[1], toe[1]), (ankle[2] + toe[2]) / 2];
      this.stage.disc(print, 0.045 * this.camera.size, "blue", 0.55 * (1 - signal.age));
    }
  }

  /** Signals' directions as arrows, and a ring on the joint of each fault and main action. */
  drawRemarks(row) {
    const { stage, film, frame, camera } = this;
    const middle = film.root(frame, row).map((it, axis) => it + (axis === 1 ? camera.middle[1] : 0));
    const placeOf = (name) => (film.joints.includes(name) ? film.joint(frame, row, film.joints.indexOf(name)) : middle);
    for (const signal of this.recent(row, LINGER)) {
      const { kind, region, magnitude, direction, age } = signal;
      if (film.footOf(signal) >= 0 || !direction.some(Boolean)) continue;
      const from = placeOf(film.regions[region]);
      const to = direction.map((it, axis) => from[axis] + it * camera.size * (0.15 + 0.25 * magnitude));
      stage.arrow(from, to, kind.split(".").at(-1), "blue", 1 - age);
    }
    const time = film.timeOf(frame);
    // A fault of one frame may lie between two of the film's.
    const isNow = ({ from, to }) => time > from - 1e-4 && time < to + film.interval;
    let line = 0;
    for (const [stretches, ink] of [[film.remarks?.faults, "orange"], [film.remarks?.actions, "blue"]]) {
      for (const { kind, joint } of stretches?.filter(isNow) ?? []) stage.ring(placeOf(joint), `${kind} ${joint}`, line++, ink);
    }
  }

  drawPlane(from, to) {
    const normal = to.map((it, axis) => it - from[axis]);
    const cross = (a, b) => [0, 1, 2].map((it) => a[(it + 1) % 3] * b[(it + 2) % 3] - a[(it + 2) % 3] * b[(it + 1) % 3]);
    const sized = (vector) => vector.map((it) => (it / Math.hypot(...vector)) * this.camera.size * 0.4);
    const u = sized(cross(normal, Math.abs(normal[0]) < Math.abs(normal[1]) ? [1, 0, 0] : [0, 1, 0]));
    const v = sized(cross(normal, u));
    const corners = [[1, 1], [1, -1], [-1, -1], [-1, 1]].map(([a, b]) => from.map((it, axis) => it + a * u[axis] + b * v[axis]));
    this.stage.lines([...corners.map((it, at) => [it, corners[(at + 1) % 4]]), [from, to]], "blue", 1.5, 0.6);
  }

  drawCollider({ shape, from, to, radius }) {
    if (shape === "plane") return this.drawPlane(from, to);
    const [a, b] = [this.stage.project(from), this.stage.project(to)];
    if (!a || !b) return;
    const { pen } = this.stage;
    const side = Math.atan2(b[1] - a[1], b[0] - a[0]) + Math.PI / 2;
    pen.beginPath();
    pen.arc(a[0], a[1], radius * a[2], side, side + Math.PI);
    pen.arc(b[0], b[1], radius * b[2], side + Math.PI, side);
    pen.closePath();
    Object.assign(pen, { fillStyle: colour("blue"), globalAlpha: 0.15 }).fill();
    Object.assign(pen, { strokeStyle: colour("blue"), lineWidth: 1, globalAlpha: 1 }).stroke();
  }

  /** The row whose skin is at a place on the canvas, or else whose bones are nearest to it. */
  rowAt(place) {
    const { stage, film, frame, seen } = this;
    const skinned = this.isSkinned ? this.solids.pick(stage, film, frame, seen.map(({ row }) => row), place) : undefined;
    if (skinned !== undefined) return skinned;
    const gaps = seen.map(({ row, pixels }) => {
      const pose = film.pose(frame, row);
      const pairs = [...Stage.bones(pose, film.parents), ...film.loose.map((joint) => [pose[joint], pose[joint]])];
      const gap = pairs.reduce((least, pair) => Math.min(least, stage.pixelsFrom(place, pair)), Infinity);
      return { row, pixels, gap: Math.max(0, gap - THICKNESS * pixels) };
    });
    return gaps.filter(({ gap }) => gap < CLICK_PIXELS).sort((a, b) => a.gap - b.gap || b.pixels - a.pixels)[0]?.row;
  }
}
