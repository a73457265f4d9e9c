// The planner's access to the tasks of a run.
import DataLoader from "dataloader";
import {
  scheduleTasks,
  type TasksOfRun,
  type TaskStateRow,
  taskStates,
} from "../store/queries/task-states.ts";
import type { Tx } from "../store/store.ts";

export interface PlannedTasks {
  read(tasks: TasksOfRun): Promise<TaskStateRow[]>;
  schedule(ids: readonly number[]): Promise<void>;
}

export function tasksOfOnePlan({ db, now }: Tx): PlannedTasks {
  return {
    read: (tasks) => taskStates(db, [tasks]),
    schedule: (ids) => scheduleTasks(db, ids, now),
  };
}

/** Plans of different runs that go side by side share their statements. */
export function tasksOfManyPlans({ db, now }: Tx): PlannedTasks {
  const reads = new DataLoader<TasksOfRun, TaskStateRow[]>(
    async (wanted) => {
      const rows = await taskStates(db, wanted);
      return wanted.map(({ run }) => rows.filter((row) => row.run === run));
    },
    { cache: false },
  );
  const writes = new DataLoader<readonly number[], void>(
    async (lists) => {
      await scheduleTasks(db, lists.flat(), now);
      return lists.map(() => {});
    },
    { cache: false },
  );
  return { read: (tasks) => reads.load(tasks), schedule: (ids) => writes.load(ids) };
}
