import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { runBash, tagged } from "../../../test/templates.ts";
import { temporaryFolder } from "../../../test/temporary-folder.ts";
import { sh } from "../../index.ts";
import { hazards } from "./hazards.ts";

const lines = (text) =>
  text
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll("⏎", "\n"));
const load = (script) => tagged(sh, script.replaceAll("§", "{{ params.value }}"));

const REFUSED = {
  python: String.raw`
    python -c "print('§')"
    /usr/bin/python3.12 -uc 'print("§")'
    python3 -W ignore -X utf8 -c§
    env A=1 sudo -u etl timeout -s KILL 5 nice -n 5 python3 -c §
    uv run --with x python -c §
    docker run --rm python python -c §
    my-wrapper --fast python -c §
    find . -exec python -c § {} \;
    "$PYTHON_BIN" -c §
    $(which python3) -c §
    run=.venv/bin/python; $run -c §
    n=$(python -c "print(§)")
    python <<EOF⏎print('§')⏎EOF
    python - a <<'EOF'⏎print('§')⏎EOF
    <<< § python3
    echo "print('§')" | python3
    printf '%s' § |⏎ tr a b | sudo python3 -
    echo § |& python
    cat <<EOF | python⏎print('§')⏎EOF
    python <(echo §)
    python < <(echo §)
    python -c "$(cat <<EOF⏎print('§')⏎EOF⏎)"
    python -c "print($(printf %q §))"
    v=§; w="x$v"; python -c "print('$w')"
    for v in a §; do python -c "print('$v')"; done
    cat > job.py <<EOF⏎print('§')⏎EOF⏎python ./job.py
    echo § | xargs -I{} python -c "print('{}')"
    set -- a §; python -c "print($2)"
    cmd=(python -c §); run
    bash -c 'python -c "print($1)"' bash §
    sudo sh -ec "python -c \"print(\$0)\"" §
    V=§ bash -c 'python -c "print($V)"'
    bash -c 'sh -c '\''python -c "$1"'\'' sh "$2"' bash a §
    echo § | xargs -n 1 sh -c 'python -c "print($1)"' sh
    echo § | xargs python -c`,
  node: `
    node -e "console.log('§')"
    node --input-type module --require ./a.js --eval=§
    node -pe §
    node -p -e §
    npx tsx -e §
    deno eval §`,
  interpreter: String.raw`
    perl -i.bak -lne 'print "§"' f
    ruby -rjson -e 'p 1' -e §
    php -r §
    Rscript -e §
    pwsh -NoProfile -Command §
    mongosh db --eval §
    {{ params.program }} -c "print('§')"`,
  awk: `
    awk '$1 == "§"' f
    gawk -F, -v a=1 -- '/§/'
    ls | xargs -n 1 awk -F , §
    busybox awk -e §`,
  sed: `
    sed -i 's/a/§/' f
    sed -n -e p -e § f`,
  jq: `jq -r --arg a b '.§' f`,
  psql: `
    psql -c "select '§'"
    PGPASSWORD=x psql "$URL" -Atc 'select 1' --command=§
    sudo -u postgres psql db <<EOF⏎select '§'⏎EOF
    psql -f - <<< §
    query() { psql -c "$1"; }; query "select §"
    function query { if true; then psql -c "$*"; fi; }; query select §
    echo § | while read -r line; do psql -c "$line"; done
    while read line; do psql -c "$line"; done <<< §
    { echo begin; echo §; echo commit; } | psql
    (echo §; echo commit) | psql
    for t in a; do echo "drop table §"; done | psql
    echo § | tee q.sql; psql -f q.sql
    echo § >> q.sql; cat q.sql | kubectl exec -i db -- psql`,
  sql: `
    mysql -psecret -u root db -Ne §
    sqlite3 -csv a.db "select §"
    sqlite3 -cmd § a.db .dump
    duckdb -c §
    clickhouse-client --query §
    bq query --nouse_legacy_sql 'select §'`,
  ssh: `
    ssh host ls §
    ssh -i key -p 22 -o BatchMode=yes host -- "ls '§'"
    sshpass -p x ssh -tt host §
    ssh -o ProxyCommand=§ host true
    ssh host <<EOF⏎ls §⏎EOF
    echo § | ssh host 'cd /srv && sudo bash -s'
    echo § | xargs ssh host ls
    gcloud compute ssh vm --command=§`,
  innerShell: `
    echo § | bash
    v=§; sh -c "echo $v"
    su etl -c §
    bash -c 'sh -c "ls $1"' bash §
    flock -w 5 /tmp/lock -c §
    env -S §
    watch ls §
    parallel gzip § ::: a
    source <(echo §)`,
  code: `v=§; eval "echo $v"`,
};

