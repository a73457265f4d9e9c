import { expect, test } from "vitest";
import { airflowProject, airflows } from "./project.ts";

// The top level makes the edit itself, so that it falls between the child's check and the read.
const DAG = `from pathlib import Path
from airflow.sdk import DAG, task
if Path("edit").exists():
    Path("config.txt").write_text("new")
SETTING = Path(__file__).parent.parent.joinpath("config.txt").read_text()
with DAG("a"):
    task(task_id="one")(lambda: Path("edit").touch())() >> task(task_id="two")(lambda: print("It is " + SETTING))()
`;

test.skipIf(airflows.length === 0)(
  "a run keeps a file that is edited as its try starts",
  async () => {
    const project = airflowProject(airflows[0]);
    project.write("config.txt", "old");
    project.write("dags/a.py", DAG);
    expect((await project.ok("dags", "test", "a")).stdout).toContain("It is old");
    expect(project.read("config.txt")).toBe("new");
  },
);
