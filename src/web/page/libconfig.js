// Writes lists of settings as configuration text.

const WIDTH = 100;

function quote(text) {
  const hex = (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return `"${text.replace(/["\\]/g, "\\$&").replace(/[\0-\x1f]/g, hex)}"`;
}

const settings = (group) => Object.entries(group).map(([key, item]) => `${key} = ${value(item)};`);

function value(item) {
  if (typeof item === "string") return quote(item);
  if (Array.isArray(item)) return `(${item.map(value).join(", ")})`;
  return typeof item === "object" ? `{ ${settings(item).join(" ")} }` : String(item);
}

function group(item) {
  const line = `  ${value(item)}`;
  return line.length <= WIDTH ? line : `  { ${settings(item).join("\n    ")} }`;
}

export function toText(lists) {
  return Object.entries(lists)
    .filter(([, items]) => items.length > 0)
    .map(([key, items]) => `${key} = (\n${items.map(group).join(",\n")}\n);\n`)
    .join("");
}
