/** The changes that a user can make. Each gives new targets, so that the old ones can be kept for undoing it. */

import type { Keyframe, Target } from "../pkg/rcacf.js";

/** Its `id` stays through every change. */
export type Drawn = Readonly<Target & { id: number }>;
export type Targets = readonly Drawn[];

/** Steps of the golden angle keep the hues of any few targets apart. */
export const colorOf = ({ id }: Drawn): string => `oklch(0.8 0.16 ${(150 + 137.5 * id) % 360})`;

export const keyframeAt = (target: Drawn, frame: number): Keyframe | undefined =>
  target.keyframes.find((keyframe) => keyframe.frame === frame);

export function added(targets: Targets, keyframe: Keyframe): Targets {
  const id = targets.reduce((most, { id }) => Math.max(most, id + 1), 0);
  let number = 1;
  while (targets.some(({ name }) => isSameName(name, `target ${number}`))) number++;
  return [...targets, { id, name: `target ${number}`, keyframes: [keyframe] }];
}

export const removed = (targets: Targets, id: number): Targets =>
  targets.filter((target) => target.id !== id);

export function renamed(targets: Targets, id: number, name: string): Targets {
  if (!name || targets.some((other) => other.id !== id && isSameName(other.name, name))) {
    throw new Error("Each target needs a name of its own.");
  }
  if (/[\p{Cc}\p{Cs}\ufffd-\uffff]/u.test(name)) {
    throw new Error("A name cannot have a tab or another control character.");
  }
  // A file gives a target with no label its name as one.
  return changed(targets, id, (target) => ({
    ...target,
    name,
    label: target.label === target.name ? name : target.label,
  }));
}

/** With `keyframe` in place of any that the target has in that frame. */
export function marked(targets: Targets, id: number, keyframe: Keyframe): Targets {
  return changed(targets, id, (target) => {
    const others = target.keyframes.filter(({ frame }) => frame !== keyframe.frame);
    return { ...target, keyframes: [...others, keyframe].sort((a, b) => a.frame - b.frame) };
  });
}

/** A target goes with its last box. */
export function unmarked(targets: Targets, id: number, frame: number): Targets {
  return changed(targets, id, (target) => ({
    ...target,
    keyframes: target.keyframes.filter((keyframe) => keyframe.frame !== frame),
  })).filter((target) => target.id !== id || target.keyframes.some(({ kind }) => kind === "box"));
}

const changed = (targets: Targets, id: number, change: (target: Drawn) => Drawn): Targets =>
  targets.map((target) => (target.id === id ? change(target) : target));

/** A keyframe file takes names that differ only in letter case or Unicode form for one. */
function isSameName(a: string, b: string): boolean {
  const plain = (name: string): string => name.normalize("NFKC").toUpperCase();
  return plain(a) === plain(b);
}
