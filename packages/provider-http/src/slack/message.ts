import type { MillraceError, TaskContext } from "@millrace/core";

const HEADER_LIMIT = 150;
const SECTION_LIMIT = 3000;
const FIELD_LIMIT = 2000;

/** Keeps a value from becoming a link or a mention, such as `<!channel>`. */
export function escapeSlack(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** Escapes first, since that lengthens the text, and never cuts an entity or a character in two. */
export function fit(text: string, limit: number): string {
  const escaped = escapeSlack(text);
  if (escaped.length <= limit) return escaped;
  return `${escaped.slice(0, limit - 1).replace(/&[a-z]*$|[\ud800-\udbff]$/, "")}…`;
}

/** Plain text, so that the asterisks and underscores of an error are not taken for formatting. */
function plain(text: string, limit: number): object {
  return { type: "plain_text", text: fit(text, limit), emoji: false };
}

export function failureMessage(
  { error, logUrl }: { error: MillraceError; logUrl: string },
  ctx: Pick<TaskContext, "dagId" | "taskId" | "runId" | "mapIndex" | "tryNumber">,
): { text: string; blocks: object[] } {
  const isMapped = ctx.mapIndex >= 0;
  const task = ctx.taskId ? `.${ctx.taskId}${isMapped ? `[${ctx.mapIndex}]` : ""}` : "";
  const title = `${ctx.dagId}${task} failed`;
  const facts = [`Run: ${ctx.runId}`, `Error: ${error.code}`];
  if (task) facts.push(`Try: ${ctx.tryNumber}`);
  const paragraphs = [error.message, error.remedy].filter((text) => text.trim() !== "");
  if (isMapped)
    paragraphs.push("Other items of this task that fail alike are not posted one by one.");
  const link = `<${escapeSlack(logUrl).replaceAll("|", "%7C")}|Open the log>`;
  const hasLink = logUrl !== "" && link.length <= SECTION_LIMIT;
  return {
    text: fit(`${title}: ${error.message}`, SECTION_LIMIT),
    blocks: [
      { type: "header", text: plain(title, HEADER_LIMIT) },
      { type: "section", fields: facts.map((fact) => plain(fact, FIELD_LIMIT)) },
      ...paragraphs.map((text) => ({ type: "section", text: plain(text, SECTION_LIMIT) })),
      ...(hasLink ? [{ type: "section", text: { type: "mrkdwn", text: link } }] : []),
    ],
  };
}
