import { memo, type ReactNode } from "react";
import { parse, type ParseOptions } from "sugar-high/core";
import * as python from "sugar-high/lang/python";
import * as sql from "sugar-high/lang/sql";
import * as typescript from "sugar-high/lang/typescript";
import { useApi } from "../api/queries.ts";
import { type Place, setSearch, useSearchValues, wholeNumber, withSearch } from "../ui/address.ts";
import { Select, Tabs } from "../ui/controls.tsx";
import { Loaded } from "../ui/feedback.tsx";
import { formatTime } from "../ui/format.ts";
import { timeZone } from "../ui/preferences.ts";
import type { Dag } from "./runs.ts";

const LANGUAGES: Record<string, unknown> = { ".sql": sql, ".py": python };

/** A longer file is data, and goes without colours. */
const MAX_COLOURED = 200_000;

export default function CodeView({ dag, place }: { dag: Dag; place: Place }): ReactNode {
  const search = useSearchValues();
  const zone = timeZone.use();
  const params = { dag_id: place.dag };
  const version = wholeNumber(search.version) ?? Number(dag.bundle_version);
  const versions =
    useApi("GET /api/ui/dags/{dag_id}/versions", { params, query: { limit: 1000 } }).data
      ?.versions ?? [];
  const code = useApi(
    "GET /api/ui/dags/{dag_id}/code",
    { params, query: { version } },
    { isFixed: true, keepsLast: true },
  );
  return (
    <Loaded query={code}>
      {({ files }) => {
        const file = files.find(({ path }) => path === search.file) ?? files[0];
        return (
          <>
            <div className="view-head">
              <Select
                label="Version"
                value={String(version)}
                onChange={(chosen) => setSearch({ version: chosen })}
                choices={versions.map(({ number, created_at }) => [
                  number,
                  `Version ${number} · ${formatTime(created_at, zone, "long")}`,
                ])}
              />
              <Tabs
                label="Files"
                look="segments"
                tabs={files.map(({ path }) => ({
                  label: path,
                  href: withSearch({ file: path }),
                  isCurrent: path === file?.path,
                }))}
              />
            </div>
            {file && <Source {...file} />}
          </>
        );
      }}
    </Loaded>
  );
}

const Source = memo(function Source({ path, text }: { path: string; text: string }): ReactNode {
  const language = (LANGUAGES[path.slice(path.lastIndexOf("."))] ?? typescript) as ParseOptions;
  return (
    <pre className="code" tabIndex={0} role="region" aria-label={path}>
      {text.length > MAX_COLOURED
        ? text
        : parse(text.trimEnd(), language).lines.map(({ index, tokens }) => (
            <div key={index}>
              {tokens.map(({ type, value }, at) => (
                <span key={at} className={type}>
                  {value}
                </span>
              ))}
            </div>
          ))}
    </pre>
  );
});
