// The viewer's controls.
/* global Stage, Timeline, STAGES, film, drawScene, byId, element, whenRestyled, clamp, formatNumber */
"use strict";

/** A signal is named under the timeline for this many seconds. */
const LINGER = 0.5;
const TOGGLES = { f: "follow", g: "ghost", t: "trails", c: "colliders" };

const stage = new Stage(byId("stage"), film.size * (film.names.length > 1 ? 3.2 : 2.3), draw);
const timeline = new Timeline(byId("timeline"), seek);
let [position, request, seen] = [film.opening ?? 0, null, []];

const frame = () => Math.floor(position);
const chosen = () => byId("character").selectedIndex;

function describe(now, row) {
  const signals = film.events[row]
    .filter(([at]) => at <= now && (now - at) * film.interval < LINGER)
    .map(([, kind, region, magnitude]) => `${film.kinds[kind]} ${film.regions[region] ?? ""} ${magnitude.toFixed(2)}`);
  const stages = film.regions.flatMap((name, region) => {
    const number = film.stages[film.slot(now, row) * film.regions.length + region];
    return number > 0 ? [`${name}: ${STAGES[number]}`] : [];
  });
  return film.isAlive(now, row) ? [...signals, ...stages].join(" · ") : "Nobody is in this row now";
}

function draw() {
  const [now, row] = [frame(), chosen()];
  const shows = Object.fromEntries(Object.values(TOGGLES).map((id) => [id, byId(id).checked]));
  if (shows.follow && film.isAlive(now, row)) {
    const [x, y, z] = film.root(now, row);
    stage.target = [x, y + film.middle, z];
  }
  seen = drawScene(stage, now, row, shows);
  timeline.draw(now);
  byId("scrub").value = now;
  byId("clock").value = `${film.timeOf(now).toFixed(3)} s`;
  byId("cell").textContent = `grid ${formatNumber(stage.cell)} m`;
  byId("happening").textContent = describe(now, row);
}

function redrawAll() {
  timeline.prepare(chosen());
  draw();
}

function pause() {
  cancelAnimationFrame(request);
  [request, byId("play").textContent] = [null, "Play"];
}

function play() {
  let before = performance.now();
  const tick = () => {
    const now = performance.now();
    const seconds = (Math.min(now - before, 250) / 1000) * Number(byId("speed").value);
    [position, before] = [(position + seconds / film.interval) % film.frames, now];
    draw();
    request = requestAnimationFrame(tick);
  };
  byId("play").textContent = "Pause";
  tick();
}

function togglePlay() {
  (request === null ? play : pause)();
}

function seek(to) {
  pause();
  position = clamp(to, 0, film.frames - 1);
  draw();
}

function choose(row) {
  byId("character").selectedIndex = (row + film.names.length) % film.names.length;
  redrawAll();
}

function changeSpeed(by) {
  byId("speed").selectedIndex = clamp(byId("speed").selectedIndex + by, 0, byId("speed").length - 1);
}

stage.pan = (across, down) => {
  const [sin, cos] = stage.turn;
  const metres = stage.distance / stage.focal;
  stage.target[0] -= (across * cos + 2 * down * sin) * metres;
  stage.target[2] -= (2 * down * cos - across * sin) * metres;
  byId("follow").checked = false;
  draw();
};

const KEYS = {
  " ": togglePlay,
  arrowleft: (event) => seek(frame() - (event.shiftKey ? 10 : 1)),
  arrowright: (event) => seek(frame() + (event.shiftKey ? 10 : 1)),
  home: () => seek(0),
  end: () => seek(film.frames),
  "[": () => changeSpeed(-1),
  "]": () => changeSpeed(1),
  a: () => stage.orbit(-0.1, 0),
  d: () => stage.orbit(0.1, 0),
  w: () => stage.orbit(0, 0.1),
  s: () => stage.orbit(0, -0.1),
  "+": () => stage.zoom(0.8),
  "=": () => stage.zoom(0.8),
  "-": () => stage.zoom(1.25),
  n: () => choose(chosen() + 1),
  p: () => choose(chosen() - 1),
};

function onKey(event) {
  const key = event.key.toLowerCase();
  const isTheControls = key === " " && event.target.matches("button, select, summary, [type=checkbox]");
  const action = KEYS[key] ?? (TOGGLES[key] && (() => byId(TOGGLES[key]).click()));
  if (!action || isTheControls || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event);
}

function listen() {
  let pressed = null;
  addEventListener("keydown", onKey);
  byId("play").onclick = togglePlay;
  byId("back").onclick = () => seek(frame() - 1);
  byId("forward").onclick = () => seek(frame() + 1);
  byId("scrub").oninput = (event) => seek(event.target.valueAsNumber);
  byId("character").oninput = redrawAll;
  for (const id of Object.values(TOGGLES)) byId(id).oninput = draw;
  stage.canvas.onwheel = (event) => {
    event.preventDefault();
    stage.zoom(Math.exp(clamp(event.deltaY, -100, 100) * 0.002));
  };
  stage.canvas.onpointerdown = (event) => (pressed = event);
  stage.canvas.onclick = ({ offsetX, offsetY, clientX, clientY }) => {
    const gap = ({ x, y }) => Math.hypot(x - offsetX, y - offsetY);
    const [nearest] = seen.filter((it) => gap(it) < it.pixels / 2 + 8).sort((a, b) => gap(a) - gap(b));
    const wasDragged = pressed && Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) > 4;
    if (nearest && !wasDragged) choose(nearest.row);
  };
  whenRestyled(timeline.canvas, redrawAll);
  whenRestyled(stage.canvas, draw);
}

function label() {
  document.title = `${film.title} · afterswing`;
  byId("title").textContent = film.title;
  byId("notes").textContent = film.notes.join(" ");
  byId("scrub").max = film.frames - 1;
  byId("character").append(...film.names.map((name) => element("option", {}, name)));
  byId("character").hidden = film.names.length === 1;
  const contents = { ghost: film.hasSource && film.moved.length, trails: film.tips.length, colliders: film.colliders.length };
  for (const [id, has] of Object.entries(contents)) byId(id).parentElement.hidden = !has;
  document.querySelector(".solved").hidden = !film.moved.length;
  document.querySelector(".source").hidden = !contents.ghost;
  document.querySelector(".trail").hidden = !contents.trails;
  byId("ghost").checked = film.hasSource;
  const key = (name, at) => element("span", { className: "key", style: `--mark: var(--stage${at + 1})` }, name);
  if (film.regions.length) byId("stages").append(...STAGES.slice(1).map(key), "The line is action energy.");
}

label();
listen();
redrawAll();
if (film.opening === null && !matchMedia("(prefers-reduced-motion: reduce)").matches) play();
