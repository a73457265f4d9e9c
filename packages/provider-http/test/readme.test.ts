import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { serve, tempFolder } from "./servers.ts";

const cwd = new URL("..", import.meta.url);
const readme = await readFile(new URL("README.md", cwd), "utf8");
const [script, dag] = [...readme.matchAll(/^```ts\n(.*?)^```/gms)].map((match) => match[1]);

/** Resolves only when the process ends by itself, so a leftover socket or timer fails the test. */
async function run(code, env = {}) {
  const args = ["--input-type=module", "--eval", code];
  return (await promisify(execFile)(process.execPath, args, { cwd, env })).stdout;
}

test("the script prints every order", async () => {
  const shop = await serve(({ query }, response) =>
    query.cursor
      ? response.end('{"orders":[{"id":9007199254740993,"total":2}],"cursor":null}')
      : { orders: [{ id: 1, total: 9.5 }], cursor: "next" },
  );
  expect(await run(script, { SHOP_URL: shop.url, SHOP_TOKEN: "t0ken" })).toBe(
    "1: 9.5\n9007199254740993: 2\n",
  );
  expect(shop.requests[1].headers.authorization).toBe("Bearer t0ken");
});

test("the DAG waits, downloads and confirms", async () => {
  const shop = await serve((_, response, count) =>
    response.writeHead(count === 1 ? 404 : 200).end(),
  );
  const options = { connections: { shop: { host: shop.url } }, filesDir: await tempFolder() };
  const driver = `
    import { runDag } from "@millrace/core/testing";
    console.log((await runDag(prices, ${JSON.stringify(options)})).state);`;
  expect(await run(dag + driver)).toBe("success\n");
  expect(shop.requests.map(({ method }) => method)).toEqual(["GET", "GET", "GET", "POST"]);
});

test("importing the package does not load axios", async () => {
  const code = `
    import "@millrace/provider-http";
    import { createRequire } from "node:module";
    const loaded = () => Object.keys(createRequire(import.meta.url).cache).some((file) => file.includes("follow-redirects"));
    const before = loaded();
    await import("axios");
    console.log(before, loaded());`;
  expect(await run(code)).toBe("false true\n");
});
