// What every provider should pass. Each check rejects with a MillraceError, so any test framework will do.
import { setTimeout as delay } from "node:timers/promises";
import { inspect } from "node:util";
import { MillraceError, refusal } from "../errors.ts";
import { createMasker } from "../secrets/masker.ts";
import { secretsOfConnection, secretsOfVariable } from "../secrets/sources.ts";
import { type Duration, parseDuration } from "../time/duration.ts";
import { atMost } from "../time/long-timeout.ts";
import { watchResources } from "./open-resources.ts";
import { connectionsOf } from "./test-queries.ts";
import { type RunningTrial, startTrial, type Trial, type TrialEnd } from "./trial.ts";

interface TimeLimit {
  /** How long the provider gets. Default "10s". */
  within?: Duration;
}

const POLL_MS = 10;

/**
 * Aborts the work once `whenBusy` resolves, and requires it to reject while its hooks are still
 * open. Point it at a service that never answers.
 *
 * @example await checkStopsOnAbort({ operator, options, connections, whenBusy: () => once(server, "request") })
 */
export async function checkStopsOnAbort<O>(
  trial: Trial<O> & TimeLimit & { whenBusy(): Promise<unknown> },
): Promise<void> {
  const { within = "10s" } = trial;
  const withinMs = parseDuration(within, "within");
  const busy = trial.whenBusy();
  const running = startTrial(trial);
  try {
    const early = await Promise.race([running.ended, busy.then(() => undefined)]);
    if (early) {
      throw refusal(
        "check/inconclusive",
        `The work ${early.threw ? "failed" : "ended"} before it could be aborted.`,
        "Give it work that hangs, and resolve `whenBusy` once it does.",
        early.threw ? early.error : undefined,
      );
    }
    running.abort();
    const end = await atMost(withinMs, running.ended);
    if (end?.threw) return;
    throw refusal(
      "check/ignores-abort",
      end
        ? "The work returned as if it had succeeded, though it was aborted."
        : `The work was still running ${within} after it was aborted.`,
      "Pass `ctx.signal` to every call that waits, and reject when it aborts.",
    );
  } finally {
    await atMost(withinMs, running.close());
  }
}

/**
 * Requires that no socket, server, child process or timer of the work outlives its hooks. Run it
 * on work that succeeds, and with `fails` on work that does not. Open files are not seen.
 */
export async function checkClosesWhatItOpens<O>(
  trial: Trial<O> & TimeLimit & { fails?: boolean },
): Promise<void> {
  const { within = "10s", fails = false } = trial;
  const withinMs = parseDuration(within, "within");
  const watch = watchResources();
  try {
    requireEnd(await watch.during(() => finish(startTrial(trial))), fails);
    const deadline = performance.now() + withinMs;
    do await delay(POLL_MS);
    while (watch.stillOpen().length > 0 && performance.now() < deadline);
    const open = watch.stillOpen();
    if (open.length === 0) return;
    throw refusal(
      "check/left-open",
      `Still open ${within} after the hooks were closed: ${open.join(", ")}.`,
      "Release it in the hook's `close`, or in a `finally` where it was opened.",
    );
  } finally {
    watch.stop();
  }
}

const WHOLE = { depth: 12, breakLength: Infinity, maxStringLength: null, maxArrayLength: null };

/**
 * Requires that the log, the result, and the error with its fields and causes hold no secret in
 * any common encoding, even before masking. The secrets are those of the connections and
 * variables, those given to `ctx.mask`, and `secrets`. `fails` says that the work should fail.
 */
export async function checkLeaksNoSecret<O>(
  trial: Trial<O> & { secrets?: readonly string[]; fails?: boolean },
): Promise<void> {
  const running = startTrial(trial);
  const end = await finish(running);
  const secrets = [
    ...[...connectionsOf(trial).values()].flatMap(secretsOfConnection),
    ...Object.entries(trial.variables ?? {}).flatMap((entry) => secretsOfVariable(...entry)),
    ...running.masked,
    ...(trial.secrets ?? []),
  ];
  if (secrets.length === 0) {
    throw refusal(
      "check/inconclusive",
      "There is no secret to look for.",
      "Give a connection with a password, or list the secrets in `secrets`.",
    );
  }
  const { mask } = createMasker(secrets);
  const shown = {
    log: running.logs.join("\n"),
    [end.threw ? "error" : "result"]: inspect(end.threw ? end.error : end.value, WHOLE),
  };
  for (const [place, text] of Object.entries(shown)) {
    if (mask(text) === text) continue;
    throw refusal(
      "check/leaks-secret",
      `The ${place} holds a secret, masked here: ${mask(text)}`,
      "Name the connection instead of quoting it, and keep no cause that holds the request.",
    );
  }
  requireEnd(end, trial.fails ?? false);
}

/**
 * Requires the work to fail with a MillraceError that has a code and a remedy, and that is
 * retryable or not as given: an outage should be, and a wrong password should not.
 */
export async function checkMarksErrors<O>(trial: Trial<O> & { retryable: boolean }): Promise<void> {
  const end = await finish(startTrial(trial));
  requireEnd(end, true);
  const error = end.threw ? end.error : undefined;
  if (!MillraceError.is(error) || !error.code || !error.remedy) {
    throw refusal(
      "check/unmarked-error",
      "The work failed, but not with a MillraceError that has a code and a remedy.",
      "Catch the client's error and throw a MillraceError, since anything else is always retried.",
      error,
    );
  }
  if (error.retryable === trial.retryable) return;
  throw refusal(
    "check/wrongly-marked",
    `The error ${error.code} is ${error.retryable ? "retryable, and should not be" : "not retryable, and should be"}.`,
    "Mark an error retryable when trying again later can mend it, and only then.",
    error,
  );
}

async function finish(running: RunningTrial): Promise<TrialEnd> {
  const end = await running.ended;
  await running.close();
  return end;
}

/** Work that fails at once, say on a mistyped connection id, would pass most checks unseen. */
function requireEnd(end: TrialEnd, fails: boolean): void {
  if (end.threw === fails) return;
  throw refusal(
    "check/inconclusive",
    fails ? "The work succeeded, though it was meant to fail." : "The work failed.",
    fails ? "Point it at a service that refuses it." : "Mend the cause, or set `fails: true`.",
    end.threw ? end.error : undefined,
  );
}
