// The picture is right: skins are where the pose says, everyone stays in frame, and a click finds who is under it.
/* global stage, film, solids, scene, character, seek, showFilm, DATA */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { CUBES, centreAt, modelText } from "./model.js";
import { PHONE, WALK, afterswing, at, visit, write } from "./support.js";

write("arm.gltf", modelText());
write("walk.bvh", WALK);

/** The pixels from where the camera puts a point to the middle of what is drawn near there in a pure colour. */
function missOf(page, point, colour) {
  return page.evaluate(
    async ([point, channel]) => {
      await solids.ready;
      const [x, y] = stage.project(point);
      const [left, top] = [Math.round(x) - 25, Math.round(y) - 25];
      const { data } = stage.pen.getImageData(left, top, 50, 50);
      const isPure = (at) => [0, 1, 2].every((it) => (it === channel ? data[4 * at + it] > 100 : data[4 * at + it] < 30));
      const found = [...Array(2500).keys()].filter(isPure);
      const mean = (value) => found.reduce((sum, at) => sum + value(at) + 0.5, 0) / found.length;
      return Math.hypot(left + mean((at) => at % 50) - x, top + mean((at) => Math.floor(at / 50)) - y);
    },
    [point, ["red", "green", "blue"].indexOf(colour)],
  );
}

async function assertCubes(page, angle, toWorld = (point) => point) {
  for (const [name, cube] of Object.entries(CUBES)) {
    const miss = await missOf(page, toWorld(centreAt(cube, angle)), cube.colour);
    assert.ok(miss < 1.5, `the ${name} cube is ${miss} pixels off`);
  }
}

test("a skinned, a blended and a carried vertex land where the pose says, in their colours", async () => {
  afterswing("view", "arm.gltf", "--at", "0", "--no-secondary");
  await visit("arm.html", async (page) => {
    await assertCubes(page, 0);
    await page.fill("#scrub", "40");
    await assertCubes(page, Math.PI / 3);
    await page.selectOption("#clip", "straighten");
    await assertCubes(page, Math.PI / 2);
    assert.equal(await page.getAttribute("#scrub", "max"), "30");
  });
});

test("so do they in another unit, and on a recording's characters", async () => {
  afterswing("view", "arm.gltf", "--unit", "2", "--at", "0.5", "--no-secondary", "-o", "large.html");
  await visit("large.html", (page) => assertCubes(page, Math.PI / 4, (point) => point.map((it) => 2 * it)));

  afterswing("run", "arm.gltf", "--clip", "bend", "--characters", "3", "--steps", "5", "--no-secondary", "--out", "arms");
  afterswing("view", "arms", "--model", "arm.gltf", "--ids", "3", "--characters", "1", "--at", "0");
  const numbers = (name, ArrayType) => {
    const bytes = fs.readFileSync(at(`arms/${name}.npy`));
    return new ArrayType(Uint8Array.from(bytes.subarray(10 + bytes.readUInt16LE(8))).buffer);
  };
  const [x, y, z, , sine, , cosine] = numbers("root", Float64Array).subarray(2 * 7);
  const [, , , scale, , , half, w] = numbers("pose", Float32Array).subarray((2 * 2 + 1) * 8);
  const heading = 2 * Math.atan2(sine, cosine);
  const toWorld = (point) => {
    const [across, up, along] = point.map((it) => it * scale);
    return [x + across * Math.cos(heading) + along * Math.sin(heading), y + up, z - across * Math.sin(heading) + along * Math.cos(heading)];
  };
  await visit("arms.html", (page) => assertCubes(page, 2 * Math.atan2(half, w), toWorld));
});

test("without WebGL2 it draws bones, and says so", async () => {
  afterswing("view", "walk.bvh", "--at", "0.5", "-o", "plain.html");
  const withoutWebGl = () => {
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind) {
      return kind === "webgl2" ? null : getContext.call(this, kind);
    };
  };
  const check = async (page) => {
    assert.match(await page.textContent("#notes"), /no WebGL2/);
    const [red, , , alpha] = await page.evaluate(() => {
      const [x, y] = stage.project(film.joint(30, 0, film.joints.indexOf("LeftLeg")));
      return [...stage.pen.getImageData(x, y, 1, 1).data];
    });
    assert.ok(red < 80 && alpha > 150);
  };
  await visit("plain.html", check, {}, withoutWebGl);
});

test("joints with no bones are drawn", async () => {
  write("loose.gltf", JSON.stringify({ asset: { version: "2.0" }, nodes: [{ translation: [0, 1, 0] }, { translation: [1, 2, 0] }] }));
  afterswing("view", "loose.gltf");
  await visit("loose.html", async (page) => {
    const isInked = () =>
      film.pose(0, 0).every((joint) => stage.pen.getImageData(...stage.project(joint).slice(0, 2), 1, 1).data[3] === 255);
    assert.ok(await page.evaluate(isInked));
    await page.keyboard.press("m");
    assert.ok(await page.evaluate(isInked));
  });
});

