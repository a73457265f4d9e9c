// Writes the jobs' input files into data/, or into the folder given. A file that exists is kept.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const FIRST_NAMES = [
  "Ada",
  "Bram",
  "Chloé",
  "Dev",
  "Eun-ji",
  "Femi",
  "Greta",
  "Hugo",
  "Ines",
  "Jun",
];
const LAST_NAMES = [
  "Alder",
  "Birch",
  "Cedar",
  "Elm",
  "Hazel",
  "Maple",
  "O'Rowan",
  "Pine",
  "Reed",
  "Yew",
];
const TOWNS = [
  "Augusta,Maine,04330,-69.7795,44.3106",
  "Boise,Idaho,83702,-116.2023,43.615",
  "Madison,Wisconsin,53703,-89.4012,43.0731",
];

/** Invented people, some with a zip code that starts with a zero. */
function people() {
  const names = LAST_NAMES.flatMap((last) => FIRST_NAMES.map((first) => `${first} ${last}`));
  const rows = names.map(
    (name, i) => `${name},${18 + ((i * 7) % 60)},${i + 1} Mill Road,${TOWNS[i % TOWNS.length]}\n`,
  );
  return `name,age,street,city,state,zip,lng,lat\n${rows.join("")}`;
}

const inputs = {
  "scooter.csv": () =>
    execFileSync(process.execPath, [here("make-scooter.mjs"), "34226", "1"], {
      maxBuffer: Infinity,
    }),
  "data.csv": people,
  "stock-prices.json": () => readFileSync(here("../samples/stock-prices.json")),
};

const folder = process.argv[2] ?? here("../data");
mkdirSync(folder, { recursive: true });
for (const [name, make] of Object.entries(inputs)) {
  const path = join(folder, name);
  if (existsSync(path)) continue;
  // Half a file, left by an interruption, would be kept for good.
  writeFileSync(`${path}.${process.pid}`, make());
  renameSync(`${path}.${process.pid}`, path);
}
