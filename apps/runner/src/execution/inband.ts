import type { Inband } from "../child/messages.ts";

export interface InbandSink {
  text(text: string): void;
  record(record: Inband): void;
}

/** Parts a child's output into its text and our records, wherever the chunks happen to break. */
export function createInbandReader(marker: string, sink: InbandSink): (chunk: string) => void {
  let held = "";
  let recordParts: string[] | undefined;

  return (chunk) => {
    let rest = held + chunk;
    held = "";
    while (rest !== "") {
      const end = rest.indexOf(recordParts ? "\n" : marker);
      if (recordParts) {
        recordParts.push(end < 0 ? rest : rest.slice(0, end));
        if (end < 0) return;
        sink.record(parseRecord(recordParts.join("")));
        recordParts = undefined;
        rest = rest.slice(end + 1);
      } else if (end >= 0) {
        if (end > 0) sink.text(rest.slice(0, end));
        recordParts = [];
        rest = rest.slice(end + marker.length);
      } else {
        // The marker's first character occurs in it only once.
        const start = rest.lastIndexOf(marker.charAt(0));
        held = start >= 0 && marker.startsWith(rest.slice(start)) ? rest.slice(start) : "";
        if (held !== rest) sink.text(rest.slice(0, rest.length - held.length));
        return;
      }
    }
  };
}

function parseRecord(json: string): Inband {
  try {
    return JSON.parse(json) as Inband;
  } catch {
    return [
      "log",
      "warn",
      "A long log message was lost, since a subprocess printed in the middle of it.",
    ];
  }
}
