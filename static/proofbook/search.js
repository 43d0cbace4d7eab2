// The search box's results. site.js makes the box, and loads this at the first keystroke.
/* global proofbookIndex, proofbookRank, proofbookWords */

/**
 * Loads one of proofbook's scripts. site.js cannot lend its own, because a theme may hold an older site.js.
 * @param {string} name
 */
var proofbookLoad = (name) =>
  new Promise((onload, onerror) => {
    const src = `${document.documentElement.dataset.root ?? ""}proofbook/${name}.js`;
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });

(() => {
  "use strict";
  /** @typedef {Awaited<ReturnType<typeof proofbookRank.rank>>} Ranking */

  /** While someone is still typing, loading shards for each passing query would be wasted. */
  const PAUSE_MS = 150;
  /** The keys that edit the query, even while a result has the focus. "Dead" and "Process" start a composed letter. */
  const EDITING_KEY = /^(.|Backspace|Delete|Dead|Process)$/u;

  const root = document.documentElement.dataset.root ?? "";
  const dialog = /** @type {HTMLDialogElement} */ (document.querySelector(".finder"));
  const input = /** @type {HTMLInputElement} */ (dialog.querySelector("input"));
  const [list, status, more] = ["ol", "[role=status]", "footer button"].map((selector) => /** @type {HTMLElement} */ (dialog.querySelector(selector)));
  const pageSize = Number(dialog.dataset.results);
  const unloaded = new Set(["words", "index", "forms", "rank"]);
  /** @type {Promise<unknown> | undefined} */
  let loading;

  /** Loads the rest of the search, or what failed to load the last time. */
  function parts() {
    const load = (/** @type {string} */ part) => proofbookLoad(`search-${part}`).then(() => unloaded.delete(part));
    loading ??= Promise.allSettled([...unloaded].map(load)).then(() => {
      if (!unloaded.size) return;
      loading = undefined;
      throw new Error("A script did not load.");
    });
    return loading;
  }

  /** @type {(tag: string, className: string, ...children: (string | Node)[]) => HTMLElement} */
  function make(tag, className, ...children) {
    const element = Object.assign(document.createElement(tag), className && { className });
    element.append(...children);
    return element;
  }

  /**
   * @param {number} document
   * @param {Ranking} ranking
   */
  async function item(document, { matches, partial }) {
    const [[url, title, context, text], profiles] = await Promise.all([proofbookIndex.entry(document), proofbookIndex.profiles()]);
    const { role, page } = profiles[document];
    const about = [role.label ?? profiles[page].role.sectionLabel, context].filter(Boolean).join(" · ");
    const excerpt = proofbookWords.excerpt(text, matches.map(({ terms }) => terms));
    const link = make("a", "", make("strong", "", title), " ", make("small", "", about), make("span", "", ...excerpt));
    const lacking = matches.filter(({ strengths }) => !strengths[document]).map(({ word }) => word);
    if (partial.has(document)) link.append(make("span", "lacking", `Without: ${lacking.join(", ")}`));
    return make("li", "", Object.assign(link, { href: root + url }));
  }

  /** @param {Ranking} ranking */
  function summary({ documents, partial, matches, isCut }) {
    const whole = documents.length - partial.size;
    const counted = `${whole || "No"} result${whole === 1 ? "" : "s"}`;
    const found = !partial.size ? counted : whole ? `${counted} with every word, and ${partial.size} with some` : "No result has every word. These are the closest";
    const corrected = matches.filter(({ corrections }) => corrections.length).map(({ word, corrections }) => `“${word}” was read as “${corrections.join("” or “")}”`);
    return `${[found, ...corrected, ...(isCut ? [`Only the first ${matches.length} words were used`] : [])].join(". ")}.`;
  }

  /** Counts searches, so that a slow one cannot replace a later one. */
  let searches = 0;

  /** @param {number} kept How many results stay as they are, above the new ones. */
  async function show(kept) {
    const [query, search] = [input.value.trim(), (searches += 1)];
    if (!list.children.length) status.textContent = query && "Searching…";
    try {
      await Promise.all([parts().then(() => proofbookIndex.directory()), new Promise((resolve) => setTimeout(resolve, PAUSE_MS))]);
      if (search !== searches) return;
      const ranking = await proofbookRank.rank(query);
      const { documents } = ranking;
      const items = await Promise.all(documents.slice(kept, kept + pageSize).map((document) => item(document, ranking)));
      if (search !== searches) return;
      list.replaceChildren(...Array.from(list.children).slice(0, kept), ...items);
      status.textContent = query && summary(ranking);
      Object.assign(more, { textContent: "Show more", hidden: documents.length <= kept + pageSize });
      dialog.classList.remove("failed");
      if (kept) items[0]?.querySelector("a")?.focus();
      else for (const scrolled of [dialog, list]) scrolled.scrollTop = 0;
    } catch {
      if (search !== searches) return;
      // What is listed answers an earlier query.
      list.replaceChildren();
      status.textContent = "The search index could not be loaded.";
      Object.assign(more, { textContent: "Try again", hidden: false });
      dialog.classList.add("failed");
    }
  }

  let latest = show(0);

  /** Goes to the first result, once it is that of the query as it stands. */
  async function followFirst() {
    if (dialog.classList.contains("failed")) latest = show(0);
    const search = searches;
    await latest;
    if (search === searches && dialog.open) list.querySelector("a")?.click();
  }

  dialog.addEventListener("keydown", (event) => {
    const stops = [input, ...list.querySelectorAll("a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step) {
      event.preventDefault();
      stops.at((stops.findIndex((stop) => stop === event.target) + step) % stops.length)?.focus();
    } else if (event.key === "Enter" && event.target === input) {
      followFirst();
    } else if (EDITING_KEY.test(event.key) && stops.some((stop) => stop === event.target)) {
      // The browser gives the key to whatever has the focus once this handler returns.
      input.focus();
    }
  });
  input.addEventListener("input", () => {
    // The list cannot be made longer until it is that of the new query.
    more.hidden = true;
    latest = show(0);
  });
  more.addEventListener("click", () => {
    if (!list.children.length) input.focus();
    latest = show(list.children.length);
  });
  // site.js notes an Enter that came before this script did.
  if (dialog.dataset.entered === input.value) followFirst();
})();
