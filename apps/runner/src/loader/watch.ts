import type { Loader } from "./loader.ts";

const SHORTEST_PAUSE_MS = 800;
const LONGEST_PAUSE_MS = 1200;
/** An idle process spends this share of its time scanning files, within the bounds above. */
const DUTY = 0.002;

/**
 * Reloads files as they change, until the returned function is called. It looks at the files'
 * stamps, since change events miss network mounts, container volumes and swapped links.
 */
export function watchDagFiles(
  loader: Loader,
  { onLoaded, onError }: { onLoaded: () => Promise<void>; onError: (error: unknown) => void },
): () => void {
  // `onLoaded` is called at most once a scan, since each call reads every file's errors.
  let hasNews = false;
  loader.onLoaded = () => void (hasNews = true);
  const tell = (): Promise<void> | undefined => {
    if (!hasNews) return undefined;
    hasNews = false;
    return onLoaded().catch(onError);
  };
  let timer: NodeJS.Timeout;
  const look = (): void => {
    const began = performance.now();
    void loader.refresh().catch(onError).then(tell);
    const pauseMs = (performance.now() - began) / DUTY;
    timer = setTimeout(look, Math.min(Math.max(pauseMs, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS));
  };
  timer = setTimeout(look, SHORTEST_PAUSE_MS);
  return () => clearTimeout(timer);
}
