import type { LogLevel, MillraceError } from "@millrace/core";
import {
  type AttemptQueries,
  formatBytes,
  fromErrorRecord,
  type Json,
  parseJson,
} from "@millrace/core/engine";
import type { GenericSchema } from "valibot";
import { briefError } from "../brief-error.ts";
import { afterPoll } from "../child/after-poll.ts";
import { parseWith } from "../child/fields.ts";
import {
  type ChildMessage,
  inband,
  type Inband,
  toParent,
  type UseRecord,
} from "../child/messages.ts";
import { LineReader, PROTOCOL_VERSION, protocolLimits, type ToChild } from "../child/protocol.ts";
import { answerQuery } from "./answer-query.ts";
import { brokeProtocol, ChildError } from "./child-errors.ts";
import { createInbandReader } from "./inband.ts";
import { LearntSecrets } from "./learnt-secrets.ts";
import pLimit from "p-limit";

type Stream = "stdout" | "stderr";
/** Where text for the log comes from: a stream, or a message in log records. */
export type LogSource = Stream | "message";

export interface CallOptions<Result> {
  readonly result: GenericSchema<unknown, Result>;
  readonly maxMessageBytes?: number;
  readonly log?: {
    write(source: LogSource, level: LogLevel, text: string): void;
    end(source: LogSource): void;
  };
  began?(): void;
  rendered?(options: Json): void;
  touched?(record: UseRecord): void;
  readonly queries?: Partial<AttemptQueries>;
  /** Answers all queries itself, in place of `queries`. */
  answer?(this: void, name: string, args: unknown): Promise<unknown>;
  /** Stops the call. If the child does not end it soon, it is killed and the call throws the reason. */
  readonly signal?: AbortSignal;
}

/** The process at the other end. */
export interface Peer {
  /** Resolves once the line has left this process, or never can. */
  write(line: string): Promise<void>;
  kill(): void;
  onReady(): void;
}

interface Call {
  readonly options: CallOptions<unknown>;
  readonly endedStreams: Set<Stream>;
  /** These kinds of message have arrived, and may not arrive again in this call. */
  readonly seen: Set<ChildMessage["kind"]>;
  done?: { readonly mustRecycle: boolean; readonly value?: unknown; readonly error?: Error };
  stopReason?: MillraceError;
  killTimer?: NodeJS.Timeout;
  settle(ending: { value?: unknown; error?: Error }): void;
}

/** A child that is told to stop must answer within the first time, and then end within the second. */
const ANSWER_MS = 1000;
const TIDY_UP_MS = 3000;
/** One child's queries may take only some of the store's connections. */
const PARALLEL_QUERIES = 4;

/** A process that has seen more secrets is replaced, so that masking stays quick. */
const MAX_KEPT_SECRETS = { count: 1000, length: 128 * 1024 };

const LEVELS = { stdout: "info", stderr: "warn" } as const;
const LOST_RECORD: Inband = [
  "log",
  "warn",
  "A long log message was lost, since a subprocess printed in the middle of it.",
];

/**
 * The runner's side of the protocol, and the one place where a child's bytes are parsed. A child that
 * breaks the protocol is killed, and its call fails. Nothing that it sends throws anywhere else.
 */
export class Conversation {
  readonly secrets = new LearntSecrets();
  /** The child last reported that it has grown by this much since it started. */
  grownBytes = 0;
  readonly #peer: Peer;
  readonly #lines = new LineReader();
  readonly #outputs: Record<Stream, (chunk: string) => void>;
  readonly #inTurn = pLimit(PARALLEL_QUERIES);
  #unanswered = 0;
  /** This counts the secrets that were added since the last call began. */
  #masked = { count: 0, length: 0 };
  #isReady = false;
  #call: Call | undefined;
  #violation: MillraceError | undefined;

