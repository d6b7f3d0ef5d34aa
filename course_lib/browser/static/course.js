// A page opened as a file may load neither modules nor workers, so it keeps its notes instead.
if (location.protocol !== "file:") import("./editors/main.js");
