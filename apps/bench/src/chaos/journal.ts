import { closeSync, openSync, readFileSync } from "node:fs";
import type { Context } from "../measurement.ts";

export interface Entry {
  readonly event: string;
  readonly dagId: string;
  readonly hour: number;
  readonly taskId: string;
  readonly mapIndex: number;
  readonly tryNumber: number;
  readonly runId: string;
  readonly time: number;
  readonly pid: number;
}

export function parseEntry(line: string): Entry {
  const [event = "", dagId = "", hour, taskId = "", mapIndex, tryNumber, runId = "", time, pid] =
    line.split(" ");
  return {
    event,
    dagId,
    hour: Number(hour),
    taskId,
    mapIndex: Number(mapIndex),
    tryNumber: Number(tryNumber),
    runId,
    time: Number(time),
    pid: Number(pid),
  };
}

/** Gives a function that returns the journal so far, and reads only what is new. */
export function followJournal({ defer }: Context, path: string): () => readonly Entry[] {
  const file = openSync(path, "r");
  defer(() => closeSync(file));
  const entries: Entry[] = [];
  let partial = "";
  return () => {
    const lines = (partial + readFileSync(file, "utf8")).split("\n");
    partial = lines.pop() as string;
    for (const line of lines) entries.push(parseEntry(line));
    return entries;
  };
}
