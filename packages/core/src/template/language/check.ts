import type { Need } from "../../refs/ref.ts";
import { strftime } from "../../time/strftime.ts";
import { badSyntax, locating } from "./errors.ts";
import { filterNamed } from "./filters.ts";
import { checkNesting } from "./limits.ts";
import { noSuchMember } from "./members.ts";
import { topLevelNames, unknownName } from "./names.ts";
import { type Expression, operandsOf, type Placed, type Statement } from "./syntax.ts";
import { Builtin, entryOf } from "./values.ts";

/** Those whose members are known without a run. */
const GROUPS = ["macros", "dag", "task", "ti", "task_instance", "dag_run", "var"];
const FALLBACKS = ["default", "d", "defined", "undefined"];

export interface CheckOptions {
  readonly isSql: boolean;
  readonly extraNames?: readonly string[];
}

/** Throws on what is wrong whatever the run, and gives what the template reads by name. */
export function check(body: readonly Statement[], options: CheckOptions): Need[] {
  const checker = new Checker(options.isSql);
  checker.statements(body, new Set(options.extraNames));
  return checker.needs;
}

class Checker {
  readonly needs: Need[] = [];
  readonly #isSql: boolean;
  readonly #topLevel = topLevelNames(() => {
    throw new Error("A template has no run while it is checked.");
  });
  /** The middle of `a < b < c` is part of the tree twice. */
  readonly #seen = new Set<Expression>();

  constructor(isSql: boolean) {
    this.#isSql = isSql;
  }

  statements(statements: readonly Statement[], locals: Set<string>): void {
    const placed = ({ expression, label }: Placed, names = locals): void =>
      locating(label, () => this.#expression(expression, names, 0, false));
    for (const statement of statements) {
      if (statement.kind === "output" || statement.kind === "set") placed(statement.value);
      if (statement.kind === "set") for (const name of statement.names) locals.add(name);
      if (statement.kind === "if") {
        for (const branch of statement.branches) {
          placed(branch.test);
          this.statements(branch.body, locals);
        }
        this.statements(statement.otherwise, locals);
      }
      if (statement.kind === "for") {
        placed(statement.items);
        const inner = new Set([...locals, ...statement.names]);
        if (statement.filter) placed(statement.filter, inner);
        this.statements(statement.body, inner.add("loop"));
        this.statements(statement.otherwise, locals);
      }
    }
  }

  #expression(node: Expression, locals: Set<string>, depth: number, optional: boolean): void {
    if (this.#seen.has(node)) return;
    this.#seen.add(node);
    checkNesting(depth);
    const isFilter = node.kind === "filter" || node.kind === "test";
    if (isFilter) this.#filter(node, locals);
    else if (node.kind === "name" && !optional) this.#name(node.name, locals);
    else if (node.kind === "member") this.#member(pathOf(node, locals), optional);
    else if (node.kind === "call") this.#call(node, locals, optional);
    for (const [index, operand] of operandsOf(node).entries()) {
      const covered = isFilter && index === 0 && FALLBACKS.includes(node.name);
      this.#expression(operand, locals, depth + 1, covered);
    }
  }

  #name(name: string, locals: Set<string>): void {
    if (locals.has(name) || entryOf(this.#topLevel, name)) return;
    throw unknownName(name, [...locals, ...Object.keys(this.#topLevel)]);
  }

  #filter(node: Expression & { kind: "filter" | "test" }, locals: Set<string>): void {
    filterNamed(node.kind, node.name);
    if (node.name === "id" && !this.#isSql) {
      throw badSyntax("The filter `id` writes a name in SQL.", "Use it only in sql`…`.");
    }
    const asksIfDefined = node.kind === "test" && FALLBACKS.includes(node.name);
    if (
      asksIfDefined &&
      node.target.kind === "name" &&
      !entryOf(this.#topLevel, node.target.name)
    ) {
      locals.add(node.target.name);
    }
    const inner = literalText(node.args.positional[node.name.endsWith("attr") ? 1 : 0]);
    if (inner !== undefined && /^(?:map|select|reject)/.test(node.name)) {
      filterNamed(node.name === "map" ? "filter" : "test", inner);
    }
  }

  #member(path: readonly string[], optional: boolean): void {
    const [root = "", key, name] = path;
    if (path.at(-1) !== "get") this.#stored(path, optional);
    if (key === undefined || name !== undefined || optional || !GROUPS.includes(root)) return;
    const group = this.#topLevel[root]?.();
    const known = group instanceof Builtin ? Object.keys(group.parts.members ?? {}) : [];
    if (!known.includes(key)) throw noSuchMember(root, key, known);
  }

  #stored([root, key, name, more]: readonly string[], optional: boolean): void {
    if (root === "var" && name !== undefined && more === undefined) {
      this.needs.push({ kind: "variable", name, ...(optional && { optional }) });
    }
    if (root === "conn" && key !== undefined && name === undefined && !optional) {
      this.needs.push({ kind: "connection", connId: key });
    }
  }

  #call(
    { target, args }: Expression & { kind: "call" },
    locals: Set<string>,
    optional: boolean,
  ): void {
    if (target.kind !== "member") return;
    const method = literalText(target.key);
    const owner = pathOf(target.target, locals);
    const { positional, named } = args;
    if (method === "strftime" || method === "ds_format") {
      const format = named.get("format") ?? named.get("output_format") ?? positional.at(-1);
      strftime(0, literalText(format) ?? "", "UTC");
    }
    const key = literalText(positional[0]);
    if (method === "get" && key !== undefined) {
      this.#stored([...owner, key], optional || positional.length + named.size > 1);
    }
    const ids = named.get("task_ids") ?? positional[0];
    if (method === "xcom_pull" && ids) {
      for (const taskId of (ids.kind === "list" ? ids.items : [ids]).map(literalText)) {
        if (taskId !== undefined) this.needs.push({ kind: "pull", taskId });
      }
    }
  }
}

function literalText(node: Expression | undefined): string | undefined {
  return node?.kind === "literal" && typeof node.value === "string" ? node.value : undefined;
}

/** `var.value["x"]` as its three names. Empty unless all are literal and the first is Airflow's. */
function pathOf(node: Expression, locals: Set<string>): string[] {
  const path: string[] = [];
  let link = node;
  for (; link.kind === "member"; link = link.target) {
    const key = literalText(link.key);
    if (key === undefined) return [];
    path.push(key);
  }
  return link.kind === "name" && !locals.has(link.name) ? [link.name, ...path.reverse()] : [];
}
