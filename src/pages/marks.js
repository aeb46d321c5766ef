// A mark and a few words for each kind of signal, fault and action.
/* global colour, formatNumber */
/* exported drawMark, groupOf, describeSignal, describeStretch, RESET */
"use strict";

const RESET = "Reset";
/** Outlines around the origin, ten pixels across. Shapes tell kinds apart, so that colour need not. */
const SHAPES = {
  "Motion.JumpStart": "M0-5l5 10h-10z",
  "Motion.VerticalImpact": "M0 5l5-10h-10z",
  "Motion.Falling": "M-1-5h2v5h4l-5 5l-5-5h4z",
  "Motion.SpeedDrop": "M-5 0l10-5v10z",
  "Motion.SpeedBurst": "M5 0l-10-5v10z",
  "Motion.DirectionChange": "M0-5l5 5l-5 5l-5-5z",
  "Motion.Acceleration": "M-5-5l5 5l-5 5zM0-5l5 5l-5 5z",
  "Motion.Region.Speed": "M-4-4h8v8h-8z",
  "Motion.Region.TipSpeed": "M-5-1.5h3.5v-3.5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5z",
  "Motion.Region.AngularSpeed": "M-5 2a5 5 0 0 1 10 0z",
  "Motion.Region.Acceleration": "M-4-5h8l-8 10h8z",
  "Motion.Region.AngularAcceleration": "M-5-2a5 5 0 0 0 10 0z",
  "Motion.Region.DirectionChange": "M-5-4l10 8v-8l-10 8z",
  Footstep: "M-2.5 0a2.5 4.5 0 0 0 5 0a2.5 4.5 0 0 0-5 0",
  [RESET]: "M-1-6h2v12h-2z",
};
const otherKinds = [];

/** All feet's steps are one kind. */
function groupOf(kind) {
  return kind.startsWith("Footstep.") ? "Footstep" : kind;
}

/** A kind that a config has named gets a star, with one more point than the last. */
function shapeOf(kind) {
  if (Object.hasOwn(SHAPES, kind)) return SHAPES[kind];
  if (!otherKinds.includes(kind)) otherKinds.push(kind);
  const corners = 2 * (3 + (otherKinds.indexOf(kind) % 6));
  const corner = (_, at) => {
    const [angle, reach] = [(2 * Math.PI * at) / corners, at % 2 ? 2 : 6];
    return `${reach * Math.sin(angle)} ${-reach * Math.cos(angle)}`;
  };
  return `M${Array.from({ length: corners }, corner).join("L")}z`;
}

function drawMark(pen, kind, x, y) {
  pen.translate(x, y);
  pen.fillStyle = colour(kind === RESET ? "orange" : "blue");
  pen.fill(new Path2D(shapeOf(groupOf(kind))));
  pen.translate(-x, -y);
}

function describeSignal(film, { kind, region, magnitude }) {
  return [kind, film.regions[region], magnitude?.toFixed(2)].filter(Boolean).join(" ");
}

function describeStretch({ kind, joint, magnitude }) {
  return `${kind} ${joint} ${formatNumber(magnitude)}`;
}
