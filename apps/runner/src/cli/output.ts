import { didYouMean, refusal } from "@millrace/core";
import { Option } from "commander";
import { asYaml } from "./export-files.ts";
import { formatTable } from "./table.ts";
import { print, tell } from "./terminal.ts";

type Format = "table" | "json" | "yaml" | "plain";

export interface OutputOptions {
  readonly output: Format;
  readonly columns?: string;
}

export function outputOption(): Option {
  return new Option("-o, --output <format>", "how to print the result")
    .choices(["table", "json", "yaml", "plain"])
    .default("table");
}

export function columnsOption(): Option {
  return new Option("--columns <names>", "the fields to show, with commas between");
}

/** JSON and YAML hold every field. A table shows `brief`, and says `whenEmpty` instead of nothing. */
export async function printRows<Row extends object>(
  rows: readonly Row[],
  { output, columns }: OutputOptions,
  {
    brief,
    whenEmpty = "Nothing to show.",
  }: { brief?: readonly (keyof Row & string)[]; whenEmpty?: string } = {},
): Promise<void> {
  const all = Object.keys(rows[0] ?? {});
  const asked = columns?.split(",").map((name) => name.trim());
  const unknown = asked?.find((name) => rows.length > 0 && !all.includes(name));
  if (unknown !== undefined)
    throw refusal(
      "cli/unknown-column",
      `There is no field "${unknown}".${didYouMean(unknown, all)}`,
      `The fields are ${all.join(", ")}.`,
    );
  const valueOf = (row: Row, name: string): unknown => (row as Record<string, unknown>)[name];

  if (output === "json" || output === "yaml") {
    const data = asked
      ? rows.map((row) => Object.fromEntries(asked.map((name) => [name, valueOf(row, name)])))
      : rows;
    return print(output === "json" ? JSON.stringify(data) : (await asYaml(data)).trimEnd());
  }
  if (rows.length === 0) return tell(whenEmpty);
  const names = asked ?? brief ?? all;
  print(
    formatTable(
      names,
      rows.map((row) => names.map((name) => cellText(valueOf(row, name)))),
      { isPlain: output === "plain" },
    ),
  );
}

function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(cellText).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}
