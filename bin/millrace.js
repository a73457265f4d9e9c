#!/usr/bin/env node
// The command of an install from a git URL, for which `prepare` has built the packages into release/.
import { existsSync } from "node:fs";

const runner = new URL("../release/node_modules/@millrace/runner/bin/millrace.js", import.meta.url);

if (existsSync(runner)) await import(runner.href);
else {
  console.error(`Error: This copy of Millrace has not been built.
Install it again with npm, without --ignore-scripts. In a clone, use \`npm start -- ARGS\`.`);
  process.exitCode = 1;
}
