// @ts-check
// What the browser package asks of a page. Each call runs this file afresh.

/** @typedef {{do: string, role?: string, name?: string, text?: string, in?: string, value?: string, absent?: boolean}} Step */
/** @typedef {{problem?: string, x?: number, y?: number, set?: boolean}} Spot */

/** @returns {boolean} */
const loaded = () => document.readyState === "complete";

/** @returns {string} */
const address = () => location.href;

/** @returns {Promise<unknown>} settles once the page has drawn what it has changed */
const drawn = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));

/** @type {(text?: string) => string} */
const plain = (text = "") => text.normalize().replace(/\s+/g, " ").trim().toLowerCase();

/**
 * Whether the text has the words whole: "1 item" is not in "11 items".
 * @type {(text: string, words: string) => boolean}
 */
function says(text, words) {
  const joined = /^[\p{N}\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}]{2}$/u;
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    const end = at + words.length;
    if (!joined.test(text.slice(at - 1, at + 1)) && !joined.test(text.slice(end - 1, end + 1))) return true;
  }
  return false;
}

/** @type {(node: Element) => Element | null} the parent as drawn, through shadow roots and slots */
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);

/** @type {(element: Element) => Node[]} the children as drawn */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : [...(element.shadowRoot ?? element).childNodes];
}

/** @type {(element: Element | null) => Element[]} the element and all around it, innermost first */
function lineage(element) {
  const line = [];
  for (; element; element = parentOf(element)) line.push(element);
  return line;
}

/** @type {(element: Element, box?: DOMRect) => boolean} whether a person could see the box, scrolling if need be */
function visible(element, box = element.getBoundingClientRect()) {
  const line = lineage(element);
  const boxed = line.find((e) => getComputedStyle(e).display !== "contents");
  if (box.width < 1 || box.height < 1 || !boxed?.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  let [escaped, scrolls] = [false, false];
  for (const around of line) {
    const style = getComputedStyle(around);
    escaped &&= style.position === "static";
    if (!escaped && style.overflow !== "visible" && around !== document.body && around !== document.documentElement) {
      const frame = around.getBoundingClientRect();
      if (frame.width <= 1 || frame.height <= 1) return false;
      scrolls ||= around.scrollHeight > around.clientHeight || around.scrollWidth > around.clientWidth;
    }
    if (style.position === "fixed") {
      const frame = scrolls ? around.getBoundingClientRect() : box;
      return frame.right > 0 && frame.bottom > 0 && frame.left < innerWidth && frame.top < innerHeight;
    }
    escaped ||= style.position === "absolute";
  }
  return scrolls || (box.right + scrollX > 0 && box.bottom + scrollY > 0);
}

/** @type {Map<Element, string>} */
const texts = new Map();

/** @type {(element: Element) => string} the text that a person sees in the element */
function textOf(element) {
  let text = texts.get(element);
  if (text !== undefined) return text;
  const display = getComputedStyle(element).display;
  text = element instanceof HTMLBRElement ? " " : "";
  if (element instanceof HTMLInputElement && ["submit", "button", "reset"].includes(element.type)) {
    if (visible(element)) text = element.value;
  } else if (display !== "none") {
    const folded = element instanceof HTMLDetailsElement && !element.open;
    for (const child of childrenOf(element)) {
      if (child instanceof Element) text += textOf(child);
      else if (child instanceof Text && !folded) {
        const range = new Range();
        range.selectNode(child);
        if (!child.data.trim() || visible(element, range.getBoundingClientRect())) text += child.data;
      }
    }
    if (display !== "inline" && display !== "contents") text = ` ${text} `;
  }
  texts.set(element, text);
  return text;
}

/** @type {(element: Element, words: string) => Element[]} the innermost elements that show the words */
function showing(element, words) {
  if (!says(plain(textOf(element)), words)) return [];
  const inner = childrenOf(element).flatMap((child) => (child instanceof Element ? showing(child, words) : []));
  return inner.length ? inner : [element];
}

/** @type {(element: Element) => Element[]} */
const labelsOf = (element) => [...(/** @type {HTMLInputElement} */ (element).labels ?? [])];

/** @type {(element: Element) => Element | undefined} what a person sees of it: a restyled checkbox shows only its label */
const faceOf = (element) => [element, ...(element.matches("[type=checkbox], [type=radio]") ? labelsOf(element) : [])].find((e) => visible(e));

/** @type {(element: Element) => string} */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type)) return String(element.checked);
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  return element.getAttribute("aria-checked") ?? textOf(element);
}

/** @type {(element: Element, rivals: Element[]) => Element} its row or card: the most around it that holds no rival */
function homeOf(element, rivals) {
  const shared = new Set(rivals.filter((rival) => rival !== element).flatMap(lineage));
  const own = lineage(element).filter((around) => !shared.has(around));
  return own.find((around) => around.matches("tr, li, article, dialog, [role=row], [role=listitem], [role=dialog]")) ?? own.at(-1) ?? element;
}

/** @type {(element: Element) => string} */
function describe(element) {
  const text = textOf(element).replace(/\s+/g, " ").trim().slice(0, 60).toWellFormed();
  return `<${element.localName}${element.id ? "#" + element.id : ""}>${text ? " " + JSON.stringify(text) : ""}`;
}

/** @type {(found: Element[], keep: (element: Element) => boolean) => Element[]} those to keep, if there are any */
const prefer = (found, keep) => (found.some(keep) ? found.filter(keep) : found);

