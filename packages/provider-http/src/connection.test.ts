import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { inspect } from "node:util";
import { defineHook, withHook } from "@millrace/core";
import { hookSpecOf } from "@millrace/core/engine";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { failure, open, serve, tempFolder } from "../test/servers.ts";
import { httpConnection, serviceOf } from "./connection.ts";
import { http } from "./index.ts";

test.each([
  [{ host: "api.example" }, "https://api.example/"],
  [{ connType: "http", host: "api.example" }, "http://api.example/"],
  [{ connType: "http", host: "api.example", port: 443 }, "https://api.example/"],
  [
    { connType: "http", host: "api.example", schema: "HTTPS", port: 8443 },
    "https://api.example:8443/",
  ],
  [{ connType: "https", host: "api.example", schema: "v1" }, "https://api.example/v1"],
  [
    { connType: "http", host: " https://api.example/v1/\n", schema: "", login: null },
    "https://api.example/v1/",
  ],
  [{ connType: "http", host: "api.example/v1", port: "81" }, "http://api.example:81/v1"],
])("%j is at %s", async (settings, expected) => {
  const service = defineHook({ name: "http", connection: httpConnection, open: serviceOf });
  expect(await withHook(service, settings, ({ base }) => base.href)).toBe(expected);
});

test.each([
  [
    { login: "mina", password: "pä:ss" },
    { authorization: "Basic bWluYTpww6Q6c3M=" },
    "bWluYTpww6Q6c3M=",
  ],
  [{ password: "t0ken\n" }, { authorization: "Bearer t0ken" }, "t0ken"],
  [{ password: "Bearer t0ken" }, { authorization: "Bearer t0ken" }, "t0ken"],
  [{ password: "t0ken", auth_header: "X-Api-Key" }, { "x-api-key": "t0ken" }, "t0ken"],
  [
    { Authorization: "Token t0ken", "X-Tenant": 1 },
    { authorization: "Token t0ken", "x-tenant": "1" },
    "t0ken",
  ],
])("%j signs in and masks its secret", async (settings, headers, secret) => {
  const server = await serve(() => ({}));
  const masked = [];
  const api = await open(
    { host: server.url, timeout: "30", ...settings },
    { mask: (text) => masked.push(text) },
  );
  await api.ping("/");
  expect(server.requests[0].headers).toMatchObject(headers);
  expect(server.requests[0].headers).not.toHaveProperty("timeout");
  expect(masked).toContain(secret);
  expect(masked).not.toContain("1");
});

test("a URL continues the base path, and its query keeps its bytes", async () => {
  const server = await serve(() => ({}));
  const api = await open({ host: `${server.url}/v1`, password: "k&y", auth_query: "key" });
  await api.ping("/items?sig=a%2fb+c&page=1", {
    query: { page: 2, id: [1, 2n], q: "a b+", no: undefined },
  });
  await api.ping("items");
  expect(server.requests.map(({ url }) => url)).toEqual([
    "/v1/items?sig=a%2fb+c&page=2&id=1&id=2&q=a%20b%2B&key=k%26y",
    "/v1/items?key=k%26y",
  ]);
});

test("the base URL's query is sent whole, and its values reach no error", async () => {
  const server = await serve(({ url }, response) => response.writeHead(400).end(url));
  const masked = [];
  const host = `${server.url}?apiKey=hunter22&field=name&field=area`;
  const api = await open({ host }, { mask: (text) => masked.push(text) });
  const error = await failure(api.ping("/"));
  expect(server.requests[0].url).toBe("/?apiKey=hunter22&field=name&field=area");
  expect(error.message).toMatch(/: \/\?apiKey=\*{3}&field=\*{3}&field=\*{3}$/);
  expect(masked).toEqual(["hunter22"]);
});

test.each([
  [{ password: "hunter22" }, "http/credentials-without-host"],
  [{ host: "ftp://me:hunter22@127.0.0.1" }, "http/invalid-url"],
  [{ host: "127.0.0.1", auth_header: "X-Key" }, "http/token-missing"],
  [{ host: "127.0.0.1", password: "hunter22\r\nX-Admin: 1" }, "http/invalid-header"],
  [{ host: "127.0.0.1", proxy: "http://me:hunter22@127.0.0.1" }, "connection/invalid"],
  [{ host: "127.0.0.1", timeout: "soon" }, "duration/invalid"],
  [{ host: "127.0.0.1", timeout: 0 }, "duration/invalid"],
  [{ host: "127.0.0.1", deadline: "0s" }, "duration/invalid"],
  [{ host: "127.0.0.1", verify: "/no/such.pem" }, "connection/ca-unreadable"],
])("%j is refused", async (settings, code) => {
  const error = await failure(open(settings));
  expect(error).toMatchObject({ code, retryable: false });
  expect(inspect(error)).not.toContain("hunter22");
});

