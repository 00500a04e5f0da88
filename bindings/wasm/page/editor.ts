import { type Box, Tracker } from "../pkg/rcacf.js";
import { added, marked, type Targets } from "./edits";
import { Player } from "./player";
import type { Source } from "./sources";
import type { Stage } from "./stage";
import type { State } from "./storage";
import { Work } from "./work";

/** A frame at which a keyframe would help a target. */
interface Stop {
  frame: number;
  id: number;
}

/** An open source: the work on it, the frame that is shown, and what the next drag is for. */
export class Editor {
  readonly work: Work;
  readonly player: Player;
  /** The id of the target that the next drag mends, or "new" if a target is about to be added. */
  armed?: number | "new";

  constructor(
    readonly source: Source,
    preset: State["preset"],
    private readonly stage: Stage,
    onChange: () => void,
  ) {
    stage.resize(source.clip.size);
    this.work = new Work(source, preset, onChange);
    this.player = new Player(source, (frame) => {
      stage.show(frame);
      this.#followCamera();
      onChange();
    });
  }

  get targets(): Targets {
    return this.work.state.targets;
  }

  /** In the order of the frames. */
  get stops(): Stop[] {
    const { tracks } = this.work.tracking;
    const ofTargets = this.targets.flatMap(({ id }, index) =>
      tracks.reviews(index).map(({ bestFrame }) => ({ frame: bestFrame, id })),
    );
    return ofTargets.sort((a, b) => a.frame - b.frame);
  }

  close(): void {
    this.player.close();
    this.work.tracking.close();
    this.source.close();
  }

  toggleArmed(armed: number | "new"): void {
    this.armed = armed === this.armed ? undefined : armed;
  }

  /** Takes a box that was dragged on the frame that is shown. */
  async draw(bbox: Box): Promise<void> {
    const frame = this.player.shown;
    if (!frame) return;
    // It throws for a box that cannot be tracked.
    new Tracker(this.stage.pixels(), bbox, { preset: this.work.state.preset }).free();
    const keyframe = { frame, kind: "box", bbox } as const;
    const mended = this.targets.find(({ id }) => id === this.armed);
    this.work.edit((all) => (mended ? marked(all, mended.id, keyframe) : added(all, keyframe)));
    this.armed = undefined;
    this.#followCamera();
    if (!this.source.file) await this.togglePlay();
  }

  async togglePlay(): Promise<void> {
    const { player, source } = this;
    if (player.isPlaying) return player.stop();
    const isAtEnd = source.file && player.shown === source.clip.times.length;
    await player.play(isAtEnd ? 1 : player.shown + 1);
  }

  async seek(frame: number | undefined): Promise<void> {
    if (frame !== undefined && this.source.file) await this.player.seek(frame);
  }

  step(frames: number): Promise<void> {
    return this.seek(this.player.wanted + frames);
  }

  /** Of one target, or of any. */
  goToKeyframe(direction: 1 | -1, id?: number): Promise<void> {
    const targets = this.targets.filter((target) => id === undefined || target.id === id);
    const steps = targets
      .flatMap(({ keyframes }) => keyframes)
      .map(({ frame }) => direction * (frame - this.player.wanted));
    const [nearest = 0] = steps.filter((step) => step > 0).sort((a, b) => a - b);
    return this.step(direction * nearest);
  }

  /** Goes round the frames to review, and makes the next drag mend the target that is in doubt. */
  async goToReview(): Promise<void> {
    const [{ stops }, { wanted }] = [this, this.player];
    const here = stops.findIndex(({ frame, id }) => frame === wanted && id === this.armed);
    const next = here >= 0 ? stops[here + 1] : stops.find(({ frame }) => frame > wanted);
    const stop = this.source.file && (next ?? stops[0]);
    if (!stop) return;
    this.armed = stop.id;
    await this.seek(stop.frame);
  }

  #followCamera(): void {
    if (!this.source.file) this.work.tracking.follow(this.player.shown, () => this.stage.pixels());
  }
}
