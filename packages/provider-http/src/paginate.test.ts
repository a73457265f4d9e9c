import { expect, test } from "vitest";
import { z } from "zod";
import { open, serve } from "../test/servers.ts";

const Page = z.object({ items: z.array(z.number()), next: z.string().nullish() });

async function itemsOf(handle, options = {}) {
  const api = await open({ host: (await serve(handle)).url });
  const items = [];
  for await (const page of api.paginate("/v1/items", Page, options))
    items.push(...page.items.splice(0));
  return items;
}

function threePages({ query }, response) {
  const page = Number(query.page ?? 1);
  const next = page < 3 ? `items?size=${query.size}&page=${page + 1}` : null;
  const first = '<items?fields=a,b>; rel="first"; title="a, b; rel=next"';
  response.setHeader("link", next ? [first, `<${next}>; rel="next last"`] : first);
  return { items: page <= 3 && query.size === "1" ? [page] : [], next };
}

test.each([
  ["Link header", undefined],
  ["link in the body", (page) => page.next],
  ["cursor", (page) => (page.next ? { page: page.next.at(-1) } : null)],
  ["page number", (page, number) => (page.items.length > 0 ? { page: number + 1 } : null)],
  [
    "other header",
    (_, number, headers) => (headers.get("link").includes("last") ? { page: number + 1 } : null),
  ],
])("all pages arrive in order by %s", async (_, next) => {
  expect(await itemsOf(threePages, { next, query: { size: 1 } })).toEqual([1, 2, 3]);
});

test("a page that fails is retried, and none comes twice", async () => {
  const flaky = (request, response, count) =>
    count === 2 ? response.writeHead(503).end() : threePages(request, response);
  expect(await itemsOf(flaky, { query: { size: 1 } })).toEqual([1, 2, 3]);
});

test("exactly maxPages is fine, and one more is an error", async () => {
  expect(await itemsOf(threePages, { query: { size: 1 }, maxPages: 3 })).toHaveLength(3);
  await expect(itemsOf(threePages, { maxPages: 2 })).rejects.toMatchObject({
    code: "http/too-many-pages",
    retryable: false,
  });
});

test("a link to an earlier page is an error", async () => {
  const circle = ({ query }) => ({ items: [1], next: query.page === "2" ? "items" : "?page=2" });
  await expect(itemsOf(circle, { next: (page) => page.next })).rejects.toMatchObject({
    code: "http/page-loop",
    message: expect.stringContaining("back to page 1"),
  });
});

test("a server that ignores the page parameter is caught, but empty pages may repeat", async () => {
  const next = (_, number) => (number < 3 ? { pgae: number + 1 } : null);
  await expect(itemsOf(threePages, { next, query: { size: 1 } })).rejects.toMatchObject({
    code: "http/page-loop",
  });
  expect(await itemsOf(() => ({ items: [] }), { next })).toEqual([]);
});

test.each(["/page/2; rel=next", "</page/2; rel=next"])(
  "the broken link %s is not taken for the end",
  async (link) => {
    const broken = (_, response) => response.setHeader("link", link).end('{"items":[1]}');
    await expect(itemsOf(broken)).rejects.toMatchObject({ code: "http/invalid-link" });
  },
);
