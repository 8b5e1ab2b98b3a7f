// @ts-check

/**
 * Makes a node like a fresh copy of it, touching only what differs, so that
 * focus, scrolling, open details and half-typed text all survive.
 * @param {Node} old
 * @param {Node} fresh
 */
export function morph(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }

  // Children pair up by name and id, in order. Those with no partner go first, so that the rest need not move.
  const spare = Map.groupBy(old.childNodes, identity);
  const pairs = [...fresh.childNodes].map((child) => ({ child, partner: spare.get(identity(child))?.shift() }));
  for (const child of [...spare.values()].flat()) child.remove();
  let next = old.firstChild;
  for (const { child, partner } of pairs) {
    if (partner) {
      morph(partner, child);
      next = bringUp(partner, next);
    } else {
      old.insertBefore(child, next);
    }
  }
}

/**
 * Puts a node in the place of an earlier sibling. An element that moves loses
 * its focus and scrolling, so the siblings in between move, unless one has the focus.
 * @param {ChildNode} node
 * @param {ChildNode | null} place
 * @returns {ChildNode | null} the sibling that now follows it
 */
function bringUp(node, place) {
  const between = [];
  for (let sibling = place; sibling && sibling !== node; sibling = sibling.nextSibling) between.push(sibling);
  if (between.some((sibling) => sibling.contains(document.activeElement))) place?.before(node);
  else node.after(...between);
  return node.nextSibling;
}

/**
 * @param {Node} node
 * @returns {string}
 */
function identity(node) {
  return node instanceof Element ? `${node.nodeName}#${node.getAttribute("id")}` : node.nodeName;
}
