// Lays out a verdict. Whatever the reader's code printed or raised is only ever text.

import { element, paragraph } from "./page.js";

function panels(labelled) {
  const panel = ([label, text]) =>
    element("div", {}, element("b", {}, label), element("samp", {}, text));
  return element("div", { class: "course-panels" }, ...labelled.map(panel));
}

export function partsOf({ findings, example, notes = [], printed, output, error }) {
  const parts = findings.map((text) => paragraph(text));
  if (example) parts.push(paragraph(example.lead), panels(example.inputs), panels(example.results));
  parts.push(...notes.map((text) => paragraph(text)));
  if (printed) parts.push(panels([["on one input, your function printed", printed.trimEnd()]]));
  if (output) parts.push(panels([["output", output.trimEnd()]]));
  if (error) parts.push(paragraph(error));
  return parts;
}
