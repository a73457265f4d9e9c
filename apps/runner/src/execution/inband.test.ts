import fc from "fast-check";
import { expect, test } from "vitest";
import { createInbandReader } from "./inband.ts";

const MARKER = "\u001eabc123";

test("text and records come apart the same wherever the chunks break", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "\u001e", "\u001eab", "é") });
  const part = fc.oneof(
    text,
    text.map((message) => ["log", "info", message]),
  );
  fc.assert(
    fc.property(fc.array(part), fc.array(fc.nat(9), { minLength: 1 }), (parts, sizes) => {
      const all = [...parts, ["end"]];
      const shown = (each) => (typeof each === "string" ? each : `<${JSON.stringify(each)}>`);
      let seen = "";
      const read = createInbandReader(MARKER, {
        text: (each) => (seen += each),
        record: (json) => (seen += `<${json}>`),
      });
      let rest = all
        .map((each) => (typeof each === "string" ? each : `${MARKER}${JSON.stringify(each)}\n`))
        .join("");
      for (let index = 0; rest !== ""; index++) {
        const size = sizes[index % sizes.length] + 1;
        read(rest.slice(0, size));
        rest = rest.slice(size);
      }
      expect(seen).toBe(all.map(shown).join(""));
    }),
    { seed: 1, numRuns: 500 },
  );
});
