import type { DagState, PreviousSuccess } from "../context/state.ts";
import { holdTask } from "../context/unfinished-work.ts";
import { ID_RULE, isId } from "../dag/id.ts";
import { stateKeyField } from "../dag/state-key.ts";
import { refusal } from "../errors.ts";
import { type Schema, validate } from "../schema.ts";
import type { AttemptQueries } from "./protocol.ts";
import { decodeValue, encodeStateValue } from "./values.ts";

/** Makes `ctx.state` for one attempt. */
export function createDagState(queries: AttemptQueries): DagState {
  let lastSet: Promise<unknown> = Promise.resolve();
  return {
    async get(key) {
      const { name, schema } = readKey(key);
      const encoded = await queries.getState(name);
      if (encoded === undefined) return undefined;
      const value = decodeValue(encoded);
      const remedy = "Change the schema, or mend the value with `millrace state set` or `reset`.";
      return (await checked(schema, value, `The stored state "${name}"`, remedy)) as never;
    },
    async set(key, value) {
      const { name, schema } = readKey(key);
      const encoded = value === undefined ? null : encodeStateValue(value, name);
      // Sets keep their order even if the task does not await each one.
      const setting = lastSet.then(async () => {
        const remedy = "Set a value that the key's schema takes as its input.";
        if (encoded !== null)
          await checked(schema, decodeValue(encoded), `The new state "${name}"`, remedy);
        await queries.setState(name, encoded);
      });
      lastSet = setting.catch(() => {});
      await holdTask(setting);
    },
  };
}

function readKey(key: unknown): { name: string; schema?: Schema } {
  const typed = stateKeyField.read(key);
  if (typed) return typed;
  if (isId(key)) return { name: key as string };
  throw refusal(
    "state/invalid-key",
    `${typeof key === "string" ? JSON.stringify(key.slice(0, 60)) : `A value of the type ${typeof key}`} is not a state key.`,
    `Use ${ID_RULE}, or what stateKey returned.`,
  );
}

async function checked(
  schema: Schema | undefined,
  value: unknown,
  subject: string,
  remedy: string,
): Promise<unknown> {
  const result = schema ? await validate(schema, value) : { value };
  if (result.problems === undefined) return result.value;
  throw refusal(
    "state/invalid",
    `${subject} does not suit its schema: ${result.problems}.`,
    remedy,
  );
}

export async function readPreviousSuccess(
  queries: AttemptQueries,
): Promise<PreviousSuccess | undefined> {
  const run = await queries.previousSuccess();
  return (
    run && {
      dataIntervalStart: new Date(run.intervalStart),
      dataIntervalEnd: new Date(run.intervalEnd),
      startedAt: run.startedAt === null ? undefined : new Date(run.startedAt),
      endedAt: run.endedAt === null ? undefined : new Date(run.endedAt),
    }
  );
}
