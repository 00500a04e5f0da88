import type { Box } from "../pkg/rcacf.js";
import { context, find } from "./dom";
import type { Frame } from "./sources";
import type { Picture, Target } from "./targets";

type Point = [x: number, y: number];

const TRAIL_FRAMES = 60;
/** In screen pixels. A shorter drag is a click. */
const LEAST_DRAG = 4;

/** The picture, the boxes over it, and the dragging of a new one. */
export class Stage {
  readonly #picture = context(find("#picture", HTMLCanvasElement), true);
  readonly #overlay = context(find("#overlay", HTMLCanvasElement));
  readonly #theme = getComputedStyle(document.documentElement);
  #drag?: { from: Point; to: Point };
  #shown: { number: number; targets: Target[] } = { number: 0, targets: [] };

  constructor(onGrab: () => void, onBox: (box: Box) => void) {
    const { canvas } = this.#overlay;
    new ResizeObserver(() => this.#draw()).observe(canvas);
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#drag = { from: this.#pointAt(event), to: this.#pointAt(event) };
      onGrab();
    };
    canvas.onpointermove = (event) => {
      if (!this.#drag) return;
      this.#drag.to = this.#pointAt(event);
      this.#draw();
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      const box = this.#dragged();
      this.#drag = undefined;
      this.#draw();
      const isDrawn = box && Math.min(box.width, box.height) * this.#fit().scale >= LEAST_DRAG;
      if (isDrawn && event.type === "pointerup") onBox(box);
    };
  }

  show({ number, seconds, image, width, height }: Frame): Picture {
    const { canvas } = this.#picture;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.#picture.drawImage(image, 0, 0);
    return { number, seconds, pixels: this.#picture.getImageData(0, 0, width, height) };
  }

  showBoxes(number: number, targets: Target[]): void {
    this.#shown = { number, targets };
    this.#draw();
  }

  /** Where the picture is on the stage. */
  #fit(): { scale: number; left: number; top: number } {
    const { clientWidth, clientHeight } = this.#overlay.canvas;
    const { width, height } = this.#picture.canvas;
    const scale = Math.min(clientWidth / width, clientHeight / height);
    return {
      scale,
      left: (clientWidth - width * scale) / 2,
      top: (clientHeight - height * scale) / 2,
    };
  }

  #pointAt({ offsetX, offsetY }: PointerEvent): Point {
    const [{ scale, left, top }, { width, height }] = [this.#fit(), this.#picture.canvas];
    const within = (value: number, most: number): number => Math.min(Math.max(value, 0), most);
    return [within((offsetX - left) / scale, width), within((offsetY - top) / scale, height)];
  }

  #dragged(): Box | undefined {
    if (!this.#drag) return undefined;
    const { from, to } = this.#drag;
    const [x, y] = [Math.min(from[0], to[0]), Math.min(from[1], to[1])];
    return { x, y, width: Math.abs(to[0] - from[0]), height: Math.abs(to[1] - from[1]) };
  }

  #draw(): void {
    const [pen, { scale, left, top }] = [this.#overlay, this.#fit()];
    pen.canvas.width = pen.canvas.clientWidth * devicePixelRatio;
    pen.canvas.height = pen.canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(left, top);
    Object.assign(pen, { lineWidth: 2, lineJoin: "round", font: "600 13px system-ui, sans-serif" });
    const { number, targets } = this.#shown;
    for (const target of targets) this.#drawTarget(target, number, scale);
    const dragged = this.#dragged();
    if (dragged) this.#drawBox(dragged, "accent", scale);
  }

  #drawTarget({ name, rows }: Target, number: number, scale: number): void {
    const [pen, row] = [this.#overlay, rows.get(number)];
    if (!row) return;
    this.#drawBox(row.bbox, row.status, scale);
    pen.beginPath();
    for (let past = number; past > number - TRAIL_FRAMES; past--) {
      const { bbox, status } = rows.get(past) ?? {};
      if (!bbox || status === "lost") break;
      pen.lineTo((bbox.x + bbox.width / 2) * scale, (bbox.y + bbox.height / 2) * scale);
    }
    pen.globalAlpha = 0.55;
    pen.stroke();
    pen.globalAlpha = 1;
    const [x, y] = [row.bbox.x * scale - 1, row.bbox.y * scale];
    pen.beginPath();
    pen.roundRect(x, y - 20, pen.measureText(name).width + 12, 20, [4, 4, 0, 0]);
    pen.fill();
    pen.fillStyle = this.#theme.getPropertyValue("--ground");
    pen.fillText(name, x + 6, y - 5);
  }

  #drawBox({ x, y, width, height }: Box, color: string, scale: number): void {
    const pen = this.#overlay;
    pen.strokeStyle = pen.fillStyle = this.#theme.getPropertyValue(`--${color}`);
    pen.setLineDash(color === "lost" ? [6, 5] : []);
    pen.strokeRect(x * scale, y * scale, width * scale, height * scale);
  }
}
