// Loads Pyodide, NumPy and the checker from the site itself, and then answers the page's requests.

const RUNTIME = new URL("../runtime/", import.meta.url);

async function bytesOf(name) {
  const response = await fetch(new URL(name, RUNTIME));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response.arrayBuffer();
}

async function boot() {
  const { loadPyodide } = await import(new URL("pyodide.mjs", RUNTIME));
  const ignore = () => {};
  const [pyodide, ...archives] = await Promise.all([
    loadPyodide({
      indexURL: RUNTIME.href,
      jsglobals: {},
      stdin: () => null,
      stdout: ignore,
      stderr: ignore,
      env: { PYTHONDONTWRITEBYTECODE: "1" },
    }),
    bytesOf("numpy.zip"),
    bytesOf("course.zip"),
  ]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of archives) pyodide.unpackArchive(archive, "zip", { extractDir });
  pyodide.pyimport("numpy.random"); // slow, and so not to be charged to the reader's first answer
  return pyodide.pyimport("course_lib.book.in_browser").respond;
}

try {
  const respond = await boot();
  self.onmessage = ({ data }) => {
    try {
      postMessage(JSON.parse(respond(...data)));
    } catch (error) {
      postMessage({ failed: String(error) });
    }
  };
  postMessage({});
} catch (error) {
  postMessage({ failed: String(error) });
}
