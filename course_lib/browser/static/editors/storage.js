// What the browser keeps: one entry for each exercise, so that two tabs cannot undo each other.

// Readers' work is stored under this. A new layout takes a new version, and must read the old.
const PREFIX = "features-to-transformers:v1:";

/** Entries that the browser refused to keep. They last as long as the page. */
const unsaved = new Map();

export const isSaved = (name) => !unsaved.has(name);

/** `{ code, verdict }`, either of which may be missing. */
export function read(name) {
  if (unsaved.has(name)) return unsaved.get(name);
  try {
    const { code, verdict } = JSON.parse(localStorage.getItem(PREFIX + name));
    const isWhole = Array.isArray(verdict?.findings) && verdict.codes;
    return { code: typeof code === "string" ? code : undefined, verdict: isWhole && verdict };
  } catch {
    return {};
  }
}

export function write(name, entry) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(entry));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, entry);
  }
}

/** Call `changed` when another tab writes, or the reader comes back to this page. */
export function watch(changed) {
  addEventListener("storage", changed);
  addEventListener("pageshow", changed);
}
