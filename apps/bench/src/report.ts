import type { Figure, Target } from "./measurement.ts";

export interface Outcome {
  readonly name: string;
  readonly seconds: number;
  readonly figures: readonly Figure[];
  readonly skipped?: string;
  readonly failed?: string;
}

export function verdict({ value, target }: Figure): "met" | "MISSED" | undefined {
  if (!target) return undefined;
  return ("atMost" in target ? value <= target.atMost : value >= target.atLeast) ? "met" : "MISSED";
}

const shown = (value: number): string =>
  value.toLocaleString("en-US", {
    maximumSignificantDigits: 3,
    maximumFractionDigits: 0,
    roundingPriority: "morePrecision",
  } as Intl.NumberFormatOptions);

const shownTarget = (target: Target): string =>
  "atMost" in target ? `at most ${shown(target.atMost)}` : `at least ${shown(target.atLeast)}`;

export function asTable(outcomes: readonly Outcome[]): string {
  const header = ["Name", "Figure", "Value", "", "Target", "Verdict"];
  const rows = outcomes.flatMap(({ name, figures }) =>
    figures.map((figure, index) => [
      index === 0 ? name : "",
      figure.label,
      shown(figure.value),
      figure.unit,
      figure.target ? shownTarget(figure.target) : "",
      verdict(figure) ?? "",
    ]),
  );
  const all = rows.length > 0 ? [header, ...rows] : [];
  const widths = header.map((_, column) => Math.max(...all.map((row) => row[column]!.length)));
  const lines = all.map((row) =>
    row
      .map((cell, column) =>
        cell[header[column] === "Value" ? "padStart" : "padEnd"](widths[column]!),
      )
      .join("  ")
      .trimEnd(),
  );
  const notes = outcomes.flatMap(({ name, skipped, failed }) => [
    ...(skipped ? [`Skipped ${name}: ${skipped}`] : []),
    ...(failed ? [`FAILED ${name}: ${failed}`] : []),
  ]);
  return [lines.join("\n"), notes.join("\n")].filter(Boolean).join("\n\n");
}

export const withVerdicts = (outcomes: readonly Outcome[]): object[] =>
  outcomes.map((outcome) => ({
    ...outcome,
    figures: outcome.figures.map((figure) => ({ ...figure, verdict: verdict(figure) })),
  }));
