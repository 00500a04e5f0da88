import type { Row } from "../pkg/rcacf.js";
import { find } from "./dom";
import { colorOf, type Drawn, keyframeAt } from "./edits";

const BUTTONS = ["redraw", "hide", "end", "remove", "previous", "next", "delete"] as const;

/** Each gets the target's id. */
export type Actions = Record<(typeof BUTTONS)[number], (id: number) => void> & {
  rename(id: number, name: string): void;
};

/** What the cards depend on. */
export interface View {
  frame: number;
  /** Each target, with its row in that frame. */
  targets: { target: Drawn; row?: Row }[];
  /** The id of the target that the next drag mends. */
  redrawn?: number;
  isCamera: boolean;
}

/** A card for each target. */
export class TargetList {
  readonly #list = find("#targets", HTMLUListElement);
  readonly #cards = new Map<number, HTMLLIElement>();

  constructor(private readonly actions: Actions) {}

  show(view: View): void {
    const ids = new Set(view.targets.map(({ target }) => target.id));
    for (const [id, card] of this.#cards) {
      if (!ids.has(id) && this.#cards.delete(id)) card.remove();
    }
    for (const [place, { target, row }] of view.targets.entries()) {
      const card = this.#cards.get(target.id) ?? this.#add(target.id);
      const atPlace = this.#list.children[place] ?? null;
      if (atPlace !== card) this.#list.insertBefore(card, atPlace);
      fill(card, target, row, view);
    }
  }

  #add(id: number): HTMLLIElement {
    const copy = document.importNode(find("#target", HTMLTemplateElement).content, true);
    const [card, name] = [find("li", HTMLLIElement, copy), find("input", HTMLInputElement, copy)];
    name.onchange = () => {
      name.blur();
      this.actions.rename(id, name.value.trim());
    };
    for (const action of BUTTONS) {
      find(`[name=${action}]`, HTMLButtonElement, card).onclick = ({ detail: clicks }) => {
        // After the first click of two, another target's button is under the pointer.
        const mayRemove = action === "remove" || action === "delete";
        if (!mayRemove || clicks < 2) this.actions[action](id);
      };
    }
    this.#cards.set(id, card);
    return card;
  }
}

function fill(card: HTMLLIElement, target: Drawn, row: Row | undefined, view: View): void {
  const { frame, redrawn, isCamera } = view;
  const [keyframe, name] = [keyframeAt(target, frame), find("input", HTMLInputElement, card)];
  const button = (name: string) => find(`[name=${name}]`, HTMLButtonElement, card);
  const isGiven = row?.origin === "keyframe" || row?.origin === "hidden";
  const status = isGiven ? row.origin : (row?.status ?? keyframe?.kind);
  if (document.activeElement !== name) name.value = target.name;
  card.style.setProperty("--color", colorOf(target));
  card.style.setProperty("--status", `var(--${row?.status ?? "dim"})`);
  find("output", HTMLOutputElement, card).value = status ?? "not tracked here";
  button("redraw").ariaPressed = String(target.id === redrawn);
  button("hide").disabled = button("end").disabled = Boolean(keyframe);
  button("delete").disabled = !keyframe;
  button("previous").disabled = (target.keyframes[0]?.frame ?? frame) >= frame;
  button("next").disabled = (target.keyframes.at(-1)?.frame ?? frame) <= frame;
  for (const name of ["hide", "previous", "next", "delete"]) button(name).hidden = isCamera;
}
