import { protocolLimits } from "../child/protocol.ts";

interface InbandSink {
  text(text: string): void;
  /** Gets a record's JSON, not yet parsed. */
  record(json: string): void;
  /** A record has grown past its limit. Nothing more is read. */
  overflow(): void;
}

/** Splits a child's output into its text and our records, wherever the chunks happen to break. */
export function createInbandReader(marker: string, sink: InbandSink): (chunk: string) => void {
  let held = "";
  let record: string | undefined;

  return (chunk) => {
    let rest = held + chunk;
    held = "";
    while (rest !== "") {
      const end = rest.indexOf(record === undefined ? marker : "\n");
      if (record !== undefined) {
        if (record.length > protocolLimits.recordLength) return;
        record += end < 0 ? rest : rest.slice(0, end);
        if (record.length > protocolLimits.recordLength) return sink.overflow();
        if (end < 0) return;
        sink.record(record);
        record = undefined;
        rest = rest.slice(end + 1);
      } else if (end >= 0) {
        if (end > 0) sink.text(rest.slice(0, end));
        record = "";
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
