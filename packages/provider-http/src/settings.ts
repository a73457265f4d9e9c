import { type Duration, parseDuration } from "@millrace/core";
import { z } from "zod";

/** Exports and forms hold "" or null in the fields that nobody filled in. */
export function withoutBlanks(settings: unknown): unknown {
  if (typeof settings !== "object" || settings === null) return settings;
  return Object.fromEntries(
    Object.entries(settings).filter(([, value]) => value !== "" && value !== null),
  );
}

// Extras are text when they come from a URI, and Python writes its booleans with a capital.
export const flag = z.preprocess(
  (value) => (typeof value === "string" ? (z.stringbool().safeParse(value).data ?? value) : value),
  z.boolean(),
);

const count = z.coerce.number().int().min(0);

/** A duration, or a bare number of seconds as Airflow has it. */
const duration = z.preprocess(
  (value) => (/^[\d.]+$/.test(String(value)) ? `${String(value)}s` : value),
  z.string().regex(/^\d+(\.\d+)?(ms|s|m|h|d)$/, 'expected a duration such as "30s" or "5m"'),
);

export const addressFields = {
  connType: z.string().optional(),
  port: count.max(65_535).optional().meta({ title: "Port" }),
  schema: z.string().optional().meta({ title: "Scheme", description: "http or https." }),
};

export const transportFields = {
  timeout: duration.optional().meta({
    title: "Timeout",
    description: "The longest silence from the server. Default 60s.",
  }),
  deadline: duration.optional().meta({
    title: "Deadline",
    description: "The longest that one try may take in all. Default 10m, and 6h for a download.",
  }),
  retries: count.optional().meta({
    title: "Retries",
    description: "Further tries of a request that is safe to repeat. Default 3.",
  }),
  retry_delay: duration.optional().meta({
    title: "Retry delay",
    description: "The first wait, which doubles each time. Default 1s.",
  }),
  max_retry_wait: duration.optional().meta({
    title: "Longest retry wait",
    description: "A server that asks for a longer wait fails the request. Default 5m.",
  }),
  max_redirects: count.optional().meta({ title: "Most redirects", description: "Default 10." }),
  max_response_bytes: count.optional().meta({
    title: "Largest response in bytes",
    description: "For replies that are read into memory. Default 64 MiB.",
  }),
  verify: z.coerce.string().optional().meta({
    title: "Verify certificates",
    description: "true (the default), false, or the path of a CA bundle.",
  }),
  trust_env: flag.optional().meta({
    title: "Use proxy variables",
    description: "Obey HTTP_PROXY, HTTPS_PROXY and NO_PROXY. Default true.",
  }),
};

export interface TransportSettings {
  readonly timeoutMs: number;
  readonly deadlineMs: number | undefined;
  readonly retries: number;
  readonly retryDelayMs: number;
  readonly maxRetryWaitMs: number;
  readonly maxRedirects: number;
  readonly maxResponseBytes: number;
  /** Whether to check certificates, or the path of the CA bundle to check them with. */
  readonly verify: boolean | string;
  readonly useProxyVariables: boolean;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Node fires a longer timer at once, so longer waits are cut to the longest that it holds. */
export function timerMs(text: string, setting: string): number {
  return Math.min(parseDuration(text as Duration, setting), LONGEST_TIMER_MS);
}

export function transportSettings(
  given: z.output<z.ZodObject<typeof transportFields>>,
): TransportSettings {
  return {
    timeoutMs: timerMs(given.timeout ?? "60s", "timeout"),
    deadlineMs: given.deadline === undefined ? undefined : timerMs(given.deadline, "deadline"),
    retries: given.retries ?? 3,
    retryDelayMs: timerMs(given.retry_delay ?? "1s", "retry_delay"),
    maxRetryWaitMs: timerMs(given.max_retry_wait ?? "5m", "max_retry_wait"),
    maxRedirects: given.max_redirects ?? 10,
    maxResponseBytes: given.max_response_bytes ?? 64 * 1024 * 1024,
    verify: flag.safeParse(given.verify).data ?? given.verify ?? true,
    useProxyVariables: given.trust_env ?? true,
  };
}
