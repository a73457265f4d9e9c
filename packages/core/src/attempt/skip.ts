import { hiddenSlot } from "../brand.ts";

const skipSlot = hiddenSlot<string>("skip");

export function skip(reason: string): never {
  throw skipSlot.attach<Error>(new Error(`Skipped: ${reason}`), `${reason}`);
}

export function skipReasonOf(thrown: unknown): string | undefined {
  return skipSlot.read(thrown);
}
