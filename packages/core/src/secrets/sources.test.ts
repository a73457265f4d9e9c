import { expect, test } from "vitest";
import { connectionFromFields } from "../connections/fields.ts";
import { parseConnection } from "../connections/uri.ts";
import { isSecretName } from "./names.ts";
import { redactConnection, secretsOfConnection, secretsOfVariable } from "./sources.ts";

test("secret names are known in any spelling", () => {
  const secret = "PGPASSWORD apiKey X-Api-Key aws_secret_access_key Authorization db_pass webhook";
  expect(secret.split(" ").filter((name) => !isSecretName(name))).toEqual([]);
  const plain = "bucket author passenger_count partition_key region_name auth_type";
  expect(plain.split(" ").filter(isSecretName)).toEqual([]);
});

test("a connection's secrets are found at any depth, and redacted", () => {
  const connection = connectionFromFields({
    conn_type: "http",
    host: "https://api.example.com/v1",
    login: "demo",
    password: "pw-1",
    extra: {
      timeout: 3000,
      use_token: true,
      proxy: "http://me:p%40ss@proxy.example.com",
      accounts: [{ credentials: { id: "id-2" } }],
      headers: { Accept: "text/csv", "X-Tenant": "tenant-3", Authorization: "Bearer tok-4" },
    },
  });
  expect(new Set(secretsOfConnection(connection))).toEqual(
    new Set(["pw-1", "p%40ss", "p@ss", "id-2", "tenant-3", "Bearer tok-4", "tok-4"]),
  );
  expect(redactConnection(connection)).toEqual({
    ...connection,
    password: "***",
    extra: {
      timeout: 3000,
      use_token: true,
      proxy: "http://me:***@proxy.example.com",
      accounts: [{ credentials: "***" }],
      headers: { Accept: "text/csv", "X-Tenant": "***", Authorization: "***" },
    },
  });
});

test.each([
  "https://hooks.slack.com/services/T0/B0/abcdefgh",
  "slack://https://chat.example.com:8443/services/T0/B0/abcdefgh",
  '{"conn_type": "http", "host": "https://hooks.slack.com/services/T0/B0/abcdefgh"}',
  '{"conn_type": "slackwebhook", "password": "https://example.com/services/T0/B0/abcdefgh"}',
  '{"conn_type": "http", "extra": {"url": "https://hooks.slack.com/services/T0/B0/abcdefgh"}}',
])("a webhook's path is a secret: %s", (text) => {
  const connection = parseConnection(text);
  expect(secretsOfConnection(connection)).toContain("/services/T0/B0/abcdefgh");
  expect(JSON.stringify(redactConnection(connection))).not.toContain("abcdefgh");
});

test.each([
  ["bucket", "sales", []],
  ["api_token", "abc", ["abc"]],
  ["api_token", " ", []],
  ["use_token", "true", []],
  ["max_tokens", "4000", []],
  ["MAX_OUTPUT_TOKENS", "128000", []],
  ["api_token", "1000", []],
  ["api_token", "48213377", ["48213377"]],
  ["db_password", "4821", ["4821"]],
  ["use_auth", "Yes", []],
  ["use_auth", "oauth", []],
  ["require_password", "1", []],
  ["tokenizer", "bert-base", []],
  ["token_url", "https://id.example.com/oauth2/token", []],
  [
    "token_url",
    "https://id.example.com/token?k=1",
    ["https://id.example.com/token?k=1", "/token?k=1", "token?k=1"],
  ],
  ["token_type", "mac", []],
  ["secret_name", "prod/shop", []],
  ["secret_name", "wJalrXUtnFEMI7K7MDENG", ["wJalrXUtnFEMI7K7MDENG"]],
  ["password_file", "/run/secrets/db", []],
  ["password_file", "hunter2", ["hunter2"]],
  ["webhook_path", "/t/abc", ["/t/abc"]],
  ["llm", '{"max_tokens": 200000, "credentials": {"port": 5432, "pin": 4821}}', ["4821"]],
  ["feed", "https://example.com/x?max_tokens=4000&auth=1", []],
  ["settings", '{"db": [{"user": "u", "password": "pw"}]}', ["pw"]],
  ["secrets", '{"a": "one"}', ['{"a": "one"}', "one"]],
  ["database", "postgres://u:a@b@host/db", ["a@b"]],
  ["feed", "https://example.com:8443/x?page=2&api_key=k3y", ["k3y"]],
])("the variable %s = %s holds the secrets %j", (key, value, secrets) => {
  expect(secretsOfVariable(key, value)).toEqual(secrets);
});

test("a variable's mark overrules its key and its value", () => {
  expect(secretsOfVariable("api_token", "postgres://u:pw@host", false)).toEqual([]);
  expect(secretsOfVariable("door", "42", true)).toEqual(["42"]);
  expect(secretsOfVariable("shop", '{"id": "s-1"}', true)).toEqual(['{"id": "s-1"}', "s-1"]);
});

test("very deep JSON is searched without overflowing the stack", () => {
  const deep = `${"[".repeat(50_000)}{"token": "t0k"}${"]".repeat(50_000)}`;
  expect(secretsOfVariable("tree", deep)).toEqual(["t0k"]);
});
