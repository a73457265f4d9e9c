// A runtime's adapter is a package's code, so only a child imports it. See docs/runtimes.md.
import { pathToFileURL } from "node:url";
import type { ErrorRecord, Json } from "@millrace/core/engine";
import type { Description } from "./description.ts";

export interface AdapterInput {
  /** The path of the adapter's module. */
  readonly adapter: string;
  readonly file: string;
  readonly home: string;
}

/** What the runtime's own child answered to `describe`, or why it did not. */
export type Answer = { readonly facts: Json } | { readonly error: ErrorRecord };

interface Adapter {
  screen(input: AdapterInput): Description | null;
  interpret(input: AdapterInput & Answer): Description;
}

export async function screen(input: AdapterInput): Promise<Description | null> {
  return (await importAdapter(input)).screen(input);
}

export async function interpret(input: AdapterInput & Answer): Promise<Description> {
  return (await importAdapter(input)).interpret(input);
}

function importAdapter({ adapter }: AdapterInput): Promise<Adapter> {
  return import(pathToFileURL(adapter).href);
}
