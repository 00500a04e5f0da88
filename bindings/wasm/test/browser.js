// Drives the page. It needs Chromium and the `rcacf` command on the PATH. Screenshots go to dist/screenshots.

import assert from "node:assert/strict";
import { execFileSync, execSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import Papa from "papaparse";
import { chromium } from "playwright-core";
import { convert } from "./clip.js";

const dist = new URL("../dist/", import.meta.url);
export const folder = mkdtempSync(join(tmpdir(), "rcacf-"));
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

export const parse = (text) =>
  Papa.parse(text, { header: true, dynamicTyping: true, skipEmptyLines: true }).data;

export const ffmpeg = (options) =>
  execFileSync("ffmpeg", ["-v", "error", ...options.split(" ")], { cwd: folder });

/** The page, which must raise no error and ask for nothing but itself. */
export async function visit(context, device = { viewport: { width: 1280, height: 760 } }) {
  const page = await browser.newPage(device);
  const [address, faults] = [new URL("index.html", dist).href, []];
  page.setDefaultTimeout(120_000);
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

export const shoot = (page, name) =>
  page.screenshot({ path: fileURLToPath(new URL(`screenshots/${name}.png`, dist)) });

export const reach = (page, frame) =>
  page.locator("#counter", { hasText: new RegExp(`^${frame} /`) }).waitFor();

export async function open(page, name) {
  await page.setInputFiles("#file", join(folder, name));
  await page.locator("#source").getByText(name, { exact: true }).waitFor();
  await reach(page, 1);
}

export async function go(page, frame) {
  await page.fill("#position", String(frame));
  await reach(page, frame);
}

/** Presses one of a target's buttons. Targets count from 0. */
export const press = (page, target, name) =>
  page.locator("li").nth(target).getByRole("button", { name, exact: true }).click();

/** Where two corners of a box are on the screen. */
export async function corners(page, { x, y, width, height }) {
  const stage = await page.locator("#stage").boundingBox();
  const [across, down] = await page.$eval("#picture", ({ width, height }) => [width, height]);
  const scale = Math.min(stage.width / across, stage.height / down);
  const onScreen = (x, y) => ({
    x: stage.x + stage.width / 2 + (x - across / 2) * scale,
    y: stage.y + stage.height / 2 + (y - down / 2) * scale,
  });
  return [onScreen(x + width, y + height), onScreen(x, y)];
}

export async function drag(page, box) {
  const [from, to] = await corners(page, box);
  await page.mouse.move(from.x, from.y);
  await page.mouse.down();
  await page.mouse.move(to.x, to.y);
  await page.mouse.up();
}

/** Returns the file's path. The button for the rows waits until all is tracked. */
export async function download(page, name) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name, exact: true }).click(),
  ]);
  const path = join(folder, file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

export const save = async (page, name) => parse(readFileSync(await download(page, name), "utf8"));

/** What the command that the page shows prints, for the keyframes that it saves. */
export async function runCommand(page) {
  await download(page, "Keyframes");
  return execSync(await page.textContent("#command"), { cwd: folder, encoding: "utf8" });
}
