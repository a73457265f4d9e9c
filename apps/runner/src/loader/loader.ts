import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stampOf } from "../project/stamps.ts";
import {
  type FileState,
  listBrokenPaths,
  listFileStates,
  type LoadedFile,
} from "../store/queries/dag-files.ts";
import type { Store } from "../store/store.ts";
import { stopBundler } from "./bundle.ts";
import { discoverDagFiles } from "./discover.ts";
import { loadFile, type LoadTools } from "./load-file.ts";
import { registerFiles } from "./register-files.ts";
import { isRetryDue } from "./staleness.ts";
import pLimit from "p-limit";

/** Files load two at a time, but one that takes longer than this holds up no other. */
const LANES = 2;
const LANE_MS = 400;
const MAX_LOADS = 12;
const COMPARE_EVERY_MS = 4000;

/** Keeps the store in line with the project's DAG files. */
export class Loader {
  /** Called after the store has taken files that were loaded. */
  onLoaded: () => void = () => {};
  readonly #store: Store;
  readonly #tools: LoadTools;
  readonly #loading = new Set<string>();
  readonly #unsaved: LoadedFile[] = [];
  /** The DAGs that the loads under way have added. */
  readonly #provisional = new Set<string>();
  #states: Map<string, FileState> | undefined;
  #saving: Promise<void> = Promise.resolve();
  #comparedAt = performance.now();
  #isClosed = false;

  constructor(store: Store, tools: LoadTools) {
    this.#store = store;
    this.#tools = tools;
  }

  /**
   * Loads the files that are new or changed and those that `force` picks, and forgets those that are
   * gone. Files that an earlier call is still loading are left to it.
   */
  async refresh(force: (path: string, state: FileState) => boolean = () => false): Promise<void> {
    // A worker or web server may have no DAG files at all, which does not mean that they were deleted.
    if (!existsSync(this.#tools.project.dagsDir)) return;
    const states = (this.#states ??= await listFileStates(this.#store.db));
    if (performance.now() - this.#comparedAt > COMPARE_EVERY_MS)
      await this.#reloadBrokenElsewhere(states);
    const paths = new Set(discoverDagFiles(this.#tools.project));
    const gone = [...states.keys()].filter((path) => !paths.has(path));
    const hasNews =
      gone.length > 0 || [...paths].some((path) => !states.has(path) && !this.#loading.has(path));
    const stamps = new Map<string, string>();
    const stale = [...paths].filter((path) => {
      const state = states.get(path);
      if (this.#loading.has(path)) return false;
      return (
        !state ||
        force(path, state) ||
        isRetryDue(state, hasNews, Date.now()) ||
        this.#hasChanged(state, stamps)
      );
    });

    if (gone.length > 0) {
      await this.#store.write((tx) => registerFiles(tx, [], gone));
      for (const path of gone) states.delete(path);
    }
    if (stale.length > 0) await this.#loadAll(stale);
  }

  isLoading(path: string): boolean {
    return this.#loading.has(path);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#saving.catch(() => {});
    await stopBundler();
  }

  /** A command may have failed, in its own environment, to load a file that loads here. */
  async #reloadBrokenElsewhere(states: Map<string, FileState>): Promise<void> {
    this.#comparedAt = performance.now();
    for (const path of await listBrokenPaths(this.#store.db)) {
      const state = states.get(path);
      if (state?.errorCode === null) states.set(path, { ...state, stamps: { [path]: "" } });
    }
  }

  #hasChanged({ stamps }: FileState, seen: Map<string, string>): boolean {
    return Object.entries(stamps).some(([file, stamp]) => {
      if (!seen.has(file)) seen.set(file, stampOf(resolve(this.#tools.project.home, file)));
      return seen.get(file) !== stamp;
    });
  }

  async #loadAll(paths: readonly string[]): Promise<void> {
    const [inLane, underWay] = [pLimit(LANES), pLimit(MAX_LOADS)];
    const load = async (path: string): Promise<void> => {
      let loaded: Promise<LoadedFile> | undefined;
      await inLane(() => {
        if (!this.#isClosed) loaded = loadFile(this.#tools, path);
        return Promise.race([loaded, sleep(LANE_MS, undefined, { ref: false })]);
      });
      if (loaded) await this.#save(await loaded);
    };
    const loads = paths.map((path) =>
      underWay(load, path).finally(() => this.#loading.delete(path)),
    );
    for (const path of paths) this.#loading.add(path);
    const failure = (await Promise.allSettled(loads)).find(
      (result) => result.status === "rejected",
    );
    if (this.#loading.size === 0) {
      this.#provisional.clear();
      await stopBundler();
    }
    if (failure && !this.#isClosed) throw failure.reason;
  }

  /** Files that finish while a write is under way share the next one. */
  #save(file: LoadedFile): Promise<void> {
    this.#unsaved.push(file);
    const write = async (): Promise<void> => {
      const files = this.#unsaved.splice(0);
      if (files.length === 0 || this.#isClosed) return;
      const added = await this.#store.write((tx) =>
        registerFiles(tx, files, [], this.#provisional),
      );
      for (const dagId of added) this.#provisional.add(dagId);
      for (const saved of files) {
        this.#states?.set(saved.path, {
          stamps: saved.stamps,
          errorCode: "error" in saved ? saved.error.code : null,
          readsEnv: "readsEnv" in saved && saved.readsEnv,
          loadedAt: Date.now(),
        });
      }
      this.onLoaded();
    };
    return (this.#saving = this.#saving.then(write, write));
  }
}
