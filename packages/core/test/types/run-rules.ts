import { expectTypeOf } from "vitest";
import { defineDag } from "../../src/index.ts";

const work = (): number => 1;

defineDag(
  { id: "d", runTimeout: "2h", defaultArgs: { dependsOnPast: true, poolSlots: 2 } },
  (dag) => {
    const cluster = dag.task("create", {}, () => ({ name: "c" }), { role: "setup" });
    const rows = dag.task("load", { cluster }, work, {
      mayFail: true,
      dependsOnPast: "withChildren",
      latestOnly: true,
    });
    dag.task(
      "delete",
      { cluster, rows: rows.or(null) },
      (inputs) =>
        void expectTypeOf(inputs).toEqualTypeOf<{
          cluster: { name: string };
          rows: number | null;
        }>(),
      { role: "teardown", mayFail: true },
    );

    // @ts-expect-error A teardown has a rule of its own.
    dag.task("a", {}, work, { role: "teardown", triggerRule: "all_done" });
    // @ts-expect-error Nothing may hold a teardown back.
    dag.task("b", {}, work, { role: "teardown", dependsOnPast: true });
    // @ts-expect-error There is no such role.
    dag.task("c", {}, work, { role: "cleanup" });
    // @ts-expect-error The scheduler needs the number before any task has run.
    dag.task("e", {}, work, { poolSlots: rows });
    // @ts-expect-error It is a flag.
    dag.task("f", {}, work, { mayFail: "yes" });
  },
);

// @ts-expect-error A duration has a unit.
defineDag({ id: "d", runTimeout: 60 }, () => {});
// @ts-expect-error A role belongs to one task.
defineDag({ id: "d", defaultArgs: { role: "setup" } }, () => {});
// @ts-expect-error There is no such choice.
defineDag({ id: "d", behaviours: { runFailsBy: "leaves" } }, () => {});
