import type { ReactNode } from "react";
import type { Dag } from "./runs.ts";

/** These end by naming a command, where a page has a button. */
const REMEDIES: Readonly<Record<string, string>> = {
  failed: "Clear it to run it again.",
  paused: "Switch it on, or trigger a run.",
  "no-schedule": "Trigger it to start a run.",
};

export function Why({ kind, sentence }: Dag["why"]): ReactNode {
  const [words = "", command] = sentence
    .replace(/^Run "[^"]+" (has failed|is running)\. /, "")
    .split(/(?<=with:) (?=millrace [^\n]*$)/);
  if (command && REMEDIES[kind]) return `${words.replace(/;[^;]*$/, "")}. ${REMEDIES[kind]}`;
  return (
    <>
      {words} {command && <code>{command}</code>}
    </>
  );
}
