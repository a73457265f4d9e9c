import { createSignal, type Signal } from "./signal.ts";

/** The first choice is the default. */
function preference(name: string, choices: readonly string[]): Signal<string> {
  const key = `millrace.${name}`;
  const stored = localStorage.getItem(key);
  const initial = choices.find((choice) => choice === stored) ?? (choices[0] as string);
  return createSignal(initial, (value) => localStorage.setItem(key, value));
}

export const LOCAL_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
export const ZONES = [...new Set([LOCAL_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")])];

export const timeZone = preference("zone", ZONES);
export const theme = preference("theme", ["system", "light", "dark"]);
