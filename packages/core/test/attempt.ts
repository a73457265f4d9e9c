// The runner's side of one try, for what runDag cannot show.
export const request = (changes = {}) => ({
  run: {
    dagId: "d",
    runId: "r",
    type: "manual",
    intervalStart: 0,
    intervalEnd: 1000,
    runAfter: 1000,
    conf: {},
    params: null,
    filesDir: "unused",
  },
  taskId: "t",
  mapIndex: -1,
  tryNumber: 1,
  clearCount: 0,
  timeoutMs: null,
  work: { kind: "try", item: null, waitingSince: Date.now() },
  ...changes,
});

export const host = (queries = {}, changes = {}) => ({
  queries: { connection: async () => undefined, ...queries },
  log() {},
  mask() {},
  rendered() {},
  now: Date.now,
  ...changes,
});
