// The terms that stand for a word of a query: its other forms, longer words, compounds, or a guess at what was meant.
/* exported proofbookForms */
/* global proofbookIndex */

/**
 * @typedef {object} Forms
 * @property {[row: TermRow, closeness: number][]} rows A closeness of 1 is the word itself.
 * @property {string[]} corrections What the word was taken for, if it seems to be misspelt.
 * @property {TermRow[][]} [halves] If the site has the word only as two words, as "back up" for "backup": the forms of each.
 */

var proofbookForms = (() => {
  "use strict";
  const CLOSENESS = { compound: 1, otherForm: 0.9, completion: 0.8, slip: 0.7, sameRoot: 0.5, longerWord: 0.4 };
  const SHARDS_PER_PREFIX = 3;
  const SHORTEST_ROOT = 3;
  /** Short words share a root by chance, as "note" and "not" do. */
  const SHORTEST_WITH_COUSINS = 5;
  const SHORTEST_SLIP = 4;
  /** Each guess may cost a shard. */
  const MOST_GUESSES = 3;
  /** The second half of a compound may be as short as "up". */
  const SHORTEST_HALF = 2;

  /**
   * These words and all their forms. The first form of a word names the rest, and they name it.
   * @param {string[]} words
   */
  async function families(words) {
    const withKin = (/** @type {TermRow[]} */ rows) => proofbookIndex.rowsOf([...new Set(rows.flatMap(([term, , kin]) => (kin ? [term, ...kin.split(" ")] : [term])))]);
    return withKin(await withKin(await proofbookIndex.rowsOf(words)));
  }

  /**
   * The site's words that differ from `word` only in their endings: "leak" and "leaking" for "leaked".
   * @param {string} word
   * @param {string} ending
   */
  async function withOtherEndings(word, ending) {
    const isEnding = new RegExp(`^(${ending})?$`, "u");
    for (let cut = word.length - 1; cut >= SHORTEST_ROOT; cut -= 1) {
      if (!isEnding.test(word.slice(cut))) continue;
      const rows = await proofbookIndex.startingWith(word.slice(0, cut), SHARDS_PER_PREFIX);
      const found = rows.map(([term]) => term).filter((term) => isEnding.test(term.slice(cut)));
      if (found.length) return found;
    }
    return [];
  }

  /**
   * Whether one letter is missing, added or wrong, or two neighbours are swapped.
   * @param {string} a
   * @param {string} b
   */
  function isOneSlip(a, b) {
    let at = 0;
    while (at < a.length && a[at] === b[at]) at += 1;
    const agreeAfter = (/** @type {number} */ inA, /** @type {number} */ inB) => a.slice(at + inA) === b.slice(at + inB);
    return agreeAfter(0, 1) || agreeAfter(1, 0) || agreeAfter(1, 1) || (a[at] === b[at + 1] && a[at + 1] === b[at] && agreeAfter(2, 2));
  }

  /**
   * The site's words that are one slip from `word`, from the lists that src/site/search/spelling.rs writes.
   * @param {string} word
   * @param {string[]} stopWords
   */
  async function withOneSlip(word, stopWords) {
    const letters = Array.from(word);
    if (letters.length < SHORTEST_SLIP) return [];
    const lengths = [1, 0, -1].map((more) => String(letters.length + more).padStart(2, "0"));
    for (const key of [`!${letters[0]}`, `#${letters.slice(-2).join("")}`]) {
      const rows = await proofbookIndex.rowsOf(lengths.map((length) => key + length));
      const found = rows.flatMap(([, words]) => words.split(" ")).filter((term) => isOneSlip(word, term) && !stopWords.includes(term));
      if (found.length) return found.slice(0, MOST_GUESSES);
    }
    return [];
  }

  /**
   * Two of the site's words that spell `word` together, as "back" and "up" do. Empty if there are none.
   * @param {string} word
   */
  async function inTwo(word) {
    const starts = Array.from(word, (_, end) => word.slice(0, end)).slice(SHORTEST_ROOT, word.length - SHORTEST_HALF + 1);
    for (const [first] of (await proofbookIndex.rowsOf(starts)).reverse().slice(0, MOST_GUESSES)) {
      const [second] = await proofbookIndex.rowsOf([word.slice(first.length)]);
      if (second) return [first, second[0]];
    }
    return [];
  }

  /**
   * The forms of the one word that two neighbours in a query spell: "backup" and "backups" for "backing up".
   * @param {string} first
   * @param {string} second
   */
  async function joined(first, second) {
    const withRoot = async (/** @type {string} */ word) => [word, ...(await families([word])).map(([term]) => term).sort((a, b) => a.length - b.length).slice(0, 1)];
    const stopWords = (await proofbookIndex.directory()).stopWords.split(" ");
    // "Log in" is "login", but "a part" is not "apart".
    if (stopWords.includes(first)) return [];
    const [starts, ends] = await Promise.all([withRoot(first), stopWords.includes(second) ? [second] : withRoot(second)]);
    // A compound sorts near its first half, so it seldom costs another shard.
    return families(starts.flatMap((start) => ends.map((end) => start + end)));
  }

  /**
   * @param {string} word
   * @returns {Promise<Forms>}
   */
  async function alone(word) {
    /** @type {(rows: TermRow[], closeness: number) => Forms["rows"]} */
    const rated = (rows, closeness) => rows.map((row) => [row, row[0] === word ? 1 : closeness]);
    const own = await families([word]);
    // A single Latin letter or digit starts too many words.
    const longer = /^[a-z0-9]$/.test(word) ? [] : await proofbookIndex.startingWith(word, own.length ? 1 : SHARDS_PER_PREFIX);
    const { ending, stopWords } = await proofbookIndex.directory();
    const isLetters = /^\p{Alphabetic}+$/u.test(word);
    const cousins = isLetters ? await withOtherEndings(word, ending) : [];
    if (own.length) {
      // A stemmer keeps "waiver" apart from "waive", and a reader does not.
      const related = (await proofbookIndex.rowsOf(word.length < SHORTEST_WITH_COUSINS ? [] : cousins)).filter((row) => !own.includes(row));
      const others = longer.filter((row) => !own.includes(row) && !related.includes(row));
      return { rows: [...rated(own, CLOSENESS.otherForm), ...rated(related, CLOSENESS.sameRoot), ...rated(others, CLOSENESS.longerWord)], corrections: [] };
    }
    const likely = new Set([...longer, ...(await families(cousins.slice(0, MOST_GUESSES)))]);
    if (likely.size || !isLetters) return { rows: rated([...likely], CLOSENESS.completion), corrections: [] };
    const [slips, two] = await Promise.all([withOneSlip(word, stopWords.split(" ")), inTwo(word)]);
    const rows = rated(await families(slips), CLOSENESS.slip);
    if (!two.length) return { rows, corrections: slips };
    return { rows, corrections: [two.join(" "), ...slips], halves: await Promise.all(two.map((half) => families([half]))) };
  }

  /**
   * A compound stands for each of its halves, so a text that has "backup" has both words of the query "back up".
   * @param {string} word
   * @param {string[]} query All the words of the query, in order.
   * @returns {Promise<Forms>}
   */
  async function of(word, query) {
    const at = query.indexOf(word);
    const pairs = [[query[at - 1], word], [word, query[at + 1]]].filter((pair) => pair.every(Boolean));
    const [forms, found] = await Promise.all([alone(word), Promise.all(pairs.map(([first, second]) => joined(first, second)))]);
    if (!found.flat().length) return forms;
    /** @type {Forms["rows"]} */
    const compounds = found.flat().map((row) => [row, CLOSENESS.compound]);
    // Half of a compound is not misspelt, even if the site never has that half alone.
    return { rows: [...new Map([...(forms.corrections.length ? [] : forms.rows), ...compounds])], corrections: [] };
  }

  return { of };
})();
