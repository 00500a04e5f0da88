import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { strFromU8, unzipSync } from "fflate";
import {
  corners,
  download,
  drag,
  ffmpeg,
  folder,
  go,
  open,
  parse,
  press,
  reach,
  runCommand,
  save,
  shoot,
  visit,
} from "./browser.js";
import { convert, iou, meanIou, truth } from "./clip.js";

const [VIDEO, FRAMES] = ["-it's $(a) clip.mp4", 60];
/** A part of the background. */
const OTHER = { x: 250, y: 30, width: 60, height: 50 };
convert(...`-pix_fmt yuv420p -crf 16 -g 20 -frames:v ${FRAMES}`.split(" "), join(folder, VIDEO));
convert(..."-pix_fmt yuv420p -crf 16 -g 10 -frames:v 25".split(" "), join(folder, "short.mp4"));

const frames = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => first + at);
const column = (rows, name) => rows.map((row) => row[name]);
const rowsOf = (rows, number) => rows.filter(({ target }) => target === `target ${number}`);
const saveRows = (page) => save(page, "Tracked rows");

async function start(context, device) {
  const page = await visit(context, device);
  await open(page, VIDEO);
  return page;
}

async function mend(page, target, frame, box = truth[frame - 1]) {
  await go(page, frame);
  await press(page, target, "Redraw");
  await drag(page, box);
}

/** The two round differently, and may convert colours differently. */
function assertAlike(ours, theirs, leastIou) {
  const exact = (rows) => rows.map(({ frame, target }) => [frame, target]);
  assert.deepEqual(exact(ours), exact(theirs));
  assert.ok(ours.every(({ time }, at) => Math.abs(time - theirs[at].time) < 1e-4));
  assert.ok(meanIou(ours, theirs) > leastIou, `the mean IoU is ${meanIou(ours, theirs)}`);
}

test("a target that is added in mid-clip is tracked both ways, and playing changes nothing", async (context) => {
  const page = await start(context);
  await go(page, 30);
  await drag(page, truth[29]);
  const rows = await saveRows(page);
  assert.deepEqual(column(rows, "frame"), frames(1, FRAMES));
  assert.ok(iou(rows[29], truth[29]) > 0.95 && meanIou(rows, truth) > 0.65);
  await page.click("#play");
  await reach(page, FRAMES);
  assert.deepEqual(await saveRows(page), rows);
});

test("mending one target of two changes only its rows between its keyframes, and can be undone", async (context) => {
  const page = await start(context);
  await drag(page, truth[0]);
  await drag(page, OTHER);
  await mend(page, 0, 40);
  const before = await saveRows(page);
  await mend(page, 0, 20);
  const after = await saveRows(page);
  assert.deepEqual(rowsOf(after, 2), rowsOf(before, 2));
  assert.deepEqual(rowsOf(after, 1).slice(40), rowsOf(before, 1).slice(40));
  assert.notDeepEqual(rowsOf(after, 1), rowsOf(before, 1));
  assert.ok(iou(rowsOf(after, 1)[19], truth[19]) > 0.95);
  await page.keyboard.press("Control+z");
  assert.deepEqual(await saveRows(page), before);
  await page.click("#redo");
  assert.deepEqual(await saveRows(page), after);

  await page.getByRole("button", { name: "Remove" }).first().dblclick();
  assert.deepEqual(await saveRows(page), rowsOf(after, 2));
  await page.click("#undo");
  assert.deepEqual(await saveRows(page), after);
});

