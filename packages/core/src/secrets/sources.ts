import { unescape } from "node:querystring";
import type { Connection } from "../connections/connection.ts";
import { isRecord, parseJson } from "../json.ts";
import { createMasker, MASK } from "./masker.ts";
import { isSecretName, isTooCommonToMask } from "./names.ts";

const PUBLIC_HEADER = /^(accept(-\w+)?|content-type|user-agent|cache-control)$/i;
const WEBHOOK_TYPE = /slack|webhook|discord|teams/i;
const WEBHOOK_ADDRESS = /(^|\/\/)hooks\.|webhook/i;

/** The password, the secret-looking extras and headers, and a webhook's address. */
export function secretsOfConnection(connection: Connection): string[] {
  const { password, extra } = connection;
  return distinct([
    password ?? "",
    ...secretsIn("password", password),
    ...secretsOfAddress(connection),
    ...secretsIn("", extra),
  ]);
}

/**
 * The value if the key looks secret, and any secrets inside a JSON or URL value. `isSecret` is the
 * variable's own mark, which overrules both.
 */
export function secretsOfVariable(key: string, value: string, isSecret?: boolean | null): string[] {
  if (isSecret === false) return [];
  return distinct(isSecret ? [value, ...secretsIn("secret", value)] : secretsIn(key, value));
}

/** The connection as it may be shown, with `***` for each secret. */
export function redactConnection(connection: Connection): Connection {
  const { password, host, schema, extra } = connection;
  const inAddress = secretsOfAddress(connection);
  const { mask } = createMasker(inAddress);
  return {
    ...connection,
    password: password && MASK,
    host: host && mask(host),
    schema: schema && (inAddress.includes(`/${schema}`) ? MASK : mask(schema)),
    extra: redacted("", extra) as Connection["extra"],
  };
}

function distinct(secrets: string[]): string[] {
  return [...new Set(secrets)].filter((secret) => secret.trim() !== "");
}

function isSecretField(parent: string, name: string, value: unknown): boolean {
  if (/headers$/i.test(parent)) return !PUBLIC_HEADER.test(name);
  const isPlain = typeof value === "string" || typeof value === "number";
  return isSecretName(name, isPlain ? String(value) : undefined);
}

function redacted(name: string, value: unknown): unknown {
  if (typeof value === "string") return createMasker(secretsIn(name, value)).mask(value);
  if (Array.isArray(value)) return value.map((item) => redacted(name, item));
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => {
      const isHidden =
        isSecretField(name, key, child) && child !== null && typeof child !== "boolean";
      return [key, isHidden ? MASK : redacted(key, child)];
    }),
  );
}

/** A loop and not recursion, because a variable's JSON may be of any depth. */
function secretsIn(rootName: string, root: unknown): string[] {
  const found: string[][] = [];
  const queue = [{ name: rootName, value: root, isSecret: isSecretField("", rootName, root) }];
  for (const { name, value, isSecret } of queue) {
    if (typeof value === "string") {
      found.push(
        secretsInUrls(value),
        isSecret && !isTooCommonToMask(name, value) ? wholeSecret(value) : [],
      );
      if (/^\s*["[{]/.test(value)) queue.push({ name, value: parseJson(value), isSecret });
    } else if (typeof value === "number") {
      if (isSecret && !isTooCommonToMask(name, String(value))) found.push([String(value)]);
    } else if (Array.isArray(value)) {
      for (const item of value) queue.push({ name, value: item, isSecret });
    } else if (isRecord(value)) {
      for (const [key, child] of Object.entries(value)) {
        queue.push({
          name: key,
          value: child,
          isSecret: isSecret || isSecretField(name, key, child),
        });
      }
    }
  }
  return found.flat();
}

/** The value, and the part of it that is printed without its scheme word or its host. */
function wholeSecret(value: string): string[] {
  const token = /^(?:bearer|basic|token) +(\S+)$/i.exec(value)?.[1] ?? "";
  return [value, token, ...(/^https?:\/\//.test(value) ? secretsOfWebhook(value) : [])];
}

/** Passwords and secret-looking query values, as written and decoded. */
export function secretsInUrls(text: string): string[] {
  if (!text.includes("://")) return [];
  const passwords = [...text.matchAll(/:\/\/[^\s:/]*:([^\s/"]+)@/g)].map((match) => match[1] ?? "");
  const parameters = [...text.matchAll(/[?&;]([\w.-]+)=([^\s&;#"]+)/g)]
    .filter(
      ([, name = "", value = ""]) => isSecretName(name, value) && !isTooCommonToMask(name, value),
    )
    .map((match) => match[2] ?? "");
  const webhook = /^https:\/\/hooks\.slack\.com\/\S+$/.test(text) ? secretsOfWebhook(text) : [];
  return [...passwords, ...parameters, ...webhook].flatMap((each) => [each, unescape(each)]);
}

function secretsOfAddress({ connType, host, port, schema }: Connection): string[] {
  const inHost = secretsInUrls(host ?? "");
  // Airflow's HTTP connections keep the protocol in `schema`; from a URI, the path lands there.
  const path = schema === null || /^https?$/.test(schema) ? "" : `/${schema}`;
  const url = `${host ?? ""}${port === null ? "" : `:${port}`}${path}`;
  const isWebhook =
    WEBHOOK_TYPE.test(connType) || (/^https?$/.test(connType) && WEBHOOK_ADDRESS.test(url));
  return isWebhook ? [...inHost, ...[url, host ?? ""].flatMap(secretsOfWebhook)] : inHost;
}

/** Whoever has a webhook's path can post to it. */
function secretsOfWebhook(url: string): string[] {
  const [, ...segments] = url.replace(/^\w+:\/\//, "").split("/");
  const path = segments.join("/");
  if (path === "") return [];
  const bareParts = [path, segments.at(-1) ?? ""].filter((part) => part.length >= 8);
  return [url, `/${path}`, ...bareParts];
}
