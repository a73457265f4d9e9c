import type { Migration } from "../migration.ts";

/** Adds what a version depends on besides its code, and an index of the files that declare each DAG. */
export const deployments: Migration = async ({ run, db }) => {
  await run(`
    alter table bundle add column inputs text not null default '{}';
    alter table dag_file add column context text not null default '{}';
    alter table dag add column vacancy text;
    alter table dag add column awaits_load integer not null default 0;
    create index dag_by_file on dag (file);
    create table dag_declaration (
      dag_id text not null, path text not null, location text not null, primary key (dag_id, path)
    );
    create index dag_declaration_by_path on dag_declaration (path)
  `);
  const files = await db.selectFrom("dag_file").select(["path", "declared"]).execute();
  for (const { path, declared } of files) {
    for (const { id, location } of JSON.parse(String(declared)) as Record<string, string>[])
      await db.insertInto("dag_declaration").values({ dag_id: id, path, location }).execute();
  }
  await run("alter table dag_file drop column declared");
};
