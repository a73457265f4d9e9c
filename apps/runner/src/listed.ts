const MAX_NAMED = 5;

export function listed(names: readonly string[]): string {
  const hidden = names.length - MAX_NAMED;
  return names.slice(0, MAX_NAMED).join(", ") + (hidden > 0 ? ` and ${hidden} more` : "");
}
