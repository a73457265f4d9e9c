import { readFileSync, rmSync } from "node:fs";
import type { Project } from "./project.ts";

/** A DAG file of one task, whose `body` returns an object of figures. */
export const measuredTask = (id: string, imports: string, body: string): string => `${imports}
import { writeFileSync } from "node:fs";
import { defineDag } from "@millrace/core";
const measure = async (ctx) => {${body}};
export default defineDag({ id: "${id}" }, (dag) => {
  dag.task("measure", {}, async (_, ctx) => {
    const figures = await measure(ctx);
    writeFileSync("figures.json", JSON.stringify({ ...figures, peakMb: process.resourceUsage().maxRSS / 1024 }));
  });
});`;

/** Runs it with `dags test`. `peakMb` is the most that the task's process ever held. */
export async function runMeasuredTask<Name extends string>(
  project: Project,
  id: string,
): Promise<Record<Name | "peakMb", number>> {
  await project.run("dags", "test", id);
  const figures = JSON.parse(readFileSync(project.path("figures.json"), "utf8"));
  rmSync(project.path("figures.json"));
  return figures;
}
