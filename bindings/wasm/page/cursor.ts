import type { Frame, Source } from "./sources";

/** Decoding on through so many frames is about as quick as a seek. */
const MAX_READ_AHEAD = 30;

/** Gives a video's frames by number, one call at a time. It keeps its decoder for a frame that comes soon. */
export class Cursor {
  #frames?: AsyncGenerator<Frame>;
  #latest = 0;
  #isClosed = false;

  constructor(private readonly source: Source) {}

  async at(number: number): Promise<Frame> {
    const isSoon = number > this.#latest && number <= this.#latest + MAX_READ_AHEAD;
    // The browser may have taken back a decoder that was idle, so a failure is tried again with a new one.
    const frame = isSoon ? await this.#readTo(number).catch(() => undefined) : undefined;
    if (frame) return frame;
    await this.#frames?.return(undefined);
    if (this.#isClosed) throw new Error("the video was closed");
    this.#frames = this.source.frames(number);
    return this.#readTo(number);
  }

  close(): void {
    this.#isClosed = true;
    void this.#frames?.return(undefined);
  }

  async #readTo(number: number): Promise<Frame> {
    for (;;) {
      const next = await this.#frames?.next();
      if (!next || next.done) throw new Error(`there is no frame ${number}`);
      this.#latest = next.value.number;
      if (this.#latest === number) return next.value;
    }
  }
}
