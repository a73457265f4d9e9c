/** The places where quoting cannot protect a value. */
export const hazards = {
  arithmetic: {
    where: "in arithmetic or an array subscript",
    remedy:
      "Calculate in the template, as in {{ params.n + 1 }}, compare with [ … -eq … ], or assign the value to a variable first.",
  },
  // A name may carry a subscript, which bash evaluates.
  name: {
    where: "in the name of a variable",
    remedy: "Write the name out, and put the hole after =.",
  },
  array: { where: "as the whole text of an array", remedy: "Write the parentheses out: name=(…)." },
  code: {
    where: "in the code given to eval or trap",
    remedy: "Assign the value to a variable first, and name that in single quotes.",
  },
  innerShell: {
    where: "in the script of another shell",
    remedy: "Pass it as an argument: bash -c 'echo \"$1\"' bash {{ value }}.",
  },
  python: {
    where: "in the code given to Python",
    remedy: "Pass it as an argument: python3 -c 'import sys; print(sys.argv[1])' {{ value }}.",
  },
  node: {
    where: "in the code given to a JavaScript runtime",
    remedy: "Pass it as an argument: node -e 'console.log(process.argv[1])' -- {{ value }}.",
  },
  interpreter: {
    where: "in the code given to an interpreter",
    remedy: "Pass it in the environment: VALUE={{ value }} perl -e 'print $ENV{VALUE}'.",
  },
  awk: {
    where: "in the program given to awk",
    remedy: `Pass it in the environment: VALUE={{ value }} awk 'BEGIN { print ENVIRON["VALUE"] }', or with -v name={{ value }}.`,
  },
  sed: {
    where: "in the script given to sed",
    remedy:
      "Pass it in the environment of a tool that can read it there: VALUE={{ value }} perl -pe 's/old/$ENV{VALUE}/'.",
  },
  jq: {
    where: "in the filter given to jq",
    remedy: "Pass it as a variable: jq -n --arg value {{ value }} '$value'.",
  },
  psql: {
    where: "in the SQL given to psql",
    remedy: `Pass it as a variable, which psql fills in on standard input and not after -c: psql -v value={{ value }} <<< "select :'value'".`,
  },
  sql: {
    where: "in the SQL given to a database's client",
    remedy:
      "Run it through the database's provider, where sql`select ${value}` binds it, or pass it as one of the client's query parameters.",
  },
  ssh: {
    where: "in the command that ssh gives to a shell",
    remedy: 'Quote it for that shell: ssh host "ls -- $(printf %q {{ value }})".',
  },
  format: { where: "in the format of printf", remedy: "Write printf '%s' and the hole after it." },
  descriptor: { where: "after >& or <&", remedy: "Write > and the hole, then 2>&1." },
  delimiter: {
    where: "in the delimiter of a here-document",
    remedy: "Use a fixed word, such as EOF.",
  },
  quotedDocument: {
    where: "in a quoted here-document",
    remedy: "Drop the quotes around the delimiter, and escape each $ and backtick that is text.",
  },
  dollar: {
    where: "right after a $",
    remedy: "Drop the $, or put it in single quotes if it is text.",
  },
  backslash: { where: "right after a backslash", remedy: "Drop the backslash, or double it." },
  nestedQuotes: { where: 'in single quotes inside "${…}"', remedy: "Drop the single quotes." },
} as const;
export type Hazard = keyof typeof hazards;