test("the form has a title for each field, and hides the password", () => {
  const { connType: _, ...fields } = z.toJSONSchema(httpConnection, { io: "input" }).properties;
  expect(Object.keys(fields).filter((name) => !fields[name].title)).toEqual([]);
  expect(fields.password.writeOnly).toBe(true);
  expect(fields.trust_env.type).toBe("boolean");
});

test("the connection test takes a 404 for an answer, and not a 401", async () => {
  const server = await serve(({ headers }, response) =>
    response.writeHead(headers.authorization ? 404 : 401).end(),
  );
  const spec = hookSpecOf(http);
  await spec.test(await open({ host: server.url, password: "right" }));
  await expect(spec.test(await open({ host: server.url }))).rejects.toMatchObject({ status: 401 });
});

function useProxy(variable, url) {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const name of ["no_proxy", "NO_PROXY", "npm_config_no_proxy"]) vi.stubEnv(name, "");
  for (const name of [variable, `npm_config_${variable}`]) vi.stubEnv(name, url);
}

test("proxy variables are obeyed unless trust_env is off", async () => {
  const [proxy, server] = [await serve(() => "proxy"), await serve(() => "direct")];
  useProxy("http_proxy", proxy.url);
  expect(await (await open({ trust_env: "True" })).getJson(server.url, z.string())).toBe("proxy");
  expect(await (await open({ trust_env: "False" })).getJson(server.url, z.string())).toBe("direct");
});

test("closing hangs up on a proxy that has not opened its tunnel", async () => {
  const sockets = new Set();
  const proxy = createServer((socket) => {
    sockets.add(socket.resume().on("close", () => sockets.delete(socket)));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const address = `127.0.0.1:${proxy.address().port}`;
  useProxy("https_proxy", `http://${address}`);
  const api = await open({ trust_env: true });
  const hanging = failure(api.ping(`https://${address}`));
  await expect.poll(() => sockets.size).toBe(1);
  await api.close();
  expect((await hanging).code).toBe("http/cancelled");
  await expect.poll(() => sockets.size).toBe(0);
});

describe("credentials stay with their origin", () => {
  const settings = {
    login: "me",
    password: "hunter22",
    "X-Api-Key": "key-1234",
    Accept: "text/csv",
  };
  const headers = { "X-Own": "own-1234" };
  const expectNone = (request) => {
    expect(JSON.stringify(request)).not.toMatch(/authorization|1234|hunter22/);
    expect(request.headers.accept).toBe("text/csv");
  };

  test("across redirects, and they return with the request", async () => {
    const other = await serve((_, response) =>
      response.writeHead(302, { location: `${home.url}/back` }).end(),
    );
    const home = await serve(({ path }, response) =>
      path === "/back" ? {} : response.writeHead(307, { location: other.url }).end(),
    );
    await (await open({ host: home.url, ...settings })).request("/", { headers });
    expect(home.requests[0].headers).toMatchObject({
      "x-api-key": "key-1234",
      "x-own": "own-1234",
    });
    expectNone(other.requests[0]);
    expect(home.requests[1].headers).toHaveProperty("authorization");
  });

  test("across pages", async () => {
    const other = await serve(() => 2);
    const home = await serve((_, response) =>
      response.setHeader("link", `<${other.url}>; rel=next`).end("1"),
    );
    const api = await open({ host: home.url, ...settings, auth_query: "key" });
    for await (const _ of api.paginate("/", z.number(), { headers }));
    expect(home.requests[0].query).toEqual({ key: "hunter22" });
    expectNone(other.requests[0]);
  });

  test("for an absolute URL, and a 401 from there says why", async () => {
    const home = await serve(() => ({}));
    const other = await serve((_, response) => response.writeHead(401).end());
    const error = await failure((await open({ host: home.url, ...settings })).request(other.url));
    expectNone(other.requests[0]);
    expect(error.remedy).toContain(`only to ${home.url}`);
  });
});

test("a private CA must be named, and https never leads to http", async () => {
  const folder = await tempFolder();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const make =
    "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...make.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const plain = await serve(() => ({}));
  const server = await serve(
    ({ path }, response) =>
      path === "/" ? 1 : response.writeHead(302, { location: plain.url }).end(),
    { key: await readFile(key), cert: await readFile(cert) },
  );

  await expect((await open()).ping(server.url)).rejects.toMatchObject({
    code: "http/tls",
    retryable: false,
  });
  expect(await (await open({ verify: "False" })).getJson(server.url, z.number())).toBe(1);
  const api = await open({ host: server.url, verify: cert });
  expect(await api.getJson("/", z.number())).toBe(1);
  await expect(api.ping("/away")).rejects.toMatchObject({ code: "http/insecure-link" });
  expect(plain.requests).toEqual([]);
});
