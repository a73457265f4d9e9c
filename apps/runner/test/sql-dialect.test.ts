// A third party's dialect, written against core's public entry alone and run on a real database.
import { bindSql, defineDag, defineOperator, sql } from "@millrace/core";
import { runDag } from "@millrace/core/testing";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";

const dialect = {
  comments: [/--[^\n]*/, /\/\*[^]*?(\*\/|$)/],
  strings: [/'([^']|'')*'?/],
  quotedNames: [/"([^"]|"")*"?/, /`([^`]|``)*`?/, /\[[^\]]*\]?/],
  placeholders: [/\?\d*|[:@$]\w+/],
  placeholder: (position) => `?${position}`,
  quoteName: (name) => `\`${name.replaceAll("`", "``")}\``,
  quoteText: (text) => `'${text.replaceAll("'", "''")}'`,
  blockChange(words, openBlocks) {
    if (words.at(-1) === "begin" && words[1] === "trigger") return 1;
    return openBlocks > 0 && words.at(-1) === "end" && words.at(-2) === ";" ? -1 : 0;
  },
  maxValues: 32_766,
};

/** Runs the SQL in an operator's task, and gives the rows of its last statement. */
async function execute(statements) {
  const database = new DatabaseSync(":memory:");
  onTestFinished(() => database.close());
  const operator = defineOperator({
    name: "sqlite",
    run: async (options, ctx) =>
      (await bindSql(options.statements, ctx, { dialect }))
        .map(({ text, values }) => database.prepare(text).all(...values))
        .at(-1)
        .map((row) => ({ ...row })),
  });
  const dag = defineDag({ id: "d", schedule: "@daily" }, (dag) =>
    dag.add("run", operator, { statements }),
  );
  const run = await runDag(dag, { dataIntervalStart: "2024-03-09" });
  if (run.task("run").error) throw run.task("run").error;
  return run.outputs;
}

test("a script with SQLite's own quotes, comments and blocks runs", async () => {
  const rows = await execute(sql`
    create table \`a;b\` ([today's] text, day text); /* one /* comment */
    create table seen (what text);
    create trigger note after insert on \`a;b\` begin
      insert into seen values (case when new.day > '' then new.[today's] end);
      insert into seen values (new.day);
    end;
    insert into ${sql.id("a;b")} ([today's], day) values (${"'); drop table seen; --"}, '{{ ds }}');
    select what from seen`);
  expect(rows).toEqual([{ what: "'); drop table seen; --" }, { what: "2024-03-09" }]);
});

test.each(["a`b", 'a"b', "a]b", "?1", "--", "/*", "'", "\\", ";", "n".repeat(200)])(
  "%j stays one name and one value",
  async (text) => {
    expect(await execute(sql`select ${text} as ${sql.id(text)}`)).toEqual([{ [text]: text }]);
  },
);

test("what is wrong only in this dialect is refused before anything is sent", async () => {
  await expect(execute(sql`select 1 as [a {{ ds }}]`)).rejects.toThrow("a quoted identifier");
  await expect(execute(sql`select :day, {{ ds }}`)).rejects.toThrow("a :day of its own");
  const many = sql.join(Array(32_767).fill(1));
  await expect(bindSql(sql`select ${many}`, undefined, { dialect })).rejects.toThrow(
    "limit is 32766",
  );
});
