import { expect, test } from "vitest";
import { startServer } from "./server.ts";

const DAG = `export default defineDag({ id: "d" }, (dag) => {
  const keys = ["max_tokens", "token_url", "door", "page_token", "api_token"];
  dag.task("t", Object.fromEntries(keys.map((key) => [key, variable(key)])), (values) => console.log(...Object.values(values), 26400000));
});`;

test("settings are not masked, and a variable's mark holds through the API, the command and an export", async () => {
  const { project, api, run } = await startServer({ "d.ts": DAG });
  const token_url = "https://id.example.com/token";
  const file = {
    max_tokens: 4000,
    token_url,
    api_token: "tok-5f4e",
    door: { value: "sesame", is_secret: true },
  };
  project.write("v.json", JSON.stringify(file));
  await project.ok("variables", "import", "v.json");
  await project.ok("variables", "set", "page_token", "page-7", "--no-secret");
  await api("PATCH variables/door", { value: "open-up" });
  await run("d", "r", "success");
  expect(await project.log("d", "t")).toContain(`4000 ${token_url} *** page-7 *** 26400000`);
  expect((await api("GET variables")).body.variables).toMatchObject([
    { key: "api_token", value: "***", is_secret: null },
    { key: "door", value: "***", is_secret: true },
    { key: "max_tokens", value: "4000" },
    { key: "page_token", value: "page-7", is_secret: false },
    { key: "token_url", value: token_url },
  ]);

  // An operator cannot read a secret, and must not get at it by a mark.
  for (const [key, is_secret] of [
    ["api_token", false],
    ["door", null],
  ])
    expect((await api(`PATCH variables/${key}`, { is_secret })).status).toBe(400);
  const retyped = await api("PATCH variables/door", { value: "ajar", is_secret: null });
  expect(retyped.body).toMatchObject({ value: "ajar", is_secret: null });

  await project.ok("variables", "mark", "max_tokens", "secret");
  expect(JSON.parse((await project.ok("variables", "export", "-")).stdout)).toMatchObject({
    door: "ajar",
    max_tokens: { value: 4000, is_secret: true },
    page_token: { value: "page-7", is_secret: false },
  });
});
