// Reads the index that src/site/search writes. Its shards are scripts, so that file:// works.
/* exported proofbookIndex */
/* global proofbookLoad */

/**
 * @typedef {object} Directory
 * @property {string[]} terms The first term of each shard of terms.
 * @property {[name: string, documents: number, profiles: string][]} texts
 * @property {string} stopWords
 * @property {string} ending A regular expression for what can end a word.
 */
/** @typedef {[term: string, places: string, kin: string, emphases: string]} TermRow */
/** @typedef {[url: string, title: string, context: string, text: string]} StoredDocument */
/** @typedef {{name: string, label?: string, sectionLabel?: string, isPage?: boolean, isRetired?: boolean}} Role `sectionLabel` labels each section of such a page. */
/** @typedef {{role: Role, bytes: number, page: number}} Profile What a document is, about how long, and the top of its page. */

var proofbookIndex = (() => {
  "use strict";
  const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  /** These two, and the order of the roles, are those of src/site/search/document.rs. */
  const [SHORTEST_TEXT, LENGTH_CLASSES] = [40, 8];
  /** @type {Role[]} */
  const ROLES = [
    { name: "check", label: "Check" },
    { name: "section" },
    { name: "requirement", label: "Requirement" },
    { name: "requirement", label: "Former requirement", isRetired: true },
    { name: "page", isPage: true },
    { name: "decision", label: "Decision", isPage: true },
    { name: "decision", label: "Decision, not in force", sectionLabel: "Not in force", isPage: true, isRetired: true },
    { name: "subject", isPage: true },
  ];

  /** @type {Map<string, unknown>} */
  const arrived = new Map();
  Object.assign(window, { proofbookShard: arrived.set.bind(arrived) });
  /** @type {Map<string, Promise<any>>} */
  const shards = new Map();

  /**
   * A shard that failed is forgotten, so that the next query asks for it again.
   * @param {string} name
   */
  function shard(name) {
    const load = async () => {
      // A host may answer with something else, such as its sign-in page.
      await proofbookLoad(`search/${name}`).catch(() => {});
      if (arrived.has(name)) return arrived.get(name);
      shards.delete(name);
      throw new Error(`The shard ${name} did not load.`);
    };
    const loading = shards.get(name) ?? load();
    shards.set(name, loading);
    return loading;
  }

  /** @returns {Promise<Directory>} */
  const directory = () => shard("index");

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
   * The rows whose terms start with `prefix`, from no more than so many shards.
   * @param {string} prefix
   * @param {number} mostShards
   * @returns {Promise<TermRow[]>}
   */
  async function startingWith(prefix, mostShards) {
    const { terms } = await directory();
    const first = Math.max(0, terms.findLastIndex((term) => !isBefore(prefix, term)));
    const numbers = terms.slice(first, first + mostShards).flatMap((term, at) => (at === 0 || term.startsWith(prefix) ? [first + at] : []));
    const rows = await Promise.all(numbers.map((number) => shard(`w${number}`)));
    return rows.flat().filter(([term]) => term.startsWith(prefix));
  }

  /**
   * The rows of those terms that the index has.
   * @param {string[]} terms
   */
  async function rowsOf(terms) {
    const rows = await Promise.all(terms.map(async (term) => (await startingWith(term, 1)).filter(([found]) => found === term)));
    return rows.flat();
  }

  /**
   * The documents in a row's places or emphases, each with a value that src/site/search/postings.rs explains.
   * @param {string} encoded
   * @returns {[document: number, value: number][]}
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
      found.push([document, number % 4]);
      [number, scale] = [0, 1];
    }
    return found;
  }

  /** @type {Profile[] | undefined} */
  let decoded;

  /** The profile of each document. */
  async function profiles() {
    const { texts } = await directory();
    let page = 0;
    decoded ??= Array.from(texts.map(([, count, digits]) => digits.padEnd(count, DIGITS[0])).join(""), (letter, document) => {
      const digit = DIGITS.indexOf(letter);
      const role = ROLES[Math.floor(digit / LENGTH_CLASSES)];
      if (role.isPage) page = document;
      return { role, page, bytes: SHORTEST_TEXT * 2 ** ((digit % LENGTH_CLASSES) + 0.5) };
    });
    return decoded;
  }

  /**
   * @param {number} document
   * @returns {Promise<StoredDocument>}
   */
  async function entry(document) {
    const { texts } = await directory();
    let [at, offset] = [0, document];
    for (; offset >= texts[at][1]; at += 1) offset -= texts[at][1];
    return (await shard(texts[at][0]))[offset];
  }

  return { directory, startingWith, rowsOf, postings, profiles, entry };
})();
