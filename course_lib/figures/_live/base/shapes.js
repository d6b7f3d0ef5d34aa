// Colours, numbers and elements. The palette is that of the still figures.

export const BLUE = "#0072b2";
export const ORANGE = "#e69f00";
export const GREEN = "#009e73";
export const PURPLE = "#cc79a7";
export const RED = "#d55e00";
export const GREY = "#7d8590";
export const INK = "#22272e";
export const FAINT = "#e6e8eb";

export const range = (length) => Array.from({ length }, (_, i) => i);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The colour mixed with white: strength 0 is white, and 1 is the colour itself. */
export function tint(colour, strength) {
  const channel = (at) => Number.parseInt(colour.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => 255 - clamp(strength, 0, 1) * (255 - channel(at)));
  return `rgb(${mixed.map(Math.round).join(" ")})`;
}

/** A number with this many decimal places, a true minus sign, and never "−0". */
export function fixed(value, places = 2) {
  const options = { minimumFractionDigits: places, maximumFractionDigits: places };
  return value.toLocaleString("en", { ...options, signDisplay: "negative" }).replace("-", "−");
}

/** A number of any size, to this many significant figures. */
export function short(value, figures = 3) {
  const size = Math.abs(value);
  const text =
    size !== 0 && (size < 1e-3 || size >= 1e6)
      ? value.toExponential(figures - 1).replace(/\.?0*e\+?/, "e")
      : (value + 0).toLocaleString("en", { maximumSignificantDigits: figures });
  return text.replaceAll("-", "−");
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

/** An HTML element. Strings among the children stay text. */
export const element = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
