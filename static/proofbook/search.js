// Answers queries from the index that src/site/search writes. Shards are scripts, so that file:// works.
(() => {
  "use strict";
  /** @typedef {{terms: string[], texts: [string, number][]}} Directory The first term of each shard; each text shard and its size. */
  /** @typedef {[url: string, title: string, context: string, text: string]} Entry */

  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  /** Once in the text, more often, in a heading, in a page's title. */
  const WEIGHTS = [1, 1.6, 3.5, 7];
  const LONGEST_WORD = 32;
  const SHARDS_PER_PREFIX = 3;
  const UNSPACED = "\\u3041-\\u30fa\\u30fc-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\u{20000}-\\u{2ffff}";
  const RUNS = new RegExp(`([${UNSPACED}]+)|[^${UNSPACED}]+`, "gu");

  const root = document.documentElement.dataset.root ?? "";
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector(".finder"));
  const input = /** @type {HTMLInputElement} */ (dialog.querySelector("input"));
  const [list, status, more] = ["ol", "[role=status]", "button"].map((selector) => /** @type {HTMLElement} */ (dialog.querySelector(selector)));
  const pageSize = Number(dialog.dataset.results);

  /** @type {Map<string, Promise<any>>} */
  const shards = new Map();
  /** @type {Map<string, (data: unknown) => void>} */
  const waiting = new Map();
  Object.assign(window, { proofbookShard: (/** @type {string} */ name, /** @type {unknown} */ data) => waiting.get(name)?.(data) });

  /** @param {string} name */
  function shard(name) {
    const loading =
      shards.get(name) ??
      new Promise((resolve, reject) => {
        waiting.set(name, resolve);
        const onerror = () => reject(shards.delete(name));
        document.head.append(Object.assign(document.createElement("script"), { src: `${root}proofbook/search/${name}.js`, onerror }));
      });
    shards.set(name, loading);
    return loading;
  }

  /**
   * Letter by letter, as the index does: a whole word's final sigma would be lowered differently.
   * @param {string} text
   */
  const fold = (text) => Array.from(text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("ß", "ss"), (letter) => letter.toLowerCase()).join("");

  /**
   * The twin of src/site/search/words.rs.
   * @param {string} query
   */
  function words(query) {
    return Array.from(query.matchAll(RUNS)).flatMap(([run, unspaced]) => {
      if (!unspaced) return (fold(run).match(/[\p{Alphabetic}\p{N}]+/gu) ?? []).map((word) => Array.from(word).slice(0, LONGEST_WORD).join(""));
      const letters = Array.from(run);
      return letters.length === 1 ? letters : letters.slice(1).map((letter, at) => letters[at] + letter);
    });
  }

  /**
   * The index is sorted by code point, which `<` is not.
   * @type {(a: string, b: string) => boolean}
   */
  const isBefore = (a, b) => {
    let at = 0;
    while (at < a.length && a[at] === b[at]) at += 1;
    return (a.codePointAt(at) ?? -1) < (b.codePointAt(at) ?? -1);
  };

  /**
   * Each document in a list of postings, with its weight.
   * @param {string} encoded
   * @returns {[number, number][]}
   */
  function postings(encoded) {
    /** @type {[number, number][]} */
    const found = [];
    let [document, number, scale] = [0, 0, 1];
    for (const letter of encoded) {
      const digit = DIGITS.indexOf(letter);
      number += (digit % 32) * scale;
      scale *= 32;
      if (digit >= 32) continue;
      document += Math.floor(number / 4);
      found.push([document, WEIGHTS[number % 4]]);
      [number, scale] = [0, 1];
    }
    return found;
  }

  /**
   * The score of each document that holds `word`, or a word that starts with it.
   * @param {Directory} directory
   * @param {string} word
   * @param {boolean} isExact
   */
  async function scores({ terms }, word, isExact) {
    const first = Math.max(0, terms.findLastIndex((term) => !isBefore(word, term)));
    const numbers = terms.slice(first, first + (isExact ? 1 : SHARDS_PER_PREFIX)).flatMap((term, at) => (at === 0 || term.startsWith(word) ? [first + at] : []));
    /** @type {[string, string][]} */
    const rows = (await Promise.all(numbers.map((number) => shard(`w${number}`)))).flat();
    /** @type {Map<number, number>} */
    const found = new Map();
    for (const [term, encoded] of rows.filter(([term]) => (isExact ? term === word : term.startsWith(word)))) {
      const closeness = term === word ? 1 : (0.7 * word.length) / term.length;
      for (const [document, weight] of postings(encoded)) found.set(document, Math.max(found.get(document) ?? 0, weight * closeness));
    }
    return found;
  }

  /**
   * The documents that hold every word, best first. An exact id comes before all others.
   * @param {Directory} directory
   * @param {string} query
   */
  async function rank(directory, query) {
    const total = directory.texts.reduce((sum, [, count]) => sum + count, 0);
    const id = query.toLowerCase().replace(/^adr[- ]*(\d+)$/, (_, number) => `adr-${number.padStart(4, "0")}`);
    const each = words(query).map((word) => scores(directory, word, /^[a-z0-9]$/.test(word)));
    const [exact, ...byWord] = await Promise.all([scores(directory, `=${id}`, true), ...each]);
    const inAll = Array.from(byWord[0]?.keys() ?? []).filter((document) => !exact.has(document) && byWord.every((found) => found.has(document)));
    const score = (/** @type {number} */ document) => byWord.reduce((sum, found) => sum + (found.get(document) ?? 0) * Math.log(1 + total / found.size), 0);
    const scored = inAll.map((document) => [score(document), document]).sort((a, b) => b[0] - a[0] || a[1] - b[1]);
    return [...exact.keys(), ...scored.map(([, document]) => document)];
  }

  /**
   * @param {Directory} directory
   * @param {number} document
   * @returns {Promise<Entry>}
   */
  async function entry({ texts }, document) {
    let [at, offset] = [0, document];
    for (; offset >= texts[at][1]; at += 1) offset -= texts[at][1];
    return (await shard(texts[at][0]))[offset];
  }

  /**
   * The part of `text` around its first match, with each match marked.
   * @param {string} text
   * @param {string[]} sought
   * @returns {(string | Node)[]}
   */
  function excerpt(text, sought) {
    const pieces = text.match(new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{Alphabetic}\\p{N}\\p{M}])+|.`, "gsu")) ?? [];
    const isMatch = (/** @type {string} */ piece, /** @type {number} */ at) =>
      sought.some((word) => fold(piece).startsWith(word) || [piece, piece + pieces[at + 1], pieces[at - 1] + piece].includes(word));
    const start = Math.max(0, pieces.findIndex(isMatch) - 16);
    const shown = pieces.slice(start, start + 60).map((piece, at) => (isMatch(piece, start + at) ? make("mark", piece) : piece));
    return [start > 0 ? "…" : "", ...shown, start + 60 < pieces.length ? "…" : ""];
  }

  /** @type {(tag: string, ...children: (string | Node)[]) => HTMLElement} */
  function make(tag, ...children) {
    const element = document.createElement(tag);
    element.append(...children);
    return element;
  }

  let latest = Promise.resolve();

  /** @param {number} limit */
  async function show(limit) {
    const query = input.value.trim();
    try {
      /** @type {Directory} */
      const directory = await shard("index");
      // While someone is still typing, loading shards for each passing query would be wasted.
      await new Promise((resolve) => setTimeout(resolve, 120));
      if (query !== input.value.trim()) return;
      const ranked = query ? await rank(directory, query) : [];
      const entries = await Promise.all(ranked.slice(0, limit).map((document) => entry(directory, document)));
      if (query !== input.value.trim()) return;
      const sought = words(query);
      const items = entries.map(([url, title, context, text]) => {
        const link = make("a", make("strong", title), " ", make("small", context), make("span", ...excerpt(text, sought)));
        return make("li", Object.assign(link, { href: root + url }));
      });
      list.replaceChildren(...items);
      status.textContent = query && `${ranked.length || "No"} result${ranked.length === 1 ? "" : "s"}`;
      more.hidden = ranked.length <= limit;
    } catch {
      status.textContent = "The search index could not be loaded.";
    }
  }

  dialog.addEventListener("keydown", async (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops.at((stops.findIndex((stop) => stop === event.target) + step) % stops.length)?.focus();
    } else if (event.key === "Enter" && event.target === input && !event.isComposing) {
      await latest;
      list.querySelector("a")?.click();
    }
  });
  input.addEventListener("input", () => (latest = show(pageSize)));
  more.addEventListener("click", () => show(list.children.length + pageSize));
  latest = show(pageSize);
})();
