import { badValue } from "./errors.ts";
import { filterNamed } from "./filters.ts";
import { checkSize, pastLimit, templateLimits } from "./limits.ts";
import { memberOf, noSuchMember, slice } from "./members.ts";
import { type GetScope, topLevelNames, unknownName } from "./names.ts";
import { negate, operate } from "./operators.ts";
import type { Arguments, Expression } from "./syntax.ts";
import {
  Builtin,
  defined,
  entryOf,
  type Found,
  fromData,
  isTruthy,
  kindOf,
  sizeOf,
  Undefined,
  type Value,
} from "./values.ts";

/** The values of a tag's `${…}` and the extra names of a .sql file, with handles resolved. */
export interface Inputs {
  readonly given: readonly unknown[];
  readonly named?: Readonly<Record<string, unknown>>;
}

export interface Locals {
  readonly names: Map<string, Found>;
  readonly outer?: Locals;
}

const CHARACTERS_PER_STEP = 128;
/** A lookup may go to the database. */
const STEPS_PER_LOOKUP = 20;
/** Filters that do not walk a list, so that its size costs nothing. */
const CONSTANT_TIME_FILTERS = ["length", "count", "first", "last"];

/** Works out the expressions of one rendering, within one budget of steps. */
export class Evaluator {
  readonly #inputs: Inputs;
  readonly #scope: GetScope;
  readonly #converted = new Map<unknown, Value>();
  #topLevel: ReturnType<typeof topLevelNames> | undefined;
  #steps = 0;

  constructor(inputs: Inputs, scope: GetScope) {
    this.#inputs = inputs;
    this.#scope = scope;
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > templateLimits.steps) throw pastLimit(templateLimits.steps, "steps");
  }

  async value(expression: Expression, locals: Locals): Promise<Value> {
    return defined(await this.find(expression, locals));
  }

  async find(node: Expression, locals: Locals): Promise<Found> {
    this.spend(1);
    const value = (operand: Expression): Promise<Value> => this.value(operand, locals);
    switch (node.kind) {
      case "literal":
        return node.value;
      case "given":
        return this.#convert(this.#inputs.given[node.index]);
      case "name":
        return this.#lookUp(node.name, locals);
      case "list":
        return this.#charged(await this.#values(node.items, locals));
      case "dict": {
        const dict = new Map<Value, Value>();
        for (const [key, member] of node.entries) dict.set(await value(key), await value(member));
        return this.#charged(dict);
      }
      case "member":
        return this.#member(await value(node.target), await value(node.key), false);
      case "slice":
        return slice(
          this.#charged(await value(node.target)),
          await this.#values(node.bounds, locals),
        );
      case "call":
        return this.#call(node.target, node.args, locals);
      case "filter":
      case "test": {
        const subject = await this.find(node.target, locals);
        if (!(Array.isArray(subject) && CONSTANT_TIME_FILTERS.includes(node.name)))
          this.#charged(subject);
        const args = await this.#arguments(node.args, locals);
        return this.#charged(filterNamed(node.kind, node.name)(subject, args));
      }
      case "not":
        return !isTruthy(await value(node.target));
      case "negate":
        return negate(await value(node.target));
      case "conditional":
        return this.find(isTruthy(await value(node.test)) ? node.yes : node.no, locals);
      case "binary": {
        const left = await value(node.left);
        if (node.operator === "and") return isTruthy(left) ? this.find(node.right, locals) : left;
        if (node.operator === "or") return isTruthy(left) ? left : this.find(node.right, locals);
        const right = this.#charged(await value(node.right));
        return this.#charged(operate(node.operator, this.#charged(left), right));
      }
    }
  }

  #lookUp(name: string, locals: Locals): Found | Promise<Found> {
    for (let level: Locals | undefined = locals; level; level = level.outer) {
      const local = level.names.get(name);
      if (local !== undefined) return local;
    }
    const { named = {} } = this.#inputs;
    if (Object.hasOwn(named, name)) return this.#convert(named[name]);
    const names = (this.#topLevel ??= topLevelNames(this.#scope));
    const read = entryOf(names, name);
    return read ? read() : new Undefined(() => unknownName(name, Object.keys(names)));
  }

  #convert(data: unknown): Value {
    const value = this.#converted.get(data) ?? fromData(data, () => this.#scope().ctx.timezone);
    this.#converted.set(data, value);
    return value;
  }

  async #member(target: Value, key: Value, called: boolean): Promise<Found> {
    if (typeof target === "string") this.#charged(target);
    if (!(target instanceof Builtin) || typeof key !== "string")
      return memberOf(target, key, called);
    const { members = {}, lookUp } = target.parts;
    const read = entryOf(members, key);
    if (read) return read();
    if (!lookUp) return new Undefined(() => noSuchMember(target.name, key, Object.keys(members)));
    this.spend(STEPS_PER_LOOKUP);
    return this.#charged(await lookUp(key));
  }

  async #call(callee: Expression, args: Arguments<Expression>, locals: Locals): Promise<Found> {
    const target = defined(
      callee.kind === "member"
        ? await this.#member(
            await this.value(callee.target, locals),
            await this.value(callee.key, locals),
            true,
          )
        : await this.find(callee, locals),
    );
    if (!(target instanceof Builtin && target.parts.call)) {
      throw badValue(`Cannot call ${kindOf(target)}.`, "Drop the parentheses.");
    }
    return this.#charged(await target.parts.call(await this.#arguments(args, locals)));
  }

  async #values(expressions: readonly Expression[], locals: Locals): Promise<Value[]> {
    const values: Value[] = [];
    for (const expression of expressions) values.push(await this.value(expression, locals));
    return values;
  }

  async #arguments(args: Arguments<Expression>, locals: Locals): Promise<Arguments<Value>> {
    const positional = this.#charged(await this.#values(args.positional, locals));
    const named = new Map<string, Value>();
    for (const [name, arg] of args.named)
      named.set(name, this.#charged(await this.value(arg, locals)));
    return { positional, named };
  }

  /** Work on a big value costs more steps, so the budget bounds time and not just a count. */
  #charged<F extends Found>(found: F): F {
    const size = found instanceof Undefined ? 0 : sizeOf(found as Value);
    checkSize(size);
    this.spend(size / CHARACTERS_PER_STEP);
    return found;
  }
}
