import { expect, test } from "vitest";
import { EXAMPLES, leafCommands } from "./examples.ts";
import { createProgram } from "./program.ts";

test("every command has examples", () => {
  expect(Object.keys(EXAMPLES).sort()).toEqual([...leafCommands(createProgram()).keys()].sort());
});

test.each(Object.entries(EXAMPLES).flatMap(([name, all]) => all.map((rest) => [name, rest])))(
  "millrace %s %s is valid usage, and is in the help",
  async (name, rest) => {
    const program = createProgram();
    const command = leafCommands(program).get(name);
    let help = "";
    let calls = 0;
    command
      .action(() => {
        calls++;
      })
      .configureOutput({ writeOut: (text) => (help += text) });
    const words = Array.from(
      `${name} ${rest}`.matchAll(/'([^']*)'|\S+/g),
      ([word, quoted]) => quoted ?? word,
    );
    await program.parseAsync(words, { from: "user" });
    command.outputHelp();
    expect(calls).toBe(1);
    expect(help).toContain(`millrace ${name} ${rest}`.trim());
  },
);
