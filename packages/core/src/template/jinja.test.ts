import { describe, expect, test } from "vitest";
import { z } from "zod";
import { load } from "../../test/run.ts";
import { inTask, rendered, tagged } from "../../test/templates.ts";
import { defineDag, jinja } from "../index.ts";
import { runDag } from "../testing/index.ts";

describe("at load", () => {
  test.each([
    ["a\n{{ date_interval_start }}", /line 2.*Did you mean "data_interval_start"\?/],
    ["{% if false %}{{ dss }}{% endif %}", /Did you mean "ds"\?/],
    ["{{ macros.ds_ad(ds, 1) }}", /Did you mean "ds_add"\?/],
    ["{{ ds | uper }}", /Did you mean "upper"\?/],
    ["{{ logical_date.strftime('%Q') }}", /%Q/],
    ["{% for a in [1] %}{% endfor %}{{ a }}", /"a" is not defined/],
    ["{% for a in [1] %}{% endif %}", /"endif" does not belong here/],
    ["{% endfro %}", /Did you mean "endfor"\?/],
    ["{% include 'other.txt' %}", /no block "include"/],
    ["{% if ds %}", /never closed/],
    ["{{ ds }", /never closed/],
    ["{{ 'a }}", /never closed/],
    ["{# note", /never closed/],
    ["{{ ds + }}", /Expected a value/],
    ["{{ ds | id }}", /name in SQL/],
  ])("%j is refused", (template, message) => {
    expect(() => tagged(jinja, template)).toThrow(message);
  });

  test("a name of Airflow 2 is refused with one that works", async () => {
    const { remedy } = await rendered("{{ prev_ds }}").catch((error) => error);
    expect(await rendered(/\{\{.*\}\}/.exec(remedy)[0])).toBe("2024-03-08");
  });

  test("a call with a string, and a value that is no scalar, are refused", () => {
    expect(() => jinja("{{ ds }}")).toThrow("called as a function");
    expect(() => jinja`a/${undefined}`).toThrow("The value is undefined");
    expect(() => jinja`a/${{}}`).toThrow("The value is an object");
  });

  test("handles make edges, and variables and connections without a fallback are listed", async () => {
    const manifest = await load((dag) => {
      const city = dag.task("city", {}, () => "Seoul");
      const text = jinja`${city} {{ var.value.bucket }} {{ var.json["limits"].rows }}
        {{ var.value.get("a", 1) }} {{ var.value.b | default(1) }} {{ conn.warehouse.host }}`;
      dag.task("use", { text }, () => {});
    });
    expect(manifest).toMatchObject({
      tasks: [{ id: "city" }, { id: "use", upstream: ["city"] }],
      variables: ["bucket", "limits"],
      connections: ["warehouse"],
    });
  });

  test.each([
    ["extrat", /does not exist. Did you mean "extract"\?/],
    ["extract", /is not upstream/],
  ])("xcom_pull(%j) must name a task upstream", async (id, message) => {
    const manifest = load((dag) => {
      dag.task("extract", {}, () => 1);
      dag.task("use", { text: tagged(jinja, `{{ ti.xcom_pull(task_ids="${id}") }}`) }, () => {});
    });
    await expect(manifest).rejects.toThrow(message);
  });
});

describe("in a run", () => {
  test("a value is never rendered a second time", async () => {
    const inner = jinja`{{ params.text }}`;
    const options = { params: { text: "{{ ds }}" } };
    expect(await inTask(jinja`${inner} ${"{% if"} {{ ${inner} | upper }}`, String, options)).toBe(
      "{{ ds }} {% if {{ DS }}",
    );
  });

  test("a given value prints as in JavaScript", async () => {
    expect(await inTask(jinja`${true} ${3} ${4n} ${new Date(0)}`, String)).toBe(
      "true 3 4 1970-01-01T00:00:00.000Z",
    );
  });

  test("xcom_pull reads any task above, and one that was skipped needs a fallback", async () => {
    const target = defineDag({ id: "d" }, (dag) => {
      const first = dag.task("first", {}, () => ({ rows: 2n, tags: new Set(["a"]) }));
      const skipped = dag.task("skipped", { first }, (_, ctx) => ctx.skip("No data"));
      const options = { after: [skipped], triggerRule: "all_done" };
      const read = (id, text) => dag.task(id, { text }, (inputs) => inputs.text, options);
      return {
        first: read("a", jinja`{{ ti.xcom_pull("first") }} {{ ti.xcom_pull("first", "rows") }}`),
        covered: read("b", jinja`{{ ti.xcom_pull("skipped", default=0) }}`),
        bare: read("c", jinja`{{ ti.xcom_pull("skipped") }}`),
      };
    });
    const { outputs } = await runDag(target);
    expect(outputs.first).toBe("{'rows': 2, 'tags': ['a']} 2");
    expect(outputs.covered).toBe("0");
    expect(() => outputs.bare).toThrow(/"skipped"/);
  });

  test("params have the schema's defaults, and dag_run.conf only what was given", async () => {
    const params = z.object({ city: z.string(), limit: z.number().default(5) });
    const target = defineDag({ id: "d", params }, () => jinja`{{ params }} {{ dag_run.conf }}`);
    expect((await runDag(target, { params: { city: "Seoul" } })).outputs).toBe(
      "{'city': 'Seoul', 'limit': 5} {'city': 'Seoul'}",
    );
  });

  test.each([
    ["{{ params.cty }}", { message: expect.stringContaining('Did you mean "city"?') }],
    ["{{ var.value.bucket }}", { remedy: expect.stringContaining("variables set bucket") }],
    ["{{ conn.crm.host }}", { remedy: expect.stringContaining("connections add crm") }],
    ["{{ var.json.token }}", { message: expect.stringMatching(/"token" is not JSON\.$/) }],
  ])("%s says what is missing", async (template, error) => {
    const options = { params: { city: "Seoul" }, variables: { token: "hunter2" } };
    await expect(rendered(template, options)).rejects.toMatchObject(error);
  });

  test("a JSON variable's number is never rounded", async () => {
    const read = (id) =>
      rendered("{{ var.json.chat.id }}", { variables: { chat: `{"id":${id}}` } });
    expect(await read("9007199254740991")).toBe("9007199254740991");
    await expect(read("9007199254740993")).rejects.toThrow('"chat" holds a number too large');
  });

  test("dates are in the DAG's time zone, but ts_nodash is in UTC", async () => {
    expect(
      await rendered("{{ ds }} {{ ts }} {{ ts_nodash }} {{ data_interval_end.hour }}", {
        timezone: "Asia/Seoul",
      }),
    ).toBe("2024-03-09 2024-03-09T00:00:00+09:00 20240308T150000 0");
  });

  test.each([
    ["logical_date + macros.timedelta(days=1)", "2024-03-11 00:00:00-04:00"],
    ["logical_date + macros.timedelta(hours=24)", "2024-03-11 01:00:00-04:00"],
    ["data_interval_end - data_interval_start", "23:00:00"],
    ["logical_date.replace(hour=2, minute=30)", "2024-03-10 03:30:00-04:00"],
    ["logical_date.replace(day=31).subtract(months=1)", "2024-02-29 00:00:00-05:00"],
  ])("on the day that the clocks go forward, %s is %s", async (expression, text) => {
    const options = { timezone: "America/New_York", dataIntervalStart: "2024-03-10" };
    expect(await rendered(`{{ ${expression} }}`, options)).toBe(text);
  });
});
