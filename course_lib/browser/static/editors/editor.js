// A plain textarea, so that typing, undo, phones and screen readers all work as they usually do.
// Its letters are invisible, and a coloured copy lies exactly beneath them.

import { backspace, enter, tab } from "./indentation.js";
import { element } from "./page.js";

const KEYWORDS =
  "and as assert break class continue def del elif else except False finally for from global if " +
  "import in is lambda None nonlocal not or pass raise return True try while with yield";
const TOKENS = new RegExp(
  [
    /(?<comment>#.*)/,
    /(?<string>"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')/,
    /(?<number>\b\d[\d_]*\.?\d*(?:e[-+]?\d+)?)/,
    new RegExp(`\\b(?<keyword>${KEYWORDS.replaceAll(" ", "|")})\\b`),
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);

function coloured(code) {
  const parts = document.createDocumentFragment();
  let done = 0;
  for (const { 0: token, index, groups } of code.matchAll(TOKENS)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    parts.append(code.slice(done, index), element("span", { class: `course-${kind}` }, token));
    done = index + token.length;
  }
  parts.append(`${code.slice(done)}\n`);
  return parts;
}

export class Editor {
  #copy = element("div", { class: "course-copy", "aria-hidden": true });
  #numbers = element("div", { class: "course-numbers", "aria-hidden": true });
  /** Tab indents only once the reader is at work here, so that it never traps a passer-by. */
  #holdsTab = false;

  constructor(attributes, { onInput, onSubmit }) {
    const asTyped = { spellcheck: false, autocapitalize: "none", autocorrect: "off" };
    this.input = element("textarea", {
      ...attributes,
      ...asTyped,
      wrap: "off",
      autocomplete: "off",
    });
    this.node = element("div", { class: "course-editor" }, this.#numbers, this.#copy, this.input);
    const on = (name, action) => this.input.addEventListener(name, action);
    const holding = (holds) => () => {
      this.#holdsTab = holds;
    };
    on("pointerdown", holding(true));
    on("input", holding(true));
    on("blur", holding(false));
    on("input", () => {
      this.#paint();
      onInput(this.code);
    });
    on("keydown", (event) => this.#key(event, onSubmit));
    // A phone's keyboard sends no usable keydown.
    on("beforeinput", (event) => {
      if (event.inputType === "insertLineBreak") this.#edit(event, enter);
      if (event.inputType === "deleteContentBackward") this.#edit(event, backspace);
    });
    // The browser scrolls the textarea to a caret that has outrun it; the frame should scroll.
    on("scroll", () => {
      this.node.scrollLeft += this.input.scrollLeft;
      this.input.scrollTo(0, 0);
    });
  }

  get code() {
    return this.input.value;
  }

  set code(code) {
    if (code === this.code && this.#copy.firstChild) return;
    this.input.value = code;
    this.#paint();
  }

  #paint() {
    this.#copy.replaceChildren(coloured(this.code));
    this.#numbers.textContent = Array.from(this.code.split("\n"), (_, i) => i + 1).join("\n");
  }

  #key(event, onSubmit) {
    event.stopPropagation(); // the theme has shortcuts of its own
    if (event.isComposing || event.key === "Shift") return;
    const withCommand = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && withCommand) {
      event.preventDefault();
      onSubmit();
    } else if (event.key !== "Tab") {
      this.#holdsTab = event.key !== "Escape";
    } else if (this.#holdsTab && !withCommand && !event.altKey) {
      this.#edit(event, (...place) => tab(...place, event.shiftKey));
    }
  }

  #edit(event, rule) {
    const { input } = this;
    const change = rule(input.value, input.selectionStart, input.selectionEnd);
    if (!change || !event.cancelable) return;
    event.preventDefault();
    if (input.value.slice(change.from, change.to) === change.text) return;
    input.setSelectionRange(change.from, change.to);
    // Deprecated, but the only way to edit that Ctrl+Z can undo.
    document.execCommand(change.text ? "insertText" : "delete", false, change.text);
    if (rule === enter) this.node.scrollLeft = 0;
    if (change.select) input.setSelectionRange(change.from, change.from + change.text.length);
  }
}
