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

  /** A static page cannot age, so this compares the last day of its evidence with the reader's clock. */
  function warnOfExpiry() {
    const today = new Date().toISOString().slice(0, 10);
    for (const element of all("[data-good-until]")) {
      if (today <= (element.dataset.goodUntil ?? "")) continue;
      element.hidden = false;
      if (!element.matches(".release")) {
        html.classList.add("expired");
      } else if (element.matches(".bad")) {
        element.append(Object.assign(document.createElement("span"), { className: "lapsed", textContent: "◷ out of date" }));
      } else {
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

  /** Only a page that has a filter loads the script for it. */
  function filters() {
    if (!document.querySelector("form.filters")) return;
    document.head.append(Object.assign(document.createElement("script"), { src: `${html.dataset.root}proofbook/filters.js` }));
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
    for (const step of [followMoves, warnOfExpiry, themeSwitch, codeTools, previews, filters, unfoldTarget, searchBox, showCurrentPlace]) step();
  });
})();
