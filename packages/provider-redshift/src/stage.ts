import type { TaskContext } from "@millrace/core";
import { freshFolder, type S3Location, uriOf } from "./s3-access.ts";

/** What staging needs of S3. The hook of @millrace/provider-s3 is one. */
export interface ObjectStore {
  write(object: S3Location & { body: string }): Promise<unknown>;
  head(location: S3Location): Promise<{ size: number } | undefined>;
  delete(location: S3Location): Promise<unknown>;
  /** For a store that refuses `delete` once its task is stopped. */
  deleteOnClose?(location: S3Location): void;
}

export interface Stage {
  store: ObjectStore;
  /** A folder for temporary objects, such as "s3://bucket/tmp/". */
  uri: string;
}

export interface StagedFile {
  readonly uri: string;
  readonly size: number;
}

/** The temporary objects of one load. */
export class StageFolder {
  readonly #store: ObjectStore;
  readonly #folder: S3Location;
  readonly #written: S3Location[] = [];

  constructor({ store, uri }: Stage) {
    this.#store = store;
    this.#folder = freshFolder(uri);
  }

  async write(name: string, body: string): Promise<StagedFile> {
    const location = { bucket: this.#folder.bucket, key: this.#folder.key + name };
    this.#written.push(location);
    this.#store.deleteOnClose?.(location);
    await this.#store.write({ ...location, body });
    return { uri: uriOf(location), size: Buffer.byteLength(body) };
  }

  /** COPY skips a missing file unless it is mandatory, and needs the sizes of Parquet files. */
  async writeManifest(files: readonly StagedFile[]): Promise<string> {
    const entries = files.map(({ uri, size }) => ({
      url: uri,
      mandatory: true,
      meta: { content_length: size },
    }));
    return (await this.write("manifest", JSON.stringify({ entries }))).uri;
  }

  /** A leftover object is no reason to fail a load, nor to hide why it failed. */
  async remove({ log, signal }: TaskContext): Promise<void> {
    for (const location of this.#written) {
      await this.#store.delete(location).catch((error: Error) => {
        if (signal.aborted && this.#store.deleteOnClose) return;
        log.warn(`The temporary object ${uriOf(location)} was not deleted: ${error.message}`);
      });
    }
  }
}
