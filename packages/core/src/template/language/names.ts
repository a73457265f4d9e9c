import type { Connection } from "../../connections/connection.ts";
import { MillraceError } from "../../errors.ts";
import { INEXACT_JSON, isExactJson, parseJson } from "../../json.ts";
import { isMissing, missingConnection, missingVariable } from "../../refs/missing.ts";
import type { Scope } from "../../refs/scope.ts";
import { didYouMean } from "../../suggest.ts";
import { dateStamps, Moment } from "./dates.ts";
import { badValue, notDefined } from "./errors.ts";
import { functions, macros, range } from "./macros.ts";
import { takes } from "./signature.ts";
import {
  asText,
  Builtin,
  defined,
  entryOf,
  type Found,
  fromData,
  orElse,
  Undefined,
  type Value,
} from "./values.ts";
import type { PreviousSuccess } from "../../context/state.ts";

/** Called only when a name needs the run, so that SQL without one also works outside a task. */
export type GetScope = () => Scope;

const REPLACEMENTS: Readonly<Record<string, string>> = {
  execution_date: "data_interval_start",
  next_execution_date: "data_interval_end",
  next_ds: "data_interval_end | ds",
  next_ds_nodash: "data_interval_end | ds_nodash",
  yesterday_ds: "macros.ds_add(ds, -1)",
  yesterday_ds_nodash: "macros.ds_add(ds, -1) | replace('-', '')",
  tomorrow_ds: "macros.ds_add(ds, 1)",
  tomorrow_ds_nodash: "macros.ds_add(ds, 1) | replace('-', '')",
  prev_execution_date: "data_interval_start - (data_interval_end - data_interval_start)",
  prev_ds: "(data_interval_start - (data_interval_end - data_interval_start)) | ds",
  prev_ds_nodash: "(data_interval_start - (data_interval_end - data_interval_start)) | ds_nodash",
  conf: "dag_run.conf",
};

export function unknownName(name: string, known: Iterable<string>): MillraceError {
  const replacement = entryOf(REPLACEMENTS, name);
  return replacement
    ? notDefined(`"${name}" is a name of Airflow 2.`, `Write {{ ${replacement} }} instead.`)
    : notDefined(`The name "${name}" is not defined.${didYouMean(name, known)}`);
}

/** Airflow's names. Each is worked out only when a template reads it. */
export function topLevelNames(scope: GetScope): Record<string, () => Found | Promise<Found>> {
  const ctx = (): Scope["ctx"] => scope().ctx;
  const data = (value: unknown): Value => fromData(value, () => ctx().timezone);
  const moment = (date: Date): Moment => new Moment(date.getTime(), ctx().timezone);
  const start = (): Moment => moment(ctx().dataIntervalStart);
  const converted: { params?: Value; conf?: Value } = {};
  const params = (): Value => (converted.params ??= data(ctx().params));
  const conf = (): Value => (converted.conf ??= data(scope().conf));

  const dag_id = (): string => ctx().dagId;
  const task_id = (): string => ctx().taskId;
  const run_id = (): string => ctx().runId;
  const dates = {
    logical_date: start,
    data_interval_start: start,
    data_interval_end: () => moment(ctx().dataIntervalEnd),
  };
  const previous = (field: keyof PreviousSuccess) => async (): Promise<Value> => {
    const date = (await ctx().previousSuccess())?.[field];
    return date ? moment(date) : null;
  };
  const taskInstance = (): Builtin =>
    new Builtin("ti", {
      members: {
        dag_id,
        task_id,
        run_id,
        try_number: () => BigInt(ctx().tryNumber),
        map_index: () => BigInt(ctx().mapIndex),
        xcom_pull: () => xcomPull(async (taskId) => data(await scope().result(taskId))),
      },
    });
  const variables = (name: string, read: (text: string, name: string) => Value): Builtin =>
    store(name, "default?", async (key) => {
      const text = await scope().variable(key);
      return text === undefined ? new Undefined(() => missingVariable(key)) : read(text, key);
    });

  return {
    ...Object.fromEntries(
      Object.entries(dateStamps).map(([name, stamp]) => [name, () => stamp(start())]),
    ),
    ...dates,
    run_id,
    params,
    prev_data_interval_start_success: previous("dataIntervalStart"),
    prev_data_interval_end_success: previous("dataIntervalEnd"),
    prev_start_date_success: previous("startedAt"),
    prev_end_date_success: previous("endedAt"),
    task_instance_key_str: () => `${dag_id()}__${task_id()}__${start().format("%Y%m%d")}`,
    dag: () => new Builtin("dag", { members: { dag_id } }),
    task: () => new Builtin("task", { members: { dag_id, task_id, owner: () => scope().owner } }),
    ti: taskInstance,
    task_instance: taskInstance,
    dag_run: () =>
      new Builtin("dag_run", {
        members: {
          ...dates,
          dag_id,
          run_id,
          conf,
          run_type: () => scope().runType,
          run_after: () => moment(scope().runAfter),
        },
      }),
    var: () =>
      new Builtin("var", {
        members: {
          value: () => variables("var.value", (text) => text),
          json: () => variables("var.json", (text, name) => data(parseVariable(text, name))),
        },
      }),
    conn: () =>
      store("conn", "default_conn?", async (connId) => {
        const found = await scope().connection(connId);
        return found
          ? data(fieldsOf(found, connId))
          : new Undefined(() => missingConnection(connId));
      }),
    macros: () => macros(() => moment(ctx().now())),
    range,
  };
}

function store(name: string, fallback: string, lookUp: (key: string) => Promise<Found>): Builtin {
  const get = takes(`key ${fallback}`, async (key, given) =>
    orElse(await lookUp(asText(key)), given),
  );
  return new Builtin(name, { lookUp, members: functions({ get }) });
}

function parseVariable(text: string, name: string): unknown {
  const value = parseJson(text);
  if (value === undefined) {
    throw badValue(`The variable "${name}" is not JSON.`, `Read it as var.value.${name} instead.`);
  }
  if (isExactJson(value)) return value;
  throw badValue(`The variable "${name}" holds ${INEXACT_JSON}.`, "Put that part in quotes.");
}

function fieldsOf({ connType, extra, ...fields }: Connection, connId: string): object {
  return {
    ...fields,
    conn_id: connId,
    conn_type: connType,
    extra: extra && JSON.stringify(extra),
    extra_dejson: extra ?? {},
  };
}

/** A task has one result, so any `key` but "return_value" names a field of it. */
function xcomPull(resultOf: (taskId: string) => Promise<Value>): Builtin {
  const pull = async (taskId: string, key: Value, fallback?: Value): Promise<Found> => {
    try {
      const result = await resultOf(taskId);
      const field = result instanceof Map ? result.get(key) : undefined;
      return (key === "return_value" ? result : field) ?? fallback ?? null;
    } catch (error) {
      if (MillraceError.is(error) && isMissing(error))
        return orElse(new Undefined(() => error), fallback);
      throw error;
    }
  };
  const call = takes("task_ids key? default?", async (taskIds, key = "return_value", fallback) => {
    if (!Array.isArray(taskIds)) return pull(asText(taskIds), key, fallback);
    const results: Value[] = [];
    for (const taskId of taskIds) results.push(defined(await pull(asText(taskId), key, fallback)));
    return results;
  });
  return new Builtin("xcom_pull", { call });
}
