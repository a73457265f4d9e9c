import { expect, test } from "vitest";
import { differences } from "./compare.ts";

const answer = (home, changes = {}) => ({
  home,
  state: "success",
  tasks: { a: "success", "b[0]": "skipped" },
  xcoms: {
    "a return_value": { at: `${home}/dags`, processed_at: home },
    "print_date return_value": home,
  },
  ...changes,
});

test("answers that differ only in folder and clock agree", () => {
  expect(differences(answer("/one"), answer("/two"))).toEqual([]);
});

test("a state, a value and what either side lacks are each a difference", () => {
  const other = answer("/two", {
    state: "failed",
    tasks: { a: "success", "b[1]": "skipped" },
    xcoms: { "a return_value": { at: "/two/dags" } },
  });
  expect(differences(answer("/one"), other)).toEqual([
    'the run is "success" in Airflow, and "failed" here',
    'task b[0] is "skipped" in Airflow, and absent here',
    'XCom a return_value is {"at":"(home)/dags","processed_at":"(time)"} in Airflow, and {"at":"(home)/dags"} here',
    'XCom print_date return_value is "(set)" in Airflow, and absent here',
    'task b[1] is absent in Airflow, and "skipped" here',
  ]);
});
