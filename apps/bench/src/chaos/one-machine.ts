import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createProject, startScheduler } from "../harness/project.ts";
import type { Fault, Topology } from "./topology.ts";
import { killBelow, killTask } from "./victims.ts";

export const oneMachine: Topology = {
  name: "chaos",
  summary: "200 random kills across 1,000 runs of one scheduler on SQLite",
  async start(context, files) {
    const project = createProject(context, files);
    let runner = await startScheduler(project);

    async function restart(): Promise<boolean> {
      runner.expectAlive();
      await runner.stop("SIGKILL");
      runner = project.start(["scheduler"]);
      return true;
    }
    const below = (kind: Parameters<typeof killBelow>[1], weight: number): Fault => ({
      name: `${kind} process killed`,
      weight,
      strike: async () => killBelow(runner.pid, kind),
    });

    const faults: Fault[] = [
      {
        name: "task process killed",
        weight: 8,
        strike: async (busy) => killTask(runner.pid, busy),
      },
      below("shell", 2),
      below("guardian", 3),
      { name: "runner killed", weight: 4, haltsWork: true, strike: restart },
      {
        name: "runner killed, and again as it starts",
        weight: 1,
        haltsWork: true,
        async strike() {
          await restart();
          await sleep(randomInt(800));
          return restart();
        },
      },
      {
        name: "runner and guardian killed together",
        weight: 2,
        haltsWork: true,
        async strike() {
          // A runner that is not stopped first starts another guardian.
          runner.child.kill("SIGSTOP");
          killBelow(runner.pid, "guardian");
          return restart();
        },
      },
    ];
    return { project, faults };
  },
};
