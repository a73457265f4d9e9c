// A thread or a forked process reads files unseen, and its messages cannot be given again in order.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import type { EventEmitter } from "node:events";
import { refusal } from "@millrace/core";
import { isCalledByUser } from "./user-frames.ts";

const CHANNELS = ["worker_threads", "child_process"];

/** Runs `work`, and refuses it if the user's own code started one of those and heard from it. */
export async function refuseMessages<T>(work: () => Promise<T>): Promise<T> {
  let hasHeard = false;
  const onStart = (event: unknown): void => {
    const [started] = Object.values(event as Record<string, EventEmitter>);
    if (isCalledByUser()) started?.once("message", () => (hasHeard = true));
  };
  for (const name of CHANNELS) subscribe(name, onStart);
  const result = await work().finally(() => CHANNELS.forEach((name) => unsubscribe(name, onStart)));
  if (!hasHeard) return result;
  throw refusal(
    "dag/load-unrepeatable",
    "Its top level takes a message from a thread or a forked process. No version can keep that, so the tasks of one run could each get another.",
    "Do that work at the top level itself, in a command that prints its answer, or in a task.",
  );
}
