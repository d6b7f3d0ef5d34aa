// Takes the reader's answers out as a file, and brings them back.

import { button, element, paragraph, saveAs } from "./page.js";
import { ask } from "./python.js";

const MOST_BYTES = 50 * 2 ** 20;
const NOT_UNICODE =
  "Some characters could not be read, and show as \ufffd. To keep them, save the file as UTF-8 " +
  "and load it again.";

/** As UTF-8, or as UTF-16 if it has a byte-order mark. `file.text()` reads only the first. */
function textOf(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

export function transferControls(answers) {
  const news = element("div", { "aria-live": "polite", class: "course-news" });
  const say = (text, ...more) => news.replaceChildren(paragraph(text), ...more);
  const picker = element("input", { type: "file", accept: ".ipynb,.py", hidden: "" });
  const loadButton = button("Load answers", () => picker.click());

  function download() {
    const count = answers.started().length;
    if (!count) return say("There is nothing to download yet. Write an answer first.");
    saveAs("answers.ipynb", answers.notebook());
    if (count === 1) say("Downloaded 1 answer as `answers.ipynb`.");
    else say(`Downloaded ${count} answers as \`answers.ipynb\`.`);
  }

  async function load(file) {
    const refuse = (why) => say(`${file.name} was not loaded: ${why}`);
    if (file.size > MOST_BYTES) return refuse("it is over 50 MB. Clear its outputs and save it.");
    say(`Reading ${file.name}…`);
    const text = await textOf(file);
    const read = await ask("read", [file.name, text]);
    if (read.problem) return refuse(read.problem);
    const found = Object.entries(read.answers).filter(
      ([name, code]) => answers.exercises.has(name) && code !== answers.exercises.get(name).stub,
    );
    if (!found.length) return refuse("it holds no answers. Choose a file that you saved them in.");
    const clashing = found
      .filter(([name, code]) => answers.isStarted(name) && code !== answers.code(name))
      .map(([name]) => name);
    const kept = clashing.length && !(await shouldReplace(clashing)) ? clashing : [];
    const taken = found.filter(([name]) => !kept.includes(name));
    for (const [name, code] of taken) answers.setCode(name, code);
    for (const [i, [name]] of taken.entries()) {
      say(`Checking answer ${i + 1} of ${taken.length}…`);
      await answers.check(name);
    }
    const passed = taken.filter(([name]) => answers.hasPassed(name)).length;
    const sentences = [
      taken.length === 1
        ? `Loaded 1 answer, of which ${passed} passed.`
        : `Loaded ${taken.length} answers, of which ${passed} passed.`,
      kept.length && `Kept ${kept.length} that you had here.`,
      taken.some(([, code]) => code.includes("\ufffd")) && NOT_UNICODE,
    ];
    say(sentences.filter(Boolean).join(" "));
  }

  function shouldReplace(names) {
    return new Promise((resolve) => {
      const choice = (label, replace) =>
        button(label, () => {
          loadButton.focus();
          resolve(replace);
        });
      const choices = [choice("Keep the ones here", false), choice("Use the file's", true)];
      const which = names.map((name) => `\`${name}\``).join(", ");
      const question = `You already have a different answer here to ${which}.`;
      say(question, element("div", { class: "course-buttons" }, ...choices));
    });
  }

  picker.addEventListener("change", async () => {
    const [file] = picker.files;
    if (!file) return;
    const failed = `${file.name} could not be read and checked. Check your connection, and try again.`;
    const loading = load(file).catch(() => say(failed));
    picker.value = ""; // so that the same file can be chosen again
    await loading;
  });
  const controls = [button("Download my answers", download), loadButton, picker];
  return [element("div", { class: "course-buttons" }, ...controls), news];
}
