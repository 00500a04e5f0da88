/** Ties the page's controls to the editor, and shows its state. */

import init, { type Format } from "../pkg/rcacf.js";
import { find, readText } from "./dom";
import { Editor } from "./editor";
import { colorOf, marked, removed, renamed, type Targets, unmarked } from "./edits";
import { command, saveKeyframes, saveRows } from "./exports";
import { TargetList } from "./list";
import { openVideo, openWebcam, type Source } from "./sources";
import { Stage } from "./stage";
import { keepVideo, keptVideo, type State, storageKey } from "./storage";
import { Timeline } from "./timeline";
import type { Work } from "./work";

const TRAIL_FRAMES = 60;
const MAX_KEYFRAME_BYTES = 64 << 20;

const button = (id: string): HTMLButtonElement => find(`#${id}`, HTMLButtonElement);
const input = (id: string): HTMLInputElement => find(`#${id}`, HTMLInputElement);
const select = (id: string): HTMLSelectElement => find(`#${id}`, HTMLSelectElement);
const text = (id: string): HTMLElement => find(`#${id}`, HTMLElement);
const describe = (error: unknown): string => (error instanceof Error ? error.message : `${error}`);
const chosenPreset = () => select("preset").value as State["preset"];

const loaded = init();
let editor: Editor | undefined;
/** What the user's last action has to say. */
let message = "";
/** Counts the sources that were asked for, so that only the last one opens. */
let openings = 0;

const stage = new Stage(
  () => edit(({ player }) => player.stop()),
  (box) => edit((editor) => editor.draw(box)),
);
const timeline = new Timeline((frame) => edit((editor) => editor.seek(frame)));
const list = new TargetList({
  rename: (id, name) => change((targets) => renamed(targets, id, name)),
  redraw: (id) => edit((editor) => editor.toggleArmed(id)),
  hide: (id) => change((targets, frame) => marked(targets, id, { frame, kind: "hidden" })),
  end: (id) => change((targets, frame) => marked(targets, id, { frame, kind: "end" })),
  remove: (id) => change((targets) => removed(targets, id)),
  previous: (id) => edit((editor) => editor.goToKeyframe(-1, id)),
  next: (id) => edit((editor) => editor.goToKeyframe(1, id)),
  delete: (id) => change((targets, frame) => unmarked(targets, id, frame)),
});

/** Runs what the user asked for, and shows what came of it. */
async function act(job: () => unknown, subject = ""): Promise<void> {
  message = "";
  try {
    const done = job();
    refresh();
    await done;
  } catch (error) {
    message = subject + describe(error);
  }
  refresh();
}

/** The same, if a source is open. */
function edit(job: (editor: Editor) => unknown, subject = ""): void {
  void act(() => editor && job(editor), subject);
}

function change(how: (targets: Targets, frame: number) => Targets): void {
  edit(({ work, player }) => work.edit((targets) => how(targets, player.shown)));
}

function chosenFormat(): [format: Format, isFolder: boolean] {
  const [format, folder] = select("format").value.split(" ");
  return [format as Format, Boolean(folder)];
}

function refresh(): void {
  const failure = editor?.work.tracking.failure;
  text("problem").textContent = message || (failure ? describe(failure) : "");
  if (!editor) return;
  showTargets(editor);
  showTransport(editor);
  showWork(editor.work);
}

function showTargets({ targets, armed, work, source, player: { shown: frame } }: Editor): void {
  const { tracks } = work.tracking;
  const shown = targets.map((target, index) => {
    const rows = tracks.rows(index, Math.max(frame - TRAIL_FRAMES, 0), frame);
    const lastBreak = rows.findLastIndex(
      (row, at) => row.status === "lost" || frame - row.frame !== rows.length - 1 - at,
    );
    const row = rows.find((row) => row.frame === frame);
    return { target, row, trail: rows.slice(lastBreak + 1) };
  });
  stage.showShapes(
    shown.flatMap(({ target, row, trail }) =>
      row ? [{ name: target.name, color: colorOf(target), row, trail }] : [],
    ),
  );
  stage.arm(armed !== undefined);
  const redrawn = armed === "new" ? undefined : armed;
  list.show({ frame, targets: shown, redrawn, isCamera: !source.file });
  timeline.show(targets, tracks, source.clip.times.length, frame);
  button("add").disabled = !frame;
  button("add").ariaPressed = String(armed === "new");
}

function showTransport({ source, player, stops }: Editor): void {
  const count = source.file && source.clip.times.length;
  text("source").textContent = source.name;
  text("welcome").hidden = true;
  text("counter").textContent = `${player.shown}${count ? ` / ${count}` : ""}`;
  button("play").textContent = player.isPlaying ? "Pause" : "Play";
  button("play").disabled = false;
  for (const id of ["back", "forward", "open-keyframes"]) button(id).disabled = !count;
  button("review").disabled = !count || !stops.length;
  button("review").textContent = `Next to review (${stops.length})`;
  Object.assign(input("position"), { disabled: !count, max: source.clip.times.length });
  input("position").valueAsNumber = player.wanted;
}

