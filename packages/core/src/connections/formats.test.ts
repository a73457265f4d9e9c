import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { isExactJson } from "../json.ts";
import { parseConnection } from "./uri.ts";
import fc from "fast-check";
import * as engine from "../engine.ts";

const seeded = { seed: 11, numRuns: 300 };
const throughJson = (value) => JSON.parse(JSON.stringify(value));
const text = fc.oneof(fc.string({ minLength: 1 }), fc.string({ minLength: 1, unit: "binary" }));
const extraValue = fc.oneof(
  fc.string(),
  fc.jsonValue({ maxDepth: 2 }).filter((json) => isExactJson(json)),
);
const anyConnection = fc.record({
  connType: fc.constantFrom("postgres", "google_cloud_platform", "postgresql+psycopg2"),
  host: fc.option(
    fc.oneof(
      text.map((host) => host.toLowerCase()),
      fc.ipV6(),
      fc.webUrl(),
    ),
  ),
  port: fc.option(fc.integer({ min: 0, max: 65_535 })),
  login: fc.option(text),
  password: fc.option(text),
  schema: fc.option(text),
  extra: fc.option(fc.dictionary(fc.string(), extraValue, { minKeys: 1 }).map(throughJson)),
  description: fc.option(text),
});

function errorOf(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
  throw new Error("Nothing was refused.");
}

describe("connections", () => {
  test("survive every format", () => {
    fc.assert(
      fc.property(anyConnection, (connection) => {
        const all = new Map([["db", connection]]);
        const exported = throughJson(engine.connectionsToExport(all));
        expect(engine.connectionsFromExport(exported).get("db")).toEqual(connection);
        expect(parseConnection(JSON.stringify(exported.db))).toEqual(connection);
        const fromUri = engine.connectionsFromEnvFile(engine.connectionsToEnvFile(all)).get("db");
        expect(fromUri).toEqual({ ...connection, description: null });
      }),
      seeded,
    );
  });

  test.each([
    "postgres://u:hunter2/x@host",
    "postgres://u:123/hunter2@host",
    "postgres://u:123?hunter2@host",
    "postgres://u:123?ab=hunter2@host",
    "postgres://u:?ab=hunter2@host",
    "postgres://u:123/a?b=hunter2@host/shop",
    "postgres://u:a@b?c=hunter2@host",
    "postgres://u:123#hunter2@host",
    "postgres://u:hunter2@host?sslmode=verify-full&__extra__={}",
    "postgres://host?__extra__=&hunter2",
    'postgres://host?__extra__={"sslmode":"require"}&__extra__={"token":"hunter2"}',
    "postgres://u:a@b/hunter2@host",
    "postgres://u:hunter2%ff@host",
    "postgres://u:hunter2",
    "u:hunter2@host",
    "http://host?__extra__=hunter2",
    '{"conn_type": "x", "password": hunter2}',
    '{"conn_type": "x", "password": ["hunter2"]}',
    '{"conn_type": "x", "password=hunter2": 1}',
    '{"password": "hunter2"}',
    '{"conn_type": "x", "password": "hunter2", "extra": {"account": 1234567890123456789}}',
    'http://u:hunter2@host?__extra__={"account":1234567890123456789}',
  ])("%s is refused without being quoted", (input) => {
    const error = errorOf(() => engine.connectionFromEnvironment({ AIRFLOW_CONN_DB: input }, "db"));
    expect(error.code).toBe("connection/invalid");
    expect(error.message).toContain("AIRFLOW_CONN_DB");
    expect(inspect(error)).not.toContain("hunter2");
  });

  test.each([
    "smtp://host?from=a@b.org&via=http://relay:80",
    "smtp://host:25?from=a%40b.org&via=http://relay:80",
  ])("a query may hold a plain URL, and an @ that cannot end a password: %s", (uri) => {
    const { extra } = parseConnection(uri);
    expect(extra).toEqual({ from: "a@b.org", via: "http://relay:80" });
  });

  test("an env file may have a byte order mark, CRLF, comments, quotes and exports", () => {
    const file = "\uFEFF# ours\r\n\r\nexport AIRFLOW_CONN_DB='postgres://h'\r\nApi = http://x\r\n";
    const hosts = [...engine.connectionsFromEnvFile(file)].map(([id, { host }]) => [id, host]);
    expect(Object.fromEntries(hosts)).toEqual({ db: "h", Api: "x" });
  });

  test("an env file holds any id, also one with combining marks", () => {
    const all = new Map([["भंडार", engine.parseConnectionUri("postgres://h")]]);
    expect(engine.connectionsFromEnvFile(engine.connectionsToEnvFile(all))).toEqual(all);
  });

  test("a bad line of an env file is named by its number", () => {
    const read = (file) => errorOf(() => engine.connectionsFromEnvFile(file)).message;
    expect(read("a=fs://\npostgres://u:hunter2@h?x=1")).toBe("Line 2 is not a connection.");
    expect(read("a=fs://\na=fs://")).toBe('Connection "a" on line 2 is given twice.');
  });

  test("an import takes the other forms that Airflow's does", () => {
    const connections = engine.connectionsFromExport({
      a: "redis://cache",
      b: { conn_id: "b", uri: "redis://cache", description: "Cache" },
      c: { conn_type: "aws", extra_dejson: { region_name: "eu-west-1" } },
    });
    expect([...connections.values()]).toMatchObject([
      { host: "cache" },
      { host: "cache", description: "Cache" },
      { extra: { region_name: "eu-west-1" } },
    ]);
    const both = { a: { uri: "redis://cache", host: "other" } };
    expect(() => engine.connectionsFromExport(both)).toThrow("both a uri and separate fields");
  });
});

