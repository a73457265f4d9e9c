// Compiled and never run. Every refused line has an accepted twin, so it fails for its own reason.
import { expectTypeOf } from "vitest";
import { z } from "zod";
import { approval, defineDag, each, jinja, stateKey } from "../../src/index.ts";

const cursor = stateKey("cursor", z.date());
const seen = stateKey<Set<string>>("seen");
const limit = approval(z.object({ limit: z.number().default(1), region: z.enum(["eu", "us"]) }));

defineDag({ id: "state", doc: "# State" }, (dag) => {
  dag.task("read", { cursor, since: cursor.or(new Date(0)) }, async (inputs, ctx) => {
    expectTypeOf(inputs).toEqualTypeOf<{ cursor: Date | undefined; since: Date }>();
    expectTypeOf(await ctx.state.get(cursor)).toEqualTypeOf<Date | undefined>();
    expectTypeOf(await ctx.state.get(seen)).toEqualTypeOf<Set<string> | undefined>();
    expectTypeOf(await ctx.state.get("plain")).toBeUnknown();
    expectTypeOf(await ctx.state.get<number>("plain")).toEqualTypeOf<number | undefined>();
    expectTypeOf((await ctx.previousSuccess())?.dataIntervalEnd).toEqualTypeOf<Date | undefined>();

    await ctx.state.set("plain", { any: "thing" });
    await ctx.state.set(cursor, new Date());
    await ctx.state.set(cursor, undefined);
    // @ts-expect-error The key holds a date.
    await ctx.state.set(cursor, "2024-05-01");
    // @ts-expect-error The key holds a date.
    await ctx.state.get<string>(cursor);
  });
});

defineDag({ id: "approvals" }, (dag) => {
  const asked = dag.add("ask", limit, { question: jinja`Send {{ ds }}?` }, { doc: "Asks." });
  const plain = dag.add("plain", approval(), { question: each(["a", "b"]) });
  dag.task("use", { answer: asked.get("answer"), plain }, ({ answer, plain }) => {
    expectTypeOf(answer).toEqualTypeOf<{ limit: number; region: "eu" | "us" }>();
    expectTypeOf(plain[0]?.by).toEqualTypeOf<string | null | undefined>();
  });

  dag.add("a", limit, { question: "?", onGiveUp: { answer: { region: "eu" } } });
  // @ts-expect-error The answer must suit the schema.
  dag.add("b", limit, { question: "?", onGiveUp: { answer: { region: "asia" } } });
  // @ts-expect-error There must be a question.
  dag.add("c", limit, {});
  // @ts-expect-error An approval is not poked.
  dag.add("d", limit, { question: "?", pokeEvery: "1m" });
});
