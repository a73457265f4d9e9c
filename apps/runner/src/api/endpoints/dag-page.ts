import {
  connectionIdsInEnvironment,
  type Json,
  notFound,
  variableFromEnvironment,
} from "@millrace/core/engine";
import { z } from "zod";
import { isoTime } from "../../iso-time.ts";
import type { Runner } from "../../runner.ts";
import { requireDag } from "../../runs/lookup.ts";
import { findConnection, findVariable } from "../../store/queries/secrets.ts";
import {
  findVersion,
  listVersions,
  readSources,
  type Version,
} from "../../store/queries/versions.ts";
import type { Reader } from "../../store/store.ts";
import { whyDag } from "../../views/why.ts";
import { dagShape, showDag, showTask, taskShape } from "../dag-shapes.ts";
import { endpoint } from "../endpoint.ts";
import { listOf, pagingQuery, reason, showList, time, whole } from "../fields.ts";

const versionQuery = z.object({ version: whole(1).optional().describe("Default: the latest") });

async function versionNamed(
  reader: Reader,
  dagId: string,
  number: number | undefined,
): Promise<Version> {
  const dag = await requireDag(reader.db, dagId);
  const key =
    number === undefined ? dag.version : (await findVersion(reader.db, dagId, number))?.id;
  if (key !== undefined) return reader.version(key);
  throw notFound(
    "version/unknown",
    `DAG "${dagId}" has no version ${number}.`,
    "It may have been cleaned away.",
  );
}

/** What the DAG is known to ask for, and neither the store nor this server's environment has. */
async function missingSettings({ store, project: { env } }: Runner, { manifest }: Version) {
  const missing = { connections: [] as string[], variables: [] as string[] };
  const given = connectionIdsInEnvironment(env);
  for (const connId of manifest.connections)
    if (!given.includes(connId.toLowerCase()) && !(await findConnection(store.db, connId)))
      missing.connections.push(connId);
  for (const key of manifest.variables)
    if (variableFromEnvironment(env, key) === undefined && !(await findVariable(store.db, key)))
      missing.variables.push(key);
  return missing;
}

export const dagPageEndpoints = [
  endpoint(
    "GET /api/ui/dags/{dag_id}",
    {
      summary: "A DAG with its params schema, what it lacks, and why it is not running",
      role: "viewer",
      reply: dagShape.extend({
        schedule_kind: z.enum(["none", "once", "cron", "every", "assets"]),
        params_schema: z.unknown(),
        missing: z.object({ connections: z.array(z.string()), variables: z.array(z.string()) }),
        why: reason,
      }),
    },
    async ({ runner, store, params }) => {
      const dag = await requireDag(store.db, params.dag_id);
      const version = await store.version(dag.version);
      const { masker } = await runner.vault.secrets();
      const { kind, sentence } = await whyDag(store, dag, await store.now());
      return {
        ...(await showDag(runner, dag)),
        schedule_kind: version.manifest.timetable.schedule.kind,
        params_schema: masker.maskJson((version.manifest.params?.jsonSchema ?? null) as Json),
        missing: await missingSettings(runner, version),
        why: { kind, sentence: masker.mask(sentence) },
      };
    },
  ),

  endpoint(
    "GET /api/ui/dags/{dag_id}/graph",
    {
      summary: "The tasks of a version, with their edges",
      role: "viewer",
      query: versionQuery,
      reply: z.array(
        taskShape.extend({
          upstream: z.array(z.object({ task_id: z.string(), labels: z.array(z.string()) })),
        }),
      ),
    },
    async ({ store, params, query }) => {
      const { manifest } = await versionNamed(store, params.dag_id, query.version);
      return manifest.tasks.map((task) => ({
        ...showTask(task),
        upstream: task.upstream.map((task_id) => ({
          task_id,
          labels: task.gates.filter(({ branch }) => branch === task_id).map(({ label }) => label),
        })),
      }));
    },
  ),

  endpoint(
    "GET /api/ui/dags/{dag_id}/versions",
    {
      summary: "A DAG's versions, newest first",
      role: "viewer",
      query: pagingQuery,
      reply: listOf("versions", z.object({ number: z.number(), created_at: time })),
    },
    async ({ store: { db }, params, query }) => {
      const { dag_id } = await requireDag(db, params.dag_id);
      return showList("versions", await listVersions(db, dag_id, query), (row) => ({
        number: row.number,
        created_at: isoTime(row.created_at),
      }));
    },
  ),

  endpoint(
    "GET /api/ui/dags/{dag_id}/code",
    {
      summary: "The files of a version, with known secrets masked; the DAG's own comes first",
      role: "viewer",
      query: versionQuery,
      reply: z.object({
        version: z.number(),
        files: z.array(z.object({ path: z.string(), text: z.string() })),
      }),
    },
    async ({ runner, store, params, query }) => {
      const { number, file, bundleHash, manifest } = await versionNamed(
        store,
        params.dag_id,
        query.version,
      );
      const { mask } = (await runner.vault.secrets()).masker;
      const texts = {
        [file]: "",
        ...(await readSources(store.db, bundleHash)),
        ...manifest.sqlFiles,
      };
      const files = Object.entries(texts).map(([path, text]) => ({ path, text: mask(text) }));
      return { version: number, files };
    },
  ),
];
