import type { ReactNode } from "react";
import type { Dag } from "./runs.ts";

/** For these kinds the page has a button, so it does not show the command. */
const REMEDIES: Readonly<Record<string, string>> = {
  failed: "Clear it to run it again.",
  paused: "Switch it on, or trigger a run.",
  "no-schedule": "Trigger it to start a run.",
};

export function Why({ kind, text, remedy }: Dag["why"]): ReactNode {
  if (!remedy) return text;
  if (REMEDIES[kind]) return `${text}. ${REMEDIES[kind]}`;
  return (
    <>
      {text}; {remedy.words}: <code>{remedy.command}</code>
    </>
  );
}
