// What both pages need: their data, elements, colours and numbers.
/* exported DATA, byId, element, decode, unpack, colour, surface, whenRestyled, formatNumber, count, clamp */
"use strict";

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);

/** Children that are strings become text, so that no name from a file is ever markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function decode(base64, ArrayType) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new ArrayType(bytes.buffer);
}

/** Whole numbers, and what to multiply them by. */
function unpack(packed) {
  return { values: decode(packed.data, Int16Array), scale: packed.scale };
}

const colours = new Map();

function colour(name) {
  if (!colours.has(name)) {
    colours.set(name, getComputedStyle(document.body).getPropertyValue(`--${name}`).trim());
  }
  return colours.get(name);
}

/** Calls `draw` when a canvas changes size, or the page changes between light and dark. */
function whenRestyled(canvas, draw) {
  new ResizeObserver(draw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    colours.clear();
    draw();
  });
}

/** A cleared context that draws in CSS pixels, at the screen's own resolution. */
function surface(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { lineCap: "round", lineJoin: "round", font: "11px system-ui, sans-serif" });
  return { pen, width, height };
}

const DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

function formatNumber(value) {
  if (value === null) return "";
  return Number.isInteger(value) ? value.toLocaleString("en") : DIGITS.format(value);
}

function count(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}
