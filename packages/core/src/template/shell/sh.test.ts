import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inTask, runBash, tagged } from "../../../test/templates.ts";
import { temporaryFolder } from "../../../test/temporary-folder.ts";
import { sh } from "../../index.ts";
import fc from "fast-check";

const same = (value) => value;

/** Scripts that print the value of the hole § between < and >, with what else they print. */
const PLACES = [
  ["printf '<%s>' §"],
  ['printf "<%s>" "§"'],
  ["printf '<%s>' '§'"],
  ["printf '<%s>' $'§'"],
  ["printf %s \\<§'>'"],
  ["printf %s $'\\x3c§\\x3e'"],
  ['printf %s "$(printf "<%s>" §)"'],
  ["printf %s \"$(printf %s \"$(printf '<%s>' '§')\")\""],
  ['printf %s "`printf "<%s>" §`"'],
  ['printf %s "`printf \\"<%s>\\" \\"§\\"`"'],
  ["cat <(printf '<%s>' §)"],
  ["v=§; printf '<%s>' \"$v\""],
  ["f() { local v=§; printf '<%s>' \"$v\"; }; f"],
  ['export V=§; bash -c \'printf "<%s>" "$V"\''],
  ['bash -c \'printf "<%s>" "$1"\' bash §'],
  ["a=(x §); printf '<%s>' \"${a[@]:1}\""],
  ["for v in §; do printf '<%s>' \"$v\"; done"],
  ["printf '<%s>' ${unset:-§}"],
  ["printf '<%s>' \"${unset:-§}\""],
  ['printf \'<%s>\' "${unset:-"§"}"'],
  ["v=x; printf '<%s>' \"${v/x/§}\""],
  ["v=§; [[ $v == § && $v =~ ^§$ ]]; printf '<%s>' \"$v\""],
  ["case §x in §x) printf '<%s>' §;; *) exit 1;; esac"],
  ["printf %s \"$(case a in a) printf '<%s>' §;; esac)\""],
  ["# it's §\nprintf '<%s>' § # \"§"],
  ["printf '<%s>' \\\n  §"],
  ["cat <<EOF\n<§>\nEOF", "\n"],
  ["cat <<EOF\n<${unset:-§}>\nEOF", "\n"],
  ["cat <<-EOF\n\t<§>'\"\n\tEOF", "'\"\n"],
  ["cat <<EOF\n$(printf '<%s>' '§')\nEOF", "\n"],
  [": <<'EOF'\nit's\nEOF\nprintf '<%s>' §"],
  ["cat <<< \\<§\\>", "\n"],
];

const hostileText = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        ...Array.from(" \t\n\r'\"`\\$;&|*?#!~(){}[]<>=-"),
        "$(touch marker)",
        "`touch marker`",
        "; touch marker; ",
        "a[$(touch marker)]",
        "\nEOF\n",
        "$HOME",
        "${MILLRACE_ARG_1}",
        "{{ ds }}",
      ),
      fc.string({ unit: "grapheme", maxLength: 3 }).filter((text) => !text.includes("\0")),
    ),
    { maxLength: 8 },
  )
  .map((parts) => parts.join(""));

test("no value leaves its hole, wherever the hole stands in a script that bash runs", async () => {
  const cwd = temporaryFolder();
  const script = `exec > out\n${PLACES.map(([place]) => `${place}\nprintf '\\0'`).join("\n")}`;
  await fc.assert(
    fc.asyncProperty(hostileText, fc.boolean(), async (value, computed) => {
      const command = computed
        ? tagged(sh, script.replaceAll("§", "{{ params.value }}"))
        : tagged(sh, script, ...script.match(/§/g).fill(value));
      const task = await runBash({ command, cwd }, { params: { value } });
      expect(task).toMatchObject({ state: "success", logs: [] });
      expect(readdirSync(cwd)).toEqual(["out"]);
      const printed = readFileSync(join(cwd, "out"), "utf8").split("\0");
      rmSync(join(cwd, "out"));
      expect(PLACES.map(([place], index) => [place, printed[index]])).toEqual(
        PLACES.map(([place, rest = ""]) => [place, `<${value}>${rest}`]),
      );
    }),
    {
      seed: 10,
      numRuns: 50,
      examples: [
        ["", true],
        ["*", false],
        ["a & b", true],
      ],
    },
  );
});