test("a doubtful span is shown and found, and a keyframe is found, deleted, hidden and ended", async (context) => {
  const page = await start(context);
  await drag(page, truth[0]);
  await drag(page, { x: 20, y: 190, width: 70, height: 60 });
  await mend(page, 0, 21, OTHER);
  await saveRows(page);
  assert.ok((await page.locator(".lane").first().locator(".review").count()) > 0);
  await go(page, 1);
  await page.keyboard.press("n");
  await page.locator("#counter", { hasText: /^([2-9]|1\d|20) \// }).waitFor();
  await shoot(page, "desktop");

  await press(page, 0, "Next keyframe");
  await reach(page, 21);
  await press(page, 0, "Delete keyframe");
  await press(page, 0, "Hidden");
  await page.keyboard.press("Escape");
  await mend(page, 0, 25);
  await go(page, 40);
  await press(page, 0, "End");
  const rows = rowsOf(await saveRows(page), 1);
  assert.deepEqual(column(rows, "frame"), frames(1, 39));
  const hidden = rows.filter(({ status }) => status === "hidden");
  assert.deepEqual(column(hidden, "frame"), frames(21, 24));
  assertAlike(rows, rowsOf(parse(await runCommand(page)), 1), 0.9);
});

test("work is there after a reload, and is called saved only while a file has it", async (context) => {
  const page = await start(context);
  const warnings = [];
  page.on("dialog", (dialog) => warnings.push(dialog.type()) && dialog.accept());
  await drag(page, truth[0]);
  await go(page, 30);
  await drag(page, OTHER);
  const rows = await saveRows(page);
  await page.reload();
  await reach(page, 1);
  assert.deepEqual(await saveRows(page), rows);
  assert.deepEqual(warnings, ["beforeunload"]);

  const file = await download(page, "Keyframes");
  for (const change of [
    () =>
      page
        .getByLabel("Name")
        .first()
        .fill("man")
        .then(() => page.keyboard.press("Enter")),
    () => press(page, 1, "Remove"),
    () => press(page, 1, "End"),
    () => mend(page, 0, 5),
  ]) {
    await change();
    assert.equal(await page.textContent("#saved"), "Only in this browser");
    await page.click("#undo");
    assert.equal(await page.textContent("#saved"), "Saved");
  }
  await press(page, 0, "Remove");
  assert.notEqual(await download(page, "Keyframes"), file);
  await page.setInputFiles("#keyframes-file", file);
  await page.locator("li").nth(1).waitFor();
  assert.deepEqual(await saveRows(page), rows);
});

test("the page and the command that it shows give the same rows", async (context) => {
  const [page, name] = [await start(context), '=1+1, "<b>"'];
  await go(page, 15);
  await drag(page, truth[14]);
  await mend(page, 0, 45);
  await page.getByLabel("Name").fill(name);
  const [ours, theirs] = [await saveRows(page), parse(await runCommand(page))];
  assert.ok(ours.length === FRAMES && meanIou(ours, truth) > 0.65);
  assert.equal(ours[0].target, `'${name}`);
  assert.deepEqual(Object.keys(ours[0]), Object.keys(theirs[0]));
  assertAlike(ours, theirs, 0.95);
});

test("every export is the command's, byte for byte", async (context) => {
  const page = await visit(context);
  ffmpeg("-i short.mp4 -vf scale=176:288,setsar=2 wide.mp4");
  await open(page, "wide.mp4");
  const lines = ["4", "5,9,20,30,40,,car", "6,12.5,20,30,40", "7"];
  const file = join(folder, "given.csv");
  writeFileSync(file, `\ufeffframe,x,y,width,height,status,label\n${lines.join("\n")}`, "utf16le");
  await page.setInputFiles("#keyframes-file", file);
  for (const format of ["csv", "jsonl", "cvat", "mot", "mot-gt"]) {
    await page.selectOption("#format", format);
    assert.equal(
      readFileSync(await download(page, "Tracked rows"), "utf8"),
      await runCommand(page),
    );
  }
  await page.selectOption("#format", "yolo folder");
  const zipped = Object.entries(unzipSync(readFileSync(await download(page, "Tracked rows"))));
  await runCommand(page);
  assert.equal(zipped.length + 1, readdirSync(join(folder, "labels"), { recursive: true }).length);
  for (const [path, bytes] of zipped) {
    assert.equal(strFromU8(bytes), readFileSync(join(folder, "labels", path), "utf8"));
  }
});

test("steps add up and keep showing pictures, and a box lands on the frame that is shown", async (context) => {
  const page = await start(context);
  await page.evaluate(() => {
    for (let steps = 0; steps < 20; steps++) document.querySelector("#forward").click();
    window.counts = [];
    const counter = document.querySelector("#counter");
    new MutationObserver(() => counts.push(counter.textContent)).observe(counter, {
      childList: true,
    });
  });
  await reach(page, 21);
  assert.ok((await page.evaluate(() => counts)).includes(`2 / ${FRAMES}`));

  // The seek begins in the very event that begins the drag.
  await page.evaluate(() => {
    const seek = () => document.querySelector("#back").click();
    document.addEventListener("pointerdown", seek, { capture: true, once: true });
  });
  await drag(page, truth[20]);
  assert.deepEqual(column(await save(page, "Keyframes"), "frame"), [21]);
  await reach(page, 21);
});

test("on a phone, a swipe or a pinch adds no target, and a drag that was asked for does", async (context) => {
  const phone = { viewport: { width: 390, height: 760 }, hasTouch: true, isMobile: true };
  const page = await start(context, phone);
  const session = await page.context().newCDPSession(page);
  const touch = async (...fingers) => {
    const send = (type, touchPoints) =>
      session.send("Input.dispatchTouchEvent", { type, touchPoints });
    for (const [end, type] of ["touchStart", "touchMove"].entries()) {
      await send(
        type,
        fingers.map((finger, id) => ({ ...finger[end], id })),
      );
    }
    await send("touchEnd", []);
  };
  await page.tap("#forward");
  await reach(page, 2);
  await page.tap("#add");
  await touch(await corners(page, truth[1]));
  await page.locator("li output", { hasText: "keyframe" }).waitFor();
  await shoot(page, "phone");
  assert.ok((await page.locator("#position").boundingBox()).width > 300);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);

  await touch(await corners(page, OTHER));
  await page.$eval("#add", (button) => button.click());
  await touch(await corners(page, OTHER), await corners(page, truth[1]));
  assert.equal(await page.locator("li").count(), 1);
});

test("a box on the webcam's picture is tracked", async (context) => {
  const page = await visit(context);
  await page.click("#webcam");
  await page.locator("#add:enabled").waitFor();
  await drag(page, truth[0]);
  await page.locator("li output", { hasText: "tracking" }).waitFor();
  assert.ok(iou((await saveRows(page)).at(-1), truth[0]) > 0.6);
});

/** A copy of short.mp4 whose `box` has this 32-bit number, so many bytes after its name. */
function patch(name, box, offset, number) {
  const bytes = readFileSync(join(folder, "short.mp4"));
  bytes.writeUInt32BE(number, bytes.lastIndexOf(box) + 4 + offset);
  writeFileSync(join(folder, name), bytes);
}

test("an unusual video has the command's frames, times and size", async (context) => {
  const page = await visit(context);
  patch("trimmed-end.mp4", "elst", 8, 600);
  ffmpeg("-ss 0.2 -i short.mp4 -c copy trimmed-start.mp4");
  ffmpeg("-i short.mp4 -map 0 -map 0 -s:v:0 88x72 -disposition:v 0 two-streams.mkv");
  ffmpeg("-i short.mp4 -c copy stream.ts");
  for (const name of ["trimmed-end.mp4", "trimmed-start.mp4", "two-streams.mkv", "stream.ts"]) {
    await open(page, name);
    await go(page, 12);
    await drag(page, truth[name === "trimmed-start.mp4" ? 16 : 11]);
    assertAlike(await saveRows(page), parse(await runCommand(page)), 0.9);
  }
});

test("a file that the command might number otherwise is refused, with what to do", async (context) => {
  const page = await visit(context);
  writeFileSync(join(folder, "notes.mp4"), "These are not frames.");
  patch("wide-by-header.mp4", "tkhd", 76, 500 << 16);
  patch("twice-as-fast.mp4", "elst", 16, 2 << 16);
  for (const pass of [1, 2]) {
    ffmpeg(`-y -i short.mp4 -c:v libvpx -auto-alt-ref 1 -lag-in-frames 16 -pass ${pass} alt.webm`);
  }
  ffmpeg("-i short.mp4 -c copy part.ts");
  const part = readFileSync(join(folder, "part.ts"));
  writeFileSync(join(folder, "restart.ts"), Buffer.concat([part, part]));
  ffmpeg("-i short.mp4 -ss 0.1 -c copy -copyinkf mid-stream.mkv");
  for (const [name, cause] of [
    ["notes.mp4", "format"],
    ["wide-by-header.mp4", "differ in shape"],
    ["twice-as-fast.mp4", "changes its speed"],
    ["alt.webm", "not shown"],
    ["restart.ts", "times start again"],
    ["mid-stream.mkv", "cannot be decoded"],
  ]) {
    await page.setInputFiles("#file", join(folder, name));
    await page.getByText(new RegExp(`^${name}: .*${cause}.*ffmpeg -i ${name}`)).waitFor();
  }
});
