import { BLUE, clamp, fixed, GREY, ORANGE, range, tint } from "./base/shapes.js";

const LISTED = 8;
const ROW_HEIGHT = 26;
const LIST_TOP = 24;
const BINS = 40;
const CLOSE = 0.9;
const WIDTHS = [2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70];

/** The cosine of two vectors' first d entries, or 0 if either has no direction. */
function cosineOf(a, b, d) {
  let [ab, aa, bb] = [0, 0, 0];
  for (let i = 0; i < d; i++) {
    ab += a[i] * b[i];
    aa += a[i] * a[i];
    bb += b[i] * b[i];
  }
  return ab === 0 ? 0 : ab / Math.sqrt(aa * bb);
}

export function draw(figure, { words, rows, levels, start }) {
  const middle = Math.floor(levels.length / 2);
  const table = rows.map((row) => Int8Array.from(row, (level) => levels.indexOf(level) - middle));
  const ids = new Map(words.map((word, id) => [word, id]));
  const suggestions = [...words].sort();
  const entries = ["Word", "Compare with"].map((label, i) =>
    figure.entry(label, start[i], suggestions),
  );
  const full = table[0].length;
  const widths = [...WIDTHS.filter((d) => d < full), full];
  const last = widths.length - 1;
  const kept = figure.slider("Columns kept", {
    max: last,
    value: last,
    format: (at) => String(widths[at]),
  });
  const size = { height: LIST_TOP + LISTED * ROW_HEIGHT, beside: true };
  const list = figure.chart("The nearest words, with their cosines.", size);
  const crowd = figure.chart("A histogram of the word's cosines with all the others.", size);
  const nearest = figure.readout("Nearest word");
  const close = figure.readout(`Words with a cosine over ${CLOSE}`);
  const compared = figure.readout("Cosine of your two words");

  let listed = [];
  let aimed;
  list.onPoint((_, y) => {
    aimed = listed[Math.floor((y - LIST_TOP) / ROW_HEIGHT)];
  });
  // Choosing a word replaces the list, so one press must choose only once.
  list.node.addEventListener("pointerup", () => {
    if (aimed !== undefined) entries[0].value = words[aimed];
    figure.refresh();
  });

  function drawList(word, other, cosines) {
    list.clear();
    list.text(`Nearest to ${words[word]}`, 0, 9, { anchor: "start", bold: true });
    list.text("cosine", list.width - 2, 9, { anchor: "end" });
    listed.forEach((id, place) => {
      const y = LIST_TOP + place * ROW_HEIGHT;
      const bar = { y, width: Math.max(0, cosines[id]) * (list.width - 38), height: 22, rx: 3 };
      list.add("rect", { ...bar, fill: id === other ? tint(ORANGE, 0.6) : tint(BLUE, 0.22) });
      list.text(words[id], 8, y + 11, { anchor: "start" }).setAttribute("font-size", 14);
      list.text(fixed(cosines[id]), list.width - 2, y + 11, { anchor: "end" });
    });
  }

  function drawCrowd(ranked, other, cosines) {
    const counts = range(BINS).fill(0);
    for (const id of ranked)
      counts[clamp(Math.floor(((cosines[id] + 1) * BINS) / 2), 0, BINS - 1)]++;
    const top = 1.2 * Math.max(1, ...counts);
    crowd.axes(
      { limits: [-1, 1], ticks: [-1, -0.5, 0, 0.5, 1], label: "cosine" },
      { limits: [0, top], label: "words" },
      { title: `All ${fixed(ranked.length, 0)} other words`, left: 56 },
    );
    const edge = (bin) => (2 * bin) / BINS - 1;
    counts.forEach((count, bin) => {
      crowd.box([edge(bin), edge(bin + 1)], [0, count], GREY, { opacity: 0.7 });
    });
    if (other === undefined) return;
    const at = cosines[other];
    crowd.line([at, at], [0, top], ORANGE, { width: 3 });
    const [gap, anchor] = at > 0 ? [-6, "end"] : [6, "start"];
    crowd.text(words[other], crowd.x(at) + gap, crowd.y(top) + 8, { anchor, bold: true });
  }

  figure.show(() => {
    const typed = entries.map((entry) => entry.value.trim());
    const [word, other] = typed.map((text) => ids.get(text) ?? ids.get(text.toLowerCase()));
    if (word === undefined) {
      listed = [];
      list.clear();
      crowd.clear();
      const advice = `Type one of the ${fixed(words.length, 0)} words, such as ${start[0]}.`;
      list.text(advice, 0, 9, { anchor: "start" });
      for (const readout of [nearest, close, compared]) readout.value = "unknown word";
      return;
    }
    const cosines = table.map((row) => cosineOf(table[word], row, widths[kept.value]));
    const ranked = range(words.length)
      .filter((id) => id !== word)
      .sort((a, b) => cosines[b] - cosines[a]);
    listed = ranked.slice(0, LISTED);
    drawList(word, other, cosines);
    drawCrowd(ranked, other, cosines);
    nearest.value = words[ranked[0]] ?? "none";
    close.value = fixed(ranked.filter((id) => cosines[id] > CLOSE).length, 0);
    compared.value = other === undefined ? "unknown word" : fixed(cosines[other]);
  });
}
