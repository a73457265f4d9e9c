import { requireLoadedDag } from "../runs/lookup.ts";
import { listFiles, listLoadErrors } from "../store/queries/dag-files.ts";
import { defineView } from "./view.ts";

export const viewLoadErrors = defineView(
  ({ store }) => listLoadErrors(store.db),
  ["path", "location"],
);

export type LoadErrorView = Awaited<ReturnType<typeof viewLoadErrors>>[number];

/** Gives the file that owns a DAG, and the other files that declare the same id. */
export const viewDeclaringFiles = defineView(
  async ({ store: { db } }, dagId: string) => {
    const { file } = await requireLoadedDag(db, dagId);
    const copies = (await listFiles(db))
      .filter(({ path, declared }) => path !== file && declared.some(({ id }) => id === dagId))
      .map(({ path }) => path);
    return { file, copies };
  },
  ["file", "copies"],
);
