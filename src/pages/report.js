// Puts the report together: totals first, and the table last.
/* global DATA, ClipTable, VERDICTS, byId, element, count, formatNumber, distribution, excerptPlayer, rowOf, showFolders, verdictLabel */
"use strict";

const MEANINGS = ["within every limit", "good in its clean ranges", "past a limit", "could not be read"];
const { summary, shard } = DATA.about;
const table = new ClipTable();

function duration(seconds) {
  const [unit, size] = seconds >= 7200 ? ["hours", 3600] : seconds >= 120 ? ["minutes", 60] : ["seconds", 1];
  return `${formatNumber(seconds / size)} ${unit}`;
}

function showTotals() {
  const part = shard[1] > 1 ? ` This is only shard ${shard[0]} of ${shard[1]}.` : "";
  const skipped = summary.skipped ? ` Skipped ${count(summary.skipped, "file")} with no animation.` : "";
  const copies = summary.duplicates ? ` Found ${count(summary.duplicates, "duplicate")}.` : "";
  const clips = `${count(summary.clips, "clip")} in ${count(summary.files, "file")}`;
  byId("totals").textContent = `${clips}, ${duration(summary.seconds)} of motion.${copies}${skipped}${part}`;

  [summary.keep, summary.trim, summary.drop, summary.errors].forEach((clips, verdict) => {
    const name = VERDICTS[verdict];
    const meaning = element("span", { className: "faint" }, MEANINGS[verdict]);
    const onclick = () => table.choose(name, "");
    byId("verdicts").append(element("button", { onclick }, verdictLabel(verdict), element("strong", {}, formatNumber(clips)), meaning));
    byId("shares").append(element("div", { className: name, style: `flex: ${clips}`, hidden: !clips }));
    byId("verdict").append(element("option", {}, name));
  });
  for (const [reason, clips] of Object.entries(summary.reasons).sort((a, b) => b[1] - a[1])) {
    const onclick = () => table.choose("", reason);
    byId("reasons").append(element("button", { onclick }, `${reason} `, element("b", {}, formatNumber(clips))));
    byId("reason").append(element("option", {}, reason));
  }
  const rows = summary.clips + summary.errors;
  byId("partial").hidden = DATA.rows.length === rows;
  byId("partial").textContent =
    `The table has only the worst ${formatNumber(DATA.rows.length)} of ${count(rows, "row")}. All are in clips.csv.`;
}

function showDoubts() {
  byId("doubts").hidden = summary.doubts.length === 0;
  byId("doubts").querySelector("ul").append(...summary.doubts.map(({ message }) => element("li", {}, message)));
}

function showWorst() {
  for (const [number, excerpt] of DATA.about.worst) {
    const row = rowOf(DATA.rows.find((cells) => cells[0] === number));
    const faults = row.reasons.split(" ").map((reason) => {
      const index = DATA.about.metrics.findIndex(({ name }) => name === reason);
      return `${reason} ${formatNumber(row.metrics[index])} ${DATA.about.metrics[index].unit}`.trim();
    });
    const caption = element("p", {}, verdictLabel(row.verdict), `: ${faults.join(", ")}`);
    if (row.cleanRanges) caption.append(`. Clean frames: ${row.cleanRanges}`);
    byId("worst").append(element("figure", {}, element("h3", {}, row.name), caption, ...excerptPlayer(excerpt, row)));
  }
  byId("worst-section").hidden = DATA.about.worst.length === 0;
}

showTotals();
showDoubts();
showFolders((folder) => table.choose("", "", folder));
byId("charts").append(...DATA.about.metrics.flatMap(distribution));
showWorst();
