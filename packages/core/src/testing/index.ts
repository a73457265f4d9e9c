// Runs a DAG inside the test process, with no runner and no database.
export { type FakeHook, fakeHook } from "./fake-hook.ts";
export { runDag, type RunDagOptions, type TestRun, type TestTask } from "./run-dag.ts";
