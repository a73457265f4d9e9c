import { createSignal, type Signal } from "./signal.ts";

function preference(
  name: string,
  choices: readonly string[],
  apply?: (value: string) => void,
): Signal<string> {
  const key = `millrace.${name}`;
  const initial =
    choices.find((choice) => choice === localStorage.getItem(key)) ?? (choices[0] as string);
  apply?.(initial);
  return createSignal(initial, (value) => {
    localStorage.setItem(key, value);
    apply?.(value);
  });
}

export const LOCAL_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
export const ZONES = [...new Set([LOCAL_ZONE, "UTC", ...Intl.supportedValuesOf("timeZone")])];

export const timeZone = preference("zone", ZONES);
export const theme = preference("theme", ["system", "light", "dark"], (value) => {
  document.documentElement.dataset.theme = value;
});
