// One character over time: a lane for its faults, its main actions, each kind of signal and each region.
/* global DATA, RESET, byId, element, colour, surface, clamp, drawMark, groupOf, describeSignal, describeStretch */
/* exported Timeline, STAGES */
"use strict";

/** The stages' names as words, by number. Stage 0 is rest, which is not drawn. */
const STAGES = DATA.stages.map((name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " "));
/** What fits in a narrow band: the first letter, or two where another stage that is drawn shares it. */
const STAGE_LETTERS = STAGES.map((name) => {
  const isShared = STAGES.slice(1).some((other) => other !== name && other[0] === name[0]);
  return name.slice(0, isShared ? 2 : 1);
});
/** The pixels kept free at each end for marks, and the fewest between two of the axis's numbers. */
const MARGIN = 7;
const TICK_PIXELS = 64;
/** The fewest frames that it can be zoomed to. */
const FEWEST_FRAMES = 8;

class Timeline {
  constructor(seek) {
    Object.assign(this, { canvas: byId("timeline"), axis: byId("axis"), first: 0, frames: 1, spots: [] });
    for (const canvas of [this.canvas, this.axis]) {
      const follow = (event) => event.buttons === 1 && seek(Math.round(this.frameAt(event.offsetX)));
      canvas.addEventListener("pointermove", follow);
      canvas.addEventListener("pointerdown", (event) => {
        canvas.setPointerCapture(event.pointerId);
        follow(event);
      });
      canvas.addEventListener("wheel", (event) => this.onWheel(event, canvas === this.axis), { passive: false });
    }
    for (const type of ["pointermove", "pointerdown"]) this.canvas.addEventListener(type, (event) => this.explain(event));
    this.canvas.addEventListener("pointerleave", ({ pointerType }) => (byId("tip").hidden ||= pointerType !== "touch"));
  }

  /** Lists the lanes of a character, over all of its film or as zoomed before. */
  show(film, character) {
    if (film !== this.film) Object.assign(this, { first: 0, frames: Math.max(1, film.frames - 1), now: 0 });
    const { row, first, last } = character;
    const signals = film.signals[row].filter(({ frame }) => frame >= first && frame <= last);
    for (let frame = first + 1; frame <= last; frame++) {
      if (film.isReset(frame, row)) signals.push({ frame, kind: RESET, region: -1 });
    }
    Object.assign(this, { film, character });
    const lanes = [];
    if (film.remarks) lanes.push({ name: "faults", draw: (box) => this.drawFaults(box) });
    if (film.remarks?.actions.length) lanes.push({ name: "main actions", draw: (box) => this.drawActions(box) });
    const ofBody = signals.filter(({ region }) => region < 0);
    for (const kind of new Set(ofBody.map((signal) => groupOf(signal.kind)))) {
      const own = ofBody.filter((signal) => groupOf(signal.kind) === kind);
      lanes.push({ name: kind.replace(/^Motion\./, ""), draw: (box) => this.drawSignals(box, own) });
    }
    film.regions.forEach((name, region) => {
      const own = signals.filter((signal) => signal.region === region);
      lanes.push({ name, isTall: true, draw: (box) => this.drawRegion(box, region, own) });
    });
    this.lanes = lanes;
    byId("names").replaceChildren(...lanes.map(({ name, isTall }) => element("div", { className: isTall ? "tall" : "" }, name)));
    byId("tip").hidden = true;
    this.prepare();
  }

  xOf(frame) {
    return MARGIN + ((frame - this.first) / this.frames) * (this.width - 2 * MARGIN);
  }

  xOfTime(time) {
    return this.xOf((time - this.film.start) / this.film.interval);
  }

  frameAt(x) {
    return this.first + ((x - MARGIN) / (this.width - 2 * MARGIN)) * this.frames;
  }

  /** Shows `factor` times as much time, with the frame `around` staying where it is. */
  zoom(factor, around = this.now) {
    const all = Math.max(1, this.film.frames - 1);
    const frames = clamp(this.frames * factor, Math.min(FEWEST_FRAMES, all), all);
    this.first = clamp(around - ((around - this.first) * frames) / this.frames, 0, all - frames);
    this.frames = frames;
    this.prepare();
  }

  /** Over the lanes, a plain wheel scrolls them. A trackpad's pinch comes as one with Ctrl. */
  onWheel(event, isOnAxis) {
    if (!isOnAxis && !event.ctrlKey) return;
    event.preventDefault();
    this.zoom(Math.exp(clamp(event.deltaY, -100, 100) * 0.004), this.frameAt(event.offsetX));
  }

  /** Draws all that stays the same while the character plays, and keeps the picture. */
  prepare() {
    const { pen, width } = surface(this.canvas);
    Object.assign(this, { pen, width, spots: [] });
    pen.textBaseline = "middle";
    this.lanes.forEach((lane, index) => {
      const { offsetTop, offsetHeight } = byId("names").children[index];
      const box = { top: offsetTop + 1, height: offsetHeight - 2 };
      Object.assign(pen, { fillStyle: colour("panel") }).fillRect(0, box.top, width, box.height);
      lane.draw(box);
    });
    this.drawAxis();
    const { width: across, height: down } = this.canvas;
    this.picture = across > 0 && down > 0 ? new OffscreenCanvas(across, down) : null;
    this.picture?.getContext("2d").drawImage(this.canvas, 0, 0);
    this.drawPlayhead();
  }

