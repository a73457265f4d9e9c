import { requireLoadedDag } from "../runs/lookup.ts";
import { listFiles, listFileStates, listLoadErrors } from "../store/queries/dag-files.ts";
import { defineView } from "./view.ts";

export const viewLoadErrors = defineView(
  ({ store }) => listLoadErrors(store.db),
  ["path", "location"],
);

export type LoadErrorView = Awaited<ReturnType<typeof viewLoadErrors>>[number];

/** Lists, each once, what runtimes say of the files beside errors. One with a remedy is a warning. */
export const viewLoadFindings = defineView(async ({ store }) => {
  const states = [...(await listFileStates(store.db)).values()];
  const findings = states.flatMap(({ context }) => context.findings ?? []);
  return [...new Map(findings.map((one) => [one.message, one])).values()].sort((a, b) =>
    a.message.localeCompare(b.message),
  );
});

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
