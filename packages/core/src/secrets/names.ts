const ANYWHERE =
  /pass(word|wd|phrase)|secret(?!ar)|token(?!i[sz])|authori[sz]ation|credential|web_?hook|cookie|keyfile_?dict|service_?account|conn(ection)?_?string|(api|access|account|private|signing|encryption|fernet|license|routing|subscription|ssh)_?key/;
/** These are too short to look for inside other words: `passenger`, `author`. */
const AS_LAST_WORD = /(^|_)(pass|pwd|auth|dsn|sig|signature|jwt|bearer)$/;

const SWITCH = /^(true|false|yes|no|on|off|enabled|disabled|0|1|null|none|basic|bearer)$/i;
const NUMBER = /^[-+]?\d+(\.\d+)?$/;
/** A number of up to this many digits turns up in ordinary data. */
export const SHORT_NUMBER_DIGITS = 5;
/** Under these names even a short number is a secret. */
const PASSWORD = /(pass(word|wd|phrase|code)|(^|_)(pass|pwd|pin))$/;
const QUANTITY =
  /(^|_)(max|min)_|^(num|total)_|(^|_)tokens(_|$)|_(count|limit|budget|quota|size|length|ttl|lifetime|timeout|age|expiry|interval|ms|seconds|minutes|hours|days|port)$/;

/** A name that ends like this tells about a secret, if its value has the matching form. */
const DESCRIPTIONS: readonly (readonly [name: RegExp, value: RegExp])[] = [
  [/(token|authori[sz]ation|credentials?|reset)_(url|uri|endpoint)$/, /^(https?:\/\/|\/)[^?#@]*$/],
  [/_(file|path|dir)$/, /^[~.]*\/[\w./-]*$|^[\w./-]+\.[a-z]{2,4}$/],
  [
    /_(type|method|mode|scheme|name|prefix|scopes?|audience|issuer|domain|email|region|version|algorithm|format|provider|backend|ttl|lifetime|timeout)$/,
    /^[\w ,./:@-]*$/,
  ],
  [/^(use|require|enable|disable|skip)_/, /^[a-z]{1,8}$/i],
];
/** Keys are long runs of letters with digits or capitals among them. */
const LOOKS_RANDOM = /(?=[a-z]*[A-Z\d])[A-Za-z\d]{16}/;

function wordsOf(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .toLowerCase();
}

/**
 * Whether a variable, field or header of this name is likely to hold a secret. Its value may show
 * that it is only a setting, as with `max_tokens`, `token_url` and `use_auth`.
 */
export function isSecretName(name: string, value?: string): boolean {
  const words = wordsOf(name);
  const soundsSecret =
    ANYWHERE.test(name.toLowerCase()) || ANYWHERE.test(words) || AS_LAST_WORD.test(words);
  return soundsSecret && (value === undefined || !isSetting(words, value.trim()));
}

function isSetting(words: string, value: string): boolean {
  if (SWITCH.test(value)) return true;
  if (NUMBER.test(value)) return QUANTITY.test(words);
  if (/web_?hook/.test(words) && value.includes("/")) return false;
  return (
    DESCRIPTIONS.some(([name, form]) => name.test(words) && form.test(value)) &&
    !LOOKS_RANDOM.test(value)
  );
}

/** Whether masking this value would hide unrelated data, and protect next to nothing. */
export function isTooCommonToMask(name: string, text: string): boolean {
  const value = text.trim();
  if (SWITCH.test(value)) return true;
  if (!NUMBER.test(value)) return false;
  const words = wordsOf(name);
  const isShort = value.replace(/\D/g, "").length <= SHORT_NUMBER_DIGITS;
  return QUANTITY.test(words) || (isShort && !PASSWORD.test(words));
}
