import { matches, quote } from "../engine/sql.ts";
import { NUMERIC_OFFSET } from "./convert.ts";
import { fromInstant } from "./zones.ts";

// DuckDB reads day 366 or week 53 of a shorter year as a day of the next, "190521" as 1 February
// 1905 and "+0175" as an offset, and it takes any weekday beside a date.

const PIECE = /%-?.|\s+|./gsu;
/** The codes that take one digit, two, three and four. */
const CODES_BY_DIGITS = [/^%[uw]/, /^%-?[ymdHIMSUVW]/, /^%-?j/, /^%[YG]/];
/** What these codes read must be what they would write for the result. */
const READ_BACK = /^%-?[aAuwjGUVW]$/;

/** What must hold for `time` to be what `text` says. The usual formats need nothing. */
export function formatChecks(text: string, format: string, time: string): string[] {
  const pieces: string[] = format.match(PIECE) ?? [];
  const isPacked = (index: number): boolean =>
    [index - 1, index + 1].some((beside) => digitsIn(pieces[beside]) && digitsIn(pieces[index]));
  const needsShape = (piece: string, index: number): boolean =>
    piece === "%z" || READ_BACK.test(piece) || isPacked(index);
  if (!pieces.some(needsShape)) return [];

  const shape = (captured?: number): string => {
    const patterns = pieces.map((piece, index) => {
      const pattern = patternOf(piece, isPacked(index));
      return index === captured ? `(${pattern})` : pattern;
    });
    return String.raw`^\s*${patterns.join("")}\s*$`;
  };
  const written = (index: number): string => `regexp_extract(${text}, ${quote(shape(index))}, 1)`;
  const local = pieces.includes("%z") ? shifted(time, written(pieces.indexOf("%z"))) : time;
  const agreements = pieces.flatMap((piece, index) => {
    if (!READ_BACK.test(piece)) return [];
    return digitsIn(piece)
      ? `try_cast(${written(index)} as int) = strftime(${local}, '${piece}')::int`
      : `lower(left(${written(index)}, 3)) = lower(strftime(${local}, '%a'))`;
  });
  return [matches(text, shape()), ...agreements];
}

function digitsIn(piece = ""): number {
  return CODES_BY_DIGITS.findIndex((codes) => codes.test(piece)) + 1;
}

/** Numbers with nothing between them can be told apart only at their full width. */
function patternOf(piece: string, isPacked: boolean): string {
  const digits = digitsIn(piece);
  if (digits) return String.raw`\d{${isPacked ? digits : 1},${digits}}`;
  if (piece === "%z") return NUMERIC_OFFSET;
  if (/^%[fg]$/.test(piece)) return String.raw`\d+`;
  if (/^%[aAbBp]$/.test(piece)) return "[A-Za-z]+";
  return piece.trim() ? String.raw`\x{${piece.codePointAt(0)?.toString(16)}}` : String.raw`\s*`;
}

/** What clocks at `offset` show at a UTC time. */
function shifted(time: string, offset: string): string {
  const newYear = fromInstant(`try_strptime('2000' || ${offset}, '%Y%z')`);
  return `(${time} + (timestamp '2000-01-01' - ${newYear}))`;
}
