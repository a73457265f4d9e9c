import widthOf from "fast-string-width";
import { paint, printable } from "./terminal.ts";

const STATE_COLOURS = {
  success: "green",
  failed: "red",
  upstream_failed: "yellow",
  skipped: "magenta",
  running: "cyan",
} as const;

export function formatTable(
  names: readonly string[],
  rows: readonly (readonly string[])[],
  { isPlain = false } = {},
): string {
  const lines = [names, ...rows].map((cells) =>
    cells.map((cell) => printable(cell.replace(/\r?\n|\t/g, " "))),
  );
  const widths = names.map((_name, column) =>
    lines.reduce((most, cells) => Math.max(most, widthOf(cells[column] ?? "")), 0),
  );
  const [header = "", ...body] = lines.map((cells) =>
    cells
      .map((cell, column) => {
        const colour =
          !isPlain && names[column] === "state"
            ? STATE_COLOURS[cell as keyof typeof STATE_COLOURS]
            : undefined;
        return (
          (colour ? paint(colour, cell) : cell) + " ".repeat((widths[column] ?? 0) - widthOf(cell))
        );
      })
      .join("  ")
      .trimEnd(),
  );
  return (
    isPlain
      ? [header, ...body]
      : [paint("bold", header), widths.map((width) => "─".repeat(width)).join("  "), ...body]
  ).join("\n");
}
