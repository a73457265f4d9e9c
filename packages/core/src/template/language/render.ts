import type { Hole, Pieces } from "../pieces.ts";
import { badValue, located, locating } from "./errors.ts";
import { Evaluator, type Inputs, type Locals } from "./evaluate.ts";
import { checkSize } from "./limits.ts";
import type { GetScope } from "./names.ts";
import type { Expression, Placed, Statement } from "./syntax.ts";
import { defined, type Found, isTruthy, itemsOf, sizeOf, type Value } from "./values.ts";

/** How a tag turns values into its holes. Errors get the hole's label from the renderer. */
interface HoleMaker<H extends Hole> {
  /** A `${value}`, as JavaScript gave it. */
  given(value: unknown, label: string): H;
  /** The value of a `{{ expression }}`. */
  computed(value: Value, label: string, expression: Expression): H;
}

export async function render<H extends Hole>(
  body: readonly Statement[],
  inputs: Inputs,
  scope: GetScope,
  maker: HoleMaker<H>,
): Promise<Pieces<H>> {
  const evaluator = new Evaluator(inputs, scope);
  const pieces: (string | H)[] = [];
  let size = 0;

  const grow = (characters: number): void => {
    size += characters;
    checkSize(size);
  };

  const use = async <T>(placed: Placed, locals: Locals, take: (found: Found) => T): Promise<T> => {
    try {
      return take(await evaluator.find(placed.expression, locals));
    } catch (error) {
      throw located(error, placed.label);
    }
  };
  const holds = (test: Placed, locals: Locals): Promise<boolean> =>
    use(test, locals, (found) => isTruthy(defined(found)));

  const output = async (placed: Placed, locals: Locals): Promise<H> => {
    const { expression, label } = placed;
    if (expression.kind === "given") {
      return locating(label, () => maker.given(inputs.given[expression.index], label));
    }
    return use(placed, locals, (found) => {
      grow(sizeOf(defined(found)));
      return maker.computed(defined(found), label, expression);
    });
  };

  const loop = async (statement: Statement & { kind: "for" }, outer: Locals): Promise<void> => {
    const { names, items, filter } = statement;
    const rounds: Locals[] = [];
    for (const item of await use(items, outer, (found) => itemsOf(defined(found)))) {
      const locals: Locals = { names: new Map(), outer };
      locating(items.label, () => {
        evaluator.spend(1);
        assign(names, item, locals);
      });
      if (!filter || (await holds(filter, locals))) rounds.push(locals);
    }
    for (const [index, locals] of rounds.entries()) {
      const names = new Map(locals.names).set("loop", loopState(index, rounds.length));
      await run(statement.body, { names, outer });
    }
    if (rounds.length === 0) await run(statement.otherwise, outer);
  };

  const choose = async (statement: Statement & { kind: "if" }, locals: Locals): Promise<void> => {
    for (const branch of statement.branches) {
      if (await holds(branch.test, locals)) return run(branch.body, locals);
    }
    return run(statement.otherwise, locals);
  };

  const run = async (statements: readonly Statement[], locals: Locals): Promise<void> => {
    for (const statement of statements) {
      evaluator.spend(1);
      if (statement.kind === "text") {
        grow(statement.text.length);
        pieces.push(statement.text);
      } else if (statement.kind === "output") pieces.push(await output(statement.value, locals));
      else if (statement.kind === "if") await choose(statement, locals);
      else if (statement.kind === "for") await loop(statement, locals);
      else await use(statement.value, locals, (found) => assign(statement.names, found, locals));
    }
  };

  await run(body, { names: new Map() });
  return pieces;
}

function assign(names: readonly string[], found: Found, locals: Locals): void {
  const values = names.length === 1 ? [found] : itemsOf(defined(found));
  if (values.length !== names.length) {
    throw badValue(
      `Cannot unpack ${values.length} values into ${names.join(", ")}.`,
      "Give one name for each value. A dict gives pairs through .items().",
    );
  }
  for (const [index, name] of names.entries()) locals.names.set(name, values[index] ?? null);
}

function loopState(index: number, length: number): Value {
  return new Map<Value, Value>([
    ["index", BigInt(index + 1)],
    ["index0", BigInt(index)],
    ["revindex", BigInt(length - index)],
    ["length", BigInt(length)],
    ["first", index === 0],
    ["last", index === length - 1],
  ]);
}
