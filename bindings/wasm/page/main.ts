import init, { type Box, type Config } from "../pkg/rcacf.js";
import { download, find } from "./dom";
import { command, fileName, keyframesCsv, rowsCsv } from "./exports";
import { TargetList } from "./list";
import { Player } from "./player";
import { type Frame, openVideo, openWebcam, type Source } from "./sources";
import { Stage } from "./stage";
import { type Picture, type Target, Targets } from "./targets";

const button = (id: string): HTMLButtonElement => find(`#${id}`, HTMLButtonElement);
const input = (id: string): HTMLInputElement => find(`#${id}`, HTMLInputElement);
const text = (id: string): HTMLElement => find(`#${id}`, HTMLElement);
const preset = find("#preset", HTMLSelectElement);

const loaded = init();
let targets = new Targets();
let player: Player | undefined;
let picture: Picture | undefined;
/** The target that the next drag mends. */
let redrawn: Target | undefined;
let isSaved = true;
let milliseconds = 0;

const stage = new Stage(
  () => act(() => player?.stop()),
  (box) => act(() => mark(box)),
);
const list = new TargetList({
  rename: (target, name) => act(() => targets.rename(target, name)),
  redraw: (target) =>
    act(() => {
      redrawn = target === redrawn ? undefined : target;
    }),
  remove: (target) =>
    act(() => {
      targets.remove(target);
      redrawn = undefined;
    }),
});

/** Runs what the user asked for, and shows what came of it. */
async function act(job: () => unknown, subject = ""): Promise<void> {
  text("problem").textContent = "";
  try {
    const done = job();
    refresh();
    await done;
  } catch (error) {
    text("problem").textContent = subject + (error instanceof Error ? error.message : error);
  }
  refresh();
}

function refresh(): void {
  const [number, count, isEmpty] = [
    picture?.number ?? 0,
    player?.source.frameCount,
    !targets.all.length,
  ];
  stage.showBoxes(number, targets.all);
  list.show(number, targets.all, redrawn);
  text("welcome").hidden = Boolean(picture);
  text("counter").textContent = picture ? `${number}${count ? ` / ${count}` : ""}` : "";
  text("timing").textContent =
    milliseconds && !isEmpty ? `${milliseconds.toFixed(1)} ms a frame` : "";
  text("command-section").hidden = isEmpty || !count;
  text("command").textContent = command(player?.source.name ?? "", preset.value);
  button("play").textContent = player?.isPlaying ? "Pause" : "Track";
  button("play").disabled = !picture;
  button("save-rows").disabled = isEmpty;
  button("save-keyframes").disabled = isEmpty || !count;
  input("position").disabled = !count;
}

function onFrame(frame: Frame, isPlayed: boolean): void {
  const last = picture;
  picture = stage.show(frame);
  input("position").valueAsNumber = frame.number;
  if (isPlayed && last && targets.all.length) {
    const began = performance.now();
    targets.follow(last, picture);
    milliseconds += (performance.now() - began - milliseconds) / 10;
    isSaved = false;
  }
  refresh();
}

async function open(opening: () => Promise<Source>): Promise<void> {
  if (!isSaved && targets.all.length && !confirm("The boxes are not saved. Discard them?")) return;
  await loaded;
  const source = await opening();
  player?.stop();
  player?.source.close();
  targets.restart();
  [targets, picture, redrawn] = [new Targets(), undefined, undefined];
  player = new Player(source, onFrame);
  applySettings();
  text("source").textContent = source.name;
  input("position").max = String(source.frameCount ?? 1);
  await (source.frameCount ? player.seek(1) : player.play(1));
}

function openFile(file?: File): void {
  if (file) void act(() => open(() => openVideo(file)), `${file.name}: `);
}

function applySettings(): void {
  targets.config = { preset: preset.value as Config["preset"] };
  if (player) player.hurries = input("hurry").checked;
}

async function mark(box: Box): Promise<void> {
  if (!picture || !player) return;
  targets.mark(picture, box, redrawn);
  [redrawn, isSaved] = [undefined, false];
  if (!player.source.frameCount) await player.play(picture.number + 1);
}

async function togglePlay(): Promise<void> {
  if (!picture || !player) return;
  if (player.isPlaying) return player.stop();
  if (picture.number === player.source.frameCount) await player.seek(1);
  await player.play(picture.number + 1);
}

/** A step forwards is tracked, unless it has been. */
async function step(frames: 1 | -1): Promise<void> {
  const [last, number] = [picture, (picture?.number ?? 0) + frames];
  if (!last || number < 1 || number > (player?.source.frameCount ?? 0)) return;
  await player?.seek(number);
  const isNew = targets.all.some(({ rows }) => rows.has(last.number) && !rows.has(number));
  if (frames > 0 && isNew && picture?.number === number) targets.follow(last, picture);
}

function save(kind: "rows" | "keyframes", csv: string): void {
  download(fileName(player?.source.name ?? "", kind), csv);
  isSaved = true;
}

button("open").onclick = () => input("file").click();
button("webcam").onclick = () => act(() => open(openWebcam), "The webcam: ");
button("play").onclick = () => act(togglePlay);
button("save-rows").onclick = () => save("rows", rowsCsv(targets.all));
button("save-keyframes").onclick = () => save("keyframes", keyframesCsv(targets.all));
input("file").onchange = () => {
  openFile(input("file").files?.[0]);
  input("file").value = "";
};
input("position").oninput = () => act(() => player?.seek(input("position").valueAsNumber));
input("hurry").onchange = applySettings;
preset.onchange = () =>
  act(() => {
    applySettings();
    targets.restart();
  });
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  openFile(event.dataTransfer?.files[0]);
};
document.onkeydown = (event) => {
  const jobs: Record<string, () => Promise<void>> = {
    " ": togglePlay,
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
  };
  const [job, { target }] = [jobs[event.key], event];
  // A control keeps the keys that it has a use for.
  const owners = event.key === " " ? "button, select, input:not([type=range])" : "select, li input";
  if (!job || (target instanceof Element && target.matches(owners))) return;
  event.preventDefault();
  void act(job);
};
window.onbeforeunload = (event) => {
  if (!isSaved && targets.all.length) event.preventDefault();
};
