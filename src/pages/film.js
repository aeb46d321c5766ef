// The recorded frames, unpacked. Every array runs frame after frame, and row after row in each.
/* global decode, unpack, clamp */
/* exported Film */
"use strict";

const FOOTSTEP = "Footstep.";

/** The quaternion in 32 bits: the place of its largest part in the lowest two, and then the others in ten each. */
function unpackRotation(bits) {
  const others = [2, 12, 22].map((shift) => (((bits >>> shift) & 1023) - 511) / (511 * Math.SQRT2));
  const [a, b, c] = others;
  others.splice(bits & 3, 0, Math.sqrt(Math.max(0, 1 - a * a - b * b - c * c)));
  return others;
}

class Film {
  constructor(data) {
    Object.assign(this, data, {
      roots: decode(data.roots, Float32Array),
      turns: decode(data.turns, Uint32Array),
      rotations: decode(data.rotations, Uint32Array),
      scales: decode(data.scales, Int16Array),
      flags: decode(data.flags, Uint8Array),
      energies: decode(data.energies, Uint8Array),
      stages: decode(data.stages, Uint8Array),
      solved: unpack(data.solved),
      source: unpack(data.source),
      solids: unpack(data.solids),
    });
    const moved = new Set(this.moved);
    const held = new Set(this.parents);
    this.isMoved = this.parents.map((_, joint) => moved.has(joint));
    /** The joints that no bone starts or ends at. */
    this.loose = [...this.parents.keys()].filter((joint) => this.parents[joint] === null && !held.has(joint));
    this.signals = this.events.map((events) => events.map((event) => this.signalOf(event)));
    const hasFootsteps = this.signals.some((signals) => signals.some(({ kind }) => kind.startsWith(FOOTSTEP)));
    for (const [time, foot] of hasFootsteps ? [] : (this.remarks?.footsteps ?? [])) {
      const frame = Math.round((time - this.start) / this.interval);
      const step = { frame, kind: FOOTSTEP + foot, region: -1, magnitude: null, direction: [0, 0, 0] };
      if (frame >= 0 && frame < this.frames) this.signals[0].push(step);
    }
  }

  signalOf([frame, kind, region, magnitude, direction]) {
    return { frame: Math.min(frame, this.frames - 1), kind: this.kinds[kind], region, magnitude, direction };
  }

  /** The joint of a footstep's foot, or −1 for any other signal. */
  footOf({ kind }) {
    return kind.startsWith(FOOTSTEP) ? this.joints.indexOf(kind.slice(FOOTSTEP.length)) : -1;
  }

  slot(frame, row) {
    return frame * this.rows + row;
  }

  timeOf(frame) {
    return this.start + frame * this.interval;
  }

  /** The first frame at or after a time. */
  frameAt(time) {
    return clamp(Math.ceil((time - 1e-4 - this.start) / this.interval), 0, this.frames - 1);
  }

  isAlive(frame, row) {
    return (this.flags[this.slot(frame, row)] & 1) !== 0;
  }

  /** Whether it was teleported or its history was reset. */
  isReset(frame, row) {
    return (this.flags[this.slot(frame, row)] & 0b1010) !== 0;
  }

  root(frame, row) {
    return this.roots.subarray(3 * this.slot(frame, row), 3 * this.slot(frame, row) + 3);
  }

  /** One of the `count` points that a packed array has for each slot, in the world. */
  point({ values, scale }, count, frame, row, index) {
    const slot = this.slot(frame, row);
    const { roots } = this;
    const at = 3 * (slot * count + index);
    return [
      roots[3 * slot] + values[at] * scale,
      roots[3 * slot + 1] + values[at + 1] * scale,
      roots[3 * slot + 2] + values[at + 2] * scale,
    ];
  }

  joint(frame, row, joint) {
    return this.point(this.solved, this.parents.length, frame, row, joint);
  }

  /** The place, rotation and scale of a joint in the world, or for `null` those of the root. */
  transform(frame, row, joint) {
    const slot = this.slot(frame, row);
    if (joint === null) return { place: this.root(frame, row), rotation: unpackRotation(this.turns[slot]), scale: 1 };
    const at = slot * this.parents.length + joint;
    const scale = 2 ** ((this.scales[at] >> 1) / 512) * (this.scales[at] & 1 ? -1 : 1);
    return { place: this.joint(frame, row, joint), rotation: unpackRotation(this.rotations[at]), scale };
  }

  pose(frame, row) {
    return this.parents.map((_, joint) => this.joint(frame, row, joint));
  }

  /** Only the joints that modules move are stored twice. */
  sourcePose(frame, row, pose) {
    const source = [...pose];
    this.moved.forEach((joint, index) => {
      source[joint] = this.point(this.source, this.moved.length, frame, row, index);
    });
    return source;
  }

  /** Each has two ends, or for a plane a point and one over it. A third point is on its rim. */
  collidersOf(frame, row) {
    return this.colliders.map((shape, index) => {
      const [from, to, rim] = [0, 1, 2].map((part) =>
        this.point(this.solids, 3 * this.colliders.length, frame, row, 3 * index + part),
      );
      return { shape, from, to, radius: Math.hypot(...rim.map((it, axis) => it - from[axis])) };
    });
  }

  /** Calls `visit` with each joint's place from the root, in every frame that a row is alive in. */
  forEachOffset(row, visit) {
    const { values, scale } = this.solved;
    const count = this.parents.length;
    for (let frame = 0; frame < this.frames; frame++) {
      if (!this.isAlive(frame, row)) continue;
      const first = 3 * this.slot(frame, row) * count;
      for (let at = first; at < first + 3 * count; at += 3) {
        visit(values[at] * scale, values[at + 1] * scale, values[at + 2] * scale);
      }
    }
  }
}
