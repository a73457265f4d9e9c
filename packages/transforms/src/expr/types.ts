import type { ColumnType, ValueOf } from "@millrace/core";
import type { FixedUnit, InZone, TimePart, TimeUnit } from "./time.ts";

declare const expr: unique symbol;
declare const aggregate: unique symbol;

/** A value for each row. As in SQL, an operation on null gives null. */
export interface Expr<out T> {
  readonly [expr]: T;
  eq: Comparison;
  ne: Comparison;
  gt: Comparison;
  gte: Comparison;
  lt: Comparison;
  lte: Comparison;
  isIn<V>(this: Expr<V>, values: readonly NoInfer<NonNullable<V>>[]): Expr<boolean | Null<V>>;
  isNull(): Expr<boolean>;
  isNotNull(): Expr<boolean>;
  orElse<V>(this: Expr<V>, fallback: NoInfer<Operand<NonNullable<V>>>): Expr<NonNullable<V>>;
  nullIf<V>(this: Expr<V>, value: NoInfer<Operand<NonNullable<V>>>): Expr<V | null>;
  /** A value that the type cannot hold exactly fails the task. */
  cast<V, C extends BaseType>(this: Expr<V>, type: C): Expr<ValueOf<C> | Null<V>>;
  /** A value that the type cannot hold exactly becomes null. */
  tryCast<C extends BaseType>(type: C): Expr<ValueOf<C> | null>;
  and: Binary<boolean, boolean>;
  or: Binary<boolean, boolean>;
  not<V extends boolean | null>(this: Expr<V>): Expr<V>;

  plus: Arithmetic;
  minus: Arithmetic;
  times: Arithmetic;
  /** Dividing by zero gives null. */
  dividedBy: Binary<number, number | null>;
  /** Like `%`. Dividing by zero gives null. */
  remainder: Binary<number, number | null> & Binary<bigint, bigint | null>;
  abs<V extends number | bigint | string | null>(this: Expr<V>): Expr<V>;
  /** For a float or a decimal. A half goes away from zero. */
  round<V extends number | string | null>(this: Expr<V>, digits?: number): Expr<V>;
  floor: Unary<number, number>;
  ceil: Unary<number, number>;

  /** On a decimal, with a decimal, a whole number or text such as "0.19". No digit is lost. */
  plusExact: Exact;
  minusExact: Exact;
  timesExact: Exact;
  /** Rounds to `scale` digits, a half away from zero. Dividing by zero gives null. */
  dividedByExact(
    this: Expr<string | null>,
    other: ExactOperand,
    scale: number,
  ): Expr<string | null>;

  contains: Binary<string, boolean>;
  startsWith: Binary<string, boolean>;
  endsWith: Binary<string, boolean>;
  lower: Unary<string, string>;
  upper: Unary<string, string>;
  trim: Unary<string, string>;
  /** Unicode NFC, so that the two ways to store "é" compare equal. */
  normalize: Unary<string, string>;
  /** In code points, as are the positions of `slice`. */
  length: Unary<string, number>;
  slice: Unary<string, string, [start: number, end?: number]>;
  padStart: Unary<string, string, [length: number, fill?: string]>;
  matches: Unary<string, boolean, [pattern: RegExp]>;
  /** The first match, or its first group if the pattern has one. Null if there is no match. */
  extract: Unary<string, string | null, [pattern: RegExp, group?: number]>;
  replaceAll: Unary<string, string, [part: string | RegExp, replacement: string]>;
  /** Like `split(separator).at(index)`. */
  splitPart: Unary<string, string | null, [separator: string, index: number]>;
  concat<V extends string | null, O extends Operand<string | null>[]>(
    this: Expr<V>,
    ...others: O
  ): Expr<string | Null<V | Unwrap<O[number]>>>;

