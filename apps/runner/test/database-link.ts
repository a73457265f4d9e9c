import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/**
 * A way to a server that a test can break. "refused" drops every connection, "silent" holds all
 * traffic back as a network that loses packets does, and "deaf" holds back only the answers.
 */
export async function createLink(serverUrl) {
  const target = new URL(serverUrl);
  const sockets = new Set();
  let state = "open";
  let held = [];
  let trap;

  const server = createServer((client) => {
    if (state === "refused") return client.resetAndDestroy();
    const upstream = connect(Number(target.port), target.hostname);
    let sent = "";
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      const pass = (action) =>
        state === "silent" || (state === "deaf" && to === client) ? held.push(action) : action();
      sockets.add(from.setNoDelay().on("error", () => {}));
      from.on("data", (data) => {
        if (trap && from === client && trap.pattern.test((sent += data.toString("latin1")))) {
          state = "deaf";
          trap.resolve();
          trap = undefined;
        }
        pass(() => to.write(data));
      });
      from.on("close", () => (sockets.delete(from), pass(() => to.end())));
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");

  const link = {
    url: Object.assign(new URL(serverUrl), { port: server.address().port }).href,
    set(next) {
      state = next;
      if (next === "refused") for (const socket of sockets) socket.destroy();
      if (next === "open") for (const action of held) action();
      if (next !== "silent") held = [];
    },
    /** Goes deaf once what a connection has sent from now on matches, and resolves then. */
    goDeafAt: (pattern) => new Promise((resolve) => (trap = { pattern, resolve })),
  };
  onTestFinished(() => {
    server.close();
    link.set("refused");
  });
  return link;
}