  constructor(peer: Peer, marker: string) {
    this.#peer = peer;
    this.#outputs = {
      stdout: this.#reader("stdout", marker),
      stderr: this.#reader("stderr", marker),
    };
    void this.#send({ kind: "hello", protocol: PROTOCOL_VERSION, marker });
  }

  /** This is set if the child was killed for breaking the protocol. */
  get violation(): MillraceError | undefined {
    return this.#violation;
  }

  /** Settles only once all of the call's output is in, and, if the child must go, once it is dead. */
  call<Result>(command: string, input: unknown, options: CallOptions<Result>): Promise<Result> {
    const { signal } = options;
    return new Promise((resolve, reject) => {
      void this.#send({ kind: "call", command, input });
      const stop = (): void => {
        const reason = briefError(signal?.reason);
        call.stopReason = fromErrorRecord(reason);
        void this.#send({ kind: "stop", reason });
        this.#killIn(call, ANSWER_MS);
      };
      const call: Call = {
        options,
        endedStreams: new Set(),
        seen: new Set(),
        settle: ({ value, error }) => {
          this.#call = undefined;
          clearTimeout(call.killTimer);
          signal?.removeEventListener("abort", stop);
          if (error) reject(error);
          else resolve(value as Result);
        },
      };
      this.#call = call;
      this.#masked = { count: 0, length: 0 };
      signal?.addEventListener("abort", stop);
    });
  }

  readSocket(chunk: Buffer): void {
    this.#guarded(() => {
      const maxBytes = this.#call?.options.maxMessageBytes ?? protocolLimits.messageBytes;
      for (const line of this.#lines.read(chunk)) {
        const json = parseJson(line);
        if (json === undefined) throw brokeProtocol("It is not JSON");
        this.#receive(parseWith(toParent, json, brokeProtocol));
      }
      if (this.#lines.heldBytes > maxBytes)
        throw brokeProtocol(`It is over the message size limit of ${formatBytes(maxBytes)}`);
    });
  }

  readOutput(stream: Stream, chunk: string): void {
    this.#guarded(() => this.#outputs[stream](chunk));
  }

  /** Call this once the child and all that it started have ended. */
  close(death: MillraceError): void {
    const call = this.#call;
    call?.settle(call.done ?? { error: call.stopReason ?? this.#violation ?? death });
  }

  #guarded(read: () => void): void {
    // Output after a lost "mask" record could hold the secret, so nothing more is read at all.
    if (this.#violation) return;
    try {
      read();
    } catch (error) {
      this.#violation = fromErrorRecord(briefError(error));
      this.#peer.kill();
    }
  }

  #reader(stream: Stream, marker: string): (chunk: string) => void {
    const log = (): CallOptions<unknown>["log"] =>
      this.#call?.endedStreams.has(stream) ? undefined : this.#call?.options.log;
    return createInbandReader(marker, {
      text: (text) => log()?.write(stream, LEVELS[stream], text),
      record: (line) => {
        const record = parseWith(inband, parseJson(line) ?? LOST_RECORD, () =>
          brokeProtocol(`A record on ${stream} is of no known kind`),
        );
        if (record[0] === "mask") this.#receiveMask(record[1]);
        else if (record[0] === "read" || record[0] === "wrote")
          this.#call?.options.touched?.(record);
        else if (record[0] === "end") {
          this.#call?.endedStreams.add(stream);
          this.#settleIfComplete();
        } else {
          log()?.write("message", record[1], record[2]);
          if (record[0] === "log") log()?.end("message");
        }
      },
      overflow() {
        throw brokeProtocol(
          `A record on ${stream} is longer than ${protocolLimits.recordLength} characters`,
        );
      },
    });
  }

  #receiveMask(secret: string): void {
    if (!this.secrets.add(secret)) return;
    const { masks, masksLength } = protocolLimits;
    if (++this.#masked.count > masks || (this.#masked.length += secret.length) > masksLength)
      throw brokeProtocol(
        `It asked to mask more than ${masks} secrets, or ${masksLength} characters`,
      );
  }

  #receive(message: ChildMessage): void {
    const { kind } = message;
    if (kind === "ready" && !this.#isReady) return this.#receiveReady(message.protocol);
    const call = this.#call;
    if (kind === "stopping" && call?.done) return;
    if (
      !call ||
      call.done ||
      call.seen.has(kind) ||
      kind === "ready" ||
      (kind === "stopping" && !call.stopReason)
    )
      throw brokeProtocol(`"${kind}" came out of order`);
    if (kind !== "query") call.seen.add(kind);

    if (kind === "began") call.options.began?.();
    else if (kind === "rendered") call.options.rendered?.(message.options);
    else if (kind === "stopping") this.#killIn(call, TIDY_UP_MS);
    else if (kind === "query") this.#receiveQuery(call, message);
    else {
      const { mustRecycle, grownBytes, error, value } = message;
      this.grownBytes = grownBytes;
      call.done = error
        ? { mustRecycle: true, error: new ChildError(error) }
        : { mustRecycle, value: parseWith(call.options.result, value, brokeProtocol) };
      this.#settleIfComplete();
      // A task that closed its own stdout sends no end record.
      if (this.#call === call) this.#killIn(call, TIDY_UP_MS);
    }
  }

  #receiveReady(protocol: number): void {
    if (protocol !== PROTOCOL_VERSION)
      throw brokeProtocol(
        `It speaks version ${protocol} of the protocol, and Millrace version ${PROTOCOL_VERSION}`,
      );
    this.#isReady = true;
    this.#peer.onReady();
  }

  #receiveQuery(call: Call, { id, name, args }: Extract<ChildMessage, { kind: "query" }>): void {
    if (++this.#unanswered > protocolLimits.unansweredQueries)
      throw brokeProtocol(
        `More than ${protocolLimits.unansweredQueries} queries wait for an answer`,
      );
    // A query counts until its answer is written, so a child that reads none cannot pile them up.
    void this.#inTurn(async () => {
      // A secret that was masked just before the query waits on stdout, and the query may store it.
      await afterPoll();
      const { answer, queries } = call.options;
      const line = await (
        answer?.(name, args) ?? answerQuery(queries as AttemptQueries, name, args)
      )
        .then((value) => lineOf({ kind: "answer", id, value }))
        .catch((error: unknown) => lineOf({ kind: "answer", id, error: briefError(error) }));
      this.#unanswered--;
      await this.#peer.write(line);
    });
  }

  #settleIfComplete(): void {
    const call = this.#call;
    if (!call?.done || call.endedStreams.size < 2) return;
    const { count, length } = this.secrets;
    const hasTooManySecrets = count > MAX_KEPT_SECRETS.count || length > MAX_KEPT_SECRETS.length;
    if (call.done.mustRecycle || call.stopReason || this.#unanswered > 0 || hasTooManySecrets)
      this.#peer.kill();
    else call.settle(call.done);
  }

  #killIn(call: Call, ms: number): void {
    clearTimeout(call.killTimer);
    call.killTimer = setTimeout(() => this.#peer.kill(), ms);
  }

  #send(message: ToChild): Promise<void> {
    return this.#peer.write(lineOf(message));
  }
}

function lineOf(message: ToChild): string {
  return `${JSON.stringify(message)}\n`;
}
