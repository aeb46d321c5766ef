// The recorded frames, unpacked. Every array runs frame after frame, and row after row in each.
/* global DATA, decode, unpack */
/* exported film */
"use strict";

const film = {
  ...DATA,
  roots: decode(DATA.roots, Float32Array),
  flags: decode(DATA.flags, Uint8Array),
  energies: decode(DATA.energies, Uint8Array),
  stages: decode(DATA.stages, Uint8Array),
  solved: unpack(DATA.solved),
  source: unpack(DATA.source),
  solids: unpack(DATA.solids),

  slot(frame, row) {
    return frame * this.names.length + row;
  },

  timeOf(frame) {
    return this.start + frame * this.interval;
  },

  isAlive(frame, row) {
    return (this.flags[this.slot(frame, row)] & 1) !== 0;
  },

  /** Whether it was teleported or its history was reset. */
  isReset(frame, row) {
    return (this.flags[this.slot(frame, row)] & 0b1010) !== 0;
  },

  root(frame, row) {
    return this.roots.subarray(3 * this.slot(frame, row), 3 * this.slot(frame, row) + 3);
  },

  /** One of the `count` points that a packed array has for each slot, in the world. */
  point({ values, scale }, count, frame, row, index) {
    const [slot, { roots }] = [this.slot(frame, row), this];
    const at = 3 * (slot * count + index);
    return [0, 1, 2].map((axis) => roots[3 * slot + axis] + values[at + axis] * scale);
  },

  joint(frame, row, joint) {
    return this.point(this.solved, this.parents.length, frame, row, joint);
  },

  pose(frame, row) {
    return this.parents.map((_, joint) => this.joint(frame, row, joint));
  },

  /** Only the joints that modules move are stored twice. */
  sourcePose(frame, row, pose) {
    const source = [...pose];
    this.moved.forEach((joint, index) => {
      source[joint] = this.point(this.source, this.moved.length, frame, row, index);
    });
    return source;
  },

  /** Each has two ends, or for a plane a point and one over it. A third point is on its rim. */
  collidersOf(frame, row) {
    return this.colliders.map((shape, index) => {
      const [from, to, rim] = [0, 1, 2].map((part) =>
        this.point(this.solids, 3 * this.colliders.length, frame, row, 3 * index + part),
      );
      return { shape, from, to, radius: Math.hypot(...rim.map((it, axis) => it - from[axis])) };
    });
  },
};
