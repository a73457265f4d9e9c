import { defineHook } from "@millrace/core";
import { z } from "zod";
import { createClient } from "./client.ts";

export const service = defineHook({
  name: "acme_name",
  // The connection form is made from this schema. A key other than host, port, login, password
  // and schema is one of the connection's extras. A blank field arrives as undefined.
  connection: z.object({
    url: z.url({ protocol: /^https?$/ }).meta({ title: "API address" }),
    password: z
      .string()
      .regex(/^[!-~]+$/, "must be ASCII with no spaces")
      .meta({ title: "API token", writeOnly: true }),
  }),
  open: ({ url, password }, ctx) => createClient(url, password, ctx.signal),
  // Behind the Test button and `millrace connections test`.
  test: (client) => client.ping(),
});
