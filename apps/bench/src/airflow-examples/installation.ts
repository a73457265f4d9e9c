import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { startProgram } from "../harness/programs.ts";
import { temporaryFolder } from "../harness/project.ts";
import type { Context } from "../measurement.ts";

/** One installed Airflow. */
export interface Installation {
  readonly python: string;
  readonly version: string;
  /** The path of each example, by its path in dags/. */
  readonly examples: ReadonlyMap<string, string>;
  /** Holds Airflow's answers for exactly these packages and this set-up. */
  readonly cache: string;
  readonly packageFolder: string;
}

const CACHE = join(
  process.env.MILLRACE_CI_CACHE ?? join(homedir(), ".cache/millrace"),
  "airflow-examples",
);
const FOLDERS = { core: "example_dags", standard: "providers/standard/example_dags" };

/** An example that imports one of these talks to an outside service or a cluster. */
const OUTSIDE = /^\s*(?:import|from) (requests|httpx|urllib|aiohttp|boto3|kubernetes)\b/m;

/** The examples that draw lots must draw the same under both. */
const SITE_CUSTOMIZE = `import random, sys

def fixed(name, real):
    def draw(*args, **kwargs):
        file = sys._getframe(1).f_code.co_filename.rsplit("/", 1)[-1]
        is_example = file.startswith(("example_", "script.py"))
        return (getattr(random.Random(1), name) if is_example else real)(*args, **kwargs)
    return draw

for name in ("choice", "choices", "randint"):
    setattr(random, name, fixed(name, getattr(random, name)))
`;

/** What the virtualenv examples install. They get it from a folder, and reach no index. */
const REQUIREMENTS = ["numpy==1.26.4", "colorama==0.4.0", "funcsigs==1.0.2", "dill==0.4.0"];

export async function findInstallation(context: Context, python: string): Promise<Installation> {
  const code =
    "import importlib.util as u; print(u.find_spec('airflow').submodule_search_locations[0])";
  const packageFolder = (await startProgram(context, [python, "-c", code]).succeeded()).trim();
  const packages = readdirSync(dirname(packageFolder)).filter((name) =>
    name.endsWith(".dist-info"),
  );
  const version = /apache_airflow_core-(\S+)\.dist-info/.exec(packages.join(" "))?.[1] ?? "unknown";
  const hash = createHash("sha256")
    .update(packages.sort().join() + SITE_CUSTOMIZE)
    .digest("hex");
  const examples = Object.entries(FOLDERS).flatMap(([name, folder]) =>
    readdirSync(join(packageFolder, folder))
      .filter((file) => file.endsWith(".py") && file !== "__init__.py")
      .map((file) => [`${name}/${file}`, join(packageFolder, folder, file)] as const),
  );
  const cache = join(CACHE, `${version}-${hash.slice(0, 12)}`);
  return { python, version, examples: new Map(examples), cache, packageFolder };
}

/** Names the library through which the example leaves the machine, if it does. */
export function outsideLibrary(path: string): string | undefined {
  return OUTSIDE.exec(readFileSync(path, "utf8"))?.[1];
}

/** Links these examples into a project's folder, and gives the environment that both engines get. */
export async function layOut(
  context: Context,
  { python, examples, packageFolder }: Installation,
  files: readonly string[],
  home: string,
): Promise<Record<string, string>> {
  for (const [name, folder] of Object.entries(FOLDERS)) {
    mkdirSync(join(home, "dags", name), { recursive: true });
    const templates = join(packageFolder, folder, "sql");
    if (existsSync(templates)) symlinkSync(templates, join(home, "dags", name, "sql"));
  }
  for (const file of files) symlinkSync(examples.get(file) as string, join(home, "dags", file));

  // The examples import their timetables and weights from the package, so they are registered from there.
  const plugins = readdirSync(join(packageFolder, "example_dags/plugins"))
    .filter((file) => /^[a-z].*\.py$/.test(file) && !file.includes("listener"))
    .map((file) => `from airflow.example_dags.plugins.${basename(file, ".py")} import *\n`);
  mkdirSync(join(home, "plugins"));
  writeFileSync(join(home, "plugins/examples.py"), plugins.join(""));

  const scratch = temporaryFolder(context);
  writeFileSync(join(scratch, "sitecustomize.py"), SITE_CUSTOMIZE);
  const needsWheels = files.some((file) =>
    readFileSync(join(home, "dags", file), "utf8").includes("requirements="),
  );
  const closedPort = "http://127.0.0.1:9";
  return {
    PATH: `${dirname(python)}:/usr/bin:/bin`,
    LANG: "C.UTF-8",
    TZ: "UTC",
    TMPDIR: scratch,
    PYTHONPATH: scratch,
    PIP_NO_INDEX: "1",
    ...(needsWheels && { PIP_FIND_LINKS: await wheels(context, python) }),
    http_proxy: closedPort,
    https_proxy: closedPort,
    no_proxy: "127.0.0.1,localhost",
    AWS_EC2_METADATA_DISABLED: "true",
    DO_NOT_TRACK: "1",
    AIRFLOW__STANDARD__VENV_INSTALL_METHOD: "pip",
    AIRFLOW_CONN_FS_DEFAULT: '{"conn_type": "fs", "extra": {"path": "/"}}',
  };
}

async function wheels(context: Context, python: string): Promise<string> {
  const folder = join(CACHE, `wheels-${REQUIREMENTS.join("-")}`);
  if (existsSync(folder)) return folder;
  const venv = temporaryFolder(context);
  const unfinished = `${folder}.${process.pid}`;
  await startProgram(context, [python, "-m", "venv", venv]).succeeded();
  await startProgram(context, [
    join(venv, "bin/pip"),
    "download",
    "-q",
    "-d",
    unfinished,
    ...REQUIREMENTS,
  ]).succeeded();
  renameSync(unfinished, folder);
  return folder;
}
