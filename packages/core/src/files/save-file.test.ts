import * as fs from "node:fs/promises";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../test/temporary-folder.ts";
import { saveFile } from "./save-file.ts";
import { temporaryPathIn } from "./temporary-path.ts";

async function* chunks(...items) {
  for (const item of items) {
    if (item instanceof Error) throw item;
    yield Buffer.from(item);
  }
}

test("missing folders are made, and the chunks follow each other", async () => {
  const path = join(temporaryFolder(), "a", "b", "file");
  await saveFile(path, chunks("one", "", "two"));
  expect(await fs.readFile(path, "utf8")).toBe("onetwo");
});

test("a source that fails leaves the old content, and its own error", async () => {
  const folder = temporaryFolder();
  const path = join(folder, "file");
  await fs.writeFile(path, "old");
  const error = new Error("cut");
  await expect(saveFile(path, chunks("new", error))).rejects.toBe(error);
  expect(await fs.readFile(path, "utf8")).toBe("old");
  expect(await fs.readdir(folder)).toEqual(["file"]);
});

test("a link stays a link, and a private file stays private", async () => {
  const folder = temporaryFolder();
  const [path, link] = [join(folder, "file"), join(folder, "link")];
  await fs.writeFile(path, "old");
  await fs.chmod(path, 0o640);
  await fs.symlink(path, link);
  await saveFile(link, chunks("new"));
  expect(await fs.readlink(link)).toBe(path);
  expect(await fs.readFile(path, "utf8")).toBe("new");
  expect((await fs.stat(path)).mode & 0o777).toBe(0o640);
});

test.each([".", "file/below"])("%s is refused by name before anything is read", async (name) => {
  const folder = temporaryFolder();
  await fs.writeFile(join(folder, "file"), "old");
  const path = join(folder, name);
  await expect(saveFile(path, chunks(new Error("read")))).rejects.toMatchObject({
    code: "file/cannot-save",
    message: expect.stringContaining(path),
    retryable: false,
  });
});

test("what a killed process left is swept up, and not what a running one has", async () => {
  const folder = temporaryFolder();
  const running = await temporaryPathIn(folder);
  const killed = running.replace(`-${process.pid}-`, "-99999999-");
  for (const path of [running, killed]) await fs.writeFile(path, "");
  await saveFile(join(folder, "file"), chunks("new"));
  expect((await fs.readdir(folder)).sort()).toEqual([basename(running), "file"]);
});
