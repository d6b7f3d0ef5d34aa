import { BLUE, FAINT, fixed, GREY, INK, ORANGE, short, sum, tint } from "./base/shapes.js";

const HIDDEN = "#c5cad1";
const MARGIN = 46;
const LEVEL = { query: 17, key: 122, score: 150, bars: 232, weight: 245 };

/** The sentence as queries and as keys, with the chosen query's scores and weights beneath. */
function drawRow(chart, tokens, chosen, scores, weights, allowed) {
  chart.clear();
  const pitch = (chart.width - MARGIN) / tokens.length;
  const centre = (j) => MARGIN + (j + 0.5) * pitch;
  const tile = (j, y, height, style) =>
    chart.add("rect", { x: centre(j) - pitch / 2 + 2, y, width: pitch - 4, height, ...style });
  for (const name of ["query", "key", "score", "weight"]) {
    chart.text(name, 0, LEVEL[name], { anchor: "start", fill: "#57606a" });
  }
  tokens.forEach((token, j) => {
    const asking = j === chosen;
    const ink = { fill: allowed[j] ? INK : GREY };
    tile(j, LEVEL.query - 15, 30, {
      rx: 5,
      fill: asking ? tint(ORANGE, 0.45) : "white",
      stroke: asking ? INK : GREY,
    });
    chart.text(token, centre(j), LEVEL.query, { bold: asking });
    if (allowed[j]) {
      const [from, to] = [LEVEL.query + 16, LEVEL.key - 12];
      const bend = (from + to) / 2;
      chart.add("path", {
        d: `M${centre(chosen)} ${from}C${centre(chosen)} ${bend} ${centre(j)} ${bend} ${centre(j)} ${to}`,
        fill: "none",
        stroke: BLUE,
        "stroke-width": 0.5 + 14 * weights[j],
        opacity: 0.2 + 0.8 * Math.sqrt(weights[j]),
      });
    }
    tile(j, LEVEL.key - 12, 24, { fill: allowed[j] ? tint(BLUE, 0.15) : FAINT });
    chart.text(token, centre(j), LEVEL.key, ink);
    const score = fixed(scores[j], Math.abs(scores[j]) < 9.95 ? 1 : 0);
    chart.text(allowed[j] ? score : "−∞", centre(j), LEVEL.score, ink);
    const full = LEVEL.bars - LEVEL.score - 14;
    tile(j, LEVEL.bars - full, full, { fill: "none", stroke: FAINT });
    tile(j, LEVEL.bars - full * weights[j], full * weights[j], { fill: BLUE });
    chart.text(allowed[j] ? fixed(weights[j]) : "0", centre(j), LEVEL.weight, ink);
  });
}

export function draw(figure, { tokens, heads, causal }) {
  const query = figure.menu("Token that looks", tokens, (tokens.length - 1) / 2);
  const head = figure.slider("Width", { max: heads.length - 1, format: (at) => heads[at].name });
  const scale = figure.toggle("Scale the scores", true);
  const mask = figure.toggle("Causal mask");
  const row = figure.chart("The chosen token's score and weight for each key.", {
    height: 256,
    beside: true,
  });
  const map = figure.chart("Every token's weights, with a row for each query.", { beside: true });
  // Only the queries follow a passing mouse, so the choice survives a trip to the controls.
  row.onPoint(
    (x, y) => {
      if (y > LEVEL.query + 24 || x < MARGIN) return;
      query.value = ((x - MARGIN) / (row.width - MARGIN)) * tokens.length - 0.5;
    },
    { hover: true },
  );
  map.onPoint((_, y) => {
    query.value = y;
  });
  const largest = figure.readout("Largest weight");
  const slope = figure.readout("Its slope");
  const deviation = figure.readout("Deviation of all scores");

  figure.show(() => {
    const state = heads[head.value][scale.value ? "scaled" : "plain"];
    const weights = mask.value ? state.masked : state.open;
    const allowed = causal.map((keys) => keys.map((earlier) => earlier || !mask.value));
    const chosen = query.value;
    drawRow(row, tokens, chosen, state.scores[chosen], weights[chosen], allowed[chosen]);
    map.heatmap(weights, {
      rows: tokens,
      columns: tokens,
      rowLabel: "query",
      columnLabel: "key",
      left: MARGIN + 4,
      chosen,
      colour: (weight, i, j) => (allowed[i][j] ? tint(BLUE, weight) : HIDDEN),
    });

    const [top, ...others] = [...weights[chosen]].sort((a, b) => b - a);
    const tied = 1 + others.filter((weight) => weight === top).length;
    const winner = tied > 1 ? `${tied} keys` : `“${tokens[weights[chosen].indexOf(top)]}”`;
    largest.value = `${fixed(top)} on ${winner}`;
    // The other weights add up to 1 − top, and keep their digits when top has rounded to 1.
    slope.value = short(top * sum(others), 2);
    deviation.value = fixed(state.deviation, 1);
  });
}
