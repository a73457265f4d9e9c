// How to test an incremental load: give each run the state that the one before it returned.
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runDag } from "@millrace/core/testing";
import { expect, onTestFinished, test } from "vitest";
import shopOrders from "../dags/shop-orders.ts";
import { serveSample } from "./project.ts";

test("loads each order once, and a failed load leaves the cursor", async () => {
  const folder = mkdtempSync(join(tmpdir(), "orders-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const orders_url = await serveSample("orders");
  const run = (dagState, orders_dir = join(folder, "orders")) =>
    runDag(shopOrders, {
      dagState,
      variables: { orders_url, orders_dir },
      connections: { http_default: {} },
    });

  writeFileSync(join(folder, "not-a-folder"), "");
  const failed = await run({ last_id: 101 }, join(folder, "not-a-folder"));
  expect(failed.task("fetch").state).toBe("success");
  expect(failed).toMatchObject({ state: "failed", dagState: { last_id: 101 } });

  const loaded = await run(failed.dagState);
  expect(loaded.dagState).toEqual({ last_id: 109 });
  expect(readFileSync(join(folder, "orders/after-101.csv"), "utf8")).toBe(
    "id,customer,total\n102,c-03,8.0\n105,c-17,19.99\n106,c-58,120.0\n109,c-21,64.25\n",
  );

  const idle = await run(loaded.dagState);
  expect(idle).toMatchObject({ state: "success", dagState: { last_id: 109 } });
  expect(readdirSync(join(folder, "orders"))).toEqual(["after-101.csv"]);
});
