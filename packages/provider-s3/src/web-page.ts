import type { IncomingMessage } from "node:http";
import type { S3Client } from "@aws-sdk/client-s3";
import { refusal } from "@millrace/core";

/**
 * A store's console or a sign-in page answers everything with 200, which the SDK takes for a
 * finished upload or an empty listing.
 */
export function refuseWebPages(client: S3Client): void {
  client.middlewareStack.add(
    (next, { commandName = "" }) =>
      async (args) => {
        const result = await next(args);
        const { statusCode, headers, body } = result.response as {
          statusCode: number;
          headers: Record<string, string | undefined>;
          body: IncomingMessage;
        };
        const isPage =
          statusCode < 300 &&
          headers["content-type"]?.startsWith("text/html") &&
          !Object.keys(headers).some((name) => name.startsWith("x-amz"));
        const isStoredPage = headers.etag && /^(Get|Head|Put)Object|^UploadPart/.test(commandName);
        if (!isPage || isStoredPage) return result;
        body.destroy();
        throw refusal(
          "s3/not-a-store",
          "The S3 endpoint answered with a web page.",
          "Set the connection's endpoint_url to the store's API, not its console. MinIO's is usually on port 9000.",
        );
      },
    { step: "deserialize", priority: "low" },
  );
}
