// The report sorts, filters and plays from disk, at any size of dataset, and names stay text.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { modelText } from "./model.js";
import { MARKUP, PHONE, WALK, afterswing, assertReadable, assertRedraws, at, shell, visit, write } from "./support.js";

const ODD = `=<b>"it's" $HOME.bvh`;
const rows = WALK.split("0.0333333\n")[1];
for (let number = 0; number < 60; number++) write(`data/take${number}.bvh`, WALK + rows.repeat(number % 6));
write(`data/${ODD}`, WALK);
write("data/broken.bvh", WALK.replace("OFFSET 9 -5 0", `OFFSET ${MARKUP}`));
afterswing("eval", "data", "--out", "out");

const column = (page, number) => page.locator(`#rows .clip td:nth-child(${number})`).allTextContents();

test("the table sorts, filters and turns pages", () =>
  visit("out/report.html", async (page) => {
    assert.match(await page.textContent("#totals"), /^61 clips in 62 files/);
    for (const sign of [-1, 1]) {
      await page.click("#head >> text=frames");
      const frames = (await column(page, 4)).map(Number);
      assert.deepEqual(frames, frames.toSorted((a, b) => sign * (a - b)));
      assert.equal(frames[0], sign < 0 ? 192 : 32);
    }
    await page.click("#next");
    assert.equal(await page.textContent("#range"), "51–62 of 62 rows");
    await page.fill("#search", "TAKE5");
    assert.equal((await column(page, 1)).length, 11);
    await page.click("#verdicts >> text=error");
    assert.deepEqual(await column(page, 2), ["error"]);
    await page.click("#reasons >> text=cuts");
    assert.equal(await page.textContent("#range"), "1–50 of 61 rows");
    assert.ok(await page.isHidden("#partial"));
  }));

test("doubts come first, and their names stay text", async () => {
  await visit("out/report.html", async (page) => assert.ok(await page.isHidden("#doubts")));
  for (const name of ["a.bvh", "b.bvh"]) write(`mixed/${name}`, WALK);
  write(`mixed/${ODD}`, WALK.replace("0.0333333", "0.05"));
  afterswing("eval", "mixed", "--out", "doubted");
  await visit("doubted/report.html", async (page) => {
    assert.ok((await page.innerText("#doubts li")).includes(`${ODD} (20 fps, not 30); --fps`));
    const [doubts, verdicts] = await Promise.all(["#doubts", "#verdicts"].map((id) => page.locator(id).boundingBox()));
    assert.ok(doubts.y < verdicts.y);
  });
  await assertReadable("doubted/report.html");
});

test("folders are side by side, and choosing one lists its clips", async () => {
  await visit("out/report.html", async (page) => assert.ok(await page.isHidden("#folder-section")));
  for (const name of ["top.bvh", "real/a.bvh", "real/b.bvh", "<b>model/deep/a.bvh"]) write(`sets/${name}`, WALK);
  write("sets/real/broken.bvh", "HIERARCHY {");
  afterswing("eval", "sets", "--out", "grouped");
  await visit("grouped/report.html", async (page) => {
    const cells = (number) => page.locator(`#folder-rows td:nth-child(${number})`).allTextContents();
    assert.deepEqual(await cells(1), ["./", "<b>model/deep/", "real/"]);
    assert.deepEqual([await cells(6), await cells(7)], [["0", "0", "1"], ["1", "0", "2"]]);
    await page.click("#folder-rows >> text=real/");
    assert.equal(await page.textContent("#range"), "1–3 of 3 rows");
    await page.selectOption("#folder", { label: "./" });
    assert.deepEqual(await column(page, 1), ["top.bvh"]);
  });
  await assertReadable("grouped/report.html");
});

test("folders that were given apart stay apart, and very many are joined", async () => {
  for (let number = 0; number < 101; number++) write(`given/captured/subject${number}/${number}.bvh`, WALK);
  write("given/generated/sample.bvh", WALK);
  afterswing("eval", at("given/captured"), at("given/generated"), "--out", "joined");
  await visit("joined/report.html", async (page) => {
    assert.deepEqual(await page.locator("#folder-rows button").allTextContents(), ["captured/", "generated/"]);
    await page.click("#folder-rows >> text=captured/");
    assert.equal(await page.textContent("#range"), "1–50 of 101 rows");
  });
});

