import { createHash } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Notifier } from "@millrace/core";
import { slack } from "./hook.ts";
import { failureMessage } from "./message.ts";

const GROUP_WINDOW_MS = 3_600_000;

/**
 * Posts a failure to Slack. The webhook URL is a secret, so it lives in the connection.
 *
 * @example defineDag({ id: "sales", defaultArgs: { onFailure: slackWebhook({ connId: "slack" }) } }, build)
 */
export function slackWebhook({ connId }: { connId: string }): Notifier {
  return async (failure, ctx) => {
    const hook = await ctx.hook(slack, connId);
    const post = (): Promise<void> => hook.post(failureMessage(failure, ctx));
    if (ctx.mapIndex < 0) return post();

    // Slack takes about one message a second, and a mapped task can fail thousands of times at once.
    const { dagId, runId, taskId, tryNumber, clearCount } = ctx;
    const window = Math.floor(ctx.now().getTime() / GROUP_WINDOW_MS);
    const group = [connId, dagId, runId, taskId, tryNumber, clearCount, failure.error.code, window];
    if (!(await oncePerGroup(group, post))) {
      ctx.log.info(
        "Slack is told of one item of this task that failed alike, and not of this one.",
      );
    }
  };
}

/** Callbacks run in separate processes, so the first of a group claims it with an empty file. */
async function oncePerGroup(group: unknown[], post: () => Promise<void>): Promise<boolean> {
  const name = createHash("sha256").update(JSON.stringify(group)).digest("hex");
  const claim = join(tmpdir(), `millrace-slack-${name}`);
  try {
    await writeFile(claim, "", { flag: "wx" });
  } catch (error) {
    // Any other failure to claim must not cost the alert.
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
  }
  try {
    await post();
    return true;
  } catch (error) {
    await rm(claim, { force: true }).catch(() => {});
    throw error;
  }
}