  /** The start of the year, month, …. Weeks start on Monday. */
  truncate<V extends Time | null>(this: Expr<V>, unit: TimeUnit, options?: InZone): Expr<V>;
  /** Months count from 1, and weekdays from 1 for Monday. */
  part: Unary<Time, number, [part: TimePart, options?: InZone]>;
  /** `format` is strftime. */
  format: Unary<Time, string, [format: string, options?: InZone]>;
  /** The calendar day of a timestamp. */
  toDate: Unary<Date, string, [options?: InZone]>;
  add<V extends Time | null, O extends Operand<number | null>>(
    this: Expr<V>,
    amount: O,
    unit: TimeUnit,
    options?: InZone,
  ): Expr<V | Null<Unwrap<O>>>;
  /** The time from `earlier` to this, with its fraction. */
  since<V extends Time | null, O extends NonNullable<V> | Expr<V | null>>(
    this: Expr<V>,
    earlier: O,
    unit: FixedUnit,
  ): Expr<number | Null<V | Unwrap<O>>>;
}

/** Nulls are left out, and a group that has only nulls gives null. */
export interface Aggregates<Row> {
  /** The rows, or those in which `column` is not null. */
  count(column?: keyof Row): Aggregate<number>;
  countDistinct(column: keyof Row): Aggregate<number>;
  sum<K extends NumberKeys<Row>>(column: K): Aggregate<Row[K]>;
  /** For a decimal column. */
  sumExact<K extends KeysOf<Row, string | null>>(column: K): Aggregate<Row[K]>;
  mean<K extends NumberKeys<Row>>(column: K): Aggregate<number | Null<Row[K]>>;
  median<K extends NumberKeys<Row>>(column: K): Aggregate<number | Null<Row[K]>>;
  /** Of a sample, so null for a single value. */
  standardDeviation(column: NumberKeys<Row>): Aggregate<number | null>;
  min<K extends keyof Row>(column: K): Aggregate<Row[K]>;
  max<K extends keyof Row>(column: K): Aggregate<Row[K]>;
  /** The value in the group's first row, even if it is null. */
  first<K extends keyof Row>(column: K): Aggregate<Row[K]>;
  last<K extends keyof Row>(column: K): Aggregate<Row[K]>;
}

/** Each aggregate gives a row the value of its whole partition. */
export interface Windows<Row> extends Aggregates<Row> {
  /** From 1. Ties keep their order. */
  rowNumber(): Aggregate<number>;
  rank(): Aggregate<number>;
  denseRank(): Aggregate<number>;
  lag<K extends keyof Row>(column: K, rows?: number): Aggregate<Row[K] | null>;
  lead<K extends keyof Row>(column: K, rows?: number): Aggregate<Row[K] | null>;
  /** The latest value that is not null, up to this row. */
  fillForward<K extends keyof Row>(column: K): Aggregate<Row[K]>;
  /** Aggregates over the rows up to this one. */
  readonly running: Aggregates<Row>;
  /** Aggregates over this row and those just before it, `rows` in all. */
  rolling(rows: number): Aggregates<Row>;
}

export interface Aggregate<out T> {
  readonly [aggregate]: T;
}
export type Cols<Row> = { readonly [K in keyof Row]: Expr<Row[K]> };
export type Condition = Expr<boolean | null>;

export type Operand<T> = T | Expr<T>;
export type Null<T> = T extends null ? null : never;
export type KeysOf<Row, T> = { [K in keyof Row]: Row[K] extends T ? K : never }[keyof Row];
export type Unwrap<T> = T extends Expr<infer V> ? V : T extends Aggregate<infer V> ? V : T;

type BaseType = Exclude<ColumnType, `${string}?`>;
type NumberKeys<Row> = KeysOf<Row, number | bigint | null>;
/** A timestamp or a date. */
type Time = Date | string;
type Comparison = <V, O extends NonNullable<V> | Expr<V | null>>(
  this: Expr<V>,
  other: O,
) => Expr<boolean | Null<V | Unwrap<O>>>;
type Unary<In, Out, Args extends unknown[] = []> = <V extends In | null>(
  this: Expr<V>,
  ...args: Args
) => Expr<Out | Null<V>>;
type Binary<In, Out> = <V extends In | null, O extends In | Expr<In | null>>(
  this: Expr<V>,
  other: O,
) => Expr<Out | Null<V | Unwrap<O>>>;
type Arithmetic = Binary<number, number> & Binary<bigint, bigint>;
type ExactOperand = string | number | bigint | Expr<string | number | bigint | null>;
type Exact = <V extends string | null, O extends ExactOperand>(
  this: Expr<V>,
  other: O,
) => Expr<string | Null<V | Unwrap<O>>>;
