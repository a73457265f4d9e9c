// Stands in for the countries, city and shop APIs. Usage: node serve-samples.mjs [PORT]
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const PATHS = ["/countries.json", "/seoul-population.json", "/orders"];
const PAGE_SIZE = 2;

const sample = (name) => readFileSync(new URL(`../samples${name}`, import.meta.url), "utf8");

function ordersAfter(id) {
  const newer = JSON.parse(sample("/orders.json")).filter((order) => order.id > id);
  return JSON.stringify({ orders: newer.slice(0, PAGE_SIZE), hasMore: newer.length > PAGE_SIZE });
}

const server = createServer(({ url }, response) => {
  const { pathname, searchParams } = new URL(url, "http://127.0.0.1");
  if (!PATHS.includes(pathname)) return response.writeHead(404).end();
  const body =
    pathname === "/orders" ? ordersAfter(Number(searchParams.get("after"))) : sample(pathname);
  response.writeHead(200, { "content-type": "application/json" }).end(body);
});

server.listen(Number(process.argv[2] ?? 8090), "127.0.0.1", () => {
  for (const path of PATHS) console.log(`http://127.0.0.1:${server.address().port}${path}`);
});
