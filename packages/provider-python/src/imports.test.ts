import { relative } from "node:path";
import { expect, test } from "vitest";
import { project } from "../test/project.ts";
import { readSources } from "./sources.ts";

test("a file's sources are the local modules that it can import", () => {
  const wanted = {
    "dags/etl/job.py": `import os, sibling as s; import shared.money
from lib.text import (  # see (this)
    clean,  # and that
    words as w,
)
from stars import *
if True: import \\
    continued
def later():
    import 서울
    importlib.import_module("by_name")`,
    "dags/etl/sibling.py": "import job",
    "dags/etl/continued.py": "",
    "dags/etl/서울.py": "",
    "dags/by_name.py": "",
    "dags/shared/money.py": "from . import rates\nfrom ..up import x\nfrom .deep.er import y",
    "dags/shared/rates.py": "",
    "dags/shared/deep/er.py": "",
    "dags/up.py": "",
    "lib/__init__.py": "",
    "lib/text/__init__.py": "",
    "lib/text/words.py": "",
    "stars/__init__.py": "__all__ = ['one']",
    "stars/one.py": "",
    "plugins/a/b.py": "import from_plugin",
    "ahead.py": "",
    "from_plugin.py": "",
  };
  const path = project({ ...wanted, "dags/etl/unused.py": "", "lib/text/unused.py": "" });
  const { files, module } = readSources(
    { file: "./job.py", include: ["plugins"], preload: ["ahead"] },
    path("dags/etl"),
  );
  expect([...files.keys()].map((file) => relative(path(), file)).sort()).toEqual(
    Object.keys(wanted).sort(),
  );
  expect(module).toBe("job");
  expect(readSources({ file: "lib/text/words.py" }, undefined).module).toBe("lib.text.words");
  expect(() => readSources({ file: "gone.py" }, undefined)).toThrow(
    `gone.py is not at ${path("gone.py")} or ${path("dags/gone.py")}.`,
  );
});
