import * as v from "valibot";
import { expect, test } from "vitest";
import { Conversation } from "./conversation.ts";

test("a query is answered after a mask that was sent before it and arrives later", async () => {
  const peer = { write: async () => {}, kill() {}, onReady() {} };
  const conversation = new Conversation(peer, "@");
  const knownAtAnswer = new Promise((resolve) => {
    const answer = async () => resolve(conversation.secrets.count);
    void conversation.call("attempt", {}, { result: v.unknown(), answer });
  });
  conversation.readSocket(Buffer.from('{"kind":"query","id":1,"name":"setState","args":{}}\n'));
  setImmediate(() => conversation.readOutput("stdout", '@["mask","sess-8d1f0c77"]\n'));
  expect(await knownAtAnswer).toBe(1);
});
