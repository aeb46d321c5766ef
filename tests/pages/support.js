// Makes pages with the command, and opens them in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const BINARY = process.env.AFTERSWING_BINARY ?? path.join(ROOT, "target/debug/afterswing");
export const WALK = fs.readFileSync(path.join(ROOT, "fixtures/walk.bvh"), "utf8");
export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true };
export const MARKUP = `</script><img src=x onerror="alert(1)">'<!--`;

const desk = fs.mkdtempSync(path.join(os.tmpdir(), "afterswing-"));
const onPath = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, "chromium"));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find((file) => fs.existsSync(file)),
  args: ["--disable-gpu", "--enable-unsafe-swiftshader", "--disable-background-networking", "--disable-component-update"],
});

after(async () => {
  await browser.close();
  fs.rmSync(desk, { recursive: true });
});

export const at = (name) => path.join(desk, name);

export function write(name, text) {
  fs.mkdirSync(path.dirname(at(name)), { recursive: true });
  fs.writeFileSync(at(name), text);
}

/** Runs the command in a folder of the desk, and returns its notes and warnings. */
export function afterswingIn(folder, ...words) {
  const { status, stderr } = spawnSync(BINARY, words, { cwd: at(folder), encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stderr;
}

export const afterswing = (...words) => afterswingIn(".", ...words);

/** Runs a line as a user would paste it. */
export function shell(line) {
  const env = { ...process.env, PATH: path.dirname(path.resolve(BINARY)) + path.delimiter + process.env.PATH };
  execFileSync("sh", ["-c", line], { cwd: desk, stdio: "pipe", env });
}

/** Fails if the page logs an error, asks for anything, or gets wider than the window. `before` runs in it first. */
export async function visit(name, use, options = {}, before = () => {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  const [url, complaints] = [pathToFileURL(at(name)).href, []];
  // With no GPU, the browser warns that reading any picture back is slow.
  const isComplaint = (message) => ["error", "warning"].includes(message.type()) && !/ReadPixels|readback/.test(message.text());
  page.on("console", (message) => isComplaint(message) && complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (request) => request.url() !== url && complaints.push(request.url()));
  await page.addInitScript(before);
  await page.goto(url);
  await use(page);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  assert.deepEqual(complaints, []);
  await page.close();
}

export async function picture(canvas) {
  await canvas.page().evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  return canvas.evaluate((it) => it.toDataURL());
}

export async function assertRedraws(canvas, act, what) {
  const before = await picture(canvas);
  await act();
  assert.ok((await picture(canvas)) !== before, `${what} changed nothing`);
}

/** In each scheme and at each width, text must stand out from the paper. */
export async function assertReadable(name) {
  for (const colorScheme of ["light", "dark"]) {
    for (const width of [360, 1280]) {
      const check = async (page) => {
        const [paper, ...inks] = await page.evaluate(() =>
          ["paper", "ink", "faint", "blue"].map((it) => getComputedStyle(document.body).getPropertyValue(`--${it}`)),
        );
        assert.equal(luminance(paper) > 0.5, colorScheme === "light");
        for (const ink of inks) assert.ok(Math.abs(Math.log(luminance(ink) / luminance(paper))) > Math.log(4.5), ink);
      };
      await visit(name, check, { colorScheme, viewport: { width, height: 740 } });
    }
  }
}

function luminance(hex) {
  const [red, green, blue] = hex.match(/\w\w/g).map((part) => (parseInt(part, 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
}
