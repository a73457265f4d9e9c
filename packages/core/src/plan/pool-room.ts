/** Says why a pool of `size` slots, of which `held` are taken, has no room for a task that takes `wanted`. */
export function lackOfRoom(
  size: number,
  held: number,
  wanted: number,
): "pool-too-small" | "pool-full" | "pool-short" | null {
  // A pool of no slots is switched off, which holds back all of its tasks alike.
  if (size > 0 && wanted > size) return "pool-too-small";
  if (held >= size) return "pool-full";
  return held + wanted > size ? "pool-short" : null;
}
