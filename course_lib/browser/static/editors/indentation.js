// What Tab, Enter and Backspace do to Python. Each gives `{ from, to, text }`, the stretch to
// replace, with `select` if the new text should stay selected; or null, to let the key be.

const WIDTH = 4;

const lineStart = (code, at) => code.slice(0, at).lastIndexOf("\n") + 1;

export function enter(code, from, to) {
  const before = code.slice(lineStart(code, from), from);
  const bare = before.replace(/("[^"]*"|'[^']*')|#.*/g, (_, text) => (text ? "_" : "")).trim();
  const count = (pattern) => bare.match(pattern)?.length ?? 0;
  let depth = before.match(/^ */)[0].length;
  if (/[:([{]$/.test(bare)) depth += WIDTH;
  else if (
    /^(return|raise|pass|break|continue)\b/.test(bare) &&
    count(/[([{]/g) <= count(/[)\]}]/g)
  )
    depth = Math.max(0, depth - WIDTH);
  return { from, to, text: `\n${" ".repeat(depth)}` };
}

export function backspace(code, from, to) {
  const before = code.slice(lineStart(code, from), from);
  if (from !== to || !/^ +$/.test(before)) return null;
  return { from: from - (before.length % WIDTH || WIDTH), to, text: "" };
}

export function tab(code, from, to, outwards) {
  const start = lineStart(code, from);
  if (from === to && !outwards) {
    return { from, to, text: " ".repeat(WIDTH - ((from - start) % WIDTH)) };
  }
  const margin = new RegExp(`^ {0,${WIDTH}}`);
  if (from === to) {
    const spaces = code.slice(start).match(margin)[0].length;
    return {
      from: start,
      to: Math.max(from, start + spaces),
      text: code.slice(start + spaces, from),
    };
  }
  const end = `${code}\n`.indexOf("\n", to - 1);
  const shifted = (line) =>
    outwards ? line.replace(margin, "") : line && " ".repeat(WIDTH) + line;
  const text = code.slice(start, end).split("\n").map(shifted).join("\n");
  return { from: start, to: end, text, select: true };
}
