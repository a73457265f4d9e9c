import { didYouMean } from "../../suggest.ts";
import { badValue } from "./errors.ts";
import type { Arguments } from "./syntax.ts";
import type { Value } from "./values.ts";

/**
 * Gives a function Python's way of calling: by position or by name. `parameters` reads like
 * "old new count?", where a question mark allows leaving one out.
 */
export function takes<R>(
  parameters: string,
  run: (...values: (Value | undefined)[]) => R,
): (args: Arguments<Value>) => R {
  const declared = parameters.split(" ").filter(Boolean);
  const names = declared.map((parameter) => parameter.replace("?", ""));
  const refuse = (message: string): Error =>
    badValue(message, `Its arguments are: ${names.join(", ") || "none"}.`);
  return ({ positional, named }) => {
    if (positional.length > names.length) throw refuse("The call has too many arguments.");
    for (const name of named.keys()) {
      const index = names.indexOf(name);
      if (index === -1) throw refuse(`There is no argument "${name}".${didYouMean(name, names)}`);
      if (index < positional.length) throw refuse(`The argument "${name}" is given twice.`);
    }
    const values = names.map((name, i) =>
      i < positional.length ? positional[i] : named.get(name),
    );
    const missing = declared.find((name, i) => values[i] === undefined && !name.endsWith("?"));
    if (missing) throw refuse(`The argument "${missing}" is missing.`);
    return run(...values);
  };
}
