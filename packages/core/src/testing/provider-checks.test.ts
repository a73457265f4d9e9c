import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import {
  bash,
  defineHook,
  defineOperator,
  defineSensor,
  MillraceError,
  refusal,
  sh,
} from "../index.ts";
import {
  checkClosesWhatItOpens,
  checkLeaksNoSecret,
  checkMarksErrors,
  checkStopsOnAbort,
} from "./index.ts";

const PASSWORD = "s3cret pass/word";

/** Answers "ping", and stays silent on anything else. */
async function startService() {
  const sockets = new Set();
  const server = createServer((socket) => {
    sockets.add(socket.on("error", () => {}));
    socket.on("data", (word) =>
      String(word) === "ping" ? socket.write("pong") : server.emit("stuck"),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return {
    server,
    connections: { echo_default: { port: server.address().port, password: PASSWORD } },
  };
}

/** A sound provider, unless it is given a fault. */
function provider({ deaf = false, forgetful = false } = {}) {
  const echo = defineHook({
    name: "echo",
    connection: z.object({ port: z.number() }),
    open: ({ port }) => connect(port, "127.0.0.1"),
    close: (socket) => forgetful || socket.destroy(),
  });
  return defineOperator({
    name: "say",
    async run({ word }, ctx) {
      const socket = await ctx.hook(echo);
      socket.write(word);
      // Ending when the hook closes is not stopping on abort.
      const answer = once(socket, "data", deaf ? {} : { signal: ctx.signal });
      return String(
        await Promise.race([
          answer,
          once(socket, "close").then(() => Promise.reject(new Error("closed"))),
        ]),
      );
    },
  });
}

const failsWith = (check, code) => expect(check).rejects.toMatchObject({ code: `check/${code}` });

describe("checkStopsOnAbort", () => {
  async function check(operator, word, within) {
    const { server, connections } = await startService();
    return checkStopsOnAbort({
      operator,
      options: { word },
      connections,
      within,
      whenBusy: () => once(server, "stuck"),
    });
  }

  test("passes a provider that listens", () =>
    expect(check(provider(), "hang")).resolves.toBeUndefined());
  test("fails one that does not", () =>
    failsWith(check(provider({ deaf: true }), "hang", "50ms"), "ignores-abort"));
  test("fails work that never hangs", () => failsWith(check(provider(), "ping"), "inconclusive"));
  test("fails one that passes off half its work as the whole", () => {
    const run = (ctx) => once(ctx.signal, "abort").then(() => "half");
    return failsWith(checkStopsOnAbort({ run, whenBusy: async () => {} }), "ignores-abort");
  });
});

describe("checkClosesWhatItOpens", () => {
  async function check(operator, within) {
    const { connections } = await startService();
    return checkClosesWhatItOpens({ operator, options: { word: "ping" }, connections, within });
  }

  test("passes a provider that closes", () => expect(check(provider())).resolves.toBeUndefined());
  test("passes bash, with a template", () =>
    expect(
      checkClosesWhatItOpens({ operator: bash, options: { command: sh`echo {{ ds }}` } }),
    ).resolves.toBeUndefined());
  test("fails one that leaves its socket", () =>
    expect(check(provider({ forgetful: true }), "50ms")).rejects.toThrow(": a socket."));
  test("fails one that leaves a timer and a process when it throws", async () => {
    const run = () => {
      const timer = setInterval(() => {}, 1000);
      const child = spawn("sleep", ["60"], { stdio: "ignore" });
      onTestFinished(() => void (clearInterval(timer), child.kill()));
      throw new Error("refused");
    };
    await expect(checkClosesWhatItOpens({ run, fails: true, within: "50ms" })).rejects.toThrow(
      ": a timer, a child process.",
    );
  });
  test("fails work that never got as far as opening", () =>
    failsWith(
      checkClosesWhatItOpens({ operator: provider(), options: { word: "ping" } }),
      "inconclusive",
    ));
});

describe("checkLeaksNoSecret", () => {
  const connections = { db: `db://me:${encodeURIComponent(PASSWORD)}@db.test` };
  const thrown = (error) => () => Promise.reject(error);

  test("passes a provider that keeps it", async () => {
    const service = await startService();
    await expect(
      checkLeaksNoSecret({
        operator: provider(),
        options: { word: "ping" },
        connections: service.connections,
      }),
    ).resolves.toBeUndefined();
  });

  test.each([
    ["log", (ctx) => ctx.log.debug("connecting", { url: connections.db })],
    ["log", (ctx) => [ctx.mask("derived-token"), ctx.log.info("got derived-token")]],
    ["result", () => ({ header: `Basic ${btoa(`me:${PASSWORD}`)}` })],
    ["error", thrown(new Error(`bad password ${PASSWORD}`))],
    [
      "error",
      thrown(
        refusal("db/refused", "Refused.", "Ask.", { config: { auth: { password: PASSWORD } } }),
      ),
    ],
  ])("finds one in the %s, and does not repeat it (%#)", async (place, run) => {
    const error = await checkLeaksNoSecret({ run, connections, fails: place === "error" }).catch(
      (failure) => failure,
    );
    expect(error.message).toContain(`The ${place} holds a secret`);
    expect(error.message).not.toMatch(/s3cret|derived-token/);
  });

  test("fails with no secret to look for", () =>
    failsWith(checkLeaksNoSecret({ run() {} }), "inconclusive"));
});

describe("checkMarksErrors", () => {
  const outage = new MillraceError({
    code: "db/down",
    message: "Down.",
    remedy: "Wait.",
    retryable: true,
  });
  const check = (error, retryable) =>
    checkMarksErrors({
      operator: defineSensor({ name: "s", poke: () => Promise.reject(error) }),
      options: {},
      retryable,
    });

  test("passes an error that is marked as expected", () =>
    expect(check(outage, true)).resolves.toBeUndefined());
  test("fails the wrong mark", () => failsWith(check(outage, false), "wrongly-marked"));
  test("fails a client's own error", () =>
    failsWith(check(new Error("ECONNREFUSED"), true), "unmarked-error"));
  test("fails an error with no remedy", () =>
    failsWith(check(refusal("db/no", "No.", ""), false), "unmarked-error"));
  test("fails work that succeeds", () =>
    failsWith(checkMarksErrors({ run() {}, retryable: true }), "inconclusive"));
});
