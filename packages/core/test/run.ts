import { dagField, describeDag, readSqlFile } from "../src/engine.ts";
import { defineDag } from "../src/index.ts";
import { runDag } from "../src/testing/index.ts";

export const run = (build, options = {}, config = {}) =>
  runDag(defineDag({ id: "d", ...config }, build), options);

export const states = (result, ...ids) => ids.map((id) => result.task(id).state);

/** What the loader does with a DAG. */
export const load = async (build, config = {}, folders = []) =>
  describeDag(dagField.read(defineDag({ id: "d", ...config }, build)), (path) =>
    readSqlFile(path, folders),
  );

export const succeed = () => {};
export const fail = () => {
  throw new Error("boom");
};
export const skip = (_, ctx) => ctx.skip("nothing to do");
