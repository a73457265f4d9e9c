import {
  type Columns,
  defineOperator,
  didYouMean,
  holdTask,
  type Operator,
  type Output,
  parseColumnType,
  type RowOf,
  refusal,
  type Schema,
  type TableFile,
  type TaskContext,
} from "@millrace/core";
import { callInHost } from "./host.ts";
import { findInterpreter, readPackages } from "./packages.ts";
import { checkResult } from "./result.ts";
import { callerFolder, readSources } from "./sources.ts";
import { adoptTable, toParquet } from "./tables.ts";
import { decode, encode, isTable } from "./values.ts";

export interface PythonOptions {
  /** The .py file, from the file that names it, from dags/ or from the project's folder. */
  file: string;
  /** The name of a function in it. */
  function: string;
  /** Checks and types what the function returns. */
  result?: Schema;
  /** For a function that returns a table: the columns to check and type. Others travel along. */
  columns?: Columns;
  /** A program, or its path from the project's folder. Default: the project's interpreter. */
  interpreter?: string;
  /** More .py files, or folders of them, for imports that the code does not spell out. */
  include?: readonly string[];
  /** Modules that the function imports only as it runs, to be imported once for all tries. */
  preload?: readonly string[];
}

type Inputs = Record<string, unknown>;
type ResultOf<O> = O extends { result: infer S extends Schema }
  ? Output<S>
  : O extends { columns: infer C }
    ? TableFile<RowOf<C>>
    : unknown;
type Known<O> = O & Record<Exclude<keyof O, keyof PythonOptions>, never>;

/**
 * Makes an operator that calls a Python function. A task's options are its keyword arguments.
 *
 * @example
 * const total = python({ file: "sales.py", function: "total", result: z.number() });
 * dag.add("total", total, { day: dag.run.get("ds") });
 */
export function python<const O extends PythonOptions>(
  options: Known<O>,
): Operator<Inputs, ResultOf<O>> {
  const run = prepare(options, callerFolder(python));
  return defineOperator({ name: "python", run }) as Operator<Inputs, ResultOf<O>>;
}

/** The same as a function, for `dag.branch` or to call inside a task. Make it at the top level. */
export function pythonFunction<const O extends PythonOptions>(
  options: Known<O>,
): (inputs: Inputs, ctx: TaskContext) => Promise<ResultOf<O>> {
  const run = prepare(options, callerFolder(pythonFunction));
  return (inputs, ctx) => holdTask(run(inputs, ctx)) as Promise<ResultOf<O>>;
}

function prepare(
  options: PythonOptions,
  folder: string | undefined,
): (inputs: Inputs, ctx: TaskContext) => Promise<unknown> {
  checkOptions(options);
  const { file, function: name, result, columns, interpreter } = options;
  const sources = readSources(options, folder);
  const packages = readPackages(interpreter);
  const subject = `${name} in ${file}`;

  return async (inputs, ctx) => {
    const returned = await callInHost(ctx, findInterpreter(interpreter), sources, packages, {
      function: name,
      inputs: await encode(inputs, "The input", (table) => toParquet(table, ctx)),
    });
    if (columns && !isTable(returned)) {
      throw refusal(
        "python/not-a-table",
        `${subject} has \`columns\`, but returned no table.`,
        "Return a pandas, polars or Arrow table, or describe the value with `result`.",
      );
    }
    const value = await decode(returned, (path) => adoptTable(path, columns, subject, ctx));
    return result ? checkResult(result, value, subject) : value;
  };
}

const isText = (value: unknown): boolean => typeof value === "string" && /^[^\0]+$/.test(value);

const RULES: Record<keyof PythonOptions, [isRight: (value: unknown) => boolean, expected: string]> =
  {
    file: [(value) => isText(value) && String(value).endsWith(".py"), "the path of a .py file"],
    function: [isText, "the name of a function"],
    result: [(value) => "~standard" in Object(value), "a schema, such as z.number()"],
    columns: [
      (value) => typeof value === "object" && value !== null && !("~standard" in value),
      'names with types, such as { id: "int" }',
    ],
    interpreter: [isText, "a program or its path"],
    include: [(value) => Array.isArray(value) && value.every(isText), "a list of paths"],
    preload: [(value) => Array.isArray(value) && value.every(isText), "a list of modules"],
  };

function checkOptions(options: PythonOptions): void {
  const bad = (message: string, remedy: string): Error =>
    refusal("python/bad-option", message, remedy);
  const given: Record<string, unknown> = typeof options === "object" ? { ...options } : {};
  for (const [name, [isRight, expected]] of Object.entries(RULES)) {
    const isOptional = name !== "file" && name !== "function";
    if (!isRight(given[name]) && !(isOptional && given[name] === undefined))
      throw bad(`The option \`${name}\` of python is missing or wrong.`, `Give ${expected}.`);
  }
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(RULES, name));
  if (unknown) {
    throw bad(
      `python has no option \`${unknown}\`.${didYouMean(unknown, Object.keys(RULES))}`,
      "Give the function's arguments to `dag.add`.",
    );
  }
  if (options.result && options.columns) {
    throw bad(
      "python was given both `result` and `columns`.",
      "Give `columns` for a table, and `result` for any other value.",
    );
  }
  for (const [name, type] of Object.entries(options.columns ?? {})) parseColumnType(type, name);
}
