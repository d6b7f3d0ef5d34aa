// Brings a page to life: its editors, its progress, and its notebook's download.

import { Answers } from "./answers.js";
import { mountExercise } from "./exercise.js";
import { offerNotebooks } from "./notebooks.js";
import { STATIC } from "./page.js";
import { mountProgress } from "./progress.js";

offerNotebooks();
const boxes = document.querySelectorAll(".course-exercise");
const panels = document.querySelectorAll(".course-progress");
if (boxes.length || panels.length) {
  const exercises = await (await fetch(new URL("exercises.json", STATIC))).json();
  if (exercises.length) {
    const answers = new Answers(exercises);
    for (const box of boxes) mountExercise(box, answers);
    for (const panel of panels) mountProgress(panel, answers);
  }
}
