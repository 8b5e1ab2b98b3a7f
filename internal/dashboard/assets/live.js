// @ts-check
// Keeps the page current, and sends its forms without leaving it.

import { morph } from "./morph.js";

/** The path under which this login's pages are, with its last slash. */
const room = new URL("../..", import.meta.url).pathname;

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {Response} response
 * @returns {Promise<Document>}
 */
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

/** @param {boolean} live */
function showPulse(live) {
  element("pulse").textContent = live ? "Live" : "Not connected";
  element("pulse").classList.toggle("lost", !live);
}

let fading = 0;

/**
 * @param {string} message
 * @param {boolean} refused
 */
function toast(message, refused) {
  Object.assign(element("toast"), { textContent: message, hidden: false, className: refused ? "refused" : "" });
  clearTimeout(fading);
  fading = setTimeout(() => (element("toast").hidden = true), refused ? 20_000 : 5_000);
}

/**
 * Draws the page again. Approvals on show change only when the person asks, so
 * that a click never signs something that slid under it.
 * @param {boolean} asked
 */
async function draw(asked) {
  const response = await fetch(location.href);
  if (response.status === 401) return location.reload();
  showPulse(response.ok);
  if (!response.ok) return;
  const fresh = await parse(response);
  const shown = document.getElementById("approvals");
  const offered = fresh.getElementById("approvals");
  const held = !asked && shown?.dataset.seal && offered && shown.dataset.seal !== offered.dataset.seal;
  if (held) offered.replaceWith(shown.cloneNode(true));
  element("outdated").hidden = !held;
  morph(element("main"), /** @type {HTMLElement} */ (fresh.getElementById("main")));
  document.title = fresh.title;
}

let drawing = Promise.resolve();
let queued = false;

/**
 * Draws after any drawing under way. Changes that come meanwhile share one.
 * @param {boolean} asked
 */
function redraw(asked) {
  if (queued && !asked) return;
  queued = true;
  drawing = drawing
    .then(() => {
      queued = false;
      return draw(asked);
    })
    .catch(() => showPulse(false));
}

/** @type {EventSource | undefined} */
let stream;

/** Only a tab in view listens, since a browser allows a host few connections. */
function listen() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource(`${room}dashboard/events`);
  stream.onmessage = () => redraw(false);
  stream.onerror = () => {
    showPulse(false);
    redraw(false); // which finds out if the login has ended
  };
}

/** @param {SubmitEvent} event */
async function submit(event) {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const signing = form.closest("#approvals") !== null;
  const body = new URLSearchParams();
  new FormData(form, event.submitter).forEach((value, name) => body.append(name, String(value)));
  try {
    const response = await fetch(form.getAttribute("action") ?? "", { method: "POST", body });
    toast((await parse(response)).getElementById("message")?.textContent ?? response.statusText, !response.ok);
    if (response.ok) form.reset();
    redraw(signing && response.ok);
  } catch {
    toast("gaffer did not answer. Check that it is running, then try again.", true);
  }
  form.ariaBusy = null;
}

// For return.js. Unlike a cookie, what is stored here stays with this port.
localStorage.setItem("room", room);

document.addEventListener("submit", submit);
document.addEventListener("visibilitychange", listen);
// The second half of a double click would land on whichever button came next.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target instanceof HTMLButtonElement) event.preventDefault();
});
element("outdated").addEventListener("click", () => redraw(true));
listen();
