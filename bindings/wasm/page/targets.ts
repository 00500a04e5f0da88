import { type Box, type Config, type Estimate, MultiTracker } from "../pkg/rcacf.js";

export type Row = Estimate & { seconds: number };

/** Both maps are by frame number. */
export interface Target {
  name: string;
  keyframes: Map<number, Box>;
  rows: Map<number, Row>;
}

export interface Picture {
  number: number;
  seconds: number;
  pixels: ImageData;
}

/** The user's boxes, and what has been tracked from them. */
export class Targets {
  readonly all: Target[] = [];
  config: Config = {};
  /** The tracker, and the frame that it has come to. */
  #run?: { tracker: MultiTracker; ids: Map<Target, number>; number: number };

  /** Takes `box` as the truth about `target` in the picture, or as a new target. */
  mark(picture: Picture, box: Box, target?: Target): void {
    const marked = target ?? { name: this.#freeName(), keyframes: new Map(), rows: new Map() };
    this.#place(picture, marked, box);
    marked.keyframes.set(picture.number, box);
    // Up to the next keyframe, the later rows came from a box that was wrong.
    for (let later = picture.number + 1; !marked.keyframes.has(later); later++) {
      if (!marked.rows.delete(later)) break;
    }
    if (!target) this.all.push(marked);
  }

  /** Goes on from the picture `last` to the next one. */
  follow(last: Picture, next: Picture): void {
    const run = this.#runAt(last);
    run.tracker.update(next.pixels);
    run.number = next.number;
    for (const target of this.all) {
      const [keyframe, id] = [target.keyframes.get(next.number), run.ids.get(target)];
      if (keyframe) this.#place(next, target, keyframe);
      else if (id)
        target.rows.set(next.number, { ...run.tracker.estimate(id), seconds: next.seconds });
    }
  }

  rename(target: Target, name: string): void {
    if (!name || this.all.some((other) => other !== target && other.name === name)) {
      throw new Error("each target needs a name of its own");
    }
    target.name = name;
  }

  remove(target: Target): void {
    this.all.splice(this.all.indexOf(target), 1);
    const id = this.#run?.ids.get(target);
    if (id) this.#run?.tracker.remove(id);
  }

  /** The next frame is tracked anew, from the boxes of the one before it. */
  restart(): void {
    this.#run?.tracker.free();
    this.#run = undefined;
  }

  #place(picture: Picture, target: Target, box: Box): void {
    const { tracker, ids } = this.#runAt(picture);
    const known = ids.get(target);
    if (known) tracker.correct(known, picture.pixels, box);
    const id = known ?? tracker.add(picture.pixels, box);
    ids.set(target, id);
    target.rows.set(picture.number, {
      ...tracker.estimate(id),
      bbox: box,
      seconds: picture.seconds,
    });
  }

  #runAt({ number, pixels }: Picture): {
    tracker: MultiTracker;
    ids: Map<Target, number>;
    number: number;
  } {
    if (this.#run?.number === number) return this.#run;
    this.restart();
    const run = { tracker: new MultiTracker(this.config), ids: new Map<Target, number>(), number };
    this.#run = run;
    for (const target of this.all) {
      const row = target.rows.get(number);
      if (row && row.status !== "lost") run.ids.set(target, run.tracker.add(pixels, row.bbox));
    }
    return run;
  }

  #freeName(): string {
    for (let number = 1; ; number++) {
      if (this.all.every(({ name }) => name !== `target ${number}`)) return `target ${number}`;
    }
  }
}
