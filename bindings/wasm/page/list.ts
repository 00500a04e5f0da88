import { find } from "./dom";
import type { Target } from "./targets";

export interface Actions {
  rename(target: Target, name: string): void;
  redraw(target: Target): void;
  remove(target: Target): void;
}

/** A card for each target. */
export class TargetList {
  readonly #cards = new Map<Target, HTMLLIElement>();

  constructor(private readonly actions: Actions) {}

  show(number: number, targets: Target[], redrawn?: Target): void {
    for (const [target, card] of this.#cards) {
      if (!targets.includes(target) && this.#cards.delete(target)) card.remove();
    }
    for (const target of targets) {
      const [card, row] = [this.#cards.get(target) ?? this.#add(target), target.rows.get(number)];
      const status = target.keyframes.has(number) ? "keyframe" : row?.status;
      card.style.setProperty("--status", `var(--${row?.status ?? "dim"})`);
      find("output", HTMLOutputElement, card).value = status ?? "not tracked here";
      find("meter", HTMLMeterElement, card).value = row?.confidence ?? 0;
      find("[name=redraw]", HTMLButtonElement, card).ariaPressed = String(target === redrawn);
    }
  }

  #add(target: Target): HTMLLIElement {
    const copy = document.importNode(find("#target", HTMLTemplateElement).content, true);
    const [card, name] = [find("li", HTMLLIElement, copy), find("input", HTMLInputElement, copy)];
    name.value = target.name;
    name.onchange = () => {
      this.actions.rename(target, name.value.trim());
      name.value = target.name;
    };
    find("[name=redraw]", HTMLButtonElement, card).onclick = () => this.actions.redraw(target);
    find("[name=remove]", HTMLButtonElement, card).onclick = () => this.actions.remove(target);
    find("#targets", HTMLUListElement).append(card);
    this.#cards.set(target, card);
    return card;
  }
}
