import { lazy, type ReactNode, Suspense, useMemo } from "react";

// The library is loaded only by a page that has Markdown to show.
const Rendered = lazy(async () => {
  const { renderMarkdown } = await import("./render-markdown.ts");
  return {
    default: function Html({ text }: { text: string }): ReactNode {
      const html = useMemo(() => ({ __html: renderMarkdown(text) }), [text]);
      return <div className="markdown" dangerouslySetInnerHTML={html} />;
    },
  };
});

export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <Suspense>
      <Rendered text={text} />
    </Suspense>
  );
}
