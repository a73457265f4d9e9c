import { expect, onTestFinished, test } from "vitest";
import { createProject } from "../../test/project.ts";
import { readProject } from "../project/project.ts";
import { openStore } from "../store/open.ts";
import { createAccount } from "./accounts.ts";
import { holderOf, issueToken } from "./tokens.ts";

test("a token ends at its expiry", async () => {
  const store = await openStore(readProject(createProject().env));
  onTestFinished(() => store.close());
  const { token, expires_at } = await store.write(async (tx) => {
    await createAccount(tx, { username: "ada", role: "viewer", passwordHash: "" });
    return issueToken(tx, { kind: "api", username: "ada", lifetimeMs: 1000 });
  });
  expect(await holderOf(store.db, token, expires_at - 1)).toMatchObject({ role: "viewer" });
  expect(await holderOf(store.db, token, expires_at)).toBeUndefined();
});
