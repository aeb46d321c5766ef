// One character over time: its signals and resets, then each region's stages and energy.
/* global film, colour, surface, clamp */
/* exported Timeline, STAGES */
"use strict";

const STAGES = ["Starting pose", "Anticipation", "Action", "Overshoot", "Recoil", "Settle"];
const STAGE_LETTERS = ["", "An", "Ac", "O", "R", "S"];
const LANE_HEIGHT = 26;

class Timeline {
  constructor(canvas, seek) {
    this.canvas = canvas;
    canvas.style.height = `${(film.regions.length + 1) * LANE_HEIGHT}px`;
    const follow = (event) => {
      if (event.buttons === 1) seek(Math.round(((event.offsetX - this.left) / this.span) * (film.frames - 1)));
    };
    canvas.addEventListener("pointermove", follow);
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      follow(event);
    });
  }

  xOf(frame) {
    return this.left + (frame / Math.max(1, film.frames - 1)) * this.span;
  }

  /** Draws all that stays the same while `row` plays, and keeps the picture. */
  prepare(row) {
    const { pen, width } = surface(this.canvas);
    this.pen = pen;
    this.left = parseFloat(getComputedStyle(this.canvas).getPropertyValue("--labels"));
    this.span = width - this.left - 1;
    pen.textBaseline = "middle";
    ["signals", ...film.regions].forEach((name, lane) => {
      pen.fillStyle = colour("faint");
      pen.fillText(this.shortened(name), 0, (lane + 0.5) * LANE_HEIGHT);
      pen.fillStyle = colour("panel");
      pen.fillRect(this.left, lane * LANE_HEIGHT + 1, this.span, LANE_HEIGHT - 2);
    });
    film.regions.forEach((_, region) => this.drawRegion(row, region));
    this.drawSignals(row);
    this.picture = width > 0 ? new OffscreenCanvas(this.canvas.width, this.canvas.height) : null;
    this.picture?.getContext("2d").drawImage(this.canvas, 0, 0);
  }

  /** It keeps both ends, where joints' names differ. */
  shortened(name) {
    const fits = (text) => this.pen.measureText(text).width <= this.left - 6;
    const shorter = [9, 8, 7, 6, 5, 4, 3].map((each) => `${name.slice(0, each)}…${name.slice(-each)}`);
    return [name, ...shorter].find(fits) ?? shorter.at(-1);
  }

  drawRegion(row, region) {
    const { pen } = this;
    const top = (region + 1) * LANE_HEIGHT + 1;
    const value = (values, frame) => values[film.slot(frame, row) * film.regions.length + region];
    for (let from = 0, to = 1; to <= film.frames; to++) {
      const stage = value(film.stages, from);
      if (to < film.frames && value(film.stages, to) === stage) continue;
      const [x, wide] = [this.xOf(from), this.xOf(Math.min(to, film.frames - 1)) - this.xOf(from)];
      if (STAGE_LETTERS[stage]) {
        Object.assign(pen, { fillStyle: colour(`stage${stage}`) }).fillRect(x, top, wide, LANE_HEIGHT - 2);
        if (wide > 18) Object.assign(pen, { fillStyle: colour("ink") }).fillText(STAGE_LETTERS[stage], x + 2, top + 7);
      }
      from = to;
    }
    pen.beginPath();
    for (let frame = 0; frame < film.frames; frame++) {
      pen.lineTo(this.xOf(frame), top + 1 + (1 - value(film.energies, frame) / 255) * (LANE_HEIGHT - 4));
    }
    Object.assign(pen, { strokeStyle: colour("ink"), lineWidth: 1.2 }).stroke();
  }

  drawSignals(row) {
    const { pen } = this;
    const marks = film.events[row].map(([frame, kind, region]) => ({
      x: this.xOf(frame),
      lane: region + 1,
      label: region < 0 ? film.kinds[kind].split(".").at(-1) : "",
    }));
    for (let frame = 1; frame < film.frames; frame++) {
      if (!film.isReset(frame, row)) continue;
      Object.assign(pen, { fillStyle: colour("orange") }).fillRect(this.xOf(frame) - 1, 0, 2, this.canvas.height);
      marks.push({ x: this.xOf(frame), lane: 0, label: "reset" });
    }
    marks.sort((a, b) => a.x - b.x);
    for (const [index, { x, lane, label }] of marks.entries()) {
      const y = (lane + 1) * LANE_HEIGHT - 1;
      pen.fillStyle = colour(label === "reset" ? "orange" : "blue");
      pen.fill(new Path2D(`M${x} ${y - 8}l4 8h-8z`));
      const room = (marks.slice(index + 1, index + 20).find((it) => it.label)?.x ?? this.left + this.span) - x;
      if (pen.measureText(label).width + 4 < room) pen.fillText(label, x + 3, y - 16);
    }
  }

  draw(frame) {
    if (!this.picture) return;
    const area = [0, 0, this.picture.width / devicePixelRatio, this.picture.height / devicePixelRatio];
    this.pen.clearRect(...area);
    this.pen.drawImage(this.picture, ...area);
    this.pen.fillStyle = colour("ink");
    this.pen.fillRect(clamp(this.xOf(frame) - 1, 0, this.left + this.span - 1), 0, 2, this.canvas.height);
  }
}
