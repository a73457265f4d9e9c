const ANYWHERE =
  /pass(word|wd|phrase)|secret|token|authori[sz]ation|credential|web_?hook|cookie|keyfile_?dict|service_?account|conn(ection)?_?string|(api|access|account|private|signing|encryption|fernet|license|routing|subscription|ssh)_?key/;
/** These are too short to look for inside other words: `passenger`, `author`. */
const AS_LAST_WORD = /(^|_)(pass|pwd|auth|dsn|sig|signature|jwt|bearer)$/;

/** Whether a variable, field or header of this name is likely to hold a secret. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/[^a-z\d]+/gi, "_")
    .toLowerCase();
  return ANYWHERE.test(name.toLowerCase()) || ANYWHERE.test(words) || AS_LAST_WORD.test(words);
}
