// The page is described anew at each change, and the document is then made to match, so whatever
// has the focus or the pointer keeps it. Strings only ever become text nodes.

const PROPERTIES = new Set(["value", "checked"]);
const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

// Describes an element. A child may be a list, or false for none. `style` maps properties to
// values, and `paint` is called with a new element. One with a `key` keeps its element even if it
// moves among its siblings, and one with another key is never reused.
export const h = (tag, attributes, ...children) => ({ tag, attributes, children });

function setAttribute(element, name, value) {
  if (name === "style") {
    element.style.cssText = "";
    for (const entry of Object.entries(value ?? {})) element.style.setProperty(...entry);
  } else if (name.startsWith("on") || PROPERTIES.has(name)) {
    if (element[name] !== value) element[name] = value ?? null;
  } else if (value === undefined || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else if (element.getAttribute(name) !== String(value)) {
    element.setAttribute(name, value);
  }
}

function match(node, wanted, parent) {
  if (typeof wanted !== "object") {
    if (node?.nodeType !== Node.TEXT_NODE) return document.createTextNode(wanted);
    if (node.data !== String(wanted)) node.data = wanted;
    return node;
  }
  const { key, paint, ...attributes } = wanted.attributes;
  if (node?.localName !== wanted.tag || node.key !== key) {
    node = document.createElementNS(wanted.tag === "svg" ? SVG : parent.namespaceURI, wanted.tag);
    node.key = key;
    paint?.(node);
  }
  render(node, wanted.children);
  for (const name in { ...node.described, ...attributes }) {
    setAttribute(node, name, attributes[name]);
  }
  node.described = attributes;
  return node;
}

export function render(parent, ...children) {
  // An absent child keeps its place, so that those after it keep their elements.
  const wanted = children.flat(Infinity).map((child) => (child || child === 0 ? child : ""));
  const keyed = new Map([...parent.children].map((element) => [element.key, element]));
  keyed.delete(undefined);
  wanted.forEach((child, i) => {
    const own = keyed.get(child.attributes?.key);
    keyed.delete(own?.key);
    if (own && own !== parent.childNodes[i]) parent.insertBefore(own, parent.childNodes[i] ?? null);
    const old = parent.childNodes[i];
    const node = match(old, child, parent);
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}
