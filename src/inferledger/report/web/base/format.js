// Numbers and words as people read them.

const numbers = (options) => new Intl.NumberFormat("en-US", options);
const WHOLE = numbers({ maximumFractionDigits: 0 });
const FOUR_DIGITS = numbers({ minimumSignificantDigits: 4, maximumSignificantDigits: 4 });
const EXACT = numbers({ maximumSignificantDigits: 12 });
const SIGNED = numbers({ style: "percent", minimumFractionDigits: 1, signDisplay: "exceptZero" });
const SHORT = numbers({ notation: "compact", maximumSignificantDigits: 3 });
const MONEY = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 2 });

export const whole = (value) => WHOLE.format(value);
export const exact = (value) => EXACT.format(value);
export const figure = (value) => (Math.abs(value) >= 1000 ? WHOLE : FOUR_DIGITS).format(value);
export const brief = (value) => SHORT.format(value);
export const money = (value) => (value >= 1 ? MONEY : FOUR_DIGITS).format(value);
export const percent = (ratio) => `${(ratio * 100).toFixed(1)}%`;
export const change = (ratio) => SIGNED.format(ratio).replace("-", "−");
export const times = (ratio) => `${ratio >= 100 ? whole(ratio) : ratio.toFixed(3)}×`;
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const countedOf = (count, total, noun) => (count < total ? `${whole(count)} of ` : "") + counted(total, noun);
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Any value of a table, with all its digits. */
export function valueText(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "number" ? exact(value) : (value ?? "not stated");
}

/** For matching what people type: lower case, with only letters, digits and the points of version numbers. */
export const folded = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}.]+/gu, "");

/** The folded words of a query. */
export const wordsOf = (query) => query.split(/\s+/).map(folded).filter(Boolean);

/** A word starts after a space or a sign, where letters and digits meet, and at a capital, as in "8xH100". */
const WORD_BREAK = /[^\p{L}\p{N}]+|(?<=\p{L})(?=\p{N})|(?<=\p{N})(?=\p{L})|(?<=\p{Ll})(?=\p{Lu})/gu;

/** With `isWhole`, a number must end where the word does: "A10" is then not found in "A100". */
function holds(text, word, isWhole) {
  if (!text || !folded(text).includes(word)) return false;
  const ending = isWhole && /\d$/.test(word) ? "(?!\\d)" : "";
  const letters = [...word].map((letter) => (letter === "." ? "\\." : letter)).join("[^\\p{L}\\p{N}.]*");
  const starts = [0, ...[...text.matchAll(WORD_BREAK)].map((found) => found.index + found[0].length)];
  const pattern = new RegExp(letters + ending, "iuy");
  return starts.some((start) => Object.assign(pattern, { lastIndex: start }).test(text));
}

/** Whether each of the words starts a word of the texts. "B200" is in "HGX-B200", and not in "GB200". */
export function matches(words, texts) {
  const text = texts.join(" ");
  return words.every((word) => holds(text, word, false));
}

/**
 * The rows that a filter's text keeps. `textsOf` must give what the row shows, and nothing else.
 * "A10" keeps the rows of the A10 where there are any, and is otherwise taken as the start of "A100".
 */
export function filtered(rows, query, textsOf) {
  const words = wordsOf(query ?? "");
  if (!words.length) return rows;
  const texts = new Map(rows.map((row) => [row, textsOf(row).join(" ")]));
  let kept = rows;
  for (const word of words) {
    const isWhole = rows.some((row) => holds(texts.get(row), word, true));
    kept = kept.filter((row) => holds(texts.get(row), word, isWhole));
  }
  return kept;
}

/** As one argument of a shell command. */
export const shellWord = (text) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/**
 * What every number box reads its text with. As on the command line, a comma stands only between thousands, so "1,250"
 * is 1250. It is null for no text, and NaN for text that is no number or that could be read two ways, as "2,5" could.
 */
export function typedNumber(text) {
  const bare = text.replace(/^[\s$€£¥]+|[\s$€£¥]+$/g, "");
  if (!bare) return null;
  const isNumber = /^[+-]?(\d*|[1-9]\d{0,2}([,\s]\d{3})+)(\.\d*)?(e[+-]?\d+)?$/i.test(bare);
  const value = Number(bare.replace(/[,\s]/g, ""));
  return isNumber && Number.isFinite(value) ? value : NaN;
}

/** An hourly price of "1,250" is likelier to be one and a quarter, so it is refused, as it is in a file of prices. */
export const typedPrice = (text) => (/,[^.]*$/.test(text) ? NaN : typedNumber(text));
