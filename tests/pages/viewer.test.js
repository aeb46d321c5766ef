// The viewer plays from disk, by mouse and by keyboard, and names stay text.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MARKUP, WALK, afterswing, assertReadable, assertRedraws, visit, write } from "./support.js";

write("walk.bvh", WALK);
write(
  "springs.toml",
  `preset = "mocap"
  region = [{ base_bone = "LeftUpLeg", tip_bone = "LeftFoot" }]
  spring = [{ preset = "tail", anchor_bone = "Tail1", falloff_bone = "Tail3_End" }]
  collider = [
    { name = "hips", bone = "Hips", radius = 0.12 },
    { name = "leg", shape = "capsule", bone = "LeftUpLeg", end_bone = "LeftFoot", radius = 0.06 },
    { name = "floor", shape = "plane" },
  ]`,
);
afterswing("view", "walk.bvh", "--config", "springs.toml", "--at", "0.5");

test("each control changes the picture", () =>
  visit("walk.html", async (page) => {
    const [stage, timeline] = [page.locator("#stage"), page.locator("#timeline")];
    assert.equal(await page.textContent("#clock"), "0.500 s");
    await assertRedraws(stage, () => page.fill("#scrub", "40"), "scrubbing");
    await assertRedraws(timeline, () => timeline.click({ position: { x: 600, y: 10 } }), "the timeline");
    for (const key of ["ArrowRight", "ArrowLeft", "a", "w", "+", "-", "g", "t", "c", "End"]) {
      await assertRedraws(stage, () => page.keyboard.press(key), key);
    }
    await stage.hover();
    await assertRedraws(stage, () => page.mouse.wheel(0, 100), "the wheel");
    await page.mouse.down();
    await assertRedraws(stage, () => page.mouse.move(300, 300), "dragging");
    await page.mouse.up();
  }));

test("it plays at the chosen speed, and pauses", () =>
  visit("walk.html", async (page) => {
    await page.clock.install();
    await page.clock.pauseAt(Date.now() + 60_000);
    for (const key of ["Home", "[", " "]) await page.keyboard.press(key);
    await page.clock.runFor(1000);
    await page.keyboard.press(" ");
    await page.clock.runFor(1000);
    assert.ok(Math.abs(parseFloat(await page.textContent("#clock")) - 0.5) < 0.04);
  }));

test("a crowd says what it leaves out, and any of it can be followed", async () => {
  afterswing("view", "--seconds", "0.2", "--at", "0.1");
  afterswing("run", "walk.bvh", "--characters", "230", "--steps", "20", "--out", "crowd");
  afterswing("view", "crowd", "--at", "0.1");
  for (const [name, left] of [["standard-scene.html", "9,800"], ["crowd.html", "30"]]) {
    await visit(name, async (page) => {
      assert.ok((await page.textContent("#notes")).includes(`leaves out ${left}.`));
      assert.equal(await page.locator("#character option").count(), 200);
      await assertRedraws(page.locator("#stage"), () => page.keyboard.press("n"), "the next character");
      await assertRedraws(page.locator("#stage"), () => page.selectOption("#character", { index: 9 }), "choosing");
    });
  }
});

test("a single frame and a narrowed recording open too", async () => {
  write("still.bvh", WALK.split("\n").slice(0, -32).join("\n"));
  afterswing("view", "still.bvh");
  const narrowed = ["output.channels=['pose']", "output.joints=['Hips','Head']", "output.every_nth_step=4"];
  afterswing("run", "walk.bvh", "--characters", "2", "--steps", "9", "--out", "few", ...narrowed.flatMap((it) => ["--set", it]));
  afterswing("view", "few");
  for (const [name, last] of [["still.html", "0"], ["few.html", "2"]]) {
    await visit(name, async (page) => assert.equal(await page.getAttribute("#scrub", "max"), last));
  }
});

test("joint, clip and file names stay text", async () => {
  const nodes = [{ name: "base", children: [1] }, { name: MARKUP, translation: [0, 1, 0] }];
  const animations = [{ name: MARKUP, channels: [], samplers: [] }];
  write(`"<b>.gltf`, JSON.stringify({ asset: { version: "2.0" }, nodes, animations }));
  const region = `region=[{ base_bone = "base", tip_bone = ${JSON.stringify(MARKUP)} }]`;
  afterswing("view", `"<b>.gltf`, "--set", region, "--chain", "base", MARKUP, "-o", "odd.html");
  await visit("odd.html", async (page) => {
    assert.equal(await page.textContent("h1"), `"<b>.gltf · ${MARKUP}`);
    assert.equal(await page.locator("img, b").count(), 0);
  });
});

test("it reads in light and dark, on a phone and on a laptop", () => assertReadable("walk.html"));
