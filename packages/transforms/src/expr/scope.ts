import { type MillraceError, refusal } from "@millrace/core";
import { convert, toText } from "../cells/convert.ts";
import {
  baseName,
  type CellType,
  commonType,
  decimal,
  type Kind,
  MAX_PRECISION,
  plain,
  sqlType,
  type Typed,
  withNull,
} from "../cells/types.ts";
import { show } from "../cells/values.ts";
import type { Session } from "../engine/session.ts";
import { bind } from "../engine/sql.ts";

/** A compiled operand. */
export interface Value extends Typed {
  /** Set for a column. */
  readonly name?: string;
  /** Set for a plain value, which may take the type of what it meets. */
  readonly constant?: unknown;
}

export interface Scope {
  readonly session: Session;
  /** The method being compiled, for messages. */
  readonly method: string;
  compile(operand: unknown): Value;
}

/** `never` lets each operation declare the arguments that its method's type promises. */
export type Operation = (scope: Scope, self: Value, ...args: never[]) => Typed;

function describe(value: Value): string {
  const type = baseName(value.type);
  if (value.name !== undefined) return `the ${type} column "${value.name}"`;
  return "constant" in value ? show(value.constant) : `a ${type} value`;
}

export function wrongType(scope: Pick<Scope, "method">, ...values: Value[]): MillraceError {
  return refusal(
    "transform/wrong-type",
    `${scope.method} cannot be used with ${values.map(describe).join(" and ")}.`,
    "Declare the column with the type that it needs, or cast it first.",
  );
}

export function ofKind<V extends Value>(
  scope: Pick<Scope, "method">,
  value: V,
  kinds: readonly Kind[],
): V {
  if (kinds.includes(value.type.kind)) return value;
  throw wrongType(scope, value);
}

/** Null where any operand is null. */
export function result(
  sql: string,
  type: CellType | Parameters<typeof plain>[0],
  ...operands: Typed[]
): Typed {
  const nullable = operands.some((operand) => operand.type.nullable);
  return {
    sql: `(${sql})`,
    type: withNull(typeof type === "string" ? plain(type) : type, nullable),
  };
}

/** Fails the query where `change` loses a value. */
export function changed(
  scope: Scope,
  value: Value,
  type: CellType,
  change: (value: Typed) => string = (own) => convert(own, type),
): Typed {
  const misfit = (text: string): MillraceError =>
    refusal(
      "transform/bad-cast",
      `${scope.method}: ${show(text)}${value.name === undefined ? "" : ` in column "${value.name}"`} is not a valid ${baseName(type)}.`,
      "Nothing is rounded or cut to fit: round, filter or mend such values first, or use tryCast to make them null.",
    );
  const checked = (sql: string): string => {
    const own = { sql, type: value.type };
    return `coalesce(${change(own)}, case when ${sql} is not null then ${scope.session.raise(toText(own), misfit)} end)`;
  };
  return result(bind(value.sql, checked, "own"), type, value);
}

/** Gives all the operands one type. Text that meets a date or a decimal is read as one. */
export function unify(scope: Scope, values: readonly Value[]): { sqls: string[]; type: CellType } {
  const anchor = values.find((value) => !("constant" in value))?.type;
  const adapted = values.map((value) => adapt(scope, value, anchor));
  const typed = adapted.filter((value) => value.constant !== null);
  const type = typed.reduce<CellType | undefined>(
    (common, value) => common && commonType(common, value.type),
    (typed[0] ?? adapted[0])?.type,
  );
  if (!type) throw wrongType(scope, ...values.slice(0, 2));
  return {
    sqls: adapted.map(({ sql }) => `cast(${sql} as ${sqlType(type)})`),
    type: withNull(
      type,
      adapted.some((value) => value.type.nullable),
    ),
  };
}

export function adapt(scope: Scope, value: Value, anchor: CellType | undefined): Value {
  const { constant } = value;
  if (typeof constant !== "string") return value;
  if (anchor?.kind === "date") return changed(scope, value, anchor);
  const [, whole, fraction = ""] = /^-?(\d+)(?:\.(\d+))?$/.exec(constant) ?? [];
  if (anchor?.kind !== "decimal" || !whole || whole.length + fraction.length > MAX_PRECISION)
    return value;
  const type = decimal(whole.length, fraction.length, false);
  return { sql: `cast('${constant}' as ${sqlType(type)})`, type };
}
