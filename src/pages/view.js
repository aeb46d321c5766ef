// The viewer's controls.
/* global DATA, Stage, Solids, Film, Camera, Scene, Timeline, STAGES, LINGER */
/* global byId, element, whenRestyled, clamp, count, formatNumber, describeSignal, describeStretch */
"use strict";

const TOGGLES = { f: "follow", m: "mesh", b: "bones", g: "ghost", t: "trails", c: "colliders", e: "signals" };

// Stairs and slopes would hide a crowd that is seen from low down.
if (DATA.ground) Stage.PITCH = 0.5;
const stage = new Stage(byId("stage"), 1, draw);
const solids = Solids.create(draw);
const timeline = new Timeline(seek);
/** What belongs to the film that is shown, and the character of it that is followed. */
let film, camera, scene, character;
/** The frame, with its fraction, and the animation's request while it plays. */
let position = 0;
let request = null;

const frame = () => Math.floor(position);

function describe(now) {
  const { row, first, last } = character;
  if (now < first || now > last) return "This character is not there now";
  const time = film.timeOf(now);
  const stretches = [...(film.remarks?.faults ?? []), ...(film.remarks?.actions ?? [])];
  const lasting = stretches.filter(({ from, to }) => time > from - 1e-4 && time < to + film.interval);
  const signals = scene.recent(row, LINGER).filter((signal) => film.footOf(signal) < 0);
  const stages = film.regions.flatMap((name, region) => {
    const number = film.stages[film.slot(now, row) * film.regions.length + region];
    return number > 0 ? [`${name}: ${STAGES[number]}`] : [];
  });
  return [...lasting.map(describeStretch), ...signals.map((it) => describeSignal(film, it)), ...stages].join(" · ");
}

