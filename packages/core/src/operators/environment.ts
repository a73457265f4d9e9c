import type { TaskContext } from "../context/context.ts";
import { scopeOf } from "../refs/scope.ts";
import { Moment } from "../template/language/dates.ts";

const SECRET =
  /^(?:MILLRACE_(?:SECRET_KEY|ADMIN_PASSWORD|DATABASE_URL|QUEUE_URL)$|(?:MILLRACE|AIRFLOW)_(?:CONN|VAR)_)/i;

/** An environment without Millrace's key, password and URLs, its connections and its variables. */
export function withoutSecrets(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SECRET.test(name)));
}

/** Returns the variables that tell a program its try, under Millrace's names and under Airflow's. */
export function contextVariables(ctx: TaskContext): Record<string, string> {
  const facts = Object.entries({
    DAG_ID: ctx.dagId,
    TASK_ID: ctx.taskId,
    DAG_RUN_ID: ctx.runId,
    TRY_NUMBER: String(ctx.tryNumber),
    DAG_OWNER: scopeOf(ctx).owner,
    LOGICAL_DATE: new Moment(ctx.dataIntervalStart.getTime(), ctx.timezone).iso(),
  });
  return Object.fromEntries(
    facts.flatMap(([name, value]) => [
      [`MILLRACE_CTX_${name}`, value],
      [`AIRFLOW_CTX_${name}`, value],
    ]),
  );
}
