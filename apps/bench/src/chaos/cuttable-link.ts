import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Context } from "../measurement.ts";

export interface Link {
  /** The server's URL, by way of this link. */
  readonly url: string;
  /** While it is cut, nothing passes and no side is told, as on a network that drops packets. */
  setCut(isCut: boolean): void;
  /** Cuts it just before the end of the next Postgres statement, so the server waits for the rest. */
  cutMidStatement(): Promise<void>;
}

/** The message that ends each statement which has parameters. */
const SYNC = Buffer.from("S\0\0\0\x04");

export async function cuttableLink({ defer }: Context, serverUrl: string): Promise<Link> {
  const target = new URL(serverUrl);
  const sockets = new Set<Socket>();
  let held: (() => void)[] | undefined;
  let onMidStatement: (() => void) | undefined;
  const pass = (action: () => void): void => (held ? void held.push(action) : action());

  const forward = (from: Socket, to: Socket): void => {
    sockets.add(from);
    from.setNoDelay().on("error", () => {});
    from.on("data", (data: Buffer) => {
      if (!onMidStatement || held || !data.subarray(-SYNC.length).equals(SYNC))
        return pass(() => to.write(data));
      to.write(data.subarray(0, -SYNC.length));
      held = [() => to.write(SYNC)];
      onMidStatement();
      onMidStatement = undefined;
    });
    from.on("close", () => {
      sockets.delete(from);
      pass(() => to.end());
    });
  };
  const server = createServer((client) => {
    const upstream = connect(Number(target.port), target.hostname);
    forward(client, upstream);
    forward(upstream, client);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  defer(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });

  return {
    url: Object.assign(new URL(serverUrl), { port: (server.address() as AddressInfo).port }).href,
    cutMidStatement: () => new Promise((resolve) => (onMidStatement = resolve)),
    setCut(isCut) {
      const waiting = held ?? [];
      held = isCut ? [] : undefined;
      for (const action of waiting) pass(action);
    },
  };
}
