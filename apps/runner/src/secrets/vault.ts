import { randomUUID } from "node:crypto";
import { MillraceError } from "@millrace/core";
import {
  type Connection,
  connectionFromEnvironment,
  secretsOfConnection,
  secretsOfVariable,
  unavailable,
  variableFromEnvironment,
} from "@millrace/core/engine";
import type { Project } from "../project/project.ts";
import {
  findConnection,
  findVariable,
  listConnections,
  listVariables,
  markOf,
  storedFingerprint,
} from "../store/queries/secrets.ts";
import { putSetting } from "../store/queries/settings.ts";
import type { Db, Row } from "../store/schema/tables.ts";
import { KEY_SETTING } from "../store/sealing/sealer.ts";
import type { Store } from "../store/store.ts";
import {
  createKey,
  deriveKey,
  fingerprintOf,
  type Key,
  keyFile,
  keySource,
  readKey,
  seal,
  unseal,
} from "./key.ts";
import { knownSecrets, type KnownSecrets, secretsInEnvironment } from "./known-secrets.ts";

/** Secrets are read again after this long, in case the hint that they changed was lost. */
const SECRETS_FRESH_MS = 4000;

/** Connections and variables: from the environment first, and else encrypted in the store. */
export class Vault {
  /** The key is a file of this folder, while other machines may share the database. */
  readonly mayBeStray: boolean;
  readonly #project: Project;
  readonly #store: Store;
  #key: Key | undefined;
  #cached: { signature: string; secrets: KnownSecrets } | undefined;
  #passingKey: Key | undefined;
  /** The mark that each variable had when it was last read. */
  readonly #marks = new Map<string, boolean | null>();
  #freshUntil = 0;
  #unsubscribe: (() => void) | undefined;

  constructor(project: Project, store: Store) {
    this.#project = project;
    this.#store = store;
    this.#key = readKey(project);
    this.mayBeStray = store.dialect !== "sqlite" && !project.env.MILLRACE_SECRET_KEY;
    store.useKeys({
      mayBeStray: this.mayBeStray,
      find: () => (this.#key = readKey(project) ?? this.#key),
      require: (fingerprint) =>
        this.#passingKey && fingerprint !== undefined && fingerprint !== this.fingerprint
          ? this.#passingKey
          : this.#keyFor(fingerprint),
    });
  }

  get fingerprint(): string | undefined {
    return (this.#key ??= readKey(this.#project))?.fingerprint;
  }

  /** Lets a test run without the store's key. Its values are then sealed with one that ends with the process. */
  allowPassingKey(): void {
    this.#passingKey ??= deriveKey(randomUUID());
  }

  /** Makes this process's key the store's, unless that has one. Throws if it has another. */
  async establishKey(): Promise<void> {
    await this.#store.write(async ({ db }) =>
      putSetting(db, KEY_SETTING, this.#keyFor(await storedFingerprint(db)).fingerprint),
    );
  }

  async connection(connId: string): Promise<Connection | undefined> {
    const given = connectionFromEnvironment(this.#project.env, connId);
    const row = given ? undefined : await findConnection(this.#store.db, connId);
    return row ? this.openConnection(row) : given;
  }

  async variable(key: string): Promise<string | undefined> {
    const given = variableFromEnvironment(this.#project.env, key);
    const row = given === undefined ? await findVariable(this.#store.db, key) : undefined;
    if (row) this.#marks.set(key, markOf(row));
    return row ? this.openVariable(row) : given;
  }

  /** Returns what must be masked of a value that `variable` has given. */
  secretsOfVariable(key: string, value: string): string[] {
    return secretsOfVariable(key, value, this.#marks.get(key));
  }

  openConnection({ conn_id, sealed }: Row<"connection">): Connection {
    return unseal(
      this.#keyFor(fingerprintOf(sealed)),
      `connection ${conn_id}`,
      sealed,
    ) as Connection;
  }

  openVariable({ key, sealed }: Row<"variable">): string {
    return unseal(this.#keyFor(fingerprintOf(sealed)), `variable ${key}`, sealed) as string;
  }

  /** Call it in the write that stores the value. It refuses a key other than the one that sealed the rest. */
  async seal(
    db: Db,
    kind: "connection" | "variable",
    name: string,
    value: Connection | string,
  ): Promise<string> {
    return seal(this.#keyFor(await storedFingerprint(db)), `${kind} ${name}`, value);
  }

  /** Throws if something is stored that this process cannot decrypt. */
  async checkKey(db: Db = this.#store.db): Promise<void> {
    const fingerprint = await storedFingerprint(db);
    if (fingerprint !== undefined) this.#keyFor(fingerprint);
  }

  /** Returns all the secrets that this process knows it must mask. */
  async secrets(): Promise<KnownSecrets> {
    this.#unsubscribe ??= this.#store.subscribe("secrets", () => (this.#freshUntil = 0));
    if (this.#cached && performance.now() < this.#freshUntil) return this.#cached.secrets;
    const freshUntil = (this.#freshUntil = performance.now() + SECRETS_FRESH_MS);
    const connections = await listConnections(this.#store.db);
    const variables = await listVariables(this.#store.db);
    // A sealed value's first part differs every time it is written.
    const signature = [...connections, ...variables]
      .map(({ sealed }) => sealed.slice(0, 48))
      .concat(this.#key?.fingerprint ?? "")
      .join();
    if (signature === this.#cached?.signature) return this.#cached.secrets;

    const secrets = knownSecrets([
      ...connections.flatMap((row) =>
        unlessUnreadable(() => secretsOfConnection(this.openConnection(row))),
      ),
      ...variables.flatMap((row) =>
        unlessUnreadable(() => secretsOfVariable(row.key, this.openVariable(row), markOf(row))),
      ),
      ...secretsInEnvironment(this.#project.env),
      ...(this.#key ? [this.#key.text] : []),
    ]);
    if (this.#freshUntil === freshUntil) this.#cached = { signature, secrets };
    return secrets;
  }

  close(): void {
    this.#unsubscribe?.();
  }

  #keyFor(fingerprint: string | undefined): Key {
    if (fingerprint === undefined)
      return (this.#key ??= readKey(this.#project) ?? createKey(this.#project));
    // Another process may have made the file, or someone put it back, since this one started.
    if (this.#key?.fingerprint !== fingerprint) this.#key = readKey(this.#project);
    if (this.#key?.fingerprint === fingerprint) return this.#key;
    throw unavailable(
      this.#key ? "secret/wrong-key" : "secret/lost-key",
      this.#key
        ? `The key in ${keySource(this.#project)} is not the one that the database was encrypted with.`
        : `The database holds encrypted values, but MILLRACE_SECRET_KEY is not set and the key file ${keyFile(this.#project)} is missing.`,
      "Nothing was changed. Put the original key back, and give every process the same MILLRACE_SECRET_KEY. To go on with another key, or if it is lost for good, see: millrace db change-key --help",
    );
  }
}

/** No task can read a value that cannot be decrypted, so it has no secrets to mask. */
function unlessUnreadable(read: () => string[]): string[] {
  try {
    return read();
  } catch (error) {
    if (MillraceError.is(error) && error.code.startsWith("secret/")) return [];
    throw error;
  }
}
