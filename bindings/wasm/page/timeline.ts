import type { Keyframe, Span, Tracks } from "../pkg/rcacf.js";
import { find } from "./dom";
import { colorOf, type Drawn, type Targets } from "./edits";

/** A lane for each target, with its span, its keyframes and its frames to review. */
export class Timeline {
  readonly #lanes = find("#lanes", HTMLDivElement);
  #shown?: Tracks;
  #frameCount = 1;

  constructor(private readonly onPick: (frame: number) => void) {}

  show(targets: Targets, tracks: Tracks, frameCount: number, frame: number): void {
    this.#frameCount = frameCount;
    this.#lanes.style.setProperty("--playhead", this.#percent(frame - 1));
    if (tracks === this.#shown) return;
    this.#shown = tracks;
    this.#lanes.replaceChildren(...targets.map((target, at) => this.#lane(target, at, tracks)));
  }

  #lane(target: Drawn, index: number, tracks: Tracks): HTMLElement {
    const lane = Object.assign(document.createElement("div"), { className: "lane" });
    lane.style.setProperty("--color", colorOf(target));
    const add = (kind: string, { first, last }: Span, title: string, goal?: number): void => {
      const part = Object.assign(document.createElement("div"), { className: kind });
      part.title = `${target.name}: ${title} ${first}${last > first ? ` to ${last}` : ""}`;
      part.style.left = this.#percent(first - 1);
      part.style.width = this.#percent(last - first);
      if (goal) part.dataset.frame = String(goal);
      lane.append(part);
    };
    for (const span of tracks.spans(index)) {
      add(span.isHidden ? "covered" : "span", span, span.isHidden ? "hidden in" : "frames");
    }
    for (const review of tracks.reviews(index)) add("review", review, "review", review.bestFrame);
    for (const run of runs(target.keyframes)) {
      add(run.kind, run, `${run.kind} at`, run.first === run.last ? run.first : undefined);
    }
    // The lane may be drawn anew between a press and its release, so the press counts.
    lane.onpointerdown = ({ target: part, clientX }) => {
      const { left, width } = lane.getBoundingClientRect();
      const pointed = 1 + Math.round(((clientX - left) / width) * (this.#frameCount - 1));
      this.onPick(Number((part instanceof HTMLElement && part.dataset.frame) || pointed));
    };
    return lane;
  }

  #percent(frames: number): string {
    return `${(100 * frames) / Math.max(this.#frameCount - 1, 1)}%`;
  }
}

/** A file of tracked rows has a keyframe in every frame, so those that follow each other are drawn as one. */
function runs(keyframes: readonly Keyframe[]): (Span & Pick<Keyframe, "kind">)[] {
  const runs: (Span & Pick<Keyframe, "kind">)[] = [];
  for (const { frame, kind } of keyframes) {
    const run = runs.at(-1);
    if (run?.kind === kind && run.last + 1 === frame) run.last = frame;
    else runs.push({ kind, first: frame, last: frame });
  }
  return runs;
}
