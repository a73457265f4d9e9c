import { MillraceError, refusal } from "../../errors.ts";

export function badSyntax(
  message: string,
  remedy = "Correct the template, or put braces that are plain text between {% raw %} and {% endraw %}.",
): MillraceError {
  return refusal("template/syntax", message, remedy);
}

export function badValue(
  message: string,
  remedy = "Correct the expression, or convert the value with a filter such as `| int` or `| string`.",
): MillraceError {
  return refusal("template/bad-value", message, remedy);
}

export function notDefined(
  message: string,
  remedy = "Correct the name, or give it a fallback with `| default(value)`.",
): MillraceError {
  return refusal("template/undefined", message, remedy);
}

/** The same error, saying where in a template it arose. */
export function located(error: unknown, label: string): unknown {
  if (!MillraceError.is(error)) return error;
  const { code, message, remedy, retryable, cause } = error;
  return new MillraceError({ code, message: `In ${label}: ${message}`, remedy, retryable, cause });
}

export function locating<T>(label: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw located(error, label);
  }
}
