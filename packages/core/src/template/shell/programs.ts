// The programs that run text as code, and how each is given it.
import type { Hazard } from "./hazards.ts";

/** Options are listed with spaces between. Those of one letter may also be joined, as in -uc. */
export interface Program {
  readonly names: RegExp;
  readonly hazard: Hazard;
  /** The values of these options are code. */
  readonly code: string;
  /** These name the script or the module to run. */
  readonly file?: string;
  /** These take a value that is no code. */
  readonly valued?: string;
  /** These take a value only in the same word. */
  readonly attached?: string;
  /**
   * What its other words are. "script": a file, after which the options are that script's own.
   * "code": the first is code, unless an option gave it. "queries": a database, then code.
   */
  readonly operands: "script" | "code" | "queries" | "data";
}

const script = (names: RegExp, hazard: Hazard, code: string, more?: Partial<Program>): Program => ({
  names,
  hazard,
  code,
  operands: "script",
  ...more,
});
const client = (names: RegExp, code: string, more?: Partial<Program>): Program =>
  script(names, "sql", code, { operands: "data", ...more });

export const PROGRAMS: readonly Program[] = [
  script(/^(i?python|pypy|py)$/, "python", "-c", { file: "-m", valued: "-W -X" }),
  script(/^(node|nodejs|tsx|ts-node|bun|zx)$/, "node", "-e -p -pe --eval --print", {
    valued: "-r -C --require --import --loader --env-file",
  }),
  script(/^deno$/, "node", "eval"),
  script(/^perl$/, "interpreter", "-e -E", { valued: "-I", attached: "-i -F -M -m -x -C -d -D" }),
  script(/^j?ruby$/, "interpreter", "-e", { valued: "-I -r -C -E", attached: "-i -F -x -W" }),
  script(/^php$/, "interpreter", "-r -B -R -E", { file: "-f -F", valued: "-d -c" }),
  script(/^(rscript|r)$/, "interpreter", "-e", { file: "-f --file" }),
  script(
    /^(lua|luajit|julia|groovy|scala|elixir|osascript|gnuplot|tclsh|octave)$/,
    "interpreter",
    "-e -E --eval",
  ),
  script(/^expect$/, "interpreter", "-c", { file: "-f" }),
  script(/^(pwsh|powershell)$/, "interpreter", "-c -Command -command", {
    file: "-f -File -file",
    attached: "-N -n",
    valued: "-ExecutionPolicy",
  }),
  script(/^(mongo|mongosh)$/, "interpreter", "--eval", { file: "-f --file", operands: "data" }),
  script(/^(fish|csh|tcsh)$/, "innerShell", "-c --command"),
  script(/^(source|\.)$/, "innerShell", ""),
  script(/^[gmn]?awk$/, "awk", "-e --source", {
    file: "-f -E --file --exec",
    valued: "-v -F -i -l --assign --field-separator",
    operands: "code",
  }),
  script(/^g?sed$/, "sed", "-e --expression", {
    file: "-f --file",
    valued: "-l",
    attached: "-i",
    operands: "code",
  }),
  script(/^(jq|gojq|jaq)$/, "jq", "", {
    file: "-f --from-file",
    valued: "-L --indent --arg --argjson --slurpfile --rawfile",
    operands: "code",
  }),
  client(/^psql$/, "-c --command", {
    hazard: "psql",
    file: "-f --file",
    valued: "-d -h -p -U -v -o -L -F -R -P -T",
  }),
  client(/^(mysql|mariadb)$/, "-e --execute", { valued: "-h -u -P -D -S", attached: "-p" }),
  client(/^(sqlite|duckdb)$/, "-c -s", {
    file: "-f",
    valued: "-cmd -init -separator -newline -nullvalue",
    operands: "queries",
  }),
  client(/^(clickhouse(-client|-local)?|snowsql|impala-shell)$/, "-q --query", {
    file: "-f --queries-file",
    valued: "-h -u -d",
  }),
  client(/^(spark-sql|hive|beeline|cqlsh|trino|presto)$/, "-e --execute", {
    file: "-f --file",
    valued: "-u -n -p",
  }),
  client(/^sqlcmd$/, "-Q -q", { file: "-i", valued: "-S -U -P -d -v -o" }),
];

/** These options take a name and then a value. */
export const TAKES_TWO = /^--(arg|argjson|slurpfile|rawfile)$/;

/** These start the command that follows among their words. */
export const WRAPPER =
  /^(env|sudo|doas|exec|timeout|time|xargs|nice|ionice|nohup|setsid|stdbuf|chrt|taskset|chroot|flock|runuser|gosu|sshpass|busybox|find|strace|docker(-compose)?|podman|kubectl|uvx?|poetry|pipenv|pdm|hatch|pixi|conda|(micro)?mamba|npx|pnpm|yarn|bundle|dotenv|aws-vault)$/;

/** The words of these are only data, even one that names a program. */
export const RUNS_NOTHING =
  /^(echo|printf|[ef]?grep|rg|cat|tee|ls|cp|mv|rm|ln|mkdir|touch|chown|chmod|test|\[\[?|which|type|for|pip|apt(-get)?|apk|systemctl|service|pgrep|pkill|git|tar)$/;

/** What these read may reach their output. */
export const FILTER =
  /^(cat|tee|sed|awk|tr|envsubst|sort|uniq|head|tail|[ef]?grep|cut|base|iconv)$/;
