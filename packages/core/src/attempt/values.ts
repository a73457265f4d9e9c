import { DevalueError, parse, stringify } from "devalue";
import { refusal, tooLarge } from "../errors.ts";
import { formatBytes, limits } from "../limits.ts";
import { refSourceOf } from "../refs/ref.ts";

/**
 * Text that keeps Date, BigInt, Map, Set, bytes and undefined. NUL and lone surrogates are escaped,
 * so any UTF-8 text column can hold it. `subject` starts the error.
 */
export function encodeValue(value: unknown, subject: string): string {
  const encoded = stringifyOrRefuse(value, subject);
  const bytes = Buffer.byteLength(encoded);
  if (bytes <= limits.resultBytes) return encoded;
  throw tooLarge(
    "value/too-large",
    `${subject} takes ${formatBytes(bytes)}, over the result size limit of ${formatBytes(limits.resultBytes)}.`,
    "Write the data to `ctx.file(name)` and return that path, or the table file that a frame's writer gives.",
  );
}

export function decodeValue(encoded: string): unknown {
  return parse(encoded, {
    Buffer: (base64: string) => Buffer.from(base64, "base64"),
    View: (copy: unknown) => copy,
  });
}

/** A view on part of some memory, such as Node's shared pool, of which only that part may leave. */
function copyOfView(view: unknown): unknown {
  if (!ArrayBuffer.isView(view) || view.byteLength === view.buffer.byteLength) return undefined;
  const View = view.constructor as new (buffer: ArrayBufferLike) => unknown;
  return new View(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
}

function stringifyOrRefuse(value: unknown, subject: string): string {
  try {
    return stringify(value, {
      Buffer: (part: unknown) => Buffer.isBuffer(part) && (part.toString("base64") || "="),
      View: copyOfView,
    });
  } catch (cause) {
    const what =
      cause instanceof DevalueError
        ? `${cause.path ? `the field ${cause.path.replace(/^\./, "")}` : "it"} is ${kindOf(cause.value)}`
        : String(cause);
    throw refusal(
      "value/not-storable",
      `${subject} cannot be stored: ${what}.`,
      "Use plain objects, lists, text, numbers, Date, BigInt, Map, Set or bytes. Write a frame to a file and return that.",
    );
  }
}

function kindOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return `a ${typeof value}`;
  if (refSourceOf(value)) return "a handle, whose value a task gets only through its inputs";
  if (value instanceof Promise) return "a promise that was not awaited";
  const name = Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
  return name === "Object" ? "an object with a symbol or __proto__ key" : `an instance of ${name}`;
}