test("a run's param is printed unchanged, as one argument", async () => {
  const cwd = temporaryFolder();
  const name = `it's "x"; $(touch marker)`;
  const command = sh`set -- {{ params.name }}; echo "$#:$1"`;
  expect((await runBash({ command, cwd }, { params: { name } })).value).toBe(`1:${name}`);
  expect(readdirSync(cwd)).toEqual([]);
});

describe("a hole that quoting cannot protect is refused at load", () => {
  test.each([
    ["echo $(( § + 1 ))", "arithmetic"],
    ["(( § ))", "arithmetic"],
    ["echo $[§]", "arithmetic"],
    ["for ((i = 0; i < §; i++)); do :; done", "arithmetic"],
    ["let n=§", "arithmetic"],
    ["if [[ § -gt 1 ]]; then :; fi", "arithmetic"],
    ["declare -i n=§", "arithmetic"],
    ["a[§]=1", "arithmetic"],
    ["a=([§]=1)", "arithmetic"],
    ['echo "${a[§]}"', "arithmetic"],
    ["echo ${a:§}", "arithmetic"],
    ["echo ${§}", "name of a variable"],
    ["export §", "name of a variable"],
    ["read §", "name of a variable"],
    ["[ -v § ]", "name of a variable"],
    ["printf -v § x", "name of a variable"],
    ["declare -a a=§", "text of an array"],
    ['printf "§\\n"', "format of printf"],
    ["printf -- §", "format of printf"],
    ["eval echo §", "eval or trap"],
    ["trap 'rm §' EXIT", "eval or trap"],
    ['bash -c "echo §"', "another shell"],
    ["sudo -u etl /bin/sh -e -o pipefail -c 'echo §'", "another shell"],
    ["ls | xargs bash -lc §", "another shell"],
    ["bash <<EOF\necho §\nEOF", "another shell"],
    ["sh -s a <<< §", "another shell"],
    ["echo >&§", "after >&"],
    ["cat <<§\nx", "delimiter"],
    ["cat <<'EOF'\n§\nEOF", "quoted here-document"],
    ["echo $§", "after a $"],
    ["echo \\§", "after a backslash"],
    ["{% if ds %}a{% else %}echo $((§)){% endif %}", "arithmetic"],
  ])("%j", (script, where) => {
    expect(() => tagged(sh, script, "1")).toThrow(where);
  });

  test.each(["bash load.sh §", "bash load.sh <<< §", "[ § -gt 1 ]", "read -r v <<< §"])(
    "but not %j",
    (script) => {
      expect(() => tagged(sh, script, "1")).not.toThrow();
    },
  );
});

test("a value that reaches arithmetic through a variable must be an integer", async () => {
  const cwd = temporaryFolder();
  const command = sh`a={{ params.n }}; b=$a; echo $((b + 1))`;
  expect((await runBash({ command, cwd }, { params: { n: 41 } })).value).toBe("42");
  const { error } = await runBash({ command, cwd }, { params: { n: "x[$(touch marker)]" } });
  expect(error.code).toBe("shell/not-an-integer");
  expect(readdirSync(cwd)).toEqual([]);
});

test("the script holds no value, and its text is as written", async () => {
  expect(await inTask(sh`grep '\d' {{ ds }} ${"a b"} \${#HOME} \`pwd\``, same)).toEqual({
    script: 'grep \'\\d\' "${MILLRACE_ARG_1}" "${MILLRACE_ARG_2}" ${#HOME} `pwd`',
    env: { MILLRACE_ARG_1: "2024-03-09", MILLRACE_ARG_2: "a b" },
  });
});

test("a loop gives one word for each item", async () => {
  const command = sh`printf '<%s>' {% for file in params.files %}{{ file }} {% endfor %}`;
  expect((await runBash({ command }, { params: { files: ["a b", "*"] } })).value).toBe("<a b><*>");
});

test.each([
  ["None", null, "template/bad-value"],
  ["a list", ["a"], "template/bad-value"],
  ["text with a NUL", "a\0b", "shell/nul-in-value"],
  ["text too large for a variable", "é".repeat(70_000), "shell/value-too-large"],
])("%s is no word of a command", async (_what, value, code) => {
  const { error } = await runBash({ command: sh`echo {{ params.value }}` }, { params: { value } });
  expect(error).toMatchObject({ code, message: expect.stringContaining("{{ params.value }}") });
});
