// The distribution of each metric.
/* global DATA, element, colour, surface, whenRestyled, formatNumber, count */
/* exported distribution */
"use strict";

const LABEL_HEIGHT = 15;
const ZERO_WIDTH = 26;

function limitsOf(metric) {
  const limits = DATA.about.settings.config.eval;
  if (metric === "gravity") return [9.81 / limits.max_gravity_factor, 9.81 * limits.max_gravity_factor];
  return limits[`max_${metric}`] > 0 ? [limits[`max_${metric}`]] : [];
}

function drawBins(canvas, bins, limits) {
  const { binsPerDecade, zeroBin } = DATA.about;
  const { pen, width, height } = surface(canvas);
  const filled = Object.keys(bins).map(Number).filter((bin) => bin !== zeroBin);
  const marks = limits.map((limit) => Math.log10(limit) * binsPerDecade);
  const known = filled.length + marks.length > 0 ? [...filled, ...marks] : [0];
  const first = Math.floor(Math.min(...known) / binsPerDecade);
  const last = Math.floor(Math.max(...known) / binsPerDecade) + 1;
  const left = zeroBin in bins ? ZERO_WIDTH + 12 : 0;
  const xOf = (bin) => left + ((bin / binsPerDecade - first) / (last - first)) * (width - left);
  const base = height - LABEL_HEIGHT;
  const tallest = Math.max(...Object.values(bins));

  pen.fillStyle = colour("blue");
  for (const [bin, clips] of Object.entries(bins)) {
    const [from, to] = Number(bin) === zeroBin ? [0, ZERO_WIDTH] : [xOf(bin), xOf(Number(bin) + 1)];
    // One clip among thousands must still show.
    const tall = Math.max(2, (clips / tallest) * (base - 2));
    pen.fillRect(from, base - tall, Math.max(1, to - from - 1), tall);
  }
  pen.fillStyle = colour("line");
  pen.fillRect(0, base, width, 1);
  pen.fillStyle = colour("faint");
  if (left > 0) pen.fillText("0", ZERO_WIDTH / 2 - 3, height - 2);
  for (let decade = first; decade <= last; decade += Math.ceil((last - first) / 3)) {
    pen.textAlign = decade === first ? "left" : decade === last ? "right" : "center";
    pen.fillText(Math.abs(decade) > 3 ? `1e${decade}` : formatNumber(10 ** decade), xOf(decade * binsPerDecade), height - 2);
  }
  Object.assign(pen, { strokeStyle: colour("orange"), lineWidth: 1.5 }).setLineDash([3, 4]);
  for (const mark of marks) pen.strokeRect(xOf(mark), 0, 0, base);
}

/** A figure for a metric, unless no clip has it. */
function distribution({ name, unit, about }, index) {
  const bins = DATA.about.bins[index] ?? {};
  const clips = Object.values(bins).reduce((sum, more) => sum + more, 0);
  if (clips === 0) return [];
  const canvas = element("canvas", { role: "img", ariaLabel: `Distribution of ${name}` });
  whenRestyled(canvas, () => drawBins(canvas, bins, limitsOf(name)));
  const title = element("h3", {}, name, element("span", { className: "faint" }, unit && ` ${unit}`));
  const caption = element("p", { className: "faint" }, `${about.trim()} ${count(clips, "clip")}.`);
  return element("figure", {}, title, caption, canvas);
}
