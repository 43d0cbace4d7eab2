// Shows a diagram over the whole window, to be zoomed and moved. site.js loads this when one is first opened.
(() => {
  "use strict";
  const ZOOM_STEP = 1.4;
  const PAN_STEP_PX = 80;
  /** A small diagram opens at no more than this scale, and none goes past the other. */
  const [LARGEST_FIT, LARGEST] = [1.5, 8];
  const MARGIN_PX = 16;
  /** How far the wheel turns to double the size. A pinch on a touchpad comes as a wheel, in smaller steps. */
  const [WHEEL_PX, PINCH_PX] = [300, 70];
  const LINE_PX = 30;
  const HISTORY_STATE = "proofbook-viewer";

  const dialog = Object.assign(document.createElement("dialog"), { className: "viewer", ariaLabel: "Diagram" });
  dialog.innerHTML = `<div class="controls">
    <p id="pb-viewer-help">Drag to move. Scroll or pinch to zoom. <span>Keys: arrows, <kbd>+</kbd> <kbd>−</kbd> <kbd>0</kbd></span></p>
    <button value="-" aria-label="Zoom out">−</button><output aria-label="Zoom"></output><button value="+" aria-label="Zoom in">+</button>
    <button value="0">Fit</button><button value="Escape">Close</button></div>
    <div class="stage" tabindex="0" role="application" aria-label="Diagram" aria-describedby="pb-viewer-help" autofocus><img alt="" draggable="false"></div>`;
  document.body.append(dialog);
  const [stage, level] = [".stage", "output"].map((selector) => /** @type {HTMLElement} */ (dialog.querySelector(selector)));
  const image = /** @type {HTMLImageElement} */ (dialog.querySelector("img"));

  /** The drawing's own size; its scale; and how far its centre is from that of the stage. */
  const view = { width: 1, height: 1, scale: 1, x: 0, y: 0 };
  /** @type {(value: number, least: number, most: number) => number} */
  const clamp = (value, least, most) => Math.max(least, Math.min(value, most));
  const fittingScale = () => Math.min(LARGEST_FIT, (stage.clientWidth - 2 * MARGIN_PX) / view.width, (stage.clientHeight - 2 * MARGIN_PX) / view.height);

  /**
   * Moves the drawing, but never out of sight.
   * @param {number} right
   * @param {number} down
   */
  function pan(right, down) {
    const [width, height] = [view.width * view.scale, view.height * view.scale];
    const [roomX, roomY] = [width - stage.clientWidth, height - stage.clientHeight].map((excess) => Math.abs(excess / 2 + MARGIN_PX));
    [view.x, view.y] = [clamp(view.x + right, -roomX, roomX), clamp(view.y + down, -roomY, roomY)];
    // Setting the size, and not a scale, has the browser draw it sharply.
    Object.assign(image.style, { width: `${width}px`, height: `${height}px`, translate: `${view.x - width / 2}px ${view.y - height / 2}px` });
  }

  /**
   * @param {number} factor
   * @param {{clientX: number, clientY: number}} [about] The point that stays where it is; by default the centre.
   */
  function zoom(factor, about) {
    const box = stage.getBoundingClientRect();
    const [x, y] = about ? [about.clientX - box.left - box.width / 2, about.clientY - box.top - box.height / 2] : [0, 0];
    const before = view.scale;
    view.scale = clamp(before * factor, Math.min(1, fittingScale()), LARGEST);
    level.textContent = `${Math.round(view.scale * 100)}%`;
    pan((view.x - x) * (view.scale / before - 1), (view.y - y) * (view.scale / before - 1));
  }

  function fit() {
    Object.assign(view, { scale: fittingScale(), x: 0, y: 0 });
    zoom(1);
  }

  /**
   * By key. Each button has the key that does the same.
   * @type {Record<string, (() => void) | undefined>}
   */
  const ACTIONS = {
    "+": () => zoom(ZOOM_STEP),
    "=": () => zoom(ZOOM_STEP),
    "-": () => zoom(1 / ZOOM_STEP),
    0: fit,
    ArrowLeft: () => pan(PAN_STEP_PX, 0),
    ArrowRight: () => pan(-PAN_STEP_PX, 0),
    ArrowUp: () => pan(0, PAN_STEP_PX),
    ArrowDown: () => pan(0, -PAN_STEP_PX),
    Escape: () => dialog.close(),
  };
  dialog.addEventListener("click", ({ target }) => target instanceof HTMLButtonElement && ACTIONS[target.value]?.());
  dialog.addEventListener("keydown", (event) => {
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : ACTIONS[event.key];
    if (action) event.preventDefault();
    action?.();
  });

  /**
   * Where each finger, or the mouse, last was while it was down.
   * @type {Map<number, PointerEvent>}
   */
  const pointers = new Map();
  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  stage.addEventListener("pointermove", (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    pointers.set(event.pointerId, event);
    pan((event.clientX - last.clientX) / pointers.size, (event.clientY - last.clientY) / pointers.size);
    const other = [...pointers.values()].find((it) => it !== event);
    if (!other) return;
    const [was, is] = [last, event].map((it) => Math.max(1, Math.hypot(it.clientX - other.clientX, it.clientY - other.clientY)));
    zoom(is / was, { clientX: (event.clientX + other.clientX) / 2, clientY: (event.clientY + other.clientY) / 2 });
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) stage.addEventListener(type, ({ pointerId }) => pointers.delete(pointerId));
  stage.addEventListener("dblclick", (event) => zoom(ZOOM_STEP ** 2, event));
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    const turned = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX);
    zoom(2 ** (-turned / (event.ctrlKey ? PINCH_PX : WHEEL_PX)), event);
  });
  addEventListener("resize", () => dialog.open && zoom(1));

  // The viewer looks like a page of its own, so it has an entry in the history: Back closes the viewer, and closing removes the entry.
  addEventListener("popstate", () => dialog.close());
  dialog.addEventListener("close", () => history.state === HISTORY_STATE && history.back());

  document.addEventListener("proofbook-view", ({ target }) => {
    if (!(target instanceof HTMLImageElement)) return;
    // The page's stylesheet knows how this drawing looks in the present theme.
    const { filter, backgroundColor } = getComputedStyle(target);
    Object.assign(Object.assign(image, { src: target.src, alt: target.alt }).style, { filter, backgroundColor });
    Object.assign(view, { width: Number(target.getAttribute("width")) || target.width, height: Number(target.getAttribute("height")) || target.height });
    pointers.clear();
    if (history.state !== HISTORY_STATE) history.pushState(HISTORY_STATE, "");
    dialog.showModal();
    fit();
  });
})();
