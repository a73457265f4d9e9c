import { existsSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { defineHook, openHook, withHook } from "../index.ts";

const connection = z.looseObject({ host: z.string() });
const echo = defineHook({ name: "echo", connection, open: (settings) => settings });

test.each([
  "echo://me:p%40ss@db.test:5432/shop?mode=fast",
  '{"conn_type":"echo","login":"me","password":"p@ss","host":"db.test","port":5432,"schema":"shop","extra":{"mode":"fast"}}',
])("a connection may be text: %s", async (text) => {
  expect(await withHook(echo, text, (settings) => settings)).toEqual({
    connType: "echo",
    host: "db.test",
    port: 5432,
    login: "me",
    password: "p@ss",
    schema: "shop",
    mode: "fast",
  });
});

test.each(["me:hunter2@db.test", "echo://me:hunter2@", { password: "hunter2" }])(
  "%j is refused without its password",
  async (settings) => {
    const error = await openHook(echo, settings).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "connection/invalid", retryable: false });
    expect(error.message + error.remedy).not.toContain("hunter2");
  },
);

test("a hook's schema sees no blank setting", async () => {
  const kept = { host: "h", password: " ", port: 0, verify: false };
  const given = { ...kept, login: "", schema: null, mode: undefined };
  expect(await withHook(echo, given, (settings) => settings)).toStrictEqual(kept);
});

test("withHook closes the hook when the work throws", async () => {
  const close = vi.fn();
  const type = defineHook({ name: "t", connection, open: () => "client", close });
  await expect(
    withHook(type, { host: "h" }, () => Promise.reject(new Error("no"))),
  ).rejects.toThrow("no");
  expect(close.mock.calls).toEqual([["client"]]);
});

test("closing twice closes once", async () => {
  const close = vi.fn();
  const opened = await openHook(defineHook({ name: "t", connection, open() {}, close }), "t://h");
  await opened.close();
  await opened.close();
  expect(close).toHaveBeenCalledOnce();
});

test("a hook that fails to open leaves no file and no inner hook", async () => {
  const close = vi.fn();
  const inner = defineHook({ name: "inner", connection: z.object({}), open() {}, close });
  let path;
  const outer = defineHook({
    name: "outer",
    connection,
    async open(_, ctx) {
      await ctx.hook(inner);
      writeFileSync((path = ctx.file("key.pem")), "key");
      throw new Error("refused");
    },
  });
  await expect(openHook(outer, "outer://h")).rejects.toThrow("refused");
  expect(close).toHaveBeenCalledOnce();
  expect(existsSync(path)).toBe(false);
});

test("warnings reach stderr masked", async () => {
  const stderr = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => stderr.mockRestore());
  const open = ({ password }, ctx) => {
    ctx.mask("fresh-token");
    ctx.log.info("quiet");
    ctx.log.warn(`${password} gave fresh-token`);
  };
  await withHook(defineHook({ name: "t", connection, open }), "t://me:hunter2@h", () => {});
  expect(stderr.mock.calls).toEqual([["*** gave ***"]]);
});

test("what is not a hook type is refused", async () => {
  await expect(openHook("postgres", {})).rejects.toMatchObject({ code: "hook/not-a-hook" });
});
