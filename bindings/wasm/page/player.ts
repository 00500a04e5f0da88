import type { Frame, Source } from "./sources";

/** Takes frames from a source, for one seek or playback at a time. */
export class Player {
  isPlaying = false;
  /** Whether playback runs as fast as it can, and not at the video's own pace. */
  hurries = false;
  #turn = 0;

  constructor(
    readonly source: Source,
    private readonly onFrame: (frame: Frame, isPlayed: boolean) => void,
  ) {}

  /** No frame comes after this, from any earlier call. */
  stop(): void {
    this.#turn++;
    this.isPlaying = false;
  }

  async seek(number: number): Promise<void> {
    this.stop();
    const turn = this.#turn;
    for await (const frame of this.source.frames(number)) {
      if (turn === this.#turn) this.onFrame(frame, false);
      return;
    }
  }

  async play(from: number): Promise<void> {
    this.stop();
    const turn = this.#turn;
    this.isPlaying = true;
    let start = Number.NEGATIVE_INFINITY;
    try {
      for await (const frame of this.source.frames(from)) {
        // Time that was lost is not made up for.
        const now = performance.now() - 1000 * frame.seconds;
        start = this.hurries || !this.source.frameCount ? now : Math.max(start, now);
        await new Promise((resolve) => setTimeout(resolve, start - now));
        if (turn !== this.#turn) return;
        this.onFrame(frame, true);
      }
    } finally {
      if (turn === this.#turn) this.isPlaying = false;
    }
  }
}
