import type { Box, Clip, Pixels, Row } from "../pkg/rcacf.js";
import { context, find } from "./dom";
import type { Frame } from "./sources";

type Point = [x: number, y: number];

/** A target in the frame that is shown. */
export interface Shape {
  name: string;
  color: string;
  row: Row;
  /** The rows that lead up to it. */
  trail: Row[];
}

/** In screen pixels. A shorter drag is a click. */
const LEAST_DRAG = 4;

/** The picture, the boxes over it, and the dragging of a new one. */
export class Stage {
  readonly #picture = context(find("#picture", HTMLCanvasElement), true);
  readonly #overlay = context(find("#overlay", HTMLCanvasElement));
  readonly #theme = getComputedStyle(document.documentElement);
  #drag?: { from: Point; to: Point };
  #shapes: Shape[] = [];
  #isArmed = false;

  constructor(onGrab: () => void, onBox: (box: Box) => void) {
    const { canvas } = this.#overlay;
    new ResizeObserver(() => this.#draw()).observe(canvas);
    canvas.onpointerdown = (event) => {
      // A second finger makes it a pinch.
      this.#drag = undefined;
      const mayDraw = event.pointerType !== "touch" || this.#isArmed;
      if (event.button !== 0 || !event.isPrimary || !mayDraw) return this.#draw();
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

  /** Until it is armed, a finger scrolls and zooms the page, and draws nothing. */
  arm(isArmed: boolean): void {
    if (isArmed && !this.#isArmed) this.#overlay.canvas.scrollIntoView({ block: "nearest" });
    this.#isArmed = isArmed;
    this.#overlay.canvas.classList.toggle("armed", isArmed);
  }

  resize([width, height]: Clip["size"]): void {
    Object.assign(this.#picture.canvas, { width, height });
    document.body.style.setProperty("--aspect", `${width} / ${height}`);
  }

  /** A box that was being dragged was for another picture, and is dropped. */
  show(frame: Frame): void {
    this.#drag = undefined;
    frame.draw(this.#picture);
  }

  pixels(): Pixels {
    const { width, height } = this.#picture.canvas;
    return this.#picture.getImageData(0, 0, width, height);
  }

  showShapes(shapes: Shape[]): void {
    this.#shapes = shapes;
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
    const [width, height] = [Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1])];
    const short = (value: number): number => Number(value.toFixed(2));
    return { x: short(x), y: short(y), width: short(width), height: short(height) };
  }

  #draw(): void {
    const [pen, { scale, left, top }] = [this.#overlay, this.#fit()];
    pen.canvas.width = pen.canvas.clientWidth * devicePixelRatio;
    pen.canvas.height = pen.canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(left, top);
    Object.assign(pen, { lineWidth: 2, lineJoin: "round", font: "600 13px system-ui, sans-serif" });
    for (const shape of this.#shapes) this.#drawShape(shape, scale);
    const dragged = this.#dragged();
    if (dragged) this.#drawBox(dragged, this.#theme.getPropertyValue("--accent"), false, scale);
  }

  #drawShape({ name, color, row, trail }: Shape, scale: number): void {
    const [pen, isInDoubt] = [this.#overlay, row.status !== "tracking"];
    this.#drawBox(row.bbox, color, isInDoubt, scale);
    pen.beginPath();
    for (const { bbox } of trail) {
      pen.lineTo((bbox.x + bbox.width / 2) * scale, (bbox.y + bbox.height / 2) * scale);
    }
    pen.globalAlpha = 0.55;
    pen.stroke();
    pen.globalAlpha = 1;
    const tag = isInDoubt ? `${name} ?` : name;
    const [x, y] = [row.bbox.x * scale - 1, Math.max(row.bbox.y * scale, 20)];
    pen.beginPath();
    pen.roundRect(x, y - 20, pen.measureText(tag).width + 12, 20, [4, 4, 0, 0]);
    pen.fill();
    pen.fillStyle = this.#theme.getPropertyValue("--ground");
    pen.fillText(tag, x + 6, y - 5);
  }

  #drawBox({ x, y, width, height }: Box, color: string, isDashed: boolean, scale: number): void {
    const pen = this.#overlay;
    pen.strokeStyle = pen.fillStyle = color;
    pen.setLineDash(isDashed ? [6, 5] : []);
    pen.strokeRect(x * scale, y * scale, width * scale, height * scale);
    pen.setLineDash([]);
  }
}
