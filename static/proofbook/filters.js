// The filters above tables, and the one that finds a check by its name.
(() => {
  "use strict";
  const html = document.documentElement;

  /**
   * @param {string} selector
   * @param {ParentNode} [within]
   * @returns {HTMLElement[]}
   */
  const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {object} properties
   * @returns {HTMLElementTagNameMap[Tag]}
   */
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  /** @type {(url: string, onerror: () => void) => void} */
  const loadScript = (url, onerror) => document.head.append(make("script", { src: html.dataset.root + url, onerror }));

  /** The names by which a table may be filtered. Anything else in a page's address is somebody else's. */
  const FIELDS = ["area", "domain", "family", "force", "grade", "library", "provider", "stage", "standing", "status", "tier", "verdict"];
  /** So few rows need no filter, unless the page's address asks for one. */
  const FEW_ROWS = 4;
  /** More rows than this would make typing slow. */
  const ROWS_AT_ONCE = 1500;

  /** @type {(form: HTMLFormElement, name: string) => HTMLSelectElement[]} The drop-downs of one filter. */
  const selectsOf = (form, name) => Array.from(form.querySelectorAll("select")).filter((select) => select.name === name);

  /**
   * Gives each filter that has a value one empty drop-down, for another value. A row may have any of the values.
   * @param {HTMLFormElement} form
   */
  function offerMore(form) {
    for (const name of new Set(Array.from(form.querySelectorAll("select"), (select) => select.name))) {
      const selects = selectsOf(form, name);
      const isNeeded = (/** @type {number} */ at) => at === 0 || selects.slice(at - 1).some((select) => select.value);
      selects.forEach((select, at) => isNeeded(at) || select.parentElement?.remove());
      const last = selects[selects.length - 1];
      if (!last.isConnected || !last.value) continue;
      const another = /** @type {HTMLSelectElement} */ (last.cloneNode(true));
      another.options[0].textContent = "…";
      another.value = "";
      const label = make("label", { textContent: "or " });
      label.append(another);
      last.parentElement?.after(label);
    }
  }

  /**
   * Puts the choices in the page's address into the form. One that no row has is added, and so matches nothing.
   * A filter takes several values as `standing=failing,no-evidence`, or as a repeated parameter.
   * @param {HTMLFormElement} form
   */
  function readAddress(form) {
    for (const [name, written] of new URLSearchParams(location.search)) {
      if (written && FIELDS.includes(name) && !form.elements.namedItem(name)) {
        const label = make("label", { textContent: `${name[0].toUpperCase()}${name.slice(1)} ` });
        label.appendChild(make("select", { name })).add(new Option("All", ""));
        form.append(label);
      }
      const field = form.elements.namedItem(name);
      if (field instanceof HTMLInputElement) field.value = written;
      const last = () => selectsOf(form, name).at(-1);
      const known = (/** @type {string} */ value) => Array.from(last()?.options ?? []).find((option) => plain(option.value) === plain(value));
      // A value of the table's own may have a comma.
      for (const value of (known(written) ? [written] : written.split(",")).map((value) => value.trim()).filter(Boolean)) {
        const option = known(value) ?? last()?.appendChild(new Option(value));
        if (option) option.selected = true;
        offerMore(form);
      }
    }
  }

  /** @typedef {Map<string, string[]>} Chosen The values of each filter that has any. */

  /**
   * @param {HTMLFormElement} form
   * @returns {Chosen}
   */
  function choices(form) {
    const data = new FormData(form);
    const values = (/** @type {string} */ name) => Array.from(new Set(data.getAll(name).map((value) => String(value).trim()).filter(Boolean)));
    return new Map(Array.from(data.keys()).filter((name) => values(name).length).map((name) => [name, values(name)]));
  }

  /**
   * Keeps the choices in the page's address, so that Back and a shared link have them too.
   * @param {Chosen} chosen
   */
  function writeAddress(chosen) {
    const pairs = Array.from(chosen).flatMap(([name, values]) => {
      const spelled = values.map((value) => encodeURIComponent(name === "standing" ? value.replaceAll(" ", "-") : value));
      return (values.some((value) => value.includes(",")) ? spelled : [spelled.join(",")]).map((value) => `${name}=${value}`);
    });
    history.replaceState(null, "", location.pathname + (pairs.length ? `?${pairs.join("&")}` : "") + location.hash);
  }

  /**
   * `no-evidence`, as the command line spells it, is "No evidence" too.
   * @param {string} word
   */
  const plain = (word) => word.toLowerCase().replaceAll("-", " ");

  /**
   * The groups of rows on all pages of a table. Those of its other pages load when they are first needed.
   * @param {HTMLElement[]} own
   * @param {() => void} changed
   */
  function tablePages(own, changed) {
    const { rows: start, count = "1" } = all(".pager")[0]?.dataset ?? {};
    /** @type {Map<number, HTMLElement[]>} */
    const pages = new Map(start ? [] : [[0, own]]);
    const asked = new Set(pages.keys());
    /** @type {Set<number>} */
    const failed = new Set();
    /** @type {(number: number, url: string, rows: string) => void} */
    const receive = (number, url, rows) => {
      const { content } = make("template", { innerHTML: rows });
      const base = new URL(html.dataset.root + url, location.href);
      for (const link of content.querySelectorAll("a")) link.href = new URL(link.getAttribute("href") ?? "", base).href;
      pages.set(number, all("tbody", content));
      changed();
    };
    Object.assign(window, { proofbookRows: receive });
    const numbers = Array.from({ length: Number(count) }, (_, number) => number);
    return {
      /** Asks for each page that has not come, and again for one that failed. */
      load() {
        failed.forEach((number) => asked.delete(number));
        failed.clear();
        for (const number of numbers.filter((number) => !asked.has(number))) {
          asked.add(number);
          loadScript(`${start}${number}.js`, () => (failed.add(number), changed()));
        }
      },
      groups: () => numbers.flatMap((number) => pages.get(number) ?? []),
      /** A sentence, if the count of rows is not the whole truth. */
      caveat() {
        if (failed.size) return "Some pages of this table could not be loaded, so rows are missing.";
        if (pages.size < numbers.length) return "Loading the other pages of this table…";
        return !start && all(".pager").length ? "Only this page of the table is filtered." : "";
      },
    };
  }

  /**
   * `q` looks for words. Each other choice looks at the `data-<name>` of a row, its group or its cells.
   * @param {HTMLElement} row
   * @param {Chosen} chosen
   * @param {(column: number) => boolean} isShown
   */
  function matches(row, chosen, isShown) {
    const cells = /** @type {HTMLElement[]} */ (Array.from(row.children).filter((_, column) => isShown(column)));
    return Array.from(chosen).every(([name, values]) => {
      if (name === "library") return cells.length > 1;
      if (name !== "q") return [row, row.parentElement, ...cells].some((holder) => holder?.dataset[name]?.split("|").some((own) => values.map(plain).includes(plain(own))));
      const text = cells.map((cell) => cell.textContent).join(" ").toLowerCase();
      return values[0].toLowerCase().split(" ").every((word) => text.includes(word));
    });
  }

  /**
   * Copies of `rows`, each under a copy of its group with that group's heading.
   * @param {HTMLElement[]} rows
   */
  function copies(rows) {
    /** @type {Map<HTMLElement, HTMLElement>} */
    const groups = new Map();
    for (const row of rows) {
      const source = /** @type {HTMLElement} */ (row.parentElement);
      const group = groups.get(source) ?? /** @type {HTMLElement} */ (source.cloneNode());
      if (!groups.has(source)) group.append(...all(".caption", source).map((heading) => heading.cloneNode(true)));
      groups.set(source, group);
      group.append(row.cloneNode(true));
    }
    return Array.from(groups.values());
  }

  /**
   * Makes the pass count at the head of each library's column that of `rows`, or puts the whole count back.
   * @param {HTMLElement[]} heads
   * @param {HTMLElement[] | null} rows
   */
  function countPasses(heads, rows) {
    for (const [column, head] of heads.entries()) {
      const note = head.dataset.library ? head.querySelector("small") : null;
      if (!note) continue;
      note.dataset.whole ??= note.textContent;
      const counted = (rows ?? []).map((row) => row.children[column].getAttribute("data-passes")).filter(Boolean);
      note.textContent = rows ? `passes ${counted.filter((passes) => passes === "true").length} of ${counted.length} shown` : note.dataset.whole;
    }
  }

  /** Narrows a table, and says so in a line that is printed with it. The choices are kept in the page's address. */
  function tableFilter() {
    const [form, table] = [document.querySelector("form.filters"), document.querySelector("table[data-filtered]")];
    if (!(form instanceof HTMLFormElement) || !(table instanceof HTMLTableElement)) return;
    const [own, heads] = [all("tbody", table), all("thead th", table)];
    const status = make("p", { className: "filtered", role: "status" });
    const rowsOf = (/** @type {HTMLElement[]} */ groups) => groups.flatMap((group) => all("tr:not(.caption)", group));
    let [limit, frame] = [ROWS_AT_ONCE, 0];

    const show = () => {
      const chosen = choices(form);
      const isShown = (/** @type {number} */ column) => !heads[column]?.dataset.library || (chosen.get("library")?.includes(heads[column].dataset.library) ?? true);
      const rows = chosen.size ? rowsOf(pages.groups()) : [];
      const found = rows.filter((row) => matches(row, chosen, isShown));
      all("tbody", table).forEach((group) => group.remove());
      table.append(...(chosen.size ? copies(found.slice(0, limit)) : own));
      table.classList.toggle("narrowed", chosen.size > 0);
      if (all("[data-library]", table).length) all("tr > *", table).forEach((cell) => (cell.hidden = !isShown(/** @type {HTMLTableCellElement} */ (cell).cellIndex)));
      countPasses(heads, chosen.size ? found : null);
      all(".pager[data-rows]").forEach((pager) => (pager.hidden = chosen.size > 0));

      const where = Array.from(chosen, ([name, values]) => (name === "q" ? `the text has “${values[0]}”` : `${name} is “${values.join("” or “")}”`)).join(" and ");
      const count = found.length ? `${found.length} of ${rows.length} rows, where ${where}.` : `None of the ${rows.length} rows is one where ${where}.`;
      status.textContent = chosen.size ? [count, pages.caveat(), found.length > limit ? `The first ${limit} are shown.` : ""].join(" ") : "";
      if (found.length > limit) status.append(make("button", { textContent: "Show more", onclick: () => ((limit += ROWS_AT_ONCE), show()) }));
      if (chosen.size) status.append(make("button", { textContent: "Clear the filter", onclick: () => (form.reset(), apply()) }));
    };
    const pages = tablePages(own, () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(show);
    });
    const apply = () => {
      const chosen = choices(form);
      offerMore(form);
      if (chosen.size) pages.load();
      limit = ROWS_AT_ONCE;
      show();
      writeAddress(chosen);
    };

    readAddress(form);
    form.hidden = !choices(form).size && rowsOf(own).length <= FEW_ROWS && !all(".pager").length;
    form.after(status);
    form.addEventListener("input", apply);
    form.addEventListener("submit", (event) => event.preventDefault());
    if (choices(form).size) apply();
  }

  /**
   * Whether one word of a search is in a check's id or file. pytest reports the file `tests/test_fees.py` as
   * `tests.test_fees`, so a path is also tried in that form.
   * @param {string} word
   * @returns {(id: string, file: string) => boolean}
   */
  function finder(word) {
    const asModule = word.replace(/^\.[/\\]|(?<=.)\.py?$/g, "").replace(/[/\\]/g, ".");
    return (id, file) => id.includes(word) || id.includes(asModule) || file.includes(word);
  }

  /** Finds a check on any of its subject's pages. The names load at the first keystroke, and Enter opens the one result. */
  function nameFilter() {
    const form = document.querySelector("form.names");
    if (!(form instanceof HTMLFormElement)) return;
    const [field, status, list] = [form.querySelector("input"), form.querySelector("output"), form.querySelector("ul")];
    if (!field || !status || !list) return;
    const [SHOWN, fileCount] = [50, Number(form.dataset.files ?? 0)];
    /** @typedef {[page: string, tone: string, state: string, names: [id: string, anchor: string][], file: string]} Names */
    /** @type {Names[][]} */
    const files = form.dataset.names ? [JSON.parse(form.dataset.names)] : [];
    let pending = "Loading…";
    /** Whether Enter was pressed, and waits for the names to load. */
    let isOpening = false;
    const show = () => {
      const words = field.value.toLowerCase().split(/ |::/).filter(Boolean);
      const finders = words.map(finder);
      const isFound = (/** @type {string} */ id, /** @type {string} */ file) => finders.every((finds) => finds(id, file));
      const partly = (words.length ? files.flat() : []).flatMap((run) => run[3].filter(([id]) => isFound(id.toLowerCase(), run[4].toLowerCase())).map((name) => ({ run, name })));
      // A whole id, such as `test_fees.py::test_rounds`, does not also find `test_rounds_down`.
      const exact = field.value.includes("::") ? partly.filter(({ name: [id] }) => `::${id}`.toLowerCase().endsWith(`::${words.at(-1)}`)) : [];
      const found = exact.length ? exact : partly;
      const rows = found.slice(0, SHOWN).map(({ run: [page, tone, state], name: [id, anchor] }) => {
        const row = document.createElement("li");
        const link = make("a", { href: `${html.dataset.root}${page}#${anchor}`, textContent: id });
        row.append(make("span", { className: `chip ${tone}`, textContent: state }), link);
        return row;
      });
      list.replaceChildren(...rows);
      const count = found.length > SHOWN ? `The first ${SHOWN} of ${found.length}` : `${found.length} found`;
      const isLoaded = files.filter(Boolean).length >= fileCount;
      status.textContent = !words.length ? "" : isLoaded ? count : pending;
      if (isOpening && isLoaded && found.length === 1) list.querySelector("a")?.click();
      isOpening &&= !isLoaded;
    };
    let frame = 0;
    const showSoon = () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(show);
    };
    /** @type {(number: number, names: Names[]) => void} */
    const receive = (number, names) => {
      files[number] = names;
      showSoon();
    };
    const fail = () => {
      pending = "Some names could not be loaded.";
      showSoon();
    };
    Object.assign(window, { proofbookNames: receive });
    let asked = 0;
    const search = () => {
      while (asked < fileCount) loadScript(`${form.dataset.url}${asked++}.js`, fail);
      isOpening = false;
      writeAddress(choices(form));
      showSoon();
    };
    form.addEventListener("input", search);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      isOpening = true;
      show();
    });
    field.value = new URLSearchParams(location.search).get(field.name) ?? "";
    if (field.value) search();
  }

  tableFilter();
  nameFilter();
})();
