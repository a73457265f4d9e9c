import { expect, test } from "vitest";
import { warningsOnOldNames } from "./warnings.ts";

test("a name that only Airflow 2's context had is found where it is used as one", () => {
  const source = `echo {{ macros.ds_add(yesterday_ds, 1) }}
day = context["execution_date"]
# {{ next_ds }}
echo {{ params.execution_date }} {{ dag_run.conf['execution_date'] }} {{ ds }} prev_ds
execution_date = row["execution_date"]`;
  expect(warningsOnOldNames("a.py", source).map(({ line }) => line)).toEqual([1, 2]);
});