/** The clips in which some joint leaves the canvas. */
function clipsOutOfFrame() {
  document.getElementById("mesh").checked = false;
  return DATA.films.flatMap(({ name }, index) => {
    showFilm(index);
    const leaves = (frame) => {
      scene.camera.follow(frame, 0);
      const places = film.pose(frame, 0).map((joint) => stage.project(joint));
      return places.some((it) => !it || it[0] < 0 || it[0] > stage.width || it[1] < 0 || it[1] > stage.height);
    };
    return [...Array(film.frames).keys()].some(leaves) ? [name] : [];
  });
}

async function assertInFrame(file) {
  afterswing("view", file, "--at", "0", "-o", "framed.html");
  for (const options of [{}, PHONE]) {
    await visit("framed.html", async (page) => assert.deepEqual(await page.evaluate(clipsOutOfFrame), [], file), options);
  }
}

test("every joint stays in frame, on a laptop and on a phone", async () => {
  for (const file of ["arm.gltf", "walk.bvh"]) await assertInFrame(file);
});

const corpus = process.env.AFTERSWING_CORPUS;
test("so does every joint of the corpus's creatures", { skip: !corpus }, async () => {
  const creatures = fs.readdirSync(path.join(corpus, "mesh2motion")).filter((name) => name.endsWith(".glb"));
  for (const name of [...creatures.map((it) => `mesh2motion/${it}`), "khronos/Fox.glb"]) await assertInFrame(path.join(corpus, name));
});

test("a click on a head chooses its owner, with skins and with bones", async () => {
  afterswing("view", "--characters", "40", "--seconds", "0.1", "--at", "0.1", "-o", "crowd.html");
  await visit("crowd.html", async (page) => {
    // The heads that nothing nearer comes close to.
    const heads = await page.evaluate(() => {
      const now = film.frames - 1;
      const bones = (row) => film.pose(now, row).flatMap((it, joint, pose) => (film.parents[joint] === null ? [] : [[pose[film.parents[joint]], it]]));
      const all = film.characters.map(({ name, row }) => ({ name, row, at: stage.project(film.joint(now, row, film.joints.indexOf("Head"))) }));
      const isHidden = ({ row, at }) =>
        all.some((other) => other.row !== row && other.at?.[2] > 0.9 * at[2] && bones(other.row).some((it) => stage.pixelsFrom(at, it) < 0.2 * other.at[2]));
      return all.filter((it) => it.at && it.at[0] > 20 && it.at[0] < stage.width - 120 && it.at[1] > 0 && !isHidden(it));
    });
    assert.ok(heads.length >= 5, `${heads.length}`);
    const first = await page.inputValue("#character");
    for (const { name, at: [x, y] } of heads.slice(0, 5)) {
      for (let layer = 0; layer < 2; layer++) {
        await page.locator("#stage").click({ position: { x, y } });
        assert.equal(await page.evaluate(() => character.name), name);
        await page.selectOption("#character", first);
        await page.evaluate(() => document.getElementById("mesh").click());
      }
    }
  });
});

test("the ground is drawn under the feet, with their prints", async () => {
  write("hill.asc", "ncols 2\nnrows 2\nxllcenter -10\nyllcenter -10\ncellsize 20\n0 4\n0 4\n");
  write("path.csv", "id,time,x,y\n7,0,0,0\n7,3,3,0\n");
  afterswing("run", "--trajectories", "path.csv", "--ground", "hill.asc", "--out", "climb");
  afterswing("view", "climb", "--ground", "hill.asc", "--at", "2");
  await visit("climb.html", async (page) => {
    const [ground, print] = await page.evaluate(() => {
      const colourAt = (point) => [...stage.pen.getImageData(...stage.project(point).slice(0, 2), 1, 1).data];
      const step = film.signals[0].findLast((it) => film.footOf(it) >= 0 && it.frame < 100);
      const sole = [0, 1].map((below) => film.joint(step.frame, 0, film.footOf(step) + below));
      seek(step.frame + 60);
      const [x, y, z] = film.root(step.frame + 60, 0);
      const middle = sole[0].map((it, axis) => (axis === 1 ? Math.min(it, sole[1][1]) : (it + sole[1][axis]) / 2));
      return [[x, y, z - 0.7], middle].map(colourAt);
    });
    assert.equal(ground[3], 255);
    assert.ok(print[2] > print[0] + 15 && Math.abs(ground[2] - ground[0]) < 15, `${print} ${ground}`);
  });
});
