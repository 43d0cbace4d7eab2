// Orders the documents for a query: ids first, then by how much of the query each holds, and how prominently.
/* exported proofbookRank */
/* global proofbookForms, proofbookIndex, proofbookWords */

/** @typedef {{word: string, terms: Set<string>, corrections: string[], strengths: Float32Array, rarity: number}} Match How strongly each document holds one word. */

var proofbookRank = (() => {
  "use strict";
  /** Each word costs a shard or more. */
  const MOST_WORDS = 10;
  const SHARDS_OF_IDS = 6;
  /** BM25's two constants: how soon repeats stop counting, and how much length counts against a text. */
  const [SATURATION, LENGTH_COST] = [1.2, 0.5];
  /** Above 1, because a question has more incidental words than a list of keywords has. */
  const RARITY_POWER = 1.5;
  /** For each place that a posting can name, about how often the text has the word. */
  const COUNTS = [1, 2.5, 0, 0];
  /** For each place, its least strength. A text alone gives 1 as a rule, and 2.2 at most. */
  const STRENGTHS = [0, 0, 2.2, 3];
  const IN_TITLE = 3;
  /** The signs that a document stresses a word, and what each is worth. */
  const [IN_OPENING, FREQUENT] = [1, 2];
  const [OPENING_STRENGTH, MORE_IF_FREQUENT] = [1.9, 4];
  /** What is added when a word is in the title of a document's page, or says what the document is. */
  const IN_CONTEXT = 0.6;
  /** A requirement's own heading is often only its id, so the title of its page stands for one. */
  const TITLE_AS_HEADING = 2.2;
  /** @type {Record<string, number>} */
  const WORTH = { check: 0.6, section: 1, page: 1.25, requirement: 1.3, decision: 1.4, subject: 1.4, retired: 0.6 };
  const ROLE_WORDS = { check: /^(check|test)s?$/, requirement: /^requirements?$/, decision: /^(decision|adr)s?$/ };

  /**
   * How strongly each document holds `word`, for which the terms of `rows` stand.
   * @param {string} word
   * @param {Forms["rows"]} rows
   * @param {Profile[]} profiles
   * @param {number} usualBytes
   */
  function strengthsOf(word, rows, profiles, usualBytes) {
    const [counts, named, titled] = [0, 0, 0].map(() => new Float32Array(profiles.length));
    for (const [[, places, , emphases], closeness] of rows) {
      for (const [document, place] of proofbookIndex.postings(places)) {
        // The square keeps a handful of distant terms from adding up to the word itself.
        counts[document] += COUNTS[place] * closeness ** 2;
        named[document] = Math.max(named[document], STRENGTHS[place] * closeness);
        if (place === IN_TITLE) titled[document] = Math.max(titled[document], closeness);
      }
      for (const [document, signs] of proofbookIndex.postings(emphases)) {
        if (signs & FREQUENT) counts[document] += MORE_IF_FREQUENT * closeness ** 2;
        if (signs & IN_OPENING) named[document] = Math.max(named[document], OPENING_STRENGTH * closeness);
      }
    }
    const namedRole = Object.entries(ROLE_WORDS).find(([, pattern]) => pattern.test(word))?.[0];
    return Float32Array.from(profiles, ({ role, page, bytes }, document) => {
      const count = counts[document] / (1 - LENGTH_COST + (LENGTH_COST * bytes) / usualBytes);
      const own = Math.max(named[document], (count * (SATURATION + 1)) / (count + SATURATION));
      if (role.name === namedRole) return own + IN_CONTEXT;
      if (role.isPage) return own;
      return Math.max(own + IN_CONTEXT * titled[page], role.name === "requirement" ? TITLE_AS_HEADING * titled[page] : 0);
    });
  }

  /**
   * @param {string} word
   * @param {Forms} forms
   * @param {Profile[]} profiles
   * @param {number} usualBytes
   * @returns {Match}
   */
  function match(word, { rows, corrections, halves = [] }, profiles, usualBytes) {
    const [first, second] = halves.map((half) => strengthsOf(word, half.map((row) => [row, 1]), profiles, usualBytes));
    // A document must have both halves of a word that was read as two.
    const strengths = strengthsOf(word, rows, profiles, usualBytes).map((whole, document) => (first ? Math.max(whole, Math.min(first[document], second[document])) : whole));
    // A document that holds only a distant term counts as a part of one.
    const holders = strengths.reduce((sum, strength) => sum + Math.min(1, strength), 0);
    const rarity = holders && Math.log(1 + profiles.length / Math.max(1, holders)) ** RARITY_POWER;
    const terms = new Set([...rows.map(([row]) => row), ...halves.flat()].map(([term]) => term));
    return { word, terms, corrections, strengths, rarity };
  }

  /**
   * The documents whose id is the query. If it looks like the start of an id, those that it starts follow, in natural order.
   * @param {string} query
   */
  async function byId(query) {
    const id = `=${query.toLowerCase().replace(/^adr[- ]*0*([1-9]\d*)$/, (_, number) => `adr-${number.padStart(4, "0")}`)}`;
    const rows = await (/^=\S+[-_/:]\S*$/.test(id) ? proofbookIndex.startingWith(id, SHARDS_OF_IDS) : proofbookIndex.rowsOf([id]));
    const { compare } = new Intl.Collator("en", { numeric: true });
    return rows.sort(([a], [b]) => compare(a, b)).flatMap(([, places]) => proofbookIndex.postings(places).map(([document]) => document));
  }

  /** @param {string} query */
  async function rank(query) {
    const [{ stopWords }, profiles] = await Promise.all([proofbookIndex.directory(), proofbookIndex.profiles()]);
    const inOrder = proofbookWords.split(query);
    const typed = [...new Set(inOrder)];
    const telling = typed.filter((word) => !stopWords.split(" ").includes(word));
    const words = telling.length ? telling : typed;
    const prose = profiles.filter(({ role }) => role.name !== "check");
    const usualBytes = prose.reduce((sum, { bytes }) => sum + bytes, 0) / prose.length;
    const matching = words.slice(0, MOST_WORDS).map(async (word) => match(word, await proofbookForms.of(word, inOrder), profiles, usualBytes));
    const [ids, matches] = await Promise.all([byId(query), Promise.all(matching)]);

    const [listed, allRarity] = [new Set(ids), matches.reduce((sum, { rarity }) => sum + rarity, 0)];
    const scored = profiles.flatMap(({ role, page }, document) => {
      const held = matches.filter(({ strengths }) => strengths[document] > 0);
      if (!held.length || listed.has(document)) return [];
      const strength = held.reduce((sum, { strengths, rarity }) => sum + strengths[document] * rarity, 0);
      const share = held.reduce((sum, { rarity }) => sum + rarity, 0) / allRarity;
      const worth = WORTH[role.name] * (role.isRetired || profiles[page].role.isRetired ? WORTH.retired : 1);
      return [{ document, score: strength * share * worth, isWhole: held.length === matches.length }];
    });
    // Half of an id says nothing.
    const kept = scored.filter(({ isWhole }) => isWhole || !ids.length).sort((a, b) => b.score - a.score);
    const partial = new Set(kept.filter(({ isWhole }) => !isWhole).map(({ document }) => document));
    return { documents: [...ids, ...kept.map(({ document }) => document)], partial, matches, isCut: words.length > MOST_WORDS };
  }

  return { rank };
})();
