// Keeps the followed character in frame, at any size of window.
/* global DATA, Stage, VERTEX_BYTES, decode, writeMatrix */
/* exported Camera */
"use strict";

/** The share of the canvas that a character may fill. */
const FILLED = 0.9;
/** The skin is measured in about this many of a film's frames. */
const SKIN_FRAMES = 60;
/** A crowd is seen from this many times further, to show who is around. */
const CROWD_DISTANCE = 1.4;

/** For each of the skin's binds, the vertices that reach furthest along each axis of those that it moves most. */
const OUTERMOST = (() => {
  const { buffer } = decode(DATA.skin.vertices, Uint8Array);
  const extremes = DATA.skin.joints.map(() => []);
  for (let at = 0; at < buffer.byteLength; at += VERTEX_BYTES) {
    const place = new Float32Array(buffer, at, 3);
    const weights = new Uint16Array(buffer, at + 36, 4);
    const own = extremes[new Uint16Array(buffer, at + 28, 4)[weights.indexOf(Math.max(...weights))]];
    for (let side = 0; side < 6; side++) {
      const reach = (point) => point[side % 3] * (side < 3 ? 1 : -1);
      if (!own[side] || reach(place) > reach(own[side])) own[side] = place;
    }
  }
  return extremes;
})();

/** Calls `visit` with the outermost points of a row's skin, from its root, in some of its frames. */
function forEachSkinOffset(film, row, visit) {
  const matrices = decode(DATA.skin.matrices, Float32Array);
  const rows = new Float32Array(12);
  for (let frame = 0; frame < film.frames; frame += Math.ceil(film.frames / SKIN_FRAMES)) {
    if (!film.isAlive(frame, row)) continue;
    DATA.skin.joints.forEach((joint, bind) => {
      // What no joint moves may be scenery of any size.
      if (joint === null) return;
      writeMatrix(film.transform(frame, row, joint), matrices.subarray(12 * bind), film.root(frame, row), rows, 0);
      for (const [x, y, z] of OUTERMOST[bind]) {
        visit(...[0, 4, 8].map((at) => rows[at] * x + rows[at + 1] * y + rows[at + 2] * z + rows[at + 3]));
      }
    });
  }
}

class Camera {
  /** It is fitted to the character in `row`, over all of the film. */
  constructor(stage, film, row) {
    const [low, high] = [[0, 0, 0], [0, 0, 0]];
    Object.assign(this, { stage, film, row, fitted: null });
    this.forEachOffset((...offset) => {
      for (const axis of [0, 1, 2]) {
        low[axis] = Math.min(low[axis], offset[axis]);
        high[axis] = Math.max(high[axis], offset[axis]);
      }
    });
    const extent = Math.max(...[0.7, 1, 0.7].map((share, axis) => share * (high[axis] - low[axis])));
    /** The figure's metres from end to end, and the place of its middle from its root. */
    this.size = extent > 1e-6 ? extent : 1;
    this.middle = low.map((least, axis) => (film.rows > 1 && axis !== 1 ? 0 : (least + high[axis]) / 2));
  }

  forEachOffset(visit) {
    this.film.forEachOffset(this.row, visit);
    forEachSkinOffset(this.film, this.row, visit);
  }

  /** Moves back until all of the character is in frame from the opening angles, keeping how far the user has zoomed. */
  fit() {
    const { stage, film, middle } = this;
    const { clientWidth: width, clientHeight: height } = stage.canvas;
    if (width === 0 || height === 0) return;
    const focal = Stage.focalFor(width, height);
    const turn = Stage.turnOf(Stage.YAW, Stage.PITCH);
    let distance = this.size;
    this.forEachOffset((x, y, z) => {
      const [right, up, toward] = Stage.turned(turn, x - middle[0], y - middle[1], z - middle[2]);
      const slope = Math.max(Math.abs(right) / width, Math.abs(up) / height);
      distance = Math.max(distance, toward + (2 * slope * focal) / FILLED);
    });
    distance *= film.rows > 1 ? CROWD_DISTANCE : 1;
    stage.setHome(distance, this.fitted ? stage.distance / this.fitted : 1);
    this.fitted = distance;
  }

  follow(frame, row) {
    const root = this.film.root(frame, row);
    this.stage.target = this.middle.map((offset, axis) => root[axis] + offset);
  }

  /** Slides the target over the ground, by a drag of so many pixels. */
  pan(across, down) {
    const { stage } = this;
    const [sin, cos] = stage.turn;
    const metres = stage.distance / stage.focal;
    stage.target[0] -= (across * cos + 2 * down * sin) * metres;
    stage.target[2] -= (2 * down * cos - across * sin) * metres;
  }
}
