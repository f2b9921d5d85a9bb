// Names come from the user's configuration, so strings only ever become text nodes.

export const byId = (id) => document.getElementById(id);

export function html(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const isPressed = (button) => button.getAttribute("aria-pressed") === "true";

export function makeToggle(button, pressed, changed) {
  button.setAttribute("aria-pressed", pressed);
  button.onclick = () => {
    button.setAttribute("aria-pressed", !isPressed(button));
    changed(isPressed(button));
  };
  return button;
}
