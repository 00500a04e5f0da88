// This needs Chromium and the `rcacf` command on the PATH. Screenshots go to dist/screenshots.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test, { after } from "node:test";
import { fileURLToPath } from "node:url";
import Papa from "papaparse";
import { chromium } from "playwright-core";
import { convert, HEIGHT, iou, meanIou, truth, WIDTH } from "./clip.js";

const dist = new URL("../dist/", import.meta.url);
const folder = mkdtempSync(join(tmpdir(), "rcacf-"));
const video = join(folder, "-it's $(a) clip.mp4");
convert("-pix_fmt", "yuv420p", "-crf", "16", video);
convert("-pix_fmt", "yuv420p", "-frames:v", "2", join(folder, "camera.y4m"));

const browser = await chromium.launch({
  executablePath: execSync("command -v chromium", { encoding: "utf8" }).trim(),
  args: [
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-video-capture=${join(folder, "camera.y4m")}`,
  ],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const parse = (text) =>
  Papa.parse(text, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;

/** The page, which must raise no error and ask for nothing but itself. */
async function visit(context) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 } });
  const [address, faults] = [new URL("index.html", dist).href, []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => {
    if (request.url() !== address && !/^(data|blob):/.test(request.url()))
      faults.push(request.url());
  });
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

const shoot = (page, name) =>
  page.screenshot({ path: fileURLToPath(new URL(`screenshots/${name}.png`, dist)) });
const reach = (page, frame) =>
  page.getByText(`${frame} / ${truth.length}`, { exact: true }).waitFor();

async function drag(page, { x, y, width, height }) {
  const stage = await page.locator("#stage").boundingBox();
  const scale = Math.min(stage.width / WIDTH, stage.height / HEIGHT);
  const moveTo = (x, y) =>
    page.mouse.move(
      stage.x + stage.width / 2 + (x - WIDTH / 2) * scale,
      stage.y + stage.height / 2 + (y - HEIGHT / 2) * scale,
    );
  await moveTo(x + width, y + height);
  await page.mouse.down();
  await moveTo(x, y);
  await page.mouse.up();
}

async function save(page, name) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name }).click(),
  ]);
  const path = join(folder, file.suggestedFilename());
  await file.saveAs(path);
  return parse(readFileSync(path, "utf8"));
}

test("a dragged box is tracked through a real clip, and the rows match the truth", async (context) => {
  const page = await visit(context);
  await shoot(page, "empty");
  await page.setInputFiles("#file", video);
  await reach(page, 1);
  await drag(page, truth[0]);
  await page.check("#hurry");
  await page.click("#play");
  await reach(page, truth.length);
  const rows = await save(page, "Tracked rows");
  assert.deepEqual(
    rows.map((row) => row.frame),
    truth.map((_, index) => index + 1),
  );
  assert.ok(iou(rows[0], truth[0]) > 0.95 && meanIou(rows, truth) > 0.65);
  await page.fill("#position", "70");
  await reach(page, 70);
  await drag(page, { x: 250, y: 30, width: 60, height: 50 });
  await page.keyboard.press("ArrowRight");
  await reach(page, 71);
  assert.deepEqual(await page.locator("li output").allTextContents(), ["tracking", "tracking"]);
  await shoot(page, "tracked");
});

test("the command that the page shows runs on the keyframes that it saves", async (context) => {
  const [page, name] = [await visit(context), '=1+1, "<b>"'];
  await page.setInputFiles("#file", video);
  await reach(page, 1);
  for (const frame of [30, 120]) {
    await page.fill("#position", String(frame));
    await reach(page, frame);
    if (frame > 30) await page.getByRole("button", { name: "Redraw" }).click();
    await drag(page, truth[frame - 1]);
  }
  await page.getByLabel("Name").fill(name);
  const keyframes = await save(page, "Keyframes");
  assert.deepEqual(
    keyframes.map(({ frame, target }) => [frame, target]),
    [30, 120].map((frame) => [frame, `'${name}`]),
  );
  const rows = parse(
    execSync(await page.textContent("#command"), { cwd: folder, encoding: "utf8" }),
  );
  assert.ok(rows.length === truth.length && meanIou(rows, truth) > 0.65);
  assert.equal(rows[0].target, `'${name}`);
});

test("a box on the webcam's picture is tracked", async (context) => {
  const page = await visit(context);
  await page.click("#webcam");
  await page.locator("#welcome").waitFor({ state: "hidden" });
  await drag(page, truth[0]);
  await page.locator("li output", { hasText: "tracking" }).waitFor();
  assert.ok(iou((await save(page, "Tracked rows")).at(-1), truth[0]) > 0.6);
});

test("a file that is no video is refused by its name", async (context) => {
  const page = await visit(context);
  writeFileSync(join(folder, "notes.mp4"), "These are not frames.");
  await page.setInputFiles("#file", join(folder, "notes.mp4"));
  await page.getByText(/^notes\.mp4: .*format/).waitFor();
});
