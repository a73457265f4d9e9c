const MAX_MEMORY_BYTES = 400 * 1024 * 1024;
const MEMORY_EVERY_MS = 50;
const LASTING = /^(Timeout|ProcessWrap|TCP|UDP|Pipe|FSEventWrap|StatWatcher|MessagePort|Worker)/;

/**
 * Notes the state of the process, and gives a test for whether a task left something behind that
 * could reach into the next one: a timer, a socket, a subprocess, a changed folder or environment.
 */
export function watchForLeaks(): () => Promise<boolean> {
  const countResources = (): number =>
    process.getActiveResourcesInfo().filter((name) => LASTING.test(name)).length;
  const resources = countResources();
  const folder = process.cwd();
  const environment = JSON.stringify(process.env);
  let measuredAt = 0;

  const isLarge = (): boolean => {
    if (performance.now() - measuredAt < MEMORY_EVERY_MS) return false;
    measuredAt = performance.now();
    return process.memoryUsage.rss() > MAX_MEMORY_BYTES;
  };

  return async () => {
    // What was closed a moment ago is listed until the loop has turned.
    if (countResources() > resources) await new Promise(setImmediate);
    return (
      countResources() > resources ||
      process.cwd() !== folder ||
      JSON.stringify(process.env) !== environment ||
      isLarge()
    );
  };
}