/** @type {(step: Step, named: Element[]) => Element[]} */
function find(step, named) {
  const [words, home] = [plain(step.text), plain(step.in)];
  let found = plain(step.role) || plain(step.name)
    ? named.filter((e) => e instanceof Element && faceOf(e) && (!words || says(plain(textOf(e)), words)))
    : showing(document.documentElement, words);
  if (home) found = found.filter((e, _, all) => says(plain(textOf(homeOf(e, all))), home));
  return found;
}

/**
 * Judges an expectation, or finds where to act.
 * @param {Step} step
 * @param {...Element} named the elements that have the step's role and name
 * @returns {Promise<Spot>}
 */
async function locate(step, ...named) {
  let found = find(step, named);
  if (step.do === "expect" || step.do === "wait") return judge(step, found);
  if (step.do === "type" || step.do === "select") found = prefer(found, (e) => e.matches("input, textarea, select, :read-write"));
  if (step.text) found = prefer(found, (e) => plain(textOf(e)) === plain(step.text));
  const outer = new Set(found.flatMap((e) => lineage(parentOf(e))));
  found = found.filter((e) => !outer.has(e));
  if (found.length === 0) return { problem: "there is no visible {}" };
  if (found.length === 1) return reach(step, found[0]);
  const listed = found.slice(0, 8).map((e) => (homeOf(e, found) === e ? describe(e) : `${describe(e)} in ${describe(homeOf(e, found))}`));
  return { problem: `the {} could be any of ${found.length}: ${listed.join("; ")}. Tell them apart with role, name or in` };
}

/** @type {(page: Document, step: Step) => boolean} whether one of the app's own frames shows the step's words, or anything if it has none */
function framed(page, step) {
  const words = plain(step.text) || plain(step.name);
  return [...page.querySelectorAll("iframe")].some((frame) => {
    const inner = frame.contentDocument; // null for another site's
    if (!inner?.body || !visible(frame)) return false;
    const labels = [...inner.querySelectorAll("[aria-label], [alt], [placeholder]")].flatMap((e) => ["aria-label", "alt", "placeholder"].map((a) => e.getAttribute(a)));
    return !words || says(plain([inner.body.innerText, ...labels].join(" ")), words) || framed(inner, step);
  });
}

/** @type {(step: Step, found: Element[]) => Spot} */
function judge(step, found) {
  const fitting = found.filter((e) => !step.value || plain(valueOf(e)) === plain(step.value));
  if (step.absent && framed(document, step)) return { problem: "the {} may still be there, inside a frame, where steps do not reach" };
  if (step.absent) return fitting.length ? { problem: `the {} is still there: ${describe(fitting[0])}` } : {};
  if (!fitting.length) return { problem: "there is no visible {}" };
  fitting[0].scrollIntoView({ block: "nearest", behavior: "instant" }); // for the screenshot
  return {};
}

/** @type {(step: Step, element: Element) => Promise<Spot>} */
async function reach(step, element) {
  if (step.do !== "hover" && lineage(element).some((e) => e.matches(":disabled:not(fieldset), [aria-disabled=true]"))) {
    return { problem: "the {} is disabled" };
  }
  const face = faceOf(element) ?? element;
  /** @returns {{x: number, y: number, hit: Element | null, clear: boolean}} */
  const aim = () => {
    const box = [...face.getClientRects()].find((r) => r.width && r.height) ?? face.getBoundingClientRect();
    const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
    const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
    const hit = /** @type {Document | ShadowRoot} */ (face.getRootNode()).elementFromPoint(x, y);
    // Text that lets clicks through to the control around it is not covered by that control.
    const through = hit?.matches("a, button, label, [role=button]") && lineage(face).includes(hit);
    return { x, y, hit, clear: through || lineage(hit).some((e) => e === element || labelsOf(element).includes(e)) };
  };
  if (!aim().clear) face.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const before = aim();
  await drawn();
  const { x, y, hit, clear } = aim();
  if (!clear) return { problem: hit ? `the {} is covered by ${describe(hit)}` : "the {} cannot be scrolled into view" };
  if (x !== before.x || y !== before.y) return { problem: "the {} keeps moving" };
  if (step.do === "select") return choose(element, step.value);
  if (step.do === "type") {
    if (element instanceof HTMLInputElement && !element.readOnly && /^(date|time|month|week|color|range)/.test(element.type)) {
      element.value = step.value ?? "";
      return plain(element.value) === plain(step.value) ? changed(element) : { problem: `the {} refuses that as a ${element.type}` };
    }
    if (!element.matches(":read-write")) return { problem: "the {} takes no typing" };
  }
  return { x: x - (visualViewport?.offsetLeft ?? 0), y: y - (visualViewport?.offsetTop ?? 0) };
}

/** @type {(element: Element, label?: string) => Spot} */
function choose(element, label) {
  if (!(element instanceof HTMLSelectElement)) return { problem: "the {} is no <select>; click it, and then its option" };
  const options = [...element.options].filter((option) => !option.matches(":disabled") && !option.hidden);
  const chosen = options.find((option) => plain(option.label) === plain(label)) ?? options.find((option) => option.value === label);
  if (!chosen) return { problem: `the {} offers only ${JSON.stringify(options.slice(0, 20).map((option) => option.label))}` };
  chosen.selected = true;
  return changed(element);
}

/** @type {(field: HTMLElement) => Spot} tells the page what its picker would have */
function changed(field) {
  field.focus();
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
  return { set: true };
}
