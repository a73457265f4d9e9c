import { signIn } from "../harness/api.ts";
import { openStore } from "../harness/database.ts";
import { createProject, startStandalone } from "../harness/project.ts";
import type { Context } from "../measurement.ts";
import {
  ANSWERS_ITSELF,
  commonState,
  type Engine,
  type Instance,
  instanceName,
  RUN_ID,
} from "./drive.ts";
import { type Installation, layOut } from "./installation.ts";

export interface Loaded {
  readonly engine: Engine;
  readonly home: string;
  readonly dagIds: ReadonlySet<string>;
  /** Each starts with the file and the line. */
  readonly errors: readonly string[];
}

interface Approval extends Instance {
  readonly answer_schema: {
    properties: Record<string, { enum?: string[]; items?: { enum: string[] } }>;
  };
}

export async function startMillrace(
  context: Context,
  installation: Installation,
  files: readonly string[],
): Promise<Loaded> {
  const password = crypto.randomUUID();
  const project = createProject(context, {});
  Object.assign(project.env, await layOut(context, installation, files, project.home), {
    MILLRACE_PYTHON: installation.python,
    MILLRACE_ADMIN_PASSWORD: password,
    MILLRACE_LOAD_TIMEOUT: "10m",
    // Several sensors sleep in their slots.
    MILLRACE_PARALLELISM: "16",
  });
  const standalone = await startStandalone(project);
  const call = (await signIn(standalone.url, password)) as <Reply>(
    route: string,
    body?: object,
  ) => Promise<Reply>;
  const query = openStore(context, project);
  const listed = JSON.parse(await project.run("dags", "list", "-o", "json")) as {
    dag_id: string;
  }[];
  const { import_errors } = await call<{ import_errors: { stack_trace: string }[] }>(
    "GET /api/v2/importErrors?limit=100",
  );

  const runs = (dagId: string): string => `/api/v2/dags/${dagId}/dagRuns`;
  const ofTask = (dagId: string, { task_id, map_index }: Instance, part: string): string =>
    `${runs(dagId)}/${RUN_ID}/taskInstances/${task_id}/${part}?map_index=${map_index}`;

  /** Leaves out the rows that only Millrace has: a map as a whole, and the head of a mapped group. */
  async function instances(dagId: string): Promise<(Instance & { state: string })[]> {
    const rows = await query<Instance & { state: string }>(`select task_id, map_index, task.state
      from task_instance task join run on run.id = task.run where run.dag_id = '${dagId}' and run_id = '${RUN_ID}'`);
    const isExtra = ({ task_id, map_index }: Instance): boolean =>
      rows.some(
        (other) =>
          other.task_id.startsWith(`${task_id}.`) ||
          (other.task_id === task_id && map_index < 0 && other.map_index >= 0),
      );
    return rows.filter((row) => !isExtra(row));
  }

  const engine: Engine = {
    async trigger(dagId, logical_date, conf) {
      await call(`POST ${runs(dagId)}`, { dag_run_id: RUN_ID, logical_date, conf });
    },
    async states(dagId) {
      standalone.expectAlive();
      const { state } = await call<{ state: string }>(`GET ${runs(dagId)}/${RUN_ID}`);
      const tasks = (await instances(dagId)).map((task) => [
        instanceName(task),
        commonState(task.state),
      ]);
      return { state, tasks: Object.fromEntries(tasks) };
    },
    async xcoms(dagId) {
      const found: Record<string, unknown> = {};
      for (const task of await instances(dagId)) {
        const { xcom_entries } = await call<{ xcom_entries: { key: string }[] }>(
          `GET ${ofTask(dagId, task, "xcomEntries")}`,
        );
        for (const { key } of xcom_entries) {
          const part = `xcomEntries/${encodeURIComponent(key)}`;
          const { value } = await call<{ value: unknown }>(`GET ${ofTask(dagId, task, part)}`);
          found[`${instanceName(task)} ${key}`] = value;
        }
      }
      return found;
    },
    async answerQuestions(dagId) {
      const { approvals } = await call<{ approvals: Approval[] }>(
        `GET /api/v2/approvals?dag_id=${dagId}`,
      );
      for (const approval of approvals.filter(({ task_id }) => task_id !== ANSWERS_ITSELF)) {
        const answer = Object.entries(approval.answer_schema.properties).map(([name, field]) => [
          name,
          field.items?.enum.slice(0, 1) ?? field.enum?.[0] ?? "given",
        ]);
        const body = { approved: true, answer: Object.fromEntries(answer) };
        await call(`POST ${ofTask(dagId, approval, "approval")}`, body);
      }
    },
  };
  return {
    engine,
    home: project.home,
    dagIds: new Set(listed.map(({ dag_id }) => dag_id)),
    errors: import_errors.map(({ stack_trace }) => stack_trace),
  };
}
