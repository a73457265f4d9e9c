import { corePackage, runnerDir } from "../project/installation.ts";
import {
  type PackagePins,
  type PackageTree,
  pinPackages,
  readPackageTree,
} from "../project/packages.ts";
import { stampOf } from "../project/stamps.ts";
import { hashOf } from "./link.ts";
import QuickLRU from "quick-lru";

export interface IndexedTree extends PackageTree {
  /** This one hash covers all of the tree's stamps. */
  readonly stamp: string;
  pins(): PackagePins;
}

/** Remembers the packages behind each set of imports, since many DAG files share them. */
export class PackageIndex {
  readonly #trees = new QuickLRU<string, IndexedTree>({ maxSize: 500 });

  /** Returns the tree as it is on disk now. */
  treeOf(home: string, names: readonly string[], stampNow = stampOf): IndexedTree {
    const key = [home, ...names].join("\n");
    const known = this.#trees.get(key);
    const isCurrent =
      known &&
      !known.unfinished &&
      [...known.stamps].every(([path, was]) => stampNow(path) === was);
    if (isCurrent) return known;

    const tree = readPackageTree(home, names, { folder: runnerDir, core: corePackage().folder });
    let pins: PackagePins | undefined;
    const indexed = {
      ...tree,
      stamp: hashOf(tree.unfinished ?? "", ...tree.stamps.values()),
      pins: () => (pins ??= pinPackages(tree)),
    };
    this.#trees.set(key, indexed);
    return indexed;
  }
}
