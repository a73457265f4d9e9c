import { toText } from "../cells/convert.ts";
import {
  decimal,
  digitsOf,
  MAX_PRECISION,
  NON_DECIMALS,
  NUMBERS,
  plain,
  sqlType,
  type Typed,
} from "../cells/types.ts";
import { bind } from "../engine/sql.ts";
import { wholeNumber } from "../plan/options.ts";
import {
  adapt,
  type Operation,
  ofKind,
  result,
  type Scope,
  unify,
  type Value,
  wrongType,
} from "./scope.ts";

function operands(scope: Scope, self: Value, other: unknown): ReturnType<typeof unify> {
  return unify(
    scope,
    [self, scope.compile(other)].map((value) => ofKind(scope, value, NON_DECIMALS)),
  );
}

function arithmetic(operator: string): Operation {
  return (scope, self, other: unknown) => {
    const { sqls, type } = operands(scope, self, other);
    return { sql: `(${sqls.join(` ${operator} `)})`, type };
  };
}

function exactOperands(scope: Scope, self: Value, other: unknown): [Value, Value] {
  const second = adapt(scope, scope.compile(other), self.type);
  return [ofKind(scope, self, ["decimal"]), ofKind(scope, second, ["decimal", "int", "bigint"])];
}

function widened({ sql, type }: Typed): string {
  return `cast(${sql} as decimal(${MAX_PRECISION}, ${digitsOf(type).scale}))`;
}

function exact(operator: "+" | "-" | "*"): Operation {
  return (scope, self, other: unknown) => {
    const [a, b] = exactOperands(scope, self, other);
    const [x, y] = [digitsOf(a.type), digitsOf(b.type)];
    const whole = operator === "*" ? x.whole + y.whole : Math.max(x.whole, y.whole) + 1;
    const scale = operator === "*" ? x.scale + y.scale : Math.max(x.scale, y.scale);
    if (scale > MAX_PRECISION) throw wrongType(scope, a, b);
    const type = decimal(whole, scale, false);
    return result(`cast(${widened(a)} ${operator} ${widened(b)} as ${sqlType(type)})`, type, a, b);
  };
}

/** DuckDB divides decimals as floats, so this works on their digits as whole numbers. */
function dividedByExact(scope: Scope, self: Value, other: unknown, places: number): Typed {
  const [a, b] = exactOperands(scope, self, other);
  const scale = wholeNumber("The scale", places);
  const shift = scale + digitsOf(b.type).scale - digitsOf(a.type).scale;
  const digits = (value: Typed, zeros: number): string =>
    `(replace(${toText(value)}, '.', '') || '${"0".repeat(Math.max(0, zeros))}')::hugeint`;
  const quotient = bind(
    `[${digits(a, shift)}, nullif(${digits(b, -shift)}, 0)]`,
    (pair) =>
      `sign(${pair}[1]) * sign(${pair}[2]) * ((2 * abs(${pair}[1]) + abs(${pair}[2])) // (2 * abs(${pair}[2])))`,
  );
  const type = decimal(MAX_PRECISION, Math.min(scale, MAX_PRECISION), true);
  const unit = scale === 0 ? "1" : `0.${"1".padStart(scale, "0")}`;
  return {
    sql: `cast(cast(${quotient} as decimal(${MAX_PRECISION}, 0)) * ${unit} as ${sqlType(type)})`,
    type,
  };
}

function toWhole(name: string): Operation {
  return (scope, self) =>
    ofKind(scope, self, ["int", "float"]).type.kind === "int"
      ? self
      : result(`${name}(${self.sql})`, "float", self);
}

export const ARITHMETIC = {
  plus: arithmetic("+"),
  minus: arithmetic("-"),
  times: arithmetic("*"),
  dividedBy(scope, self, other: unknown) {
    const [a, b] = operands(scope, self, other).sqls;
    return { sql: `(${a} / nullif(${b}, 0))`, type: plain("float", true) };
  },
  remainder(scope, self, other: unknown) {
    const { sqls, type } = operands(scope, self, other);
    return { sql: `(${sqls[0]} % nullif(${sqls[1]}, 0))`, type: { ...type, nullable: true } };
  },
  abs: (scope, self) => result(`abs(${ofKind(scope, self, NUMBERS).sql})`, self.type, self),
  floor: toWhole("floor"),
  ceil: toWhole("ceil"),
  round(scope, self, places?: number) {
    const digits = wholeNumber("The number of digits", places ?? 0);
    const { type } = ofKind(scope, self, NUMBERS);
    if (type.kind === "float") return result(`round(${self.sql}, ${digits})`, type, self);
    if (type.kind !== "decimal" || digits >= type.scale) return self;
    const rounded = decimal(digitsOf(type).whole + 1, digits, false);
    return result(`cast(round(${widened(self)}, ${digits}) as ${sqlType(rounded)})`, rounded, self);
  },
  plusExact: exact("+"),
  minusExact: exact("-"),
  timesExact: exact("*"),
  dividedByExact,
} satisfies Record<string, Operation>;
