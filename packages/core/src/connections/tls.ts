import { readFile } from "node:fs/promises";
import { refusal } from "../errors.ts";

/**
 * The options of `node:tls` for a connection's `verify`: whether to check certificates, or the path
 * of the CA bundle to check them with.
 *
 * @example new Agent(await trustOf("/etc/ssl/company.pem"))
 */
export async function trustOf(
  verify: boolean | string,
): Promise<{ rejectUnauthorized?: false; ca?: Buffer }> {
  if (typeof verify === "boolean") return verify ? {} : { rejectUnauthorized: false };
  try {
    return { ca: await readFile(verify) };
  } catch (error) {
    throw refusal(
      "connection/ca-unreadable",
      `The CA bundle "${verify}" cannot be read.`,
      "Set the connection's verify to true, false or the path of a PEM file.",
      error,
    );
  }
}

/** Whether the `code` of a Node error tells of a failed handshake, which no retry will mend. */
export function isTlsFailure(code: string): boolean {
  return /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|^ERR_SSL|^EPROTO$/.test(code);
}
