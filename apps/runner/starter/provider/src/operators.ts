import { defineOperator, defineSensor, MillraceError, type Poke } from "@millrace/core";
import { service } from "./hook.ts";

interface Target {
  connId?: string;
  id: string;
}

/** Stores `text` under `id`. Its value is the id. */
export const saveRecord = defineOperator({
  name: "saveRecord",
  async run({ connId, id, text }: Target & { text: string }, ctx) {
    const client = await ctx.hook(service, connId);
    await client.write(id, text);
    ctx.log.info(`Saved the record ${id}.`);
    return id;
  },
});

/** Done once the record exists. Its value is the record's text. */
export const waitForRecord = defineSensor({
  name: "waitForRecord",
  async poke({ connId, id }: Target, ctx): Promise<Poke<string>> {
    const client = await ctx.hook(service, connId);
    try {
      const text = await client.read(id);
      if (text !== undefined) return { done: true, value: text };
    } catch (error) {
      // A wait of hours must outlast a moment's outage.
      if (!MillraceError.is(error) || !error.retryable) throw error;
      ctx.log.warn(error.message);
    }
    return { done: false };
  },
});
