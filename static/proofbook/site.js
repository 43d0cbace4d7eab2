// What every page can do with script, and can do without: theme, copying, previews, filters, search.
// A classic script, because modules do not load from file://.
(() => {
  "use strict";
  const html = document.documentElement;
  const THEME_KEY = "proofbook-theme";
  /** A section is being read once its heading is this near the top of the window. A link leaves it a little nearer. */
  const READING_LINE_PX = 120;

  /**
   * @param {string} selector
   * @param {ParentNode} [within]
   * @returns {HTMLElement[]}
   */
  const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));

  /**
   * Storage may be forbidden; the theme and the query then last for one page.
   * @param {(storage: Storage) => void} use
   * @param {"localStorage" | "sessionStorage"} [kind]
   */
  function withStorage(use, kind = "localStorage") {
    try {
      use(window[kind]);
    } catch {
      // Nothing is remembered.
    }
  }

  /**
   * Whether a click asks for a new tab, a new window or a download, so that this page must stay as it is.
   * @param {MouseEvent} click
   */
  const isForElsewhere = (click) => click.ctrlKey || click.metaKey || click.shiftKey || click.altKey;

  /**
   * Loads one of proofbook's scripts or stylesheets.
   * @param {string} name
   */
  const load = (name) =>
    new Promise((onload, onerror) => {
      const url = `${html.dataset.root}proofbook/${name}`;
      const [tag, source] = name.endsWith(".css") ? ["link", { rel: "stylesheet", href: url }] : ["script", { src: url }];
      document.head.append(Object.assign(document.createElement(tag), source, { onload, onerror }));
    });

  function recallTheme() {
    withStorage((storage) => {
      const theme = storage.getItem(THEME_KEY);
      if (theme) html.dataset.theme = theme;
    });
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

  /** Follows a fragment that differs from an id only in case, as `#c2-r2` does from `C2-R2`. */
  function followMiscasedFragment() {
    if (!location.hash || document.querySelector(":target")) return;
    // This decodes as decodeURIComponent does, but a stray `%` is no error.
    const typed = new URLSearchParams(`id=${location.hash.slice(1).replace(/[&+]/g, encodeURIComponent)}`).get("id") ?? "";
    const meant = all("main [id]").find(({ id }) => id.toLowerCase() === typed.toLowerCase());
    if (meant && meant.id !== typed) location.replace(`#${meant.id}`);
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
      '<input type="search" aria-label="Search" placeholder="Search, or ask a question" autocomplete="off">' +
      '<ol></ol><footer><span role="status"></span><button hidden>Show more</button></footer><button class="close">Close</button>';
    document.body.append(dialog);
    const input = /** @type {HTMLInputElement} */ (dialog.querySelector("input"));
    const [status, again] = all("footer > *", dialog);

    let isAsked = false;
    const loadScript = () => {
      if (isAsked) return;
      [isAsked, again.hidden, status.textContent] = [true, true, "Searching…"];
      dialog.classList.remove("failed");
      load("search.js").catch(() => {
        [isAsked, again.hidden, again.textContent, status.textContent] = [false, false, "Try again", "The search could not be loaded."];
        dialog.classList.add("failed");
        delete dialog.dataset.entered;
      });
    };
    input.addEventListener("input", loadScript);
    again.addEventListener("click", loadScript);
    input.addEventListener("keydown", ({ key, isComposing }) => {
      if (key !== "Enter" || isComposing) return;
      // If the script is still on its way, it acts on this when it comes.
      dialog.dataset.entered = input.value;
      loadScript();
    });

    // The tab remembers the query from page to page. One host may serve several sites, so the key names the site.
    const queryKey = `proofbook-query ${new URL(html.dataset.root || ".", location.href).pathname}`;
    input.addEventListener("input", () => withStorage((storage) => storage.setItem(queryKey, input.value), "sessionStorage"));
    const recallQuery = (/** @type {Storage} */ storage) => {
      const query = storage.getItem(queryKey) ?? input.value;
      if (query === input.value) return;
      input.value = query;
      input.dispatchEvent(new Event("input"));
    };

    const open = () => {
      withStorage(recallQuery, "sessionStorage");
      dialog.showModal();
      input.focus();
      input.select();
      for (const scrolled of [dialog, ...all("ol", dialog)]) scrolled.scrollTop = 0;
    };
    opener.addEventListener("click", open);
    dialog.addEventListener("click", (event) => {
      const { target } = event;
      if (target instanceof Element && (target === dialog || target.closest(isForElsewhere(event) ? ".close" : "a, .close"))) dialog.close();
    });
    document.addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof Element && event.target.closest("input, select, textarea, [contenteditable]");
      if (event.key === "Escape") dialog.close();
      if (event.key !== "/" || event.ctrlKey || event.metaKey || (isTyping && !(dialog.contains(isTyping) && !dialog.open))) return;
      event.preventDefault();
      open();
    });
  }

  /** Says where a diagram is cut off, and opens it in the viewer. If that cannot load, the link is followed. */
  function diagrams() {
    /** @type {Promise<unknown> | undefined} */
    let viewer;
    for (const link of all(".diagram > a:has(img)")) {
      const hint = Object.assign(document.createElement("p"), { className: "cut-off", hidden: true });
      hint.textContent = "↔ There is more to the side. Scroll, or open the diagram to see it whole.";
      link.after(hint);
      new ResizeObserver(() => (hint.hidden = link.scrollWidth <= link.clientWidth + 1)).observe(link);
      link.addEventListener("click", (event) => {
        if (isForElsewhere(event)) return;
        event.preventDefault();
        viewer ??= load("viewer.css").then(() => load("viewer.js"));
        viewer.then(
          () => link.querySelector("img")?.dispatchEvent(new Event("proofbook-view", { bubbles: true })),
          () => {
            viewer = undefined;
            location.assign(link.getAttribute("href") ?? "");
          },
        );
      });
    }
  }

  /** Scrolls the sidebar to the current page. On a phone it has no size until it is opened. */
  function showCurrentPage() {
    const [[sidebar], [current]] = [all(".sidebar"), all(".sidebar .current")];
    if (!current) return;
    const show = () => (sidebar.scrollTop = current.offsetTop > sidebar.clientHeight * 0.8 ? current.offsetTop - sidebar.clientHeight / 2 : 0);
    sidebar.addEventListener("toggle", show);
    show();
  }

  /** Marks, under "On this page", the section that is being read. */
  function showCurrentSection() {
    const links = new Map(all(".sections a").map((link) => [link.getAttribute("href")?.slice(1), link]));
    const headings = all("main [id]").filter(({ id }) => links.has(id));
    if (!headings.length) return;
    const top = (/** @type {Element} */ element) => element.getBoundingClientRect().top;
    const mark = () => {
      // The last sections never reach the top. At the end of the page, it is the one that a link led to, or the last.
      const [target] = all("main :target").filter((it) => top(it) > 0 && top(it) < innerHeight);
      const isAtEnd = scrollY + innerHeight >= html.scrollHeight - 1;
      const line = !isAtEnd ? READING_LINE_PX : target ? top(target) + 1 : scrollY ? innerHeight : READING_LINE_PX;
      const reached = headings.includes(target) && top(target) <= line ? target : headings.findLast((it) => top(it) <= line);
      links.forEach((link, id) => (link.ariaCurrent = id === reached?.id ? "true" : null));
    };
    for (const type of ["scroll", "resize", "hashchange", "load"]) addEventListener(type, mark);
    mark();
  }

  // These come before the first paint, so that nothing flashes.
  html.classList.add("js");
  recallTheme();
  // Back may bring a page out of the browser's memory: in the theme of that time, and with the menu that it was left by.
  addEventListener("pageshow", recallTheme);
  addEventListener("pagehide", () => all(".sidebar[popover]").forEach((menu) => menu.togglePopover?.(false)));
  for (const step of [followMoves, followMiscasedFragment, unfoldTarget]) addEventListener("hashchange", step);
  document.addEventListener("DOMContentLoaded", () => {
    for (const step of [followMoves, warnOfExpiry, themeSwitch, codeTools, previews, filters, unfoldTarget, searchBox, diagrams, showCurrentPage, showCurrentSection]) step();
  });
  // Until the page has loaded, a browser may not have settled on its target.
  addEventListener("load", followMiscasedFragment);
})();
