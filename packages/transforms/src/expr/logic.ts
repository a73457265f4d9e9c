import { type ColumnType, parseColumnType, refusal } from "@millrace/core";
import { convert, fromText } from "../cells/convert.ts";
import { respellBoolean } from "../cells/spellings.ts";
import {
  type CellType,
  NUMBERS,
  plain,
  TEXTS,
  type Typed,
  WHOLES,
  withNull,
} from "../cells/types.ts";
import { substitute } from "../engine/sql.ts";
import { list } from "../plan/options.ts";
import { changed, type Operation, ofKind, result, type Scope, unify, type Value } from "./scope.ts";

function compared(scope: Scope, self: Value, others: readonly unknown[]): ReturnType<typeof unify> {
  if (others.includes(null)) {
    throw refusal(
      "transform/null-comparison",
      `${scope.method} was given null, and a comparison with null is never true.`,
      "Use isNull() or isNotNull().",
    );
  }
  return unify(scope, [self, ...others.map((other) => scope.compile(other))]);
}

function comparison(operator: string): Operation {
  return (scope, self, other: unknown) => {
    const { sqls, type } = compared(scope, self, [other]);
    return { sql: `(${sqls.join(` ${operator} `)})`, type: plain("boolean", type.nullable) };
  };
}

function connective(word: string): Operation {
  return (scope, self, other: unknown) => {
    const both = [self, scope.compile(other)].map((value) => ofKind(scope, value, ["boolean"]));
    return result(both.map(({ sql }) => sql).join(` ${word} `), "boolean", ...both);
  };
}

/** Asking for a number says that leading zeros mean nothing. */
function casting(value: Typed, type: CellType): string {
  if (!TEXTS.includes(value.type.kind)) return convert(value, type);
  if (type.kind === "boolean") return fromText(respellBoolean(value.sql), type);
  if (!NUMBERS.includes(type.kind)) return convert(value, type);
  const unpadded = substitute(value.sql, String.raw`^(?:\+|(-))?0*(\d)`, String.raw`\1\2`);
  return fromText(
    WHOLES.includes(type.kind) ? substitute(unpadded, String.raw`\.0+$`, "") : unpadded,
    type,
  );
}

export const LOGIC = {
  eq: comparison("="),
  ne: comparison("<>"),
  gt: comparison(">"),
  gte: comparison(">="),
  lt: comparison("<"),
  lte: comparison("<="),
  and: connective("and"),
  or: connective("or"),
  not: (scope, self) => result(`not ${ofKind(scope, self, ["boolean"]).sql}`, "boolean", self),
  isNull: (_, self) => result(`${self.sql} is null`, "boolean"),
  isNotNull: (_, self) => result(`${self.sql} is not null`, "boolean"),
  isIn(scope, self, values: readonly unknown[]) {
    list("The values of isIn", values);
    if (values.length === 0)
      return result(`case when ${self.sql} is not null then false end`, "boolean", self);
    const [own, ...members] = compared(scope, self, values).sqls;
    return result(`${own} in (${members.join(", ")})`, "boolean", self);
  },
  orElse(scope, self, fallback: unknown) {
    const other = scope.compile(fallback);
    const { sqls, type } = unify(scope, [self, other]);
    return {
      sql: `coalesce(${sqls.join(", ")})`,
      type: withNull(type, self.type.nullable && other.type.nullable),
    };
  },
  nullIf(scope, self, value: unknown) {
    const { sqls, type } = compared(scope, self, [value]);
    return { sql: `nullif(${sqls.join(", ")})`, type: withNull(type, true) };
  },
  cast(scope, self, name: ColumnType) {
    const type = parseColumnType(name, self.name ?? "cast");
    return changed(scope, self, type, (value) => casting(value, type));
  },
  tryCast(_, self, name: ColumnType) {
    const type = parseColumnType(name, self.name ?? "tryCast");
    return { sql: `(${casting(self, type)})`, type: withNull(type, true) };
  },
} satisfies Record<string, Operation>;

/** `cases` alternates conditions and values, and ends with the value for all other rows. */
export function choose(scope: Scope, cases: readonly unknown[]): Typed {
  const compiled = cases.map((operand) => scope.compile(operand));
  const isValue = (index: number): boolean => index % 2 === 1 || index === cases.length - 1;
  const { sqls, type } = unify(
    scope,
    compiled.filter((_, index) => isValue(index)),
  );
  const branches = compiled
    .filter((_, index) => !isValue(index))
    .map(
      (condition, index) => `when ${ofKind(scope, condition, ["boolean"]).sql} then ${sqls[index]}`,
    );
  return { sql: `(case ${branches.join(" ")} else ${sqls.at(-1)} end)`, type };
}