function draw() {
  const now = frame();
  const shows = Object.fromEntries(Object.values(TOGGLES).map((id) => [id, byId(id).checked]));
  const isThere = now >= character.first && now <= character.last;
  if (shows.follow && isThere) camera.follow(now, character.row);
  scene.draw(now, isThere ? character.row : null, shows);
  timeline.draw(now);
  byId("scrub").value = now;
  byId("clock").value = `${film.timeOf(now).toFixed(3)} s`;
  byId("cell").textContent = `grid ${formatNumber(stage.cell ?? 1)} m`;
  byId("happening").textContent = describe(now);
  byId("moved").hidden = !film.moved.length || (scene.isSkinned && DATA.skin.isModel && !shows.bones);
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

/** Lists the characters whose names hold what is searched for. Each option's value is an index among the film's. */
function listCharacters() {
  const text = byId("find").value.trim().toLowerCase();
  const isListed = ({ name }) => name.toLowerCase().includes(text);
  const options = film.characters.flatMap((it, value) => (isListed(it) ? [element("option", { value }, it.name)] : []));
  byId("character").replaceChildren(...options);
  byId("character").value = film.characters.indexOf(character);
}

/** Follows a character, from its first frame if it is not there now. */
function choose(chosen) {
  character = chosen;
  if (position < chosen.first || position >= chosen.last + 1) position = chosen.first;
  byId("follow").checked = true;
  listCharacters();
  timeline.show(film, character);
  draw();
}

function chooseNext(by) {
  const all = film.characters;
  if (all.length) choose(all.at((all.indexOf(character) + by) % all.length));
}

/** Of the names that start with what is searched for, the first has the shortest id. */
function search() {
  const text = byId("find").value.trim().toLowerCase();
  const names = film.characters.map(({ name }) => name.toLowerCase());
  const starting = names.findIndex((name) => name.startsWith(text));
  const found = starting >= 0 ? starting : names.findIndex((name) => name.includes(text));
  if (text && found >= 0) choose(film.characters[found]);
  else listCharacters();
}

/** Shows one of the page's films, at a time or else from its start. */
function showFilm(index, time = null) {
  film = new Film(DATA.films[index]);
  position = time === null ? 0 : film.frameAt(time);
  const there = film.characters.filter(({ first, last }) => first <= position && position <= last);
  const nobody = { name: "", row: 0, first: 0, last: film.frames - 1 };
  const followed = film.characters[film.followed] ?? there.toSorted((a, b) => a.row - b.row)[0] ?? film.characters[0] ?? nobody;
  camera = new Camera(stage, film, followed.row);
  scene = new Scene(stage, solids, film, camera);
  label();
  camera.fit();
  choose(followed);
}

function label() {
  const verdict = film.remarks && `Verdict: ${film.remarks.verdict}${film.remarks.reasons ? ` (${film.remarks.reasons})` : ""}.`;
  const noSkin = solids ? "" : "This browser has no WebGL2, so bones are drawn.";
  byId("notes").textContent = [verdict, ...DATA.notes, ...film.notes, noSkin].filter(Boolean).join(" ");
  byId("scrub").max = film.frames - 1;
  byId("character").hidden = byId("find").hidden = film.characters.length <= 1;
  const contents = {
    mesh: solids,
    bones: solids,
    ghost: film.hasSource && film.moved.length,
    trails: film.tips.length,
    colliders: film.colliders.length,
  };
  for (const [id, has] of Object.entries(contents)) byId(id).parentElement.hidden = !has;
  byId("moved").textContent = film.isGuessed ? "moved by chains (guessed)" : "moved by chains";
  document.querySelector(".source").hidden = !contents.ghost;
  document.querySelector(".trail").hidden = !contents.trails;
  if (!film.hasSource) byId("ghost").checked = false;
  const key = (name, at) => element("span", { className: "key", style: `--mark: var(--stage${at + 1})` }, name);
  byId("stages").replaceChildren(...(film.regions.length ? [...STAGES.slice(1).map(key), "The line is action energy."] : []));
}

function changeSpeed(by) {
  byId("speed").selectedIndex = clamp(byId("speed").selectedIndex + by, 0, byId("speed").length - 1);
}

stage.pan = (across, down) => {
  camera.pan(across, down);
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
  z: () => timeline.zoom(0.5),
  x: () => timeline.zoom(2),
  n: () => chooseNext(1),
  p: () => chooseNext(-1),
};

/** The control that was last pressed with a pointer. Space belongs to a control only if a key reached it. */
let clicked = null;

function onKey(event) {
  const key = event.key.toLowerCase();
  const { target } = event;
  if (key === "tab") clicked = null;
  const isPressable = target.matches("button, select, summary, [type=checkbox]") && !clicked?.contains(target);
  const action = KEYS[key] ?? (TOGGLES[key] && (() => byId(TOGGLES[key]).click()));
  if (!action || target === byId("find") || (key === " " && isPressable)) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  // Some browsers press a focused control when Space comes up, whatever became of its going down.
  if (key === " ") target.blur();
  action(event);
}

function listenToStage() {
  let pressed = null;
  stage.canvas.onwheel = (event) => {
    event.preventDefault();
    stage.zoom(Math.exp(clamp(event.deltaY, -100, 100) * 0.002));
  };
  stage.canvas.onpointerdown = (event) => (pressed = event);
  stage.canvas.onclick = ({ offsetX, offsetY, clientX, clientY }) => {
    const wasDragged = pressed && Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) > 4;
    if (wasDragged || film.rows === 1) return;
    const row = scene.rowAt([offsetX, offsetY]);
    const found = film.characters.find((it) => it.row === row && it.first <= frame() && frame() <= it.last);
    if (!found) return;
    byId("find").value = "";
    choose(found);
  };
  whenRestyled(stage.canvas, () => {
    camera.fit();
    draw();
  });
}

function listen() {
  addEventListener("keydown", onKey);
  addEventListener("pointerdown", ({ target }) => (clicked = target.closest("label, button, select, summary")));
  byId("play").onclick = togglePlay;
  byId("back").onclick = () => seek(frame() - 1);
  byId("forward").onclick = () => seek(frame() + 1);
  byId("closer").onclick = KEYS.z;
  byId("further").onclick = KEYS.x;
  byId("scrub").oninput = (event) => seek(event.target.valueAsNumber);
  byId("clip").oninput = (event) => showFilm(event.target.selectedIndex);
  byId("character").oninput = (event) => choose(film.characters[event.target.value]);
  byId("find").oninput = search;
  byId("find").onkeydown = ({ key, target }) => key === "Enter" && target.blur();
  for (const id of Object.values(TOGGLES)) byId(id).oninput = draw;
  listenToStage();
  whenRestyled(timeline.canvas, () => timeline.prepare());
}

document.title = `${DATA.title} · afterswing`;
byId("title").textContent = DATA.title;
byId("clip").append(...DATA.films.map(({ name }, index) => element("option", { selected: index === DATA.first }, name || `clip ${index}`)));
byId("clip").hidden = DATA.films.length === 1;
showFilm(DATA.first, DATA.opening);
listen();
solids?.ready.then((failed) => failed && byId("notes").append(` This browser cannot decode ${count(failed, "texture")}.`));
if (DATA.opening === null && !matchMedia("(prefers-reduced-motion: reduce)").matches) play();
