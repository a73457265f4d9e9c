/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** `setTimeout` for delays of any length; an infinite one sets no timer. Returns a function that cancels it. */
export function setLongTimeout(fire: () => void, ms: number): () => void {
  let timer: NodeJS.Timeout | undefined;
  const wait = (left: number): void => {
    const next = left > LONGEST_TIMER_MS ? () => wait(left - LONGEST_TIMER_MS) : fire;
    timer = setTimeout(next, Math.min(left, LONGEST_TIMER_MS));
  };
  if (ms !== Infinity) wait(ms);
  return () => clearTimeout(timer);
}

/** The work's value, or undefined if it takes longer. The work itself goes on. */
export function atMost<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const cancel = setLongTimeout(() => resolve(undefined), ms);
    work.finally(cancel).then(resolve, reject);
  });
}
