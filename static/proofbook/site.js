// What every page can do with script, and can do without: theme, copying, previews, filters.
// A classic script, because modules do not load from file://.
(() => {
  "use strict";
  const html = document.documentElement;
  const THEME_KEY = "proofbook-theme";

  /**
   * @param {string} selector
   * @param {ParentNode} [within]
   * @returns {HTMLElement[]}
   */
  const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));

  /**
   * Storage may be forbidden; the theme then lasts for one page.
   * @param {(storage: Storage) => void} use
   */
  function withStorage(use) {
    try {
      use(localStorage);
    } catch {
      // Nothing is remembered.
    }
  }

  function themeSwitch() {
    document.querySelector(".tool.theme")?.addEventListener("click", () => {
      const isDark = html.dataset.theme ? html.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      const theme = isDark ? "light" : "dark";
      html.dataset.theme = theme;
      withStorage((storage) => storage.setItem(THEME_KEY, theme));
    });
  }

  /** Follows a redirect, which may be from one fragment of a page that still exists. */
  function followMoves() {
    const moves = new Map(all("meta[name=proofbook-moved]").map((meta) => [meta.dataset.from, meta.getAttribute("content")]));
    const [exact, whole] = [location.hash && moves.get(location.hash), moves.get("")];
    if (exact) location.replace(exact);
    else if (whole && !document.querySelector(".layout")) location.replace(whole.includes("#") ? whole : whole + location.hash);
  }

  function warnOfExpiry() {
    const today = new Date().toISOString().slice(0, 10);
    for (const element of all("[data-good-until]")) {
      if (today <= (element.dataset.goodUntil ?? "")) continue;
      element.hidden = false;
      if (element.matches(".release:not(.bad)")) {
        element.className = "chip release doubt";
        element.textContent = "◷ out of date";
      }
    }
  }

  function codeTools() {
    for (const block of all("main pre:has(> code)")) {
      const frame = Object.assign(document.createElement("div"), { className: "code" });
      const tools = Object.assign(document.createElement("div"), { className: "code-tools" });
      block.replaceWith(frame);
      frame.append(block, tools);
      /** @type {(label: string, act: () => string | Promise<string>) => void} */
      const add = (label, act) => {
        const button = Object.assign(document.createElement("button"), { textContent: label });
        button.addEventListener("click", async () => (button.textContent = await act()));
        button.addEventListener("blur", () => label === "Copy" && (button.textContent = label));
        tools.append(button);
      };
      if (block.querySelector(".boring")) {
        add("Show hidden lines", () => (frame.classList.toggle("revealed") ? "Hide lines" : "Show hidden lines"));
      }
      add("Copy", async () => {
        try {
          await navigator.clipboard.writeText(block.innerText);
          return "Copied";
        } catch {
          getSelection()?.selectAllChildren(block);
          return "Selected";
        }
      });
    }
  }

  /** Shows a link's title at once, and on focus too, which browsers do not. */
  function previews() {
    const preview = Object.assign(document.createElement("div"), { className: "preview", id: "pb-preview", role: "tooltip", hidden: true });
    document.querySelector("main")?.append(preview);
    /** @param {Event} event */
    const show = ({ target }) => {
      const link = target instanceof Element ? target.closest("main a:is([title], [data-preview])") : null;
      if (target === preview) return;
      preview.hidden = !link;
      if (!(link instanceof HTMLElement)) return;
      link.dataset.preview ??= link.title;
      link.removeAttribute("title");
      link.setAttribute("aria-describedby", preview.id);
      preview.textContent = link.dataset.preview;
      const [at, frame] = [link.getBoundingClientRect(), (preview.offsetParent ?? html).getBoundingClientRect()];
      const left = Math.max(8, Math.min(at.left, html.clientWidth - preview.offsetWidth - 8));
      const fitsBelow = at.bottom + preview.offsetHeight + 8 < innerHeight;
      preview.style.left = `${left - frame.left}px`;
      preview.style.top = `${(fitsBelow ? at.bottom + 4 : at.top - preview.offsetHeight - 4) - frame.top}px`;
    };
    document.addEventListener("pointerover", show);
    document.addEventListener("focusin", show);
    document.addEventListener("keydown", ({ key }) => key === "Escape" && (preview.hidden = true));
  }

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

  /** Not every browser opens the folded section that a link leads into. */
  function unfoldTarget() {
    const target = document.querySelector(":target");
    const folded = target?.closest("details:not([open])");
    folded?.setAttribute("open", "");
    if (folded) target?.scrollIntoView();
  }

  /** The search box. Its script and its index load at the first keystroke. */
  function searchBox() {
    const opener = document.querySelector(".tool.search");
    if (!(opener instanceof HTMLElement)) return;
    const dialog = Object.assign(document.createElement("dialog"), { className: "finder", ariaLabel: "Search" });
    dialog.dataset.results = opener.dataset.results;
    dialog.innerHTML =
      '<input type="search" aria-label="Search" placeholder="Search pages, requirements, decisions and checks" autocomplete="off">' +
      '<ol></ol><footer><span role="status"></span><button hidden>Show more</button></footer>';
    document.body.append(dialog);
    const load = () => document.head.append(Object.assign(document.createElement("script"), { src: `${html.dataset.root}proofbook/search.js` }));
    dialog.addEventListener("input", load, { once: true });
    dialog.addEventListener("click", ({ target }) => target instanceof Element && (target === dialog || target.closest("a")) && dialog.close());
    opener.addEventListener("click", () => dialog.showModal());
    document.addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof Element && event.target.closest("input, select, textarea, [contenteditable]");
      if (event.key === "Escape") dialog.close();
      if (event.key !== "/" || event.ctrlKey || event.metaKey || (isTyping && !(dialog.contains(isTyping) && !dialog.open))) return;
      event.preventDefault();
      dialog.showModal();
    });
  }

  function showCurrentPlace() {
    const [sidebar, current] = [document.querySelector(".sidebar"), all(".sidebar .current")[0]];
    if (sidebar && current && current.offsetTop > sidebar.clientHeight * 0.8) sidebar.scrollTop = current.offsetTop - sidebar.clientHeight / 2;
    const links = new Map(all(".sections a").map((link) => [link.getAttribute("href")?.slice(1), link]));
    const observer = new IntersectionObserver(
      (entries) => {
        const reached = entries.find((entry) => entry.isIntersecting);
        if (reached) links.forEach((link, id) => (link.ariaCurrent = id === reached.target.id ? "true" : null));
      },
      { rootMargin: "0px 0px -70% 0px" },
    );
    all("main :is(h2, h3)[id]").forEach((heading) => observer.observe(heading));
  }

  // These come before the first paint, so that nothing flashes.
  html.classList.add("js");
  withStorage((storage) => {
    const theme = storage.getItem(THEME_KEY);
    if (theme) html.dataset.theme = theme;
  });
  addEventListener("hashchange", followMoves);
  addEventListener("hashchange", unfoldTarget);
  document.addEventListener("DOMContentLoaded", () => {
    for (const step of [followMoves, warnOfExpiry, themeSwitch, codeTools, previews, filters, nameFilter, unfoldTarget, searchBox, showCurrentPlace]) step();
  });
})();
