import { hiddenField } from "../brand.ts";

const skipField = hiddenField<string>("skip");

export function skip(reason: string): never {
  throw skipField.attach<Error>(new Error(`Skipped: ${reason}`), `${reason}`);
}

export function skipReasonOf(thrown: unknown): string | undefined {
  try {
    return skipField.read(thrown);
  } catch {
    // A proxy can refuse to be read.
    return undefined;
  }
}
