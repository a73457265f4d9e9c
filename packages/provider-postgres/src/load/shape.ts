import { isDeepStrictEqual } from "node:util";
import { didYouMean, MillraceError, refusal } from "@millrace/core";
import type { Limits } from "../values/limits.ts";
import { mayRoundOrCut } from "../values/parsed-text.ts";
import type { StoredTable } from "./catalog.ts";
import type { LoadPlan, PlannedColumn } from "./plan.ts";

type Kind = Limits["kind"];
type Room = Partial<Omit<Limits, "kind" | "nullable" | "lengthUnit">>;
type Measure = Exclude<keyof Room, "dropsOffset" | "isAsciiOnly" | "parsedAs">;

const TEXT: readonly Kind[] = ["text", "varchar"];
const INTEGERS: readonly Kind[] = ["int", "bigint"];

/** Which declared kinds a column of this type keeps unchanged, and within which limits. */
function capacityOf(type: string, { lengthUnit }: Limits): { kinds: readonly Kind[]; room?: Room } {
  const sizes = /\((\d+)(?:,(-?\d+))?\)/.exec(type);
  const size = sizes ? Number(sizes[1]) : Infinity;
  const scale = Number(sizes?.[2] ?? 0);
  switch (type.replace(/\(.*\)/, "")) {
    case "character varying":
      return { kinds: TEXT, room: { length: size } };
    case "character":
      return { kinds: TEXT, room: { length: size, isAsciiOnly: lengthUnit === "bytes" } };
    case "smallint":
      return { kinds: INTEGERS, room: { bits: 16 } };
    case "integer":
      return { kinds: INTEGERS, room: { bits: 32 } };
    case "bigint":
      return { kinds: INTEGERS };
    case "numeric":
      if (!sizes) return { kinds: [...INTEGERS, "decimal", "float"] };
      return {
        kinds: scale < 0 ? [] : [...INTEGERS, "decimal"],
        room: { digitsBeforePoint: size - scale, digitsAfterPoint: scale },
      };
    case "double precision":
      return { kinds: ["float", "int"] };
    // A real would round, and Redshift's SUPER would keep JSON text as one string.
    case "real":
    case "real[]":
    case "super":
      return { kinds: [] };
    case "boolean":
      return { kinds: ["boolean"] };
    case "date":
      return { kinds: ["date"] };
    case "timestamp with time zone":
      return { kinds: ["timestamp"], room: { digitsAfterPoint: size } };
    case "timestamp without time zone":
      return { kinds: ["timestamp"], room: { digitsAfterPoint: size, dropsOffset: true } };
    default:
      // text, and the types that the server reads from text: uuid, jsonb, enums, arrays.
      return { kinds: TEXT, room: mayRoundOrCut(type) ? { parsedAs: type } : {} };
  }
}

function narrowed(limits: Limits, room: Room, nullable: boolean): Limits {
  const least = (name: Measure) => Math.min(limits[name], room[name] ?? Infinity);
  return {
    ...limits,
    nullable: limits.nullable && nullable,
    length: least("length"),
    bits: least("bits"),
    digitsBeforePoint: least("digitsBeforePoint"),
    digitsAfterPoint: least("digitsAfterPoint"),
    dropsOffset: limits.dropsOffset || room.dropsOffset === true,
    isAsciiOnly: limits.isAsciiOnly || room.isAsciiOnly === true,
    parsedAs: room.parsedAs,
  };
}

/** The plan with each column's limits narrowed to what the existing table really holds. */
export function fitToTable(plan: LoadPlan, table: StoredTable | undefined): LoadPlan {
  if (!table) return plan;
  const problems: string[] = [];
  const columns = plan.columns.map((column): PlannedColumn => {
    const real = table.columns.find(({ name }) => name === column.stored);
    if (!real) {
      const names = table.columns.map(({ name }) => name);
      problems.push(`It has no column "${column.stored}".${didYouMean(column.stored, names)}`);
      return column;
    }
    const { kinds, room = {} } = capacityOf(real.type, column.limits);
    if (!kinds.includes(column.type.kind)) {
      problems.push(
        `Its column "${real.name}" is ${real.type}, which does not keep ${column.type.kind} values as they are.`,
      );
    }
    return { ...column, limits: narrowed(column.limits, room, real.nullable) };
  });
  if (problems.length === 0) return { ...plan, columns };
  throw refusal(
    "load/table-differs",
    `Table ${plan.title} differs from its declaration. ${problems.join(" ")}`,
    "Change the declaration or alter the table. A load never alters a table, and this one changed no row.",
  );
}

/** For a table that may have been created or altered since the plan was fitted. */
export function refuseIfNarrower(plan: LoadPlan, table: StoredTable | undefined): void {
  if (isDeepStrictEqual(fitToTable(plan, table), plan)) return;
  throw new MillraceError({
    code: "load/table-changed",
    message: `Table ${plan.title} was created or altered during its load.`,
    remedy: "Run the task again. No row was changed.",
    retryable: true,
  });
}
