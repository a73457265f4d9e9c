import { expect, test } from "vitest";
import { attempt } from "../../test/templates.ts";
import { createMasker, parseConnectionUri, secretsOfConnection } from "../engine.ts";
import { bash, defineOperator, jinja, sh, sql } from "../index.ts";

test("resolved options show each template with its values apart", async () => {
  const operator = defineOperator({ name: "probe", run: () => expect.unreachable() });
  const options = {
    key: jinja`sales/{{ ds }}.csv`,
    command: sh`echo {{ ds }}`,
    one: sql`select {{ ds }}, ${2n} from ${sql.id("a b")}`,
    two: sql`select 1; select ${null}`,
  };
  const { outcome, shown } = await attempt(operator, options, { kind: "render" });
  expect(outcome.kind).toBe("success");
  expect(shown).toEqual({
    key: "sales/1970-01-01.csv",
    command: { script: 'echo "${MILLRACE_ARG_1}"', env: { MILLRACE_ARG_1: "1970-01-01" } },
    one: { text: 'select $1, $2 from "a b"', values: ["1970-01-01", "2"] },
    two: [
      { text: "select 1", values: [] },
      { text: "select $1", values: [null] },
    ],
  });
});

test("a password in a command reaches it intact, and every view of it can be masked", async () => {
  const password = `hunter's "<é>" & \\/pw`;
  const connection = parseConnectionUri(`postgres://etl:${encodeURIComponent(password)}@db`);
  const options = {
    env: { PASSWORD: jinja`{{ conn.db.password }}` },
    command: sh`
      [ "$PASSWORD" = ${password} ]
      printf '%s\n' {{ conn.db.password | tojson }} {{ conn.db.password | urlencode }}
      printf '%s\n' {{ [conn.db.password] | string }} "$PASSWORD" >&2
      exit 7`,
  };
  const logs = [];
  const log = (_level, line) => logs.push(line);
  const { outcome, shown } = await attempt(bash, options, { connection, log });
  const { mask } = createMasker(secretsOfConnection(connection));
  expect(mask(outcome.error.message)).toBe("The command exited with code 7: ***");
  expect(new Set(logs.map(mask))).toEqual(new Set(['"***"', "***", "['***']"]));
  const values = [shown.command.script, shown.env.PASSWORD, ...Object.values(shown.command.env)];
  expect(values.map(mask).join()).not.toContain("hunter");
});
