import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { finalTaskStates, openTaskStates } from "@millrace/core/engine";
import { expect, test } from "vitest";
import { leafCommands } from "../src/cli/examples.ts";
import { createProgram } from "../src/cli/program.ts";
import { TABLE_NAMES } from "../src/store/schema/tables.ts";
import { createProject } from "./project.ts";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");
const inside = (folder, options) =>
  readdirSync(join(root, folder), options).map((name) => join(folder, name));
const found = (text, pattern) => [
  ...new Set(Array.from(text.matchAll(pattern), (match) => match[1])),
];
const blocks = (page, language) =>
  found(read(page), new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, "g"));

const source = ["apps/runner", ...inside("packages")]
  .flatMap((workspace) => inside(`${workspace}/src`, { recursive: true }))
  .filter((path) => /(?<!\.test)\.ts$/.test(path))
  .map(read)
  .join("\n");

test("every command and setting is in the reference", () => {
  const names = [...leafCommands(createProgram()).keys(), ...found(source, /env\.(MILLRACE_\w+)/g)];
  expect(names.filter((name) => !read("docs/commands.md").includes(`\`${name}\``))).toEqual([]);
});

test("the page of error codes has every family, and no code that is gone", () => {
  const page = read("docs/errors.md");
  const families = found(source, /(?:refusal\(\s*|code: )"([a-z0-9]+)\/[a-z-]+"/g);
  expect(families.length).toBeGreaterThan(30);
  expect(families.filter((family) => !page.includes(`\`${family}\``))).toEqual([]);
  expect(
    found(page, /`([a-z0-9]+\/[a-z-]+)`/g).filter((code) => !source.includes(`"${code}"`)),
  ).toEqual([]);
});

test("the architecture page has every table and task state, and names no file that is gone", () => {
  const page = read("docs/architecture.md");
  expect(TABLE_NAMES.filter((table) => !page.includes(`\`${table}\``))).toEqual([]);
  expect(new Set(found(page, /--> (\w+)/g))).toEqual(
    new Set([...openTaskStates, ...finalTaskStates]),
  );
  const paths = found(page, /`([\w/-]+(?:\/|\.ts|\.mjs))`/g);
  expect(
    paths.filter(
      (path) => !["", "apps/runner/src"].some((folder) => existsSync(join(root, folder, path))),
    ),
  ).toEqual([]);
});

test("every link between pages leads to a file and a heading", () => {
  const pages = [
    "README.md",
    "CONTRIBUTING.md",
    ...inside("docs").filter((path) => path.endsWith(".md")),
  ];
  const anchors = (page) =>
    found(read(page), /^#+ (.*)/gm).map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    found(read(page), /\]\((?!https?:)([^)\s]+)\)/g).flatMap((link) => {
      const [file, anchor] = link.split("#");
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(root, target)) && (!anchor || anchors(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("the README's DAG and the tutorial's first three run as written", async () => {
  const project = createProject();
  const page = "docs/tutorial.md";
  const [people, trips] = blocks(page, "csv");
  project.write("data/people.csv", people);
  project.write("data/trips.csv", trips);
  project.write("data/scooter.csv", trips);
  project.write("data/prices.json", blocks(page, "json")[0]);
  for (const [index, code] of blocks(page, "ts").entries())
    project.write(`dags/step${index}.ts`, code);
  for (const dagId of ["people", "trips", "prices"]) await project.ok("dags", "test", dagId);
  expect(JSON.parse(project.read("data/people.json"))[0]).toEqual({
    name: "Ada",
    age: 36,
    zip: "04300",
  });
  expect(project.read("data/recent.csv")).toBe("trip_id,started_at\n2,2019-05-23 00:00:00\n");
  expect(project.read("data/prices.csv")).toContain("1704205800,41.25,3120450000\n");

  project.write("dags/step1.ts", blocks("README.md", "ts")[0]);
  expect((await project.ok("dags", "test", "trips")).stdout).toContain(": 1 trips");
});
