import { hiddenField } from "../brand.ts";
import type { Ref } from "../refs/ref.ts";

declare const step: unique symbol;

/** Something that other tasks can run before or after. */
export interface Step {
  readonly [step]: true;
}
export interface Task<out T> extends Ref<T>, Step {
  readonly id: string;
}
export interface Branch<L extends string> extends Task<L> {
  /** Whatever comes after this step is skipped unless `label` was chosen. */
  when(label: L): Step;
}

/** Where edges into a step end, and where edges out of it start. */
export interface StepEnds {
  readonly dag: object;
  readonly first: readonly string[];
  readonly last: readonly string[];
  readonly label?: string;
}

export const stepField = hiddenField<StepEnds>("step");
