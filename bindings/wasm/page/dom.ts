/** The element that `selector` picks, which the page's markup must have. */
export function find<T extends Element>(
  selector: string,
  kind: new () => T,
  within: ParentNode = document,
): T {
  const element = within.querySelector(selector);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${selector}`);
}

export function context(canvas: HTMLCanvasElement, isRead = false): CanvasRenderingContext2D {
  const found = canvas.getContext("2d", { willReadFrequently: isRead });
  if (found) return found;
  throw new Error("the browser cannot draw on a canvas");
}

export function download(name: string, csv: string): void {
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
