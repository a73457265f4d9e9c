import { type AttemptQueries, fromErrorRecord } from "@millrace/core/engine";
import type { Inband, ToChild, ToParent } from "./messages.ts";

/** The child's side of its link to the runner. */
interface Parent {
  readonly queries: AttemptQueries;
  send(message: ToParent): void;
  write(record: Inband): void;
  receiveAnswer(message: Extract<ToChild, { kind: "answer" }>): void;
}

export interface CallContext {
  readonly parent: Parent;
  readonly signal: AbortSignal;
  /** Has the runner replace this process after the call. */
  recycle(this: void): void;
}

export function connectToParent(marker: string): Parent {
  const sendMessage = process.send?.bind(process);
  // Libraries that find it would take the runner for their own parent.
  process.send = undefined;
  // A DAG may replace these to capture its own output.
  const writeOut = process.stdout.write.bind(process.stdout);
  const writeErr = process.stderr.write.bind(process.stderr);
  for (const stream of [process.stdout, process.stderr]) {
    // So that what a task printed before it spins or dies is not left in a buffer.
    (stream as unknown as { _handle: { setBlocking(isOn: boolean): void } })._handle.setBlocking(
      true,
    );
  }

  const send = (message: ToParent): void => void sendMessage?.(message);
  const waiting = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  let lastId = 0;
  const ask =
    (name: keyof AttemptQueries) =>
    (...args: unknown[]): Promise<never> =>
      new Promise((resolve, reject) => {
        send({ kind: "query", id: ++lastId, name, args });
        waiting.set(lastId, { resolve, reject });
      });

  return {
    send,
    queries: {
      result: ask("result"),
      variable: ask("variable"),
      connection: ask("connection"),
      sqlFile: ask("sqlFile"),
      fixParams: ask("fixParams"),
      triggerDag: ask("triggerDag"),
      dagState: ask("dagState"),
    },
    write(record) {
      const line = `${marker}${JSON.stringify(record)}\n`;
      writeOut(line);
      if (record[0] !== "log") writeErr(line);
    },
    receiveAnswer(message) {
      const asker = waiting.get(message.id);
      waiting.delete(message.id);
      if ("error" in message) asker?.reject(fromErrorRecord(message.error));
      else asker?.resolve(message.value as never);
    },
  };
}
