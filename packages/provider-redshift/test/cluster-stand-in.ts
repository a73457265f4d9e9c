// Answers COPY, UNLOAD and the system tables as Redshift's manual describes them, on top of Postgres
// and a store in memory. It shows that our statements fit together, not that Redshift accepts them.
import { text as readText } from "node:stream/consumers";
import { serverError } from "./guard.ts";

const LITERAL = String.raw`'((?:[^'\\]|\\.|'')*)'`;
const unquote = (text) => text.replace(/''|\\(.)/gs, (_, escaped) => escaped ?? "'");
const literalAfter = (word, text) => unquote(new RegExp(word + LITERAL, "s").exec(text)[1]);
const answer = (rows) => ({ command: "SELECT", rowCount: rows.length, fields: [], rows });
const uriOf = ({ bucket, key }) => `s3://${bucket}/${key}`;

function parseCsv(text) {
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^,\n]*))([,\n])/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (end === "\n") rows.push([]);
  }
  return rows.slice(0, -1);
}

/** `logs` says which system tables exist: "sys" as on Serverless, "stl", or "none". */
export function clusterStandIn({ logs = "sys" } = {}) {
  const objects = new Map();
  const manifests = [];
  let [filesRead, loadErrors, unloadCount] = [[], [], 0];

  async function copy(text, send) {
    const uri = literalAfter("from ", text);
    const isManifest = / manifest /.test(text);
    if (isManifest) manifests.push(JSON.parse(objects.get(uri)));
    filesRead = isManifest
      ? manifests.at(-1).entries.map(({ url }) => url)
      : [...objects.keys()].filter((key) => key.startsWith(uri));
    if (text.includes("format as parquet")) return answer([]);
    const skipped = Number(/ignoreheader (\d)/.exec(text)[1]);
    const nullAs = literalAfter("null as ", text);
    for (const file of filesRead) {
      for (const [index, row] of [...parseCsv(objects.get(file)).entries()].slice(skipped)) {
        const holes = row.map((_, position) => `$${position + 1}`);
        const values = row.map((field) => (field === nullAs ? null : field));
        await send({
          text: `insert into ${text.split(" ")[1]} values (${holes.join()})`,
          values,
        }).catch((error) => {
          loadErrors = [[file, String(index + 1), "id", error.message]];
          throw serverError(
            "XX000",
            "Load into table failed. Check 'stl_load_errors' system table",
          );
        });
      }
    }
    return answer([]);
  }

  async function unload(text, send) {
    const query = literalAfter("^unload \\(", text);
    if (/\blimit \S+\s*$/.test(query)) throw serverError("0A000", "Limit clause is not supported");
    // With this, Postgres reads a backslash in a literal as Redshift does.
    await send({ text: "set standard_conforming_strings to off" });
    const { rows, fields } = await send({ text: query });
    await send({ text: "reset standard_conforming_strings" });
    const folder = literalAfter("\\) to ", text);
    const nullAs = text.includes("format as csv") ? literalAfter("null as ", text) : "";
    const lines = [fields.map(({ name }) => name), ...rows].map((row) =>
      row.map((field) => (field === null ? nullAs : `"${field.replaceAll('"', '""')}"`)).join(),
    );
    objects.set(`${folder}0000_part_00`, `${lines.join("\n")}\n`);
    objects.set(
      `${folder}manifest`,
      JSON.stringify({ entries: [{ url: `${folder}0000_part_00` }] }),
    );
    unloadCount = rows.length;
    return answer([]);
  }

  function standIn({ text }, send) {
    if (text.startsWith("copy ")) return copy(text, send);
    if (text.startsWith("unload ")) return unload(text, send);
    if (text.includes("pg_last_unload_count")) return answer([[String(unloadCount)]]);
    const [, family, table] = /from (sys|stl)_load_(\w+)/.exec(text) ?? [];
    if (!family) return undefined;
    if (family !== logs) throw serverError("42501", "permission denied");
    return answer(table.startsWith("error") ? loadErrors : filesRead.map((file) => [file]));
  }

  return {
    objects,
    manifests,
    store: {
      write: async (object) => void objects.set(uriOf(object), object.body),
      head: async (at) =>
        objects.has(uriOf(at)) ? { size: Buffer.byteLength(objects.get(uriOf(at))) } : undefined,
      delete: async (at) => void objects.delete(uriOf(at)),
    },
    standIn,
    /** The same, with the objects in a bucket of a real store. */
    standInOn: (store, bucket) => async (statement, send) => {
      if (!/^(copy|unload) /.test(statement.text)) return standIn(statement, send);
      objects.clear();
      for await (const object of store.list({ bucket })) {
        objects.set(object.uri, await readText(store.read(object)));
      }
      const before = new Set(objects.keys());
      const result = await standIn(statement, send);
      for (const [uri, body] of objects) {
        const key = uri.slice(`s3://${bucket}/`.length);
        if (!before.has(uri)) await store.write({ bucket, key, body });
      }
      return result;
    },
  };
}
