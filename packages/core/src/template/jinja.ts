import { createRef, type Input, type Ref } from "../refs/ref.ts";
import type { Scalar } from "../tables/columns.ts";
import { badSyntax } from "./language/errors.ts";
import { print } from "./language/print.ts";
import { join } from "./language/text-members.ts";
import { checkGiven, checkIsTag, compile, needsOfValues, renderText } from "./tag.ts";

/**
 * Plain text, such as an object key. It is accepted neither as a command nor as SQL.
 *
 * @example jinja`sales/{{ ds }}/${city}.csv`
 */
export function jinja(text: TemplateStringsArray, ...values: Input<Scalar>[]): Ref<string> {
  checkIsTag("jinja", text);
  // JavaScript leaves out the text of a tag that has an escape it cannot read.
  if (text.some((part: string | undefined) => part === undefined)) {
    throw badSyntax("The template has an invalid escape.", "Write a backslash as \\\\.");
  }
  const parts = text.map((part, index) => (index < values.length ? part : part.replace(/\n$/, "")));
  const { body, needs } = compile(parts, { isSql: false });
  checkGiven(body, values);
  return createRef({
    needs: [...needsOfValues(values), ...needs],
    async resolve(scope) {
      const pieces = await renderText(body, values, scope, print);
      return join(
        pieces.map((piece) => (typeof piece === "string" ? piece : piece.text)),
        "",
      );
    },
  });
}
