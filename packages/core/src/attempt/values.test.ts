import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeValue, encodeValue, limits } from "../engine.ts";

/** A text column holds UTF-8, which has no lone surrogates, and Postgres refuses NUL in it. */
function throughColumn(value) {
  const encoded = encodeValue(value, "It");
  expect(encoded).not.toContain("\0");
  return decodeValue(Buffer.from(encoded).toString());
}

const awkwardText = fc.string({
  unit: fc.constantFrom("\0", "\ud83d", "\ude00", "\\", '"', "<", "\u2028", "\ufeff", "a", "한"),
});
const { value: storable } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      awkwardText,
      fc.double(),
      fc.bigInt(),
      fc.date(),
      fc.constantFrom(true, false, null, undefined),
      fc.uint8Array(),
      fc.uint8Array().map((bytes) => Buffer.from(bytes)),
      fc.float64Array().map((numbers) => numbers.subarray(1)),
    ),
    fc.array(tie("value"), { maxLength: 4 }),
    fc.dictionary(awkwardText, tie("value"), { maxKeys: 4 }),
    fc.array(tie("value"), { maxLength: 4 }).map((items) => new Set(items)),
    fc.array(fc.tuple(awkwardText, tie("value")), { maxLength: 4 }).map((pairs) => new Map(pairs)),
  ),
}));

test("any storable value comes back from a text column as it was", () => {
  fc.assert(
    fc.property(storable, (value) => {
      expect(throughColumn(value)).toStrictEqual(value);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.each(["\0", "a\ud800", "\udc00\ud800", "\\ud800"])("%j survives as text and key", (text) => {
  const value = { [text]: text, pattern: new RegExp(text) };
  expect(throughColumn(value)).toStrictEqual(value);
});

test("a value that holds itself keeps its shape", () => {
  const node = { next: null };
  node.next = node;
  const copy = throughColumn(node);
  expect(copy.next).toBe(copy);
});

test.each([Uint8Array, Uint16Array, DataView])("a %o leaves its neighbours behind", (View) => {
  const memory = new Uint8Array(4096).fill(7).buffer;
  const copy = throughColumn(new View(memory, 16, 2));
  expect(copy).toBeInstanceOf(View);
  expect(copy.buffer.byteLength).toBe(copy.byteLength);
});

test.each([
  [
    { rows: [{ price: new (class Decimal {})() }] },
    "the field rows[0].price is an instance of Decimal",
  ],
  [{ file: Promise.resolve() }, "the field file is a promise that was not awaited"],
  [new Map([["k", () => {}]]), 'the field get("k") is a function'],
  [Symbol("s"), "it is a symbol"],
  [JSON.parse('{"__proto__": 1}'), "it is an object with a symbol or __proto__ key"],
])("what cannot be stored is named: %#", (value, words) => {
  expect(() => encodeValue(value, "It")).toThrow(`It cannot be stored: ${words}.`);
});

test("the size limit counts bytes", () => {
  const fits = "a".repeat(limits.resultBytes - 4);
  expect(decodeValue(encodeValue(fits, "It"))).toBe(fits);
  expect(() => encodeValue("한".repeat(limits.resultBytes / 2), "It")).toThrow(
    "It takes 12.1 MiB, over the result size limit of 8 MiB.",
  );
});
