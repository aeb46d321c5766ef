// A playable moment of a faulty clip.
/* global Stage, element, unpack, whenRestyled */
/* exported excerptPlayer */
"use strict";

function framesOf({ positions, parents }) {
  const { values, scale } = unpack(positions);
  const point = (at) => [0, 1, 2].map((axis) => values[3 * at + axis] * scale);
  const frame = (_, index) => parents.map((_, joint) => point(index * parents.length + joint));
  return Array.from({ length: values.length / 3 / parents.length }, frame);
}

function centreOf(points) {
  return [0, 1, 2].map((axis) => points.reduce((sum, at) => sum + at[axis], 0) / points.length);
}

/** The canvas and the controls. They start on the faulty frame. */
function excerptPlayer(excerpt, { fps, faultFrame }) {
  const frames = framesOf(excerpt);
  const fault = faultFrame - excerpt.first;
  const heights = [0, ...frames[fault].map((at) => at[1])];
  const [low, high] = [Math.min(...heights), Math.max(...heights)];
  const centre = centreOf(frames[fault]);
  const radius = Math.max(...frames[fault].map((at) => Math.hypot(at[0], at[1] - centre[1], at[2])));

  const canvas = element("canvas", { role: "img", ariaLabel: "The skeleton around the fault" });
  const scrub = element("input", { type: "range", max: frames.length - 1, ariaLabel: "Frame" });
  const [play, label] = [element("button", {}, "Play"), element("span", { className: "faint" })];
  const stage = new Stage(canvas, 2.3 * Math.max(high - low, 1.7 * radius, 1e-3), draw);
  let request = null;

  function draw() {
    const frame = scrub.valueAsNumber;
    const [x, , z] = centreOf(frames[frame]);
    stage.target = [x, (low + high) / 2, z];
    stage.begin();
    stage.lines(Stage.bones(frames[Math.max(frame - 1, 0)], excerpt.parents), "ghost", 1.5);
    stage.lines(Stage.bones(frames[frame], excerpt.parents), frame === fault ? "orange" : "ink", 2);
    stage.dots(frames[frame].filter((_, joint) => excerpt.parents[joint] === null), "ink", 2.5);
    label.textContent = `${frame === fault ? "fault" : "frame"} ${excerpt.first + frame}`;
  }

  function pause() {
    cancelAnimationFrame(request);
    [request, play.textContent] = [null, "Play"];
  }

  function start() {
    const [began, from] = [performance.now(), scrub.valueAsNumber];
    const tick = () => {
      scrub.value = Math.floor(from + ((performance.now() - began) / 1000) * fps) % frames.length;
      draw();
      request = requestAnimationFrame(tick);
    };
    play.textContent = "Pause";
    tick();
  }

  scrub.value = fault;
  scrub.addEventListener("input", () => {
    pause();
    draw();
  });
  play.addEventListener("click", () => (request === null ? start() : pause()));
  whenRestyled(canvas, draw);
  return [canvas, element("div", { className: "controls" }, play, scrub, label)];
}
