// The table of clips. Only one page of it is ever in the document.
/* global DATA, byId, element, folderOf, formatNumber, count */
/* exported ClipTable, VERDICTS, rowOf, verdictLabel */
"use strict";

const VERDICTS = ["keep", "trim", "drop", "error"];
const FIELDS = [
  "number", "folder", "file", "clip", "index", "verdict", "reasons", "message", "frames", "fps",
  "faultFrame", "isArray", "cleanRanges",
];
const PAGE_ROWS = 50;
const RATE = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });

function nameOf(file, clip) {
  return clip ? `${file} · ${clip}` : file;
}

/** Rows stay arrays until they are shown, because there may be a hundred thousand. */
function rowOf(cells) {
  const row = Object.fromEntries(FIELDS.map((field, at) => [field, cells[at]]));
  return { ...row, name: nameOf(row.file, row.clip), metrics: cells.slice(FIELDS.length) };
}

function verdictLabel(verdict) {
  return element("span", { className: `verdict ${VERDICTS[verdict]}` }, VERDICTS[verdict]);
}

function shellWord(word) {
  return /^[\w./:=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function commandFor(row) {
  const { settings } = DATA.about;
  const path = DATA.about.folders[row.folder] + row.file;
  const opens = VERDICTS[row.verdict] !== "error";
  const words = [opens ? "view" : "inspect", path.replace(/^-/, "./-")];
  const flags = {
    clip: opens && row.index >= 0 ? row.index : null,
    at: row.faultFrame !== null ? Number((row.faultFrame / row.fps).toFixed(4)) : null,
    unit: settings.unit,
    up: settings.up,
    forward: settings.forward,
    fps: row.isArray ? row.fps : settings.fps,
    array: (row.isArray && settings.array) || null,
    "body-model": (row.isArray && settings.body_model) || null,
  };
  for (const [flag, value] of Object.entries(flags)) if (value !== null) words.push(`--${flag}`, `${value}`);
  // The viewer lays these over its own guess, as the evaluation did.
  const assignments = opens ? [...(settings.stated ?? []), ...settings.set] : [];
  for (const [key, value] of assignments) words.push("--set", `${key}=${value}`);
  return `afterswing ${words.map(shellWord).join(" ")}`;
}

/** A line of its own, which stays in view however far the table is scrolled. */
function commandLine(row, columns) {
  const [code, copy] = [element("code", {}, commandFor(row)), element("button", {}, "Copy")];
  copy.addEventListener("click", () => {
    getSelection().selectAllChildren(code);
    // Where the clipboard is closed to the page, the text is at least selected.
    navigator.clipboard?.writeText(code.textContent).then(() => (copy.textContent = "Copied"), () => {});
  });
  return element("tr", { className: "command" }, element("td", { colSpan: columns }, element("div", {}, copy, code)));
}

class ClipTable {
  constructor() {
    this.metrics = DATA.about.metrics.slice(0, DATA.about.tableMetrics);
    const fields = [["clip", "number"], ["verdict"], ["reasons"], ["frames"], ["fps"]];
    const columns = fields.map(([label, field]) => ({ label, at: FIELDS.indexOf(field ?? label) }));
    this.metrics.forEach(({ name, unit, about }, index) => {
      columns.push({ label: name, title: `${about.trim()} ${unit}`, at: FIELDS.length + index });
    });
    const headings = columns.map((column, index) => this.heading(column, index > 2));
    byId("head").append(...headings.toSpliced(5, 0, element("th", {}, "clean ranges")));
    for (const id of ["search", "folder", "verdict", "reason"]) byId(id).addEventListener("input", () => this.filter());
    byId("previous").addEventListener("click", () => this.show(this.first - PAGE_ROWS));
    byId("next").addEventListener("click", () => this.show(this.first + PAGE_ROWS));
    this.sorted = DATA.rows;
    this.filter();
  }

  heading({ label, title = "", at }, isNumber) {
    const button = element("button", { title }, label);
    const heading = element("th", { className: isNumber ? "number" : "" }, button);
    button.addEventListener("click", () => {
      const descends = heading.ariaSort ? heading.ariaSort === "ascending" : at !== 0;
      for (const other of byId("head").children) other.ariaSort = null;
      heading.ariaSort = descends ? "descending" : "ascending";
      this.sort(at, descends ? -1 : 1);
    });
    return heading;
  }

  /** Empty cells go last either way. */
  sort(at, sign) {
    const order = (a, b) => (a[at] === null) - (b[at] === null) || sign * ((a[at] > b[at]) - (a[at] < b[at]));
    this.sorted = DATA.rows.toSorted(order);
    this.filter();
  }

  choose(verdict, reason, folder = "") {
    byId("folder").value = folder;
    [byId("verdict").value, byId("reason").value, byId("search").value] = [verdict, reason, ""];
    this.filter();
    byId("clips").scrollIntoView();
  }

  filter() {
    const [text, verdict, reason] = [byId("search").value.trim().toLowerCase(), byId("verdict").value, byId("reason").value];
    const [clipAt, messageAt] = [FIELDS.indexOf("clip"), FIELDS.indexOf("message")];
    const [verdictAt, reasonsAt] = [FIELDS.indexOf("verdict"), FIELDS.indexOf("reasons")];
    const [folder, baseAt, fileAt] = [byId("folder").value, FIELDS.indexOf("folder"), FIELDS.indexOf("file")];
    this.matches = this.sorted.filter(
      (cells) =>
        (!folder || folderOf(cells[baseAt], cells[fileAt]) === folder) &&
        (!verdict || VERDICTS[cells[verdictAt]] === verdict) &&
        (!reason || cells[reasonsAt].split(" ").includes(reason)) &&
        (!text || [nameOf(cells[fileAt], cells[clipAt]), cells[messageAt]].some((it) => it.toLowerCase().includes(text))),
    );
    this.show(0);
  }

  show(first) {
    const page = this.matches.slice(first, first + PAGE_ROWS);
    const range = `${formatNumber(first + 1)}–${formatNumber(first + page.length)}`;
    const columns = byId("head").children.length;
    this.first = first;
    byId("rows").replaceChildren(...page.map(rowOf).flatMap((row) => [this.line(row), commandLine(row, columns)]));
    byId("range").textContent = page.length ? `${range} of ${count(this.matches.length, "row")}` : "No row matches";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE_ROWS >= this.matches.length;
  }

  line(row) {
    const reasons = row.reasons.split(" ");
    const number = (value, isPast) => element("td", { className: isPast ? "number past" : "number" }, formatNumber(value));
    return element(
      "tr",
      { className: "clip" },
      element("td", {}, row.name, element("span", { className: "faint" }, row.message)),
      element("td", {}, verdictLabel(row.verdict)),
      element("td", {}, reasons.join(", ")),
      number(row.frames),
      element("td", { className: "number" }, row.fps === null ? "" : RATE.format(row.fps)),
      element("td", {}, row.cleanRanges),
      ...this.metrics.map(({ name }, index) => number(row.metrics[index], reasons.includes(name))),
    );
  }
}
