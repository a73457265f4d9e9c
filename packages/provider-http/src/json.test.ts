import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "./json.ts";

const seeded = { seed: 7, numRuns: 500 };

test("ordinary JSON is read as JSON.parse reads it", () => {
  const safe = (_, value) => (Math.abs(value) > Number.MAX_SAFE_INTEGER ? 0 : value);
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const text = JSON.stringify(value, safe);
      expect(parseJson(text, "a test")).toEqual(JSON.parse(text));
    }),
    seeded,
  );
});

test("every integer survives, whatever text stands around it", () => {
  const text = fc.string({ unit: fc.constantFrom('"', "\\", "[", "12345678901234567890") });
  fc.assert(
    fc.property(fc.bigInt({ min: -(2n ** 70n), max: 2n ** 70n }), text, (id, note) => {
      const expected = Number.isSafeInteger(Number(id)) ? Number(id) : id;
      expect(parseJson(stringifyJson([note, { id }, note]), "a test")).toEqual([
        note,
        { id: expected },
        note,
      ]);
    }),
    seeded,
  );
});

test.each([
  ["9007199254740991", 9007199254740991],
  ["9007199254740992", 9007199254740992n],
  ["-9007199254740993.00", -9007199254740993n],
  ["0.12345678901234567890", 0.12345678901234568],
  ["1e21", 1e21],
])("%s is read as %s", (text, expected) => {
  expect(parseJson(text, "a test")).toBe(expected);
});

test.each(["{12345678901234567890:1}", "[012345678901234567890]"])("%s stays broken", (text) => {
  expect(() => parseJson(text, "a test")).toThrow(SyntaxError);
});
