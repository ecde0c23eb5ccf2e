// Keeps a page up to date by fetching it again and changing only what differs, so that scroll, focus and selection stay.
'use strict';

const versionHeader = 'Axle-Version';
const restMillis = 250;
const retryMillis = 2000;
const patienceMillis = 20000;

let following = new AbortController();
let freshAt = Date.now();

/**
 * @param {Node} node
 * @returns {string} what tells the node from its siblings
 */
function keyOf(node) {
  return node instanceof Element ? `${node.nodeName}#${node.id}` : node.nodeName;
}

/**
 * Makes a node equal to another with the same key, but for what the person has opened.
 * @param {Node} node
 * @param {Node} wanted
 */
function morph(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (!(node instanceof Element && wanted instanceof Element)) {
    node.nodeValue = wanted.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (name !== 'open' && !wanted.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const {name, value} of wanted.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  morphChildren(node, wanted);
}

/**
 * @param {Element} parent
 * @param {Element} wanted
 */
function morphChildren(parent, wanted) {
  const spare = Map.groupBy([...parent.childNodes].reverse(), keyOf);
  const pairs = [...wanted.childNodes].map((child) => ({child, old: spare.get(keyOf(child))?.pop()}));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const {child, old} of pairs) {
    if (old && old === next) next = old.nextSibling;
    else parent.insertBefore(old ?? child, next);
    if (old) morph(old, child);
  }
}

/** @param {string} html */
function show(html) {
  const page = new DOMParser().parseFromString(html, 'text/html');
  const main = document.querySelector('main'), wanted = page.querySelector('main'), focused = document.activeElement;
  if (!main || !wanted) throw new Error('The console does not answer.');
  document.title = page.title;
  morph(main, wanted);
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({preventScroll: true});
}

/** @param {string} text */
function banner(text) {
  const element = document.getElementById('banner');
  if (element && element.textContent !== text) element.textContent = text;
}

/**
 * Follows the page's address. A hidden tab does not, since a browser has few connections to share.
 * @param {string} version what is on screen, or empty to fetch at once
 */
async function follow(version = '') {
  following.abort();
  const {signal} = following = new AbortController();
  let tag = '';
  while (!signal.aborted && !document.hidden && document.querySelector('main[data-live]')) {
    let rest = restMillis;
    try {
      const response = await fetch(location.href, {
        headers: {[versionHeader]: version, 'If-None-Match': tag},
        signal: AbortSignal.any([signal, AbortSignal.timeout(patienceMillis)]),
      });
      if (response.status === 401) return location.reload();
      const text = await response.text();
      if (response.status === 503 || !response.headers.has(versionHeader)) throw new Error(`Status ${response.status}`);
      if (response.status !== 304) show(text);
      version = response.headers.get(versionHeader) ?? '';
      tag = response.headers.get('ETag') ?? '';
      freshAt = Date.now();
      banner('');
    } catch {
      if (signal.aborted) return;
      const seconds = Math.round((Date.now() - freshAt) / 1000);
      const age = seconds < 60 ? 'under a minute' : `${Math.floor(seconds / 60)} min`;
      banner(`The connection is lost. This is how things stood at ${new Date(freshAt).toLocaleTimeString()}, ${age} ago.`);
      [version, rest] = ['', retryMillis];
    }
    await new Promise((resolve) => setTimeout(resolve, rest));
  }
}

/**
 * Puts a filter's fields into the address, beside the filters that links have set.
 * @param {Event} event
 */
function filter(event) {
  const form = event.target instanceof Element ? event.target.closest('form.filter') : null;
  if (!(form instanceof HTMLFormElement) || (event.type === 'input' && 'onEnter' in form.dataset)) return;
  event.preventDefault();
  const url = new URL(location.href);
  url.searchParams.delete('page');
  for (const [name, value] of new FormData(form)) {
    if (value) url.searchParams.set(name, String(value));
    else url.searchParams.delete(name);
  }
  history.replaceState(null, '', url);
  follow();
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  localStorage.setItem('theme', root.dataset.theme = dark ? 'light' : 'dark');
}

document.documentElement.dataset.theme = localStorage.getItem('theme') ?? '';
document.addEventListener('DOMContentLoaded', () => document.getElementById('theme')?.addEventListener('click', switchTheme));
document.addEventListener('DOMContentLoaded', () => follow(document.body.dataset.version));
document.addEventListener('visibilitychange', () => follow());
document.addEventListener('input', filter);
document.addEventListener('submit', filter);
document.addEventListener('keydown', (event) => {
  const search = document.getElementById('q');
  if (event.key !== '/' || !search || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  search.focus();
});
