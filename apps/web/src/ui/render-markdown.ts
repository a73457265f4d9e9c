import markdownIt from "markdown-it";

// With HTML off, users' text can only become the tags that the library writes itself.
const markdown = markdownIt({ html: false, linkify: true });

markdown.validateLink = (url) => /^(https?:|mailto:|(?![^/?#]*:))/i.test(url.trim());

markdown.renderer.rules.link_open = (tokens, index, options, _env, renderer) => {
  tokens[index]?.attrSet("target", "_blank");
  tokens[index]?.attrSet("rel", "noopener noreferrer");
  return renderer.renderToken(tokens, index, options);
};

// An image becomes a link to it, since showing it would fetch from wherever it lies.
markdown.renderer.rules.image = (tokens, index) => {
  const { escapeHtml } = markdown.utils;
  const address = escapeHtml(String(tokens[index]?.attrGet("src") ?? ""));
  const label = escapeHtml(tokens[index]?.content ?? "") || address;
  return `<a href="${address}" target="_blank" rel="noopener noreferrer">${label}</a>`;
};

// The page has its own first heading.
markdown.core.ruler.push("lower_headings", ({ tokens }) => {
  for (const token of tokens)
    if (token.type.startsWith("heading_")) token.tag = `h${Math.min(6, Number(token.tag[1]) + 1)}`;
});

/** Turns Markdown into HTML that runs no script and fetches nothing. */
export function renderMarkdown(text: string): string {
  return markdown.render(text);
}