test.each(Object.keys(REFUSED))("a hole in code is refused at load: %s", (hazard) => {
  const remedyOf = (script) => {
    try {
      load(script);
    } catch (error) {
      return error.remedy;
    }
  };
  const missed = lines(REFUSED[hazard]).filter((one) => remedyOf(one) !== hazards[hazard].remedy);
  expect(missed).toEqual([]);
});

test.each(
  lines(String.raw`
    python § --day §
    python load.py -c § -e §
    python -m pytest -c §
    python -c 'import sys' § -c §
    python -W § load.py
    echo § | python load.py
    echo § | python -c 'input()'
    python load.py <<EOF⏎§⏎EOF
    python - § <<'EOF'⏎print(1)⏎EOF
    python -c "$(cat §)"
    python -c "print($(printf %d §))"
    v=§; python -c 'print("$v")' "$v"
    echo §; python <<< 'print(1)'
    echo § || python
    { echo § > log; echo 'print(1)'; } | python
    echo § > data.txt; python load.py data.txt < data.txt
    echo § | xargs python
    echo § | xargs -I{} python -c 'import sys' {}
    node --no-warnings app.js -e § -p §
    perl -pe 's/a/b/' §
    awk -v a=§ -F § '{ print a }' § b=§
    awk -f § §
    echo § | awk '{ print }'
    sed -i.bak -e s/a/b/ §
    jq --arg a § --argjson b § '$a' §
    psql § -h § -U§ -d § -v a=§ -f §
    echo § | psql -c 'copy t from stdin'
    gunzip -c § | psql
    cat § | psql
    mysql -p§ -u § § < §
    sqlite3 -separator § § 'select 1'
    ssh -i § -p § §@§ uptime
    ssh host uptime > §
    echo § | ssh host 'cat > f'
    v=§; ssh host "ls ${"$"}{v@Q}"
    say() { echo "$1"; }; query() { psql -c "$1" -o "$2"; }; say §; query "select 1" §
    uv run job.py --tool awk §
    bash -c 'python -c "import sys" "$1"' bash §
    bash -c 'python -c "print($1)" "$2"' bash 1 §
    bash -c 'echo "$1"' bash §; bash -c 'psql -c "$1"' bash 'select 1'
    scp § host:/in/
    grep ssh § §
    sudo systemctl restart ssh §
    echo python -c §
    my-tool --engine awk §
    echo § | my-tool --shell bash
    echo § | sudo -u mysql tee f
    flock /tmp/lock gzip -c §
    find . -name § -newer §
    docker run -e A=§ node npm start §
    parallel -j § gzip ::: §
    {{ params.program }} -c §`),
)("a hole that is only an argument or data loads: %j", (script) => {
  expect(() => load(script)).not.toThrow();
});

test("the form that each remedy shows loads, and hands the value over as data", async () => {
  const cwd = temporaryFolder();
  const value = `-e '"); $(touch marker) \\n @{[1]} &`;
  const formOf = (hazard) =>
    /: (.*?)(, or with .*)?\.$/.exec(hazards[hazard].remedy)[1].replace("{{ value }}", "§");
  for (const hazard of ["jq", "psql"]) load(formOf(hazard));
  const scripts = [
    ...["python", "node", "interpreter", "awk"].map(formOf),
    `echo old | ${formOf("sed")}`,
    // The function does what the far side of ssh does.
    `ls() { printf %s "$2"; }; ssh() { shift; eval "$*"; }; ${formOf("ssh")}`,
  ];
  for (const script of scripts) {
    const task = await runBash({ command: load(script), cwd }, { params: { value } });
    expect([script, task.value]).toEqual([script, value]);
  }
  expect(readdirSync(cwd)).toEqual([]);
});
