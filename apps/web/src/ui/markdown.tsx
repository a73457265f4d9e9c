import type { ReactNode } from "react";

export function Markdown({ text }: { text: string }): ReactNode {
  return <div className="markdown">{text}</div>;
}
