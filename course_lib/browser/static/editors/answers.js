// The reader's answers: their code, their verdicts, and the notebook that holds them.

import { ask, SECONDS, Stopped } from "./python.js";
import * as storage from "./storage.js";

const SETUP = "import numpy as np\n\nfrom course_lib import blocks, check";
const OPENING = `# My answers

Written on the site of *From Features to Transformers*. Load this file there to carry on, or \
score it with \`course grade answers.ipynb\`.`;

const LOOP = "Look for a loop that never ends.";
const HUGE = "Look for a huge array, or a function that calls itself.";
const STOPPED = {
  time: (name) => `Your \`${name}\` ran for more than ${SECONDS} seconds and was stopped. ${LOOP}`,
  crash: (name) => `Your \`${name}\` brought Python down. ${HUGE}`,
};
const STOPPED_OUTSIDE = {
  time: `The code outside your function ran for more than ${SECONDS} seconds and was stopped. ${LOOP}`,
  crash: `The code outside your function brought Python down. ${HUGE}`,
};

const markdownCell = (id, source) => ({ cell_type: "markdown", id, metadata: {}, source });
const codeCell = (id, source) => ({
  ...markdownCell(id, source),
  cell_type: "code",
  execution_count: null,
  outputs: [],
});

/** Sends "change" whenever any code or verdict may have changed. */
export class Answers extends EventTarget {
  constructor(exercises) {
    super();
    this.exercises = new Map(exercises.map((exercise) => [exercise.name, exercise]));
    storage.watch(() => this.#changed());
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }

  code(name) {
    return storage.read(name).code ?? this.exercises.get(name)?.stub;
  }

  isStarted(name) {
    return this.code(name) !== this.exercises.get(name).stub;
  }

  started() {
    return [...this.exercises.keys()].filter((name) => this.isStarted(name));
  }

  setCode(name, code) {
    const isStub = code === this.exercises.get(name).stub;
    storage.write(name, { ...storage.read(name), code: isStub ? undefined : code });
    this.#changed();
  }

  /** The last verdict. It is `current` while all the code that it rested on is unchanged. */
  verdict(name) {
    const { verdict } = storage.read(name);
    if (!verdict) return null;
    const current = Object.entries(verdict.codes).every(([used, was]) => this.code(used) === was);
    return { ...verdict, current };
  }

  hasPassed(name) {
    const verdict = this.verdict(name);
    return Boolean(verdict?.current) && verdict.status === "passed";
  }

  /** A notebook of the answers begun, and of `also`, with the stubs of any exercises they name. */
  notebook(...also) {
    const names = new Set([...this.started(), ...also]);
    for (const name of names) {
      const words = this.code(name).match(/\w+/g) ?? [];
      for (const word of words) if (this.exercises.has(word)) names.add(word);
    }
    const cells = [markdownCell("title", OPENING), codeCell("setup", SETUP)];
    for (const { name, heading } of this.exercises.values()) {
      if (!names.has(name)) continue;
      cells.push(
        markdownCell(`${name}--heading`, `## ${heading}`),
        codeCell(`${name}--editor`, this.code(name)),
        codeCell(`${name}--check`, `check(${name})`),
      );
    }
    const kernelspec = { name: "python3", display_name: "Python 3", language: "python" };
    const metadata = { kernelspec, course: { format: 1 } };
    return JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }, null, 1);
  }

  /** Grade an answer, run its editor for what it prints, and keep the verdict. */
  async check(name, options) {
    const notebook = this.notebook(name);
    const before = new Map([...this.exercises.keys()].map((each) => [each, this.code(each)]));
    let verdict;
    try {
      verdict = await ask("check", [name, notebook], options);
      if (verdict.problem) {
        verdict = { status: "error", findings: [`This cannot be checked: ${verdict.problem}`] };
      } else {
        const { output, error, line } = await ask("run", [name, notebook], options);
        // An error at a line that the verdict quotes has been reported there.
        Object.assign(verdict, { output, error: verdict.quoted.includes(line) ? "" : error });
      }
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      verdict = stopped(name, error.why, verdict);
    }
    const uses = verdict.uses ?? [name];
    verdict.codes = Object.fromEntries(uses.map((used) => [used, before.get(used)]));
    storage.write(name, { ...storage.read(name), verdict });
    this.#changed();
  }
}

/** If there is a `verdict` already, the function was graded and the lines around it are at fault. */
function stopped(name, why, verdict) {
  if (verdict) return { ...verdict, error: STOPPED_OUTSIDE[why] };
  return { status: why === "time" ? "timeout" : "error", findings: [STOPPED[why](name)] };
}
