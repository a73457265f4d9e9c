import {
  defineHook,
  defineOperator,
  defineSensor,
  type HookType,
  type Operator,
  type Sensor,
  type Sql,
} from "@millrace/core";
import { SessionPool } from "./connection/pool.ts";
import type { Sessions } from "./connection/sessions.ts";
import { settingsSchema } from "./connection/settings.ts";
import type { Dialect } from "./dialect.ts";
import type { ExecuteOptions, Queries } from "./queries/queries.ts";
import { bindOne } from "./queries/statements.ts";
import { startsWithTruth } from "./values/decode.ts";

const pools = new WeakMap<Queries, SessionPool>();

export function defineDatabaseHook<H extends Queries>(
  dialect: Dialect,
  build: (pool: Sessions) => H,
): HookType<H> {
  return defineHook({
    name: dialect.name,
    aliases: dialect.connectionTypes,
    connection: settingsSchema(dialect.defaultPort),
    open(settings, ctx) {
      const pool = new SessionPool(settings, dialect, ctx);
      const hook = build(pool);
      pools.set(hook, pool);
      return hook;
    },
    close: (hook) => pools.get(hook)?.close(),
    async test(hook) {
      await pools.get(hook)?.use((session) => session.run("select 1"));
    },
  });
}

export function defineExecuteSql(
  type: HookType<Queries>,
): Operator<{ connId: string; sql: Sql } & ExecuteOptions, { rowCount: number }> {
  return defineOperator({
    name: "executeSql",
    async run({ connId, sql, autocommit }, ctx) {
      const db = await ctx.hook(type, connId);
      return db.execute(sql, { autocommit });
    },
  });
}

export function defineWaitForRows(
  type: HookType<Queries>,
): Sensor<{ connId: string; sql: Sql }, void> {
  return defineSensor<{ connId: string; sql: Sql }, void>({
    name: "waitForRows",
    async poke({ connId, sql }, ctx) {
      const pool = pools.get(await ctx.hook(type, connId)) as SessionPool;
      for await (const piece of pool.cursor(await bindOne(sql, pool))) {
        if (startsWithTruth(piece)) return { done: true, value: undefined };
        break;
      }
      return { done: false };
    },
  });
}
