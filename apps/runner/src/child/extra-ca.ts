// Node 20 parses all of its root certificates as it starts when NODE_EXTRA_CA_CERTS is set, which takes
// longer than the rest of a child's start. So a child starts without the variable and preloads this
// module, which adds the same certificates to each TLS context. Worker threads inherit the preload.
import type { SecureContextOptions } from "node:tls";

const tls = process.getBuiltinModule("node:tls");
const file = process.env.MILLRACE_EXTRA_CA_CERTS ?? "";
// The programs that a task starts need it too.
if (file) process.env.NODE_EXTRA_CA_CERTS ??= file;

/** The file is often a whole system's bundle, and each certificate that Node lacks costs every connection time. */
function readExtraCertificates(): string {
  const compact = (pem: string): string => pem.replace(/\s/g, "");
  const builtIn = new Set(tls.rootCertificates.map(compact));
  try {
    const text = process.getBuiltinModule("node:fs").readFileSync(file, "utf8");
    const all = text.match(/-----BEGIN [^]+?-----END [A-Z\d ]+-----/g) ?? [];
    return all.filter((pem) => !builtIn.has(compact(pem))).join("\n");
  } catch (error) {
    process.emitWarning(`Ignoring extra certs from ${file}: ${(error as Error).message}`);
    return "";
  }
}

let extra = file ? undefined : "";
const { createSecureContext } = tls;
Object.assign(tls, {
  createSecureContext(options?: SecureContextOptions) {
    const created = createSecureContext(options);
    // As in Node, `ca` replaces all the usual certificates.
    if (!options?.ca && (extra ??= readExtraCertificates()))
      (created.context as { addCACert(pem: string): void }).addCACert(extra);
    return created;
  },
});
