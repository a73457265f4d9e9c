import { expect, test } from "vitest";
import { fieldsOf, formOf, settingsOfType } from "./connection-form.ts";

const settings = settingsOfType({
  schema: {
    properties: {
      host: { type: "string" },
      password: { type: "string" },
      verify: { type: "string" },
      retries: { type: "integer" },
      pin: { type: "integer", writeOnly: true },
    },
  },
});
const extra = { headers: { key: "***" }, verify: false, retries: "3", pin: "***" };
const stored = { host: "h", login: "me", password: "***", extra: JSON.stringify(extra) };
const form = formOf(settings, stored);

test("a form that was not touched sends back what it was given", () => {
  expect(fieldsOf(settings, form, stored)).toEqual({
    host: "h",
    password: "***",
    extra: JSON.stringify(extra),
  });
});

test("a blank field is cleared, and a number is sent as one", () => {
  const drafts = { ...form.drafts, password: "", verify: "", retries: "4", pin: "" };
  expect(fieldsOf(settings, { drafts, others: "" }, stored)).toEqual({
    host: "h",
    password: null,
    extra: '{"retries":4}',
  });
  expect(() => fieldsOf(settings, { drafts, others: "[]" }, stored)).toThrow("must be an object");
});

test("extras that are named like a field stay extras", () => {
  const extras = { password: "***", schema: "public", host: "other" };
  const given = { host: "h", password: null, schema: "db", extra: JSON.stringify(extras) };
  expect(fieldsOf(settings, formOf(settings, given), given)).toEqual({
    host: "h",
    password: null,
    extra: JSON.stringify(extras),
  });
});

test("a hidden number that is mistyped is refused, and not cleared", () => {
  const drafts = { ...form.drafts, pin: "12o4" };
  expect(() => fieldsOf(settings, { ...form, drafts }, stored)).toThrow("pin is not a number");
});
