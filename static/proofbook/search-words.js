// Text as search terms, and the part of a text that shows why it was found.
/* exported proofbookWords */
var proofbookWords = (() => {
  "use strict";
  const LONGEST_WORD = 32;
  /** An excerpt is this many pieces long, and its first match is this far in. A word is a piece, and so is a space. */
  const [EXCERPT, LEAD] = [56, 12];
  const UNSPACED = "\\u3041-\\u30fa\\u30fc-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\u{20000}-\\u{2ffff}";
  const RUNS = new RegExp(`([${UNSPACED}]+)|[^${UNSPACED}]+`, "gu");
  const PIECES = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{Alphabetic}\\p{N}\\p{M}])+|.`, "gsu");

  /**
   * Letter by letter, as the index does: a whole word's final sigma would be lowered differently.
   * @param {string} text
   */
  const fold = (text) => Array.from(text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("ß", "ss"), (letter) => letter.toLowerCase()).join("");

  /**
   * The twin of src/site/search/words.rs.
   * @param {string} text
   */
  function split(text) {
    return Array.from(text.matchAll(RUNS)).flatMap(([run, unspaced]) => {
      if (!unspaced) return (fold(run).match(/[\p{Alphabetic}\p{N}]+/gu) ?? []).map((word) => Array.from(word).slice(0, LONGEST_WORD).join(""));
      const letters = Array.from(run);
      return letters.length === 1 ? letters : letters.slice(1).map((letter, at) => letters[at] + letter);
    });
  }

  /**
   * The part of `text` that has most of the query's words, with each marked.
   * @param {string} text
   * @param {Set<string>[]} sought For each word, the terms that stand for it.
   * @returns {(string | Node)[]}
   */
  function excerpt(text, sought) {
    /** @type {string[]} */
    const pieces = text.match(PIECES) ?? [];
    const matches = pieces.map((piece, at) => {
      const terms = [split(piece)[0], piece + pieces[at + 1], pieces[at - 1] + piece];
      return sought.findIndex((forms) => terms.some((term) => forms.has(term)));
    });
    const wordsFrom = matches.map((word, at) => (word < 0 ? 0 : new Set(matches.slice(at, at + EXCERPT - LEAD).filter((it) => it >= 0)).size));
    const start = Math.max(0, Math.min(wordsFrom.indexOf(Math.max(...wordsFrom)) - LEAD, pieces.length - EXCERPT));
    const mark = (/** @type {string} */ textContent) => Object.assign(document.createElement("mark"), { textContent });
    const shown = pieces.slice(start, start + EXCERPT).map((piece, at) => (matches[start + at] < 0 ? piece : mark(piece)));
    return [start > 0 ? "…" : "", ...shown, start + EXCERPT < pieces.length ? "…" : ""];
  }

  return { split, excerpt };
})();
