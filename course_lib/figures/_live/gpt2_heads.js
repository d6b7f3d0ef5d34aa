import { BLUE, fixed, GREEN, INK, ORANGE, range, tint } from "./base/shapes.js";

const placeOfLargest = (values) => values.indexOf(Math.max(...values));

export function draw(figure, { tokens, weights, habits }) {
  const names = tokens.map((token) => token.trim() || JSON.stringify(token));
  const [blocks, heads] = [weights.length, weights[0].length];
  const habit = figure.choice(
    "Score the weight on",
    habits.map(({ name }) => name),
  );
  const highest = (scores) => {
    const at = placeOfLargest(scores.flat());
    return [Math.floor(at / heads), at % heads];
  };
  const opening = highest(habits[0].scores);
  const block = figure.slider("Block", { max: blocks - 1, value: opening[0] });
  const head = figure.slider("Head", { max: heads - 1, value: opening[1] });
  const grid = figure.chart("Every head's score, with a row for each block.", { beside: true });
  const pattern = figure.chart("The chosen head's weights, with a row for each query.", {
    beside: true,
  });
  figure.legend({ score: GREEN, "attention weight": BLUE, "weights that are scored": ORANGE });
  const query = figure.slider("Query", {
    max: names.length - 1,
    value: names.length - 1,
    format: (i) => `${i}, “${names[i]}”`,
  });
  const score = figure.readout("This head's score");
  const best = figure.readout("Highest score");
  const looked = figure.readout("The query looks most at");
  grid.onPoint((x, y) => {
    head.value = x;
    block.value = y;
  });
  pattern.onPoint((_, y) => {
    query.value = y;
  });
  const outline = (chart, row, column, stroke) =>
    chart.box([column - 0.5, column + 0.5], [row - 0.5, row + 0.5], "none", {
      stroke,
      "stroke-width": 2,
    });

  figure.show(() => {
    const { pairs, scores } = habits[habit.value];
    grid.heatmap(scores, {
      rows: range(blocks).map(String),
      columns: range(heads).map(String),
      rowLabel: "block",
      columnLabel: "head",
      left: 34,
      colour: (value) => tint(GREEN, value),
    });
    outline(grid, block.value, head.value, INK);

    const triangle = weights[block.value][head.value];
    const margin = 28 + 7 * Math.min(10, Math.max(...names.map((name) => name.length)));
    pattern.heatmap(triangle, {
      rows: names,
      columns: names,
      rowLabel: "query",
      columnLabel: "key",
      chosen: query.value,
      turned: true,
      left: margin,
      top: margin - 4,
      cell: 22,
    });
    for (const [row, column] of pairs) outline(pattern, row, column, ORANGE);

    const [row, column] = highest(scores);
    const looks = triangle[query.value];
    const most = placeOfLargest(looks);
    score.value = fixed(scores[block.value][head.value]);
    best.value = `${fixed(scores[row][column])}, block ${row}, head ${column}`;
    looked.value = `${most}, “${names[most]}”, weight ${fixed(looks[most])}`;
  });
}
