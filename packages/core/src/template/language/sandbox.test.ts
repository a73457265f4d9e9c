import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { inTask, rendered, tagged } from "../../../test/templates.ts";
import { jinja } from "../../index.ts";

describe("JavaScript is out of reach", () => {
  const targets = ["ds", "params", "params.list", "params.day", "macros", "macros.ds_add", "ti"];
  const keys = ["constructor", "__proto__", "prototype", "toString", "length", "parts", "ms"];
  const params = { list: [1], day: new Date(0) };

  test.each([...targets, "range", "ds.upper", "(1)", "var.value", "conn"])(
    "%s has no member of JavaScript's or of the interpreter's",
    async (target) => {
      const template = `{% for key in ${JSON.stringify(keys)} if ${target}[key] is defined %}{{ key }}{% else %}none{% endfor %}`;
      expect(await rendered(template, { params })).toBe("none");
    },
  );

  test.each(["process", "globalThis", "constructor", "__proto__", "ds | constructor"])(
    "{{ %s }} fails at load",
    (expression) => {
      expect(() => tagged(jinja, `{{ ${expression} }}`)).toThrow(/not defined|no filter/);
    },
  );

  test("a function or an object that is passed in is neither called nor read", async () => {
    const secret = vi.fn();
    const instance = new (class {
      field = "inside";
      toString = secret;
    })();
    for (const text of [
      "{{ §() }}",
      "{{ §.field }}",
      "{{ §.name }}",
      "{{ § ~ '' }}",
      "{{ § | tojson }}",
    ]) {
      for (const value of [secret, instance]) {
        await expect(inTask(tagged(jinja, text, value), String)).rejects.toMatchObject({
          code: expect.stringMatching(/^template\//),
        });
      }
    }
    expect(secret).not.toHaveBeenCalled();
  });

  test("__proto__ is a key like any other", async () => {
    const variables = { data: '{"__proto__": {"x": 1}}' };
    expect(
      await rendered("{{ var.json.data.__proto__.x }} {{ var.json.data.x is defined }}", {
        variables,
      }),
    ).toBe("1 False");
  });
});

test.each([
  ["steps", "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}"],
  ["steps", "{% set a = 'x' * 9000000 %}{% for i in range(9999) if 'y' in a %}{% endfor %}"],
  ["items in a range", "{{ range(10 ** 12) }}"],
  ["characters", "{{ 'x' * 10 ** 12 }}"],
  ["characters", "{{ [0] * 10 ** 12 }}"],
  ["characters", "{{ '%999999999999d' % 1 }}"],
  ["characters", "{{ '1'.zfill(10 ** 12) }}"],
  ["characters", "{{ [1] | tojson(10 ** 12) }}"],
  ["characters", "{{ ('x' * 99999) | replace('x', 'y' * 99999) }}"],
  ["characters", `{% for i in range(99999) %}${"x".repeat(1000)}{% endfor %}`],
  ["characters", `{% set a = [1] %}${"{% set a = [a, a] %}".repeat(60)}{{ a }}`],
  ["digits", "{{ 9 ** (9 ** 9) }}"],
  ["levels of nesting", `{{ ${"(".repeat(50_000)} }}`],
  ["levels of nesting", `{{ 1${" + 1".repeat(50_000)} }}`],
  ["levels of nesting", "{% if 1 %}".repeat(50_000)],
])("template %# stops at the limit on %s", async (unit, template) => {
  await expect(rendered(template)).rejects.toMatchObject({
    code: "template/limit",
    message: expect.stringContaining(unit),
  });
});

test("a loop over ten thousand rows is within the limits", async () => {
  const rows = Array.from({ length: 10_000 }, (_, id) => ({ id, city: "Seoul" }));
  const template =
    "{% for row in params.rows %}{{ row.id }}:{{ row.city | upper }}{% if loop.index < params.rows | length %},{% endif %}{% endfor %}";
  expect(await rendered(template, { params: { rows } })).toBe(
    rows.map(({ id }) => `${id}:SEOUL`).join(","),
  );
});

test("any expression gives text or a template's own error, never a crash", async () => {
  const pick = (text) => fc.constantFrom(...text.split(" "));
  const { expression } = fc.letrec((tie) => {
    const inner = tie("expression");
    const form = (format, ...parts) => fc.tuple(...parts).map((values) => format(...values));
    return {
      expression: fc.oneof(
        { maxDepth: 3 },
        pick(
          "0 -1 7 2.5 1e308 (1e308*9) (10**400) '' 'a%s' '{}' '%Y' ds none true [] [1,'a'] {'a':1} logical_date macros macros.timedelta(1)",
        ),
        form((a, op, b) => `(${a} ${op} ${b})`, inner, pick("+ - * / // % ** ~ < == in"), inner),
        form(
          (a, name, args) => `(${a} | ${name}(${args.join()}))`,
          inner,
          pick(
            "int float abs round sum sort unique join map select tojson format replace trim ds max urlencode",
          ),
          fc.array(inner, { maxLength: 2 }),
        ),
        form(
          (a, name, args) => `${a}.${name}(${args.join()})`,
          pick("ds logical_date macros macros.datetime '{:9.2f}'"),
          pick(
            "split rsplit zfill format replace add strftime start_of timedelta datetime ds_add strptime",
          ),
          fc.array(inner, { maxLength: 3 }),
        ),
        form((a, b, c) => `(${a})[${b}::${c}]`, inner, inner, inner),
        form((a, b) => `(${a})[${b}]`, inner, inner),
        form((a, b, c) => `range(${a}, ${b}, ${c})`, inner, inner, inner),
      ),
    };
  });
  await fc.assert(
    fc.asyncProperty(expression, async (text) => {
      await rendered(`{{ ${text} }}`).catch((error) =>
        expect(error.code, error.message).toMatch(/^(?:template|time)\//),
      );
    }),
    { seed: 3, numRuns: 1500 },
  );
});
