import { expect, test } from "vitest";
import { renderMarkdown } from "./render-markdown.ts";

test("headings, tables, code and links are rendered", () => {
  const html = renderMarkdown(
    "# Sales\n\n| a |\n| - |\n| `b` |\n\n[runbook](https://example.com/x)",
  );
  expect(html).toContain("<h2>Sales</h2>");
  expect(html).toContain("<td><code>b</code></td>");
  expect(html).toContain(
    '<a href="https://example.com/x" target="_blank" rel="noopener noreferrer">',
  );
  expect(renderMarkdown("[other](/dags/other?a=b:c)")).toContain('href="/dags/other?a=b:c"');
});

test.each([
  "<script>alert(1)</script>",
  '<img src="x" onerror="alert(1)">',
  "[a](javascript:alert(1))",
  "[a](JaVaScRiPt&colon;alert(1))",
  "[a](data:text/html,hello)",
  "<javascript:alert(1)>",
  "![a](data:image/png;base64,AAAA)",
  '```"><script>\nx\n```',
])("%s stays text", (text) => {
  expect(renderMarkdown(text)).not.toMatch(/<(?!\/?(p|pre|code)[ >])/);
});

test("an image becomes a link, with its text escaped", () => {
  expect(renderMarkdown('![<b>"chart"</b>](https://example.com/c.png)')).toBe(
    '<p><a href="https://example.com/c.png" target="_blank" rel="noopener noreferrer">&lt;b&gt;&quot;chart&quot;&lt;/b&gt;</a></p>\n',
  );
});
