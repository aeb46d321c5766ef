// Draws one frame of the film.
/* global Stage, film, colour */
/* exported drawScene */
"use strict";

const TRAIL_SECONDS = 0.4;
/** A character that is fewer pixels tall gets only its bones. */
const DETAILED_PIXELS = 110;
const isMoved = film.parents.map((_, joint) => film.moved.includes(joint));

function drawTrails(stage, frame, row) {
  const length = Math.round(TRAIL_SECONDS / film.interval);
  for (let age = 0; age < Math.min(length, frame); age++) {
    const at = frame - age;
    if (film.isReset(at, row) || !film.isAlive(at - 1, row)) break;
    const pairs = film.tips.map((tip) => [film.joint(at, row, tip), film.joint(at - 1, row, tip)]);
    stage.lines(pairs, "blue", 1.5, 0.9 * (1 - age / length));
  }
}

function drawPlane(stage, from, to) {
  const normal = to.map((it, axis) => it - from[axis]);
  const cross = (a, b) => [0, 1, 2].map((it) => a[(it + 1) % 3] * b[(it + 2) % 3] - a[(it + 2) % 3] * b[(it + 1) % 3]);
  const sized = (vector) => vector.map((it) => (it / Math.hypot(...vector)) * film.size * 0.4);
  const u = sized(cross(normal, Math.abs(normal[0]) < Math.abs(normal[1]) ? [1, 0, 0] : [0, 1, 0]));
  const v = sized(cross(normal, u));
  const corners = [[1, 1], [1, -1], [-1, -1], [-1, 1]].map(([a, b]) => from.map((it, axis) => it + a * u[axis] + b * v[axis]));
  stage.lines([...corners.map((it, at) => [it, corners[(at + 1) % 4]]), [from, to]], "blue", 1.5, 0.6);
}

function drawCollider(stage, { shape, from, to, radius }) {
  if (shape === "plane") return drawPlane(stage, from, to);
  const [a, b] = [stage.project(from), stage.project(to)];
  if (!a || !b) return;
  const { pen } = stage;
  const side = Math.atan2(b[1] - a[1], b[0] - a[0]) + Math.PI / 2;
  pen.beginPath();
  pen.arc(a[0], a[1], radius * a[2], side, side + Math.PI);
  pen.arc(b[0], b[1], radius * b[2], side + Math.PI, side);
  pen.closePath();
  Object.assign(pen, { fillStyle: colour("blue"), globalAlpha: 0.15 }).fill();
  Object.assign(pen, { strokeStyle: colour("blue"), lineWidth: 1, globalAlpha: 1 }).stroke();
}

function drawCharacter(stage, frame, row, pixels, isChosen, shows) {
  const pose = film.pose(frame, row);
  const width = Math.min(3, Math.max(0.8, pixels / 130));
  const alpha = isChosen ? 1 : Math.min(0.6, 0.2 + pixels / 500);
  if (isChosen || pixels > DETAILED_PIXELS) {
    if (shows.colliders) film.collidersOf(frame, row).forEach((it) => drawCollider(stage, it));
    if (shows.trails && isChosen) drawTrails(stage, frame, row);
    if (shows.ghost) {
      const source = film.sourcePose(frame, row, pose);
      stage.lines(Stage.bones(source, film.parents, (it) => isMoved[it]), "ghost", width, alpha);
    }
  }
  stage.lines(Stage.bones(pose, film.parents, (it) => !isMoved[it]), "ink", width, alpha);
  stage.lines(Stage.bones(pose, film.parents, (it) => isMoved[it]), "orange", width, alpha);
  if (isChosen) stage.dots(film.tips.map((tip) => pose[tip]), "orange", width + 1);
}

/** Returns where each character that is in view stands on the canvas. */
function drawScene(stage, frame, chosen, shows) {
  stage.begin();
  const seen = film.names.flatMap((_, row) => {
    const [x, y, z] = film.root(frame, row);
    const at = film.isAlive(frame, row) && stage.project([x, y + film.middle, z]);
    const pixels = at ? at[2] * film.size : 0;
    const isInView = at && Math.abs(at[0] - stage.width / 2) < stage.width / 2 + 2 * pixels;
    return isInView ? [{ row, x: at[0], y: at[1], pixels }] : [];
  });
  // From far to near, and the chosen one over all.
  seen.sort((a, b) => (a.row === chosen) - (b.row === chosen) || a.pixels - b.pixels);
  for (const { row, pixels } of seen) drawCharacter(stage, frame, row, pixels, row === chosen, shows);
  return seen;
}
