import { BLUE, fixed, GREEN, GREY, INK, ORANGE, range, short } from "./base/shapes.js";

/** Keep a label legible where a line passes behind it. */
function haloed(text) {
  Object.assign(text.style, { stroke: "white", strokeWidth: 4, paintOrder: "stroke" });
}

/** A ruler with its 0 at the mean and a mark at each deviation, on the chart's x axis. */
function drawRuler(chart, name, mean, deviation, height, colour) {
  const gap = chart.x(mean + deviation) - chart.x(mean);
  const across = [mean - 3 * deviation, mean + 3 * deviation];
  chart.line(across, [height, height], colour, { width: 3 });
  for (const mark of range(7).map((i) => i - 3)) {
    const at = mean + mark * deviation;
    const pixel = chart.x(at);
    if (pixel < 8 || pixel > chart.width - 8) continue;
    chart.line([at, at], [height - 0.07, height + 0.07], colour);
    const roomy = mark === 0 || gap > 20 || (gap > 7 && Math.abs(mark) === 3);
    if (roomy) haloed(chart.text(short(mark), pixel, chart.y(height) + 14, { bold: mark === 0 }));
  }
  haloed(chart.text(name, chart.width - 4, chart.y(height) - 14, { anchor: "end" }));
}

export function draw(figure, { value, sizes, limits, stored, pools }) {
  const numbers = range(pools[0].mates.length).map((i) => i + 1);
  const number = figure.slider("Batch number", { min: 1, max: numbers.length });
  const size = figure.slider("Batch size", {
    max: sizes.length - 1,
    value: 3,
    format: (at) => String(sizes[at]),
  });
  const source = figure.choice(
    "Batch-mates",
    pools.map(({ name }) => name),
  );
  const rulers = figure.chart(
    "The example among its batch-mates, above the ruler of each mode. Its output is the " +
      "reading on the ruler.",
    { height: 228 },
  );
  const history = figure.chart("The example's output in every batch, in each mode.", {
    height: 190,
  });
  history.onPoint((x) => {
    number.value = Math.round(x);
  });
  figure.legend({ example: ORANGE, "batch-mates": GREY, training: BLUE, inference: GREEN });
  const training = figure.readout("Output in training");
  const inference = figure.readout("Output in inference");
  const noise = figure.readout("Deviation between batches");
  const every = pools.flatMap(({ measured }) => measured.flatMap(({ outputs }) => outputs));
  const heights = [Math.min(stored.output, ...every), Math.max(stored.output, ...every)];

  figure.show(() => {
    const pool = pools[source.value];
    const measured = pool.measured[size.value];
    const at = number.value - 1;
    const mates = pool.mates[at].slice(0, sizes[size.value] - 1);

    const title = "Two rulers for the same value";
    rulers.axes(
      { limits, label: "value before normalisation" },
      { limits: [0, 3], ticks: [] },
      { title, left: 14 },
    );
    // Steps of the golden ratio spread the dots out, and keep each in place as others join.
    const scatter = mates.map((_, i) => 2.3 + 0.65 * ((i * 0.618) % 1));
    rulers.dots(mates, scatter, GREY, { size: mates.length > 40 ? 4 : 8, opacity: 0.8 });
    rulers.line([value, value], [0, 2.6], ORANGE);
    const [mean, deviation] = [measured.means[at], measured.deviations[at]];
    drawRuler(rulers, "training: this batch", mean, deviation, 1.6, BLUE);
    drawRuler(rulers, "inference: moving averages", stored.mean, stored.deviation, 0.55, GREEN);
    rulers.dots([value], [2.6], ORANGE, { size: 14 });

    const ends = [0.5, numbers.length + 0.5];
    history.axes(
      { limits: ends, label: "batch number" },
      { limits: heights },
      { title: `Its output in ${numbers.length} batches`, left: 34 },
    );
    history.line(ends, [stored.output, stored.output], GREEN, { width: 3 });
    history.dots([number.value], [measured.outputs[at]], INK, { size: 15 });
    history.dots([number.value], [measured.outputs[at]], "white", { size: 11 });
    history.dots(numbers, measured.outputs, BLUE);

    training.value = fixed(measured.outputs[at]);
    inference.value = fixed(stored.output);
    noise.value = fixed(measured.noise);
  });
}
