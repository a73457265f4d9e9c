import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Context } from "../measurement.ts";

interface Link {
  /** The server's URL, by way of this link. */
  readonly url: string;
  /** While it is cut, nothing passes and no side is told, as on a network that drops packets. */
  setCut(isCut: boolean): void;
}

export async function cuttableLink({ defer }: Context, serverUrl: string): Promise<Link> {
  const target = new URL(serverUrl);
  const sockets = new Set<Socket>();
  let held: (() => void)[] | undefined;
  const pass = (action: () => void): void => (held ? void held.push(action) : action());

  const forward = (from: Socket, to: Socket): void => {
    sockets.add(from);
    from.setNoDelay().on("error", () => {});
    from.on("data", (data) => pass(() => to.write(data)));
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
    setCut(isCut) {
      const waiting = held ?? [];
      held = isCut ? [] : undefined;
      for (const action of waiting) pass(action);
    },
  };
}
