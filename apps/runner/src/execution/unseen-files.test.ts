import { bash, defineDag, sh } from "@millrace/core";
import { encodeValue, toErrorRecord } from "@millrace/core/engine";
import { runDag } from "@millrace/core/testing";
import { expect, test } from "vitest";
import { blameUnseenFile } from "./unseen-files.ts";

const runFolder = "/no-such-folder/d/run-1";
const path = `${runFolder}/out.parquet`;

async function blamed(command, hasOtherMachines) {
  const dag = defineDag({ id: "d" }, (builder) => void builder.add("t", bash, { command }));
  const error = toErrorRecord((await runDag(dag)).task("t").error);
  const where = { runFolder, hasOtherMachines };
  return { error, shown: blameUnseenFile(error, [encodeValue(path, "The result")], where) };
}

test.each([
  ["fails before it writes the file", sh`echo "KeyError: nope" >&2; exit 1; touch ${path}`],
  ["names the file", sh`echo "KeyError: nope, while writing" ${path} >&2; exit 1`],
  ["misses another file", sh`cat /no-such-file > /dev/null; touch ${path}`],
])("the error of a script that %s stays its own", async (_, command) => {
  const { error, shown } = await blamed(command, true);
  expect(shown).toEqual(error);
});

test("a file that is missed is blamed on the files folder only where machines share it", async () => {
  expect((await blamed(sh`cat ${path}`, true)).shown.remedy).toContain("MILLRACE_FILES_DIR");
  const { shown } = await blamed(sh`cat ${path}`, false);
  expect(shown.remedy).toContain("Check that it writes that file");
  expect(JSON.stringify(shown)).not.toContain("MILLRACE_FILES_DIR");
});