describe("variables", () => {
  test("keep their exact text through an export", () => {
    const awkward = fc.constantFrom("1.10", '"a"', "1e400", '{"value":1,"description":"d"}', "");
    const value = fc.oneof(text, fc.json(), awkward);
    const isSecret = fc.constantFrom(true, false, undefined);
    const variable = fc.record({ key: fc.string(), value, description: fc.option(text), isSecret });
    fc.assert(
      fc.property(variable, (entry) => {
        const file = throughJson(engine.variablesToExport([entry]));
        expect(engine.variablesFromExport(file)).toEqual([entry]);
      }),
      seeded,
    );
  });

  test("a number that lost digits is refused", () => {
    const file = JSON.parse('{"channel": {"id": 12345678901234567891}}');
    expect(() => engine.variablesFromExport(file)).toThrow('"channel" holds a number too large');
  });
});

test("in the environment, MILLRACE_ wins over AIRFLOW_", () => {
  const env = {
    MILLRACE_CONN_DB: "postgres://ours",
    AIRFLOW_CONN_DB: "postgres://theirs",
    MILLRACE_CONN_API: "",
    AIRFLOW_CONN_API: '{"conn_type": "http"}',
    MILLRACE_CONN_UNSET: "",
    MILLRACE_VAR_BUCKET: "",
    AIRFLOW_VAR_BUCKET: "theirs",
    AIRFLOW_VAR_CITY: "Seoul",
  };
  expect(engine.connectionFromEnvironment(env, "db").host).toBe("ours");
  expect(engine.connectionFromEnvironment(env, "api").connType).toBe("http");
  expect(engine.connectionFromEnvironment(env, "unset")).toBeUndefined();
  expect(engine.variableFromEnvironment(env, "bucket")).toBe("");
  expect(engine.variableFromEnvironment(env, "city")).toBe("Seoul");
  expect(engine.connectionIdsInEnvironment(env)).toEqual(["api", "db"]);
  expect(engine.variableKeysInEnvironment(env)).toEqual(["bucket", "city"]);
});
