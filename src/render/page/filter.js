// What the words in a search field choose.

/** @param {string} text */
function folded(text) {
  return text.toLowerCase().replace(/[\s_-]+/g, " ").trim();
}

/**
 * Whether the name fits a pattern with `*` and `?`. A regular expression could take for ever.
 * @param {string} pattern
 * @param {string} name
 */
function fitsPattern(pattern, name) {
  let [at, star, resumed] = [0, -1, 0];
  for (let index = 0; index < name.length; ) {
    if (pattern[at] === "*") [star, resumed] = [at++, index];
    else if (pattern[at] === "?" || pattern[at] === name[index]) [at, index] = [at + 1, index + 1];
    else if (star < 0) return false;
    else [at, index] = [star + 1, ++resumed];
  }
  return /^\**$/.test(pattern.slice(at));
}

/**
 * The strictest reading of the text that finds something: a whole name or parts of one, then the
 * starts of words, then any letters.
 * @param {string} text
 * @param {() => Iterable<string>} names
 * @returns {(name: string) => boolean}
 */
function readingOf(text, names) {
  if (/[*?]/.test(text)) return (name) => fitsPattern(text, name);
  const words = text.split(" ");
  const spaced = (/** @type {string} */ name) => ` ${name.replace(/[/.]/g, " ")}`;
  /** @type {((name: string) => boolean)[]} */
  const readings = [
    (name) => `/${name}/`.includes(`/${text}/`),
    (name) => words.every((word) => spaced(name).includes(spaced(word))),
  ];
  for (const reading of readings) {
    for (const name of names()) if (reading(folded(name))) return reading;
  }
  return (name) => words.every((word) => name.includes(word));
}

/**
 * Commas separate alternatives, unless a name has them. It gives null if nothing is typed.
 * @param {string} text
 * @param {() => Iterable<string>} names All that there are.
 * @returns {((name: string) => boolean) | null}
 */
export function filterOf(text, names) {
  const isOneName = text.includes(",") && [...names()].some((name) => `/${folded(name)}/`.includes(`/${folded(text)}/`));
  const readings = (isOneName ? [text] : text.split(",")).map(folded).filter(Boolean).map((part) => readingOf(part, names));
  return readings.length > 0 ? (name) => readings.some((reading) => reading(folded(name))) : null;
}