function showWork(work: Work): void {
  const { source, state, tracking } = work;
  const isEmpty = !state.targets.length;
  const unsaved = work.isKept ? "Only in this browser" : "Not saved";
  text("progress").textContent = tracking.frame ? `Tracking frame ${tracking.frame}` : "";
  text("saved").textContent = isEmpty ? "" : work.isSaved ? "Saved" : unsaved;
  text("command-section").hidden = isEmpty || !source.file;
  // Writing the same text again would undo its selection.
  const line = command(work, ...chosenFormat());
  if (text("command").textContent !== line) text("command").textContent = line;
  button("undo").disabled = !work.canUndo;
  button("redo").disabled = !work.canRedo;
  button("save-keyframes").disabled = isEmpty || !source.file;
  button("save-rows").disabled =
    isEmpty || Boolean(source.file && (tracking.frame || tracking.failure));
  if (select("preset").value !== state.preset) select("preset").value = state.preset;
  // A camera's past frames cannot be tracked again.
  select("preset").disabled = !source.file && !isEmpty;
}

async function open(opening: () => Promise<Source>): Promise<void> {
  const wouldBeLost = editor && !editor.work.isSaved && !editor.work.isKept;
  if (wouldBeLost && !confirm("The boxes are not saved. Discard them?")) return;
  const turn = ++openings;
  await loaded;
  const source = await opening();
  if (turn !== openings) return source.close();
  editor?.close();
  editor = new Editor(source, chosenPreset(), stage, refresh);
  if (!source.file) return editor.togglePlay();
  editor.work.restore();
  await editor.seek(1);
}

function openVideoFile(file: File): void {
  void act(async () => {
    await open(() => openVideo(file));
    if (editor?.source.file === file) await keepVideo(file);
  });
}

function openKeyframes(file: File): void {
  void act(async () => {
    if (file.size > MAX_KEYFRAME_BYTES) throw new Error("it is above the limit of 64 MiB");
    const content = await readText(file);
    if (!editor?.source.file) throw new Error("open its video first");
    const notes = editor.work.open(content);
    message = notes.map((note) => `${file.name}: ${note}.`).join(" ");
  }, `${file.name}: `);
}

const actions: Record<string, (editor: Editor) => unknown> = {
  play: (editor) => editor.togglePlay(),
  back: (editor) => editor.step(-1),
  forward: (editor) => editor.step(1),
  review: (editor) => editor.goToReview(),
  undo: ({ work }) => work.undo(),
  redo: ({ work }) => work.redo(),
  add: (editor) => editor.toggleArmed("new"),
  "save-rows": ({ work }) => saveRows(work, ...chosenFormat()),
  "save-keyframes": ({ work }) => saveKeyframes(work),
};
const keys: Record<string, ((editor: Editor) => unknown) | undefined> = {
  " ": actions.play,
  arrowleft: actions.back,
  arrowright: actions.forward,
  n: actions.review,
  "[": (editor) => editor.goToKeyframe(-1),
  "]": (editor) => editor.goToKeyframe(1),
  escape: (editor) => Object.assign(editor, { armed: undefined }),
  "ctrl+z": actions.undo,
  "ctrl+shift+z": actions.redo,
  "ctrl+y": actions.redo,
};

for (const [id, action] of Object.entries(actions)) button(id).onclick = () => edit(action);
for (const [opener, id, openFile] of [
  ["open", "file", openVideoFile],
  ["open-keyframes", "keyframes-file", openKeyframes],
] as const) {
  button(opener).onclick = () => input(id).click();
  input(id).onchange = () => {
    for (const file of input(id).files ?? []) openFile(file);
    input(id).value = "";
  };
}
button("webcam").onclick = () => act(() => open(openWebcam), "The webcam: ");
input("position").oninput = () => edit((editor) => editor.seek(input("position").valueAsNumber));
select("preset").onchange = () => edit(({ work }) => work.change({ preset: chosenPreset() }));
select("format").onchange = refresh;
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  const file = event.dataTransfer?.files[0];
  if (file) (/\.(csv|tsv|txt)$/i.test(file.name) ? openKeyframes : openVideoFile)(file);
};
document.onkeydown = (event) => {
  const { key, ctrlKey, metaKey, shiftKey, altKey, target } = event;
  // Some keyboards type a bracket with Ctrl and Alt.
  const isShortcut = (ctrlKey || metaKey) && !altKey;
  const job = keys[(isShortcut ? `ctrl+${shiftKey ? "shift+" : ""}` : "") + key.toLowerCase()];
  // A control keeps the keys that it has a use for.
  const owners =
    key === " " ? "button, select, li input" : isShortcut ? "li input" : "select, li input";
  if (!job || (target instanceof Element && target.matches(owners))) return;
  event.preventDefault();
  edit(job);
};
// A browser may forget what it keeps, as a private window does.
window.onbeforeunload = (event) => {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  if (editor && !editor.work.isSaved) event.preventDefault();
};
window.onstorage = ({ key }) => {
  const file = editor?.source.file;
  if (file && key === storageKey(file)) edit(({ work }) => work.restore());
};

void act(async () => {
  const file = await keptVideo();
  if (!file || openings) return;
  await open(() => openVideo(file)).catch(() => {
    throw new Error(`Open ${file.name} again to go on with it.`);
  });
});
