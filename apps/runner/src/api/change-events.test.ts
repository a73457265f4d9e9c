import { Hono } from "hono";
import { expect, test } from "vitest";
import { changeEvents } from "./change-events.ts";
import { streamed } from "./endpoint.ts";

test("a HEAD subscribes to nothing, and a reader that leaves takes its subscription along", async () => {
  const listeners = new Set();
  const subscribe = (listener) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const app = new Hono().get("/", (http) =>
    streamed(
      http,
      "text/event-stream",
      changeEvents(subscribe, async () => true),
    ),
  );
  await app.request("/", { method: "HEAD" });
  const reader = (await app.request("/")).body.getReader();
  expect(String((await reader.read()).value)).toBe("event: change\ndata: {}\n\n");
  expect(listeners.size).toBe(1);
  await reader.cancel();
  expect(listeners.size).toBe(0);
});
