import { refusal } from "@millrace/core";
import { ID_RULE, isId, limits } from "@millrace/core/engine";

/** Connection ids and pool names go into URLs, commands and the names of environment variables. */
export function checkName(what: string, name: string): void {
  if (isId(name)) return;
  throw refusal("name/invalid", `${what} cannot be ${quoted(name)}.`, `Use ${ID_RULE}.`);
}

export function checkVariableKey(key: string): void {
  if (/^[^\p{Cc}\p{Cs}]+$/u.test(key) && key.trim() === key && key.length <= limits.idLength)
    return;
  throw refusal(
    "name/invalid",
    `A variable's key cannot be ${quoted(key)}.`,
    `Use at most ${limits.idLength} characters, on one line and with no space at either end.`,
  );
}

// A name that holds "://" was probably meant as the value, and may hold a password.
function quoted(name: string): string {
  return name.includes("://") ? "a URI" : JSON.stringify(name.slice(0, 60));
}
