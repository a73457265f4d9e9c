// What the long-running commands print.
import { formatDuration } from "@millrace/core";
import type { Notify } from "../notify.ts";
import type { Runner } from "../runner.ts";
import type { EngineEvent } from "../views/changes.ts";
import { viewLoadErrors } from "../views/dag-files.ts";
import { errorText, indent, loadErrorText, tableShape, taskLine } from "./task-text.ts";
import { paint, print, printable } from "./terminal.ts";

function printTimed(text: string): void {
  print(`${paint("dim", `${new Date().toISOString().slice(0, 19)}Z`)} ${text}`);
}

export const notify: Notify = (level, message) =>
  printTimed(
    level === "info"
      ? printable(message)
      : paint(level === "warn" ? "yellow" : "red", printable(message)),
  );

/** The events of one step go out in one write. */
function printEvent(text: string): void {
  const { stdout } = process;
  stdout.cork();
  process.nextTick(() => stdout.uncork());
  printTimed(text);
}

export function showEvent(event: EngineEvent): void {
  if (event.kind === "notice") return notify("warn", `${event.dagId}: ${event.message}`);
  if (event.kind === "run") {
    const { dagId, runId, state, durationMs = 0 } = event;
    const verdict = {
      running: "started",
      success: `${paint("green", "succeeded")} in ${formatDuration(durationMs)}`,
      failed: `${paint("red", "failed")} after ${formatDuration(durationMs)}`,
    };
    return state === "queued"
      ? undefined
      : printEvent(`${paint("bold", dagId)} ${runId} ${verdict[state]}`);
  }
  const isWorthALine =
    event.error !== undefined || (event.mapIndex < 0 && event.state !== "running");
  const line = isWorthALine && taskLine(event, `${event.dagId}.`);
  if (!line) return;
  const shapes = event.tables?.length ? ` (${event.tables.map(tableShape).join("; ")})` : "";
  printEvent(
    `  ${line}${shapes}${event.error ? `\n${indent(indent(errorText(event.error)))}` : ""}`,
  );
}

/** Gives a function that prints the load errors which it has not printed yet. */
export function loadErrorAnnouncer(runner: Runner): () => Promise<void> {
  let told = new Set<string>();
  return async () => {
    const texts = new Set((await viewLoadErrors(runner)).map(loadErrorText));
    for (const text of texts)
      if (!told.has(text)) printTimed(`${paint("red", "Cannot load")} ${text}`);
    told = texts;
  };
}
