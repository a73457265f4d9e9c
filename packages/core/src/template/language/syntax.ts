export type Literal = string | bigint | number | boolean | null;

export interface Arguments<T> {
  readonly positional: readonly T[];
  readonly named: ReadonlyMap<string, T>;
}

export type Expression =
  | { kind: "literal"; value: Literal }
  | { kind: "name"; name: string }
  /** A `${value}` of the tag. */
  | { kind: "given"; index: number }
  | { kind: "list"; items: Expression[] }
  | { kind: "dict"; entries: [Expression, Expression][] }
  | { kind: "member"; target: Expression; key: Expression }
  | { kind: "slice"; target: Expression; bounds: Expression[] }
  | { kind: "call"; target: Expression; args: Arguments<Expression> }
  | { kind: "filter" | "test"; name: string; target: Expression; args: Arguments<Expression> }
  | { kind: "not" | "negate"; target: Expression }
  | { kind: "binary"; operator: string; left: Expression; right: Expression }
  | { kind: "conditional"; test: Expression; yes: Expression; no: Expression };

/** An expression with the tag that it stands in, for errors. */
export interface Placed {
  readonly expression: Expression;
  readonly label: string;
}

export type Statement =
  | { kind: "text"; text: string }
  | { kind: "output"; value: Placed }
  | { kind: "set"; names: string[]; value: Placed }
  | { kind: "if"; branches: { test: Placed; body: Statement[] }[]; otherwise: Statement[] }
  | {
      kind: "for";
      names: string[];
      items: Placed;
      filter: Placed | undefined;
      body: Statement[];
      otherwise: Statement[];
    };

export function operandsOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case "literal":
    case "name":
    case "given":
      return [];
    case "list":
      return expression.items;
    case "dict":
      return expression.entries.flat();
    case "member":
      return [expression.target, expression.key];
    case "slice":
      return [expression.target, ...expression.bounds];
    case "call":
    case "filter":
    case "test":
      return [expression.target, ...expression.args.positional, ...expression.args.named.values()];
    case "not":
    case "negate":
      return [expression.target];
    case "binary":
      return [expression.left, expression.right];
    case "conditional":
      return [expression.test, expression.yes, expression.no];
  }
}
