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

  /** Each field filters by the `data-<name>` of a row, its group or its cells. The choices are kept in the URL. */
  function filters() {
    const form = document.querySelector("form.filters");
    const table = document.querySelector("table[data-filtered]");
    if (!(form instanceof HTMLFormElement) || !(table instanceof HTMLTableElement)) return;
    const fields = /** @type {HTMLInputElement[]} */ (all("[name]", form));
    const rows = all("tbody tr:not(.caption)", table);
    const apply = () => {
      const chosen = new URLSearchParams(fields.filter(({ value }) => value).map(({ name, value }) => [name, value]));
      const library = chosen.get("library");
      for (const [column, head] of all("thead th", table).entries()) {
        if (!head.dataset.library) continue;
        for (const cell of all(`tr > :nth-child(${column + 1})`, table)) cell.hidden = library !== null && library !== head.dataset.library;
      }
      /** @type {(row: HTMLElement, name: string, value: string) => boolean} */
      const matches = (row, name, value) => {
        if (name === "q") return value.toLowerCase().split(" ").every((word) => row.textContent.toLowerCase().includes(word));
        const holders = [row, row.parentElement, ...all("td:not([hidden])", row)];
        return name === "library" || holders.some((holder) => holder?.dataset[name]?.split("|").includes(value));
      };
      for (const row of rows) row.hidden = ![...chosen].every(([name, value]) => matches(row, name, value));
      for (const group of table.tBodies) group.hidden = !group.querySelector("tr:not(.caption, [hidden])");
      const shown = rows.filter((row) => !row.hidden).length;
      all("output", form).forEach((output) => (output.textContent = chosen.size ? `${shown} of ${rows.length}` : ""));
      history.replaceState(null, "", location.pathname + (chosen.size ? `?${chosen}` : "") + location.hash);
    };
    const given = new URLSearchParams(location.search);
    for (const field of fields) field.value = given.get(field.name) ?? "";
    form.addEventListener("input", apply);
    form.addEventListener("submit", (event) => event.preventDefault());
    if (given.size) apply();
  }

  /** Finds a check on any of its subject's pages. The names load at the first keystroke. */
  function nameFilter() {
    const form = document.querySelector("form.names");
    if (!(form instanceof HTMLFormElement)) return;
    const [field, status, list] = [form.querySelector("input"), form.querySelector("output"), form.querySelector("ul")];
    if (!field || !status || !list) return;
    const [SHOWN, fileCount] = [50, Number(form.dataset.files)];
    /** @typedef {[page: string, tone: string, state: string, names: [id: string, anchor: string][]]} Names */
    /** @type {Names[][]} */
    const files = [];
    let pending = "Loading…";
    const show = () => {
      const words = field.value.toLowerCase().split(" ").filter(Boolean);
      const found = (words.length ? files.flat() : []).flatMap((run) => run[3].filter(([id]) => words.every((word) => id.toLowerCase().includes(word))).map((name) => ({ run, name })));
      const rows = found.slice(0, SHOWN).map(({ run: [page, tone, state], name: [id, anchor] }) => {
        const row = document.createElement("li");
        const link = Object.assign(document.createElement("a"), { href: `${html.dataset.root}${page}#${anchor}`, textContent: id });
        row.append(Object.assign(document.createElement("span"), { className: `chip ${tone}`, textContent: state }), link);
        return row;
      });
      list.replaceChildren(...rows);
      const count = found.length > SHOWN ? `The first ${SHOWN} of ${found.length}` : `${found.length} found`;
      status.textContent = !words.length ? "" : files.filter(Boolean).length < fileCount ? pending : count;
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
    const load = () => {
      for (let number = 0; number < fileCount; number++) {
        document.head.append(Object.assign(document.createElement("script"), { src: `${html.dataset.root}${form.dataset.url}${number}.js`, onerror: fail }));
      }
    };
    form.addEventListener("input", load, { once: true });
    form.addEventListener("input", showSoon);
    form.addEventListener("submit", (event) => event.preventDefault());
  }

  filters();
  nameFilter();
})();