test("the worst clips play around their fault", () =>
  visit("out/report.html", async (page) => {
    const figure = page.locator("#worst figure").first();
    assert.match(await figure.textContent(), /fault \d+/);
    await assertRedraws(figure.locator("canvas"), () => figure.locator("input").fill("7"), "scrubbing");
    await figure.locator("button").click();
    await page.waitForFunction(() => document.querySelector("#worst input").value !== "7");
  }));

test("names stay text, and a row's command opens its clip", () =>
  visit("out/report.html", async (page) => {
    await page.fill("#search", "</script>");
    assert.match((await column(page, 1))[0], /^broken.bvh.*<\/script><img/);
    await page.fill("#search", "it's");
    assert.deepEqual(await column(page, 1), [ODD]);
    assert.equal(await page.locator("img, #rows b").count(), 0);
    shell(await page.textContent("#rows code"));
    await visit(ODD.replace(".bvh", ".html"), async (viewer) => assert.equal(await viewer.textContent("h1"), ODD));
  }));

test("a row's command keeps the evaluation's settings, so the viewer agrees with it", async () => {
  write("film/take.bvh", WALK.replace("0.0333333", "0.0417083"));
  write("lenient.toml", "[eval]\nmax_foot_skate = 9\n[[region]]\nbase_bone = 'Hips'\ntip_bone = 'Head'\nname = \"it's up\"");
  afterswing("eval", "film", "--config", "lenient.toml", "--set", "eval.max_cuts=1", "--chain", "Tail1", "Tail2", "--out", "lenient");
  await visit("lenient/report.html", async (page) => {
    assert.deepEqual([await column(page, 2), await column(page, 5), await column(page, 6)], [["keep"], ["23.976"], ["1-31"]]);
    shell(await page.textContent("#rows code"));
  });
  await visit("take.html", async (page) => {
    assert.match(await page.textContent("#notes"), /^Verdict: keep/);
    assert.equal(await page.textContent("#names .tall"), "it's up");
    assert.equal(await page.evaluate("film.moved.length"), 3);
  });
});

test("the filter takes a name as it is printed, and names, headings and commands stay in view", async () => {
  write("takes/arm.gltf", modelText());
  afterswing("eval", "takes", "--out", "named");
  await visit("named/report.html", async (page) => {
    await page.fill("#search", "arm.gltf · bend ");
    assert.equal((await column(page, 1)).length, 1);
  });
  const check = async (page) => {
    const scroller = page.locator(".scroller").last();
    await scroller.evaluate((it) => it.scrollTo(900, 600));
    const frame = await scroller.boundingBox();
    const [heading, name, command] = await Promise.all(
      ["#head th >> nth=8", "#rows .clip td >> nth=0", "#rows code >> nth=9"].map((it) => page.locator(it).boundingBox()),
    );
    assert.ok(Math.abs(heading.y - frame.y) < 2 && Math.abs(name.x - frame.x) < 2);
    assert.ok(command.x > frame.x && command.x + command.width < frame.x + frame.width);
  };
  for (const options of [{}, PHONE]) await visit("out/report.html", check, options);
});

test("100,000 clips fit in 20 MB, and the page says if some are left out", async () => {
  const manifest = JSON.parse(fs.readFileSync(at("out/manifest.json")));
  const record = JSON.parse(fs.readFileSync(at("out/afterswing-journal.jsonl"), "utf8").split("\n")[2]);
  const lines = Array.from({ length: 100_000 }, (_, number) => {
    const file = `${"a long folder/".repeat(6)}${number}.bvh`;
    const clip = { ...record.clips[0], events: [], excerpt: null, row: { ...record.clips[0].row, file } };
    return `${JSON.stringify({ ...record, file, clips: [clip] })}\n`;
  }).join("");
  write("many/afterswing-journal.jsonl", lines);
  write("many/manifest.json", JSON.stringify({ ...manifest, summary: { files: 100_000 } }));
  afterswing("merge", "many", "--out", "large");
  assert.ok(fs.statSync(at("large/report.html")).size < 20e6);
  await visit("large/report.html", async (page) => {
    assert.match(await page.innerText("#partial"), /only the worst [\d,]+ of 100,000 rows/);
    await page.fill("#search", "/12345.bvh");
    assert.equal((await column(page, 1)).length, 1);
  });
});

test("it reads in light and dark, on a phone and on a laptop", () => assertReadable("out/report.html"));
