import { type Figure, PEERS } from "./measurement.ts";
import type { Outcome } from "./report.ts";

/** Where a peer was measured in the same run, the ratio to it is judged instead of the figure. */
export function withRatios(outcomes: readonly Outcome[]): Outcome[] {
  function ratiosOf({ versus, value, target }: Figure): Figure[] {
    return PEERS.flatMap((peer) => {
      const times = versus?.[peer];
      const theirs = outcomes
        .find(({ name }) => name === peer)
        ?.figures.find(({ key }) => key === versus?.key);
      if (times === undefined || !theirs) return [];
      const ratio = target && "atLeast" in target ? value / theirs.value : theirs.value / value;
      return [
        { label: `  better than ${peer}`, value: ratio, unit: "times", target: { atLeast: times } },
      ];
    });
  }
  return outcomes.map((outcome) => ({
    ...outcome,
    figures: outcome.figures.flatMap((figure) => {
      const ratios = ratiosOf(figure);
      return ratios.length > 0 ? [{ ...figure, target: undefined }, ...ratios] : [figure];
    }),
  }));
}