  drawAxis() {
    const { pen, height } = surface(this.axis);
    const [from, to] = [this.first, this.first + this.frames].map((frame) => this.film.timeOf(frame));
    const rough = ((to - from) * TICK_PIXELS) / Math.max(this.width, TICK_PIXELS);
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find((it) => it * decade >= rough);
    const digits = Math.max(0, -Math.floor(Math.log10(step)));
    Object.assign(pen, { fillStyle: colour("faint"), textBaseline: "top" });
    for (let tick = Math.ceil(from / step - 1e-9); tick * step <= to + 1e-9; tick++) {
      const x = this.xOfTime(tick * step);
      const text = `${Math.abs(tick * step).toFixed(digits)} s`;
      pen.fillRect(x - 0.5, 2, 1, height);
      if (x + 3 + pen.measureText(text).width < this.width) pen.fillText(text, x + 3, 2);
    }
  }

  /** Fills a stretch of a lane, with `label` if that fits, and notes what a tooltip says there. */
  drawBand({ top, height }, [left, right], ink, label, text) {
    const { pen } = this;
    if (right < 0 || left > this.width) return;
    const wide = Math.max(right - left, 3);
    Object.assign(pen, { fillStyle: colour(ink) }).fillRect(left, top, wide, height);
    const x = Math.max(left, 0) + 2;
    if (x + pen.measureText(label).width < right) Object.assign(pen, { fillStyle: colour("ink") }).fillText(label, x, top + 7);
    this.spots.push({ left: left - 2, right: left + wide + 2, top, height, text });
  }

  drawStretch(box, stretch, ink, label) {
    const times = [stretch.from, stretch.to];
    const text = `${describeStretch(stretch)}, ${times.map((time) => time.toFixed(2)).join(" to ")} s`;
    this.drawBand(box, times.map((time) => this.xOfTime(time)), ink, label, text);
  }

  drawFaults(box) {
    const { clean, faults } = this.film.remarks;
    for (const times of clean) {
      const text = `A clean range, ${times.map((time) => time.toFixed(2)).join(" to ")} s`;
      this.drawBand(box, times.map((time) => this.xOfTime(time)), "clean", "clean", text);
    }
    // The longest go first, so that they hide none.
    for (const fault of faults.toSorted((a, b) => b.to - b.from - (a.to - a.from))) {
      this.drawStretch(box, fault, fault.kind === "MinorPop" ? "ghost" : "fault", `${fault.kind} ${fault.joint}`);
    }
  }

  drawActions(box) {
    for (const action of this.film.remarks.actions) {
      this.drawStretch(box, action, "stage4", action.joint);
      Object.assign(this.pen, { fillStyle: colour("blue") }).fillRect(this.xOfTime(action.peak) - 1, box.top + box.height - 4, 2, 4);
    }
  }

  drawSignals({ top, height }, signals) {
    for (const signal of signals) {
      const x = this.xOf(signal.frame);
      if (x < 0 || x > this.width) continue;
      drawMark(this.pen, signal.kind, x, top + height - 7);
      const text = `${describeSignal(this.film, signal)} at ${this.film.timeOf(signal.frame).toFixed(2)} s`;
      this.spots.push({ left: x - 6, right: x + 6, top, height, text });
    }
  }

  drawRegion(box, region, signals) {
    const { pen, film } = this;
    const { row, first, last } = this.character;
    const value = (values, frame) => values[film.slot(frame, row) * film.regions.length + region];
    for (let from = first, to = first + 1; to <= last + 1; to++) {
      const stage = value(film.stages, from);
      if (to <= last && value(film.stages, to) === stage) continue;
      const text = `${film.regions[region]}: ${STAGES[stage]} from ${film.timeOf(from).toFixed(2)} s`;
      const ends = [from, Math.min(to, last)].map((frame) => this.xOf(frame));
      if (stage > 0) this.drawBand(box, ends, `stage${stage}`, STAGE_LETTERS[stage], text);
      from = to;
    }
    pen.beginPath();
    const end = Math.min(last, Math.ceil(this.first + this.frames));
    for (let frame = Math.max(first, Math.floor(this.first)); frame <= end; frame++) {
      pen.lineTo(this.xOf(frame), box.top + 1 + (1 - value(film.energies, frame) / 255) * (box.height - 2));
    }
    Object.assign(pen, { strokeStyle: colour("ink"), lineWidth: 1.2 }).stroke();
    this.drawSignals(box, signals);
  }

  /** Says what is under the pointer. */
  explain({ offsetX, offsetY, clientX, clientY }) {
    const isUnder = ({ left, right, top, height }) =>
      offsetX >= left && offsetX <= right && offsetY >= top && offsetY <= top + height;
    const texts = this.spots.filter(isUnder).map(({ text }) => text);
    const tip = Object.assign(byId("tip"), { hidden: texts.length === 0, textContent: texts.slice(-5).join("\n") });
    tip.style.left = `${clamp(clientX - tip.offsetWidth / 2, 4, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${clientY - tip.offsetHeight - 12}px`;
  }

  /** A zoomed timeline turns the page when `frame` leaves it. */
  draw(frame) {
    const hasMoved = frame !== this.now;
    this.now = frame;
    if (hasMoved && (frame < this.first || frame > this.first + this.frames)) {
      this.first = clamp(frame - 0.1 * this.frames, 0, this.film.frames - 1 - this.frames);
      this.prepare();
    }
    this.drawPlayhead();
  }

  drawPlayhead() {
    if (!this.picture) return;
    const area = [0, 0, this.picture.width / devicePixelRatio, this.picture.height / devicePixelRatio];
    this.pen.clearRect(...area);
    this.pen.drawImage(this.picture, ...area);
    Object.assign(this.pen, { fillStyle: colour("ink") }).fillRect(this.xOf(this.now) - 1, 0, 2, area[3]);
  }
}
