import type { Connection } from "../connections/connection.ts";
import type { TaskContext } from "../context/context.ts";
import { missingConnection, missingVariable } from "./missing.ts";
import { scopeOf } from "./scope.ts";

/** For an operator that hands a connection to another program. Others use `ctx.hook`. */
export async function readConnection(ctx: TaskContext, connId: string): Promise<Connection> {
  const connection = await scopeOf(ctx).connection(connId);
  if (connection) return connection;
  throw missingConnection(connId);
}

/** For an operator that learns a variable's name only while it runs. Others take `variable(name)`. */
export async function readVariable(ctx: TaskContext, name: string): Promise<string> {
  const text = await scopeOf(ctx).variable(name);
  if (text !== undefined) return text;
  throw missingVariable(name);
}
