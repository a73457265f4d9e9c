// Stands in for the countries API and the city API. Usage: node serve-samples.mjs [PORT]
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const PATHS = ["/countries.json", "/seoul-population.json"];

const server = createServer(({ url }, response) => {
  if (!PATHS.includes(url)) return response.writeHead(404).end();
  const body = readFileSync(new URL(`../samples${url}`, import.meta.url));
  response.writeHead(200, { "content-type": "application/json" }).end(body);
});

server.listen(Number(process.argv[2] ?? 8090), "127.0.0.1", () => {
  for (const path of PATHS) console.log(`http://127.0.0.1:${server.address().port}${path}`);
});
