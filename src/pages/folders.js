// The table of folders: each one's verdicts and mean metrics, side by side.
/* global DATA, VERDICTS, byId, element, count, formatNumber */
/* exported showFolders, folderOf */
"use strict";

/** The group that a file is counted in, as the table's filter has it. `base` indexes the paths that eval was given. */
function folderOf(base, file) {
  const { folders, byFolder } = DATA.about;
  return `${(folders[base] + file).split("/").slice(0, -1).slice(0, byFolder.depth).join("/")}/`;
}

/** Each folder's path, without the start that all share. */
function shortNames(groups) {
  const paths = groups.map(({ name }) => name.split("/"));
  const own = paths[0]?.findIndex((part, at) => paths.some((path) => path[at] !== part));
  return paths.map((path) => `${path.slice(own < 0 ? paths[0].length : own).join("/") || "."}/`);
}

/** `choose` gets the name of a folder that is clicked, as the table's filter has it. */
function showFolders(choose) {
  const { groups, unlisted } = DATA.about.byFolder;
  const metrics = DATA.about.metrics.slice(0, DATA.about.tableMetrics);
  const number = (value) => element("td", { className: "number" }, formatNumber(value));
  const heading = (label) => element("th", { className: "number" }, label);
  const labels = [...VERDICTS, "duplicates", ...metrics.map(({ name }) => name)];
  byId("folder-head").append(element("th", {}, "folder"), element("th", {}, "verdicts"), ...labels.map(heading));
  const names = shortNames(groups);
  for (const [index, { name, verdicts, copies, means }] of groups.entries()) {
    const value = `${name}/`;
    const share = (clips, verdict) => element("div", { className: VERDICTS[verdict], style: `flex: ${clips}`, hidden: !clips });
    const cells = [
      element("td", {}, element("button", { onclick: () => choose(value) }, names[index])),
      element("td", {}, element("div", { className: "shares", ariaHidden: "true" }, ...verdicts.map(share))),
      ...[...verdicts, copies, ...means.slice(0, metrics.length)].map(number),
    ];
    byId("folder-rows").append(element("tr", {}, ...cells));
    byId("folder").append(element("option", { value }, names[index]));
  }
  byId("folder-section").hidden = byId("folder").hidden = groups.length < 2;
  byId("unlisted").hidden = unlisted === 0;
  byId("unlisted").textContent = `There are too many folders to list. Those left out have ${count(unlisted, "row")}.`;
}
