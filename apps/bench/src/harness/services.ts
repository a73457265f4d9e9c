import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { type Context, Skipped } from "../measurement.ts";

/** A throwaway server on loopback. */
interface Service {
  readonly url: string;
  readonly port: number;
  readonly pid: number;
  /** Ends the process and keeps its data. */
  stop(signal?: NodeJS.Signals): Promise<void>;
  restart(): Promise<void>;
  dispose(): Promise<void>;
}

const CONDA_PACKAGES = { Postgres: "postgresql", Minio: "minio-server", Valkey: "valkey-server" };
type Name = keyof typeof CONDA_PACKAGES;

// The benchmark starts its servers as the tests do.
const script = (await import(
  new URL("../../../../scripts/test-services.mjs", import.meta.url).href
)) as Record<`find${Name}`, () => string | undefined> &
  Record<`start${Name}`, (options: { settings: object }) => Promise<Service>>;

/** Where the server's program is, or for Postgres the folder of its programs. */
export function findService(name: Name): string {
  const found = script[`find${name}`]();
  if (found) return found;
  throw new Skipped(
    `run \`micromamba create -p DIR -c conda-forge ${CONDA_PACKAGES[name]}\` and put DIR/bin on the PATH.`,
  );
}

/** Postgres syncs to disk, as it does in production. */
export async function startService({ defer }: Context, name: Name): Promise<Service> {
  findService(name);
  const service = await script[`start${name}`]({
    settings: name === "Postgres" ? { fsync: "on" } : {},
  });
  defer(() => service.dispose());
  return service;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
