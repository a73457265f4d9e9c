// Times Temporal on the chain and fan-out workloads. Usage: node bench.cjs PATH_TO_TEMPORAL_CLI
const assert = require("node:assert");
const { spawn } = require("node:child_process");
const { randomUUID } = require("node:crypto");
const events = require("node:events");
const { mkdtempSync, rmSync } = require("node:fs");
const { tmpdir } = require("node:os");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { Client, Connection } = require("@temporalio/client");
const { DefaultLogger, NativeConnection, Runtime, Worker } = require("@temporalio/worker");

const port = process.env.PORT ?? "17233";
const address = `127.0.0.1:${port}`;
const taskQueue = "bench";

async function connectWhenReady() {
  for (let attempt = 0; ; attempt++) {
    try {
      const connection = await Connection.connect({ address });
      await connection.workflowService.describeNamespace({ namespace: "default" });
      return connection;
    } catch (error) {
      if (attempt === 100) throw error;
      await sleep(200);
    }
  }
}

async function medianSeconds(client, workflow, size, runs) {
  const seconds = [];
  for (let run = 0; run <= runs; run++) {
    const start = performance.now();
    const result = await client.workflow.execute(workflow, {
      taskQueue,
      workflowId: randomUUID(),
      args: [size],
    });
    assert.equal(result, size);
    if (run > 0) seconds.push((performance.now() - start) / 1000); // run 0 warms up
  }
  return seconds.sort((a, b) => a - b)[runs >> 1];
}

async function measure() {
  Runtime.install({ logger: new DefaultLogger("ERROR") });
  const client = new Client({ connection: await connectWhenReady() });
  const worker = await Worker.create({
    connection: await NativeConnection.connect({ address }),
    taskQueue,
    workflowsPath: require.resolve("./workflows.cjs"),
    activities: { noop: async (value) => value + 1 },
    maxConcurrentActivityTaskExecutions: 8,
  });
  return worker.runUntil(async () => ({
    chain20MsPerHop: +(((await medianSeconds(client, "chain", 20, 5)) * 1000) / 20).toFixed(1),
    fanOut100TasksPerSecond: Math.round(100 / (await medianSeconds(client, "fanOut", 100, 5))),
  }));
}

async function main() {
  const folder = mkdtempSync(path.join(tmpdir(), "temporal-bench-"));
  const flags = [
    "--headless",
    "--ip",
    "127.0.0.1",
    "--port",
    port,
    "--db-filename",
    path.join(folder, "state.db"),
  ];
  const server = spawn(process.argv[2], ["server", "start-dev", ...flags], {
    stdio: "ignore",
    env: { ...process.env, TEMPORAL_VERSION_CHECK_DISABLED: "1" },
  });
  process.on("SIGTERM", () => process.exit(1)).on("exit", () => server.kill());
  try {
    console.log(JSON.stringify(await measure()));
  } finally {
    server.kill();
    await events.once(server, "exit");
    rmSync(folder, { recursive: true });
  }
}

void main().then(() => process.exit(0));
