// The viewer plays from disk, by mouse and by keyboard, and names stay text.
/* global stage, film, timeline, character */
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { MARKUP, PHONE, WALK, afterswing, afterswingIn, assertReadable, assertRedraws, at, visit, write } from "./support.js";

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
    const [scene, lanes] = [page.locator("#stage"), page.locator("#timeline")];
    assert.equal(await page.textContent("#clock"), "0.500 s");
    await assertRedraws(scene, () => page.fill("#scrub", "40"), "scrubbing");
    await assertRedraws(lanes, () => lanes.click({ position: { x: 600, y: 10 } }), "the timeline");
    for (const key of ["ArrowRight", "ArrowLeft", "a", "w", "+", "-", "g", "t", "c", "b", "m", "e", "End"]) {
      await assertRedraws(scene, () => page.keyboard.press(key), key);
    }
    await scene.hover();
    await assertRedraws(scene, () => page.mouse.wheel(0, 100), "the wheel");
    await page.mouse.down();
    await assertRedraws(scene, () => page.mouse.move(300, 300), "dragging");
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
      // Drawing 200 skins without a GPU is slow, and other tests look at those.
      await page.keyboard.press("m");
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

test("Space plays after a click on any control, and presses one that a key reached", () =>
  visit("walk.html", async (page) => {
    for (const control of ["#help summary", "#ghost", "text=Trails", "#forward"]) {
      await page.locator(control).last().click();
      const before = await page.locator(":checked, [open]").count();
      for (const label of ["Pause", "Play"]) {
        await page.keyboard.press(" ");
        assert.equal(await page.textContent("#play"), label, control);
      }
      assert.equal(await page.locator(":checked, [open]").count(), before);
    }
    await page.focus("#follow");
    for (const key of ["Tab", " "]) await page.keyboard.press(key);
    assert.deepEqual([await page.isChecked("#mesh"), await page.textContent("#play")], [false, "Play"]);
  }));

test("characters are listed and found by the ids of the recording, and a flag draws any", async () => {
  write("agents.csv", "id,time,x,y\n90,0,0,0\n90,1,1,0\n412,0,0,2\n412,0.5,0.5,2\n8,0.7,0,30\n8,1,0.3,30\n");
  afterswing("run", "--trajectories", "agents.csv", "--out", "agents");
  afterswing("view", "agents", "--at", "0.1");
  await visit("agents.html", async (page) => {
    assert.deepEqual(await page.locator("#character option").allTextContents(), ["8", "90", "412"]);
    await page.fill("#find", "8");
    assert.deepEqual([await page.evaluate(() => character.name), await page.textContent("#clock")], ["8", "0.700 s"]);
  });
  for (const [words, name] of [[["agents"], "8"], [["--seconds", "0.1"], "8: "]]) {
    afterswing("view", ...words, "--ids", "8", "--characters", "1", "-o", "one.html");
    await visit("one.html", async (page) => assert.ok((await page.evaluate(() => character.name)).startsWith(name)));
  }
  assert.throws(() => afterswing("view", "agents", "--ids", "9"), /no character has one of those ids/);
});

test("a recording's chains are its manifest's, and an old one's are called a guess", async () => {
  const legend = async (name, text) =>
    visit(name, async (page) => assert.equal((await page.isVisible("#moved")) && (await page.textContent("#moved")), text));
  afterswing("run", "walk.bvh", "--characters", "1", "--steps", "2", "--no-secondary", "--out", "stiff");
  afterswing("view", "stiff");
  await legend("stiff.html", false);
  const manifest = JSON.parse(fs.readFileSync(at("stiff/manifest.json")));
  write("stiff/manifest.json", JSON.stringify({ ...manifest, chains: undefined, colliders: undefined, rest_pose: undefined }));
  assert.match(afterswingIn("stiff", "view", ".", "--at", "9"), /--at 9 is past the end/);
  await legend("stiff/stiff.html", "moved by chains (guessed)");
});

test("a cut into frame 1 is seen, and the timeline names it, zooms and explains itself", async () => {
  afterswing("view", "walk.bvh", "--set", "eval.max_foot_skate=9", "--at", "0", "-o", "judged.html");
  await visit("judged.html", async (page) => {
    assert.match(await page.textContent("#notes"), /^Verdict: trim \(cuts\)/);
    const lowestHand = await page.evaluate(() => [0, 2].map((frame) => film.joint(frame, 0, film.joints.indexOf("LeftHand"))[1]));
    assert.ok(lowestHand[0] > lowestHand[1] + 0.2);
    for (const [time, words] of [[1 / 30, /Cut/], [0.5, /^A clean range, 0.03 to 1.03 s$/]]) {
      await page.hover("#timeline", { position: { x: await page.evaluate((it) => timeline.xOfTime(it), time), y: 8 } });
      assert.match(await page.innerText("#tip"), words);
    }
    const pixelsASecond = () => page.evaluate(() => timeline.xOfTime(1) - timeline.xOfTime(0));
    const before = await pixelsASecond();
    await assertRedraws(page.locator("#axis"), () => page.click("#closer"), "zooming");
    assert.ok(Math.abs((await pixelsASecond()) / before - 2) < 1e-6);
  });
});

test("each kind of signal has a named lane, and no text is cut on a phone", async () => {
  afterswing("view", "--characters", "60", "--seconds", "3", "--at", "0", "-o", "signals.html");
  const check = async (page) => {
    await page.keyboard.press("m");
    await page.fill("#find", "jump");
    assert.ok((await page.locator("#names div").allTextContents()).includes("JumpStart"));
    const isCut = (it) => it.scrollWidth > it.clientWidth || getComputedStyle(it).textOverflow === "ellipsis";
    for (const text of await page.locator("#names div, #happening").all()) assert.ok(!(await text.evaluate(isCut)));
  };
  await visit("signals.html", check, PHONE);
});

test("two fingers pan, and a pinch alone does not", () => {
  const check = async (page) => {
    const touch = await page.context().newCDPSession(page);
    const gesture = async (fingers) => {
      for (let step = 0; step <= 6; step++) {
        const touchPoints = fingers(step).map((x, id) => ({ x, y: 200, id }));
        await touch.send("Input.dispatchTouchEvent", { type: step ? "touchMove" : "touchStart", touchPoints });
      }
      await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
      return page.evaluate(() => [stage.distance, stage.target[0]]);
    };
    const pinched = await gesture((step) => [150 - 8 * step, 200 + 8 * step]);
    assert.ok(await page.isChecked("#follow"));
    const panned = await gesture((step) => [100 + 15 * step, 180 + 15 * step]);
    assert.ok(Math.abs(panned[0] / pinched[0] - 1) < 0.01 && panned[1] < pinched[1] - 0.01);
  };
  return visit("walk.html", check, PHONE);
});

test("it reads in light and dark, on a phone and on a laptop", () => assertReadable("walk.html"));
