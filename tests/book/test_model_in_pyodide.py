"""The site's own Python can read a checkpoint and run the network."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import course_lib
from course_lib.pretrained._checkpoint import Config

NODE = """
const { loadPyodide } = await import(process.argv[1]);
const pyodide = await loadPyodide();
for (const [i, place] of ["/runtime", "/library", "/model"].entries()) {
  pyodide.mountNodeFS(place, process.argv[2 + i]);
}
pyodide.runPython(`
import site, sys, zipfile
sys.dont_write_bytecode = True
zipfile.ZipFile("/runtime/numpy.zip").extractall(site.getsitepackages()[0])
sys.path.append("/library")
folder = "/model"`);
console.log(pyodide.runPython(`${process.argv[5]}\\nresult`));
"""
PYTHON = """
import json
from pathlib import Path
from course_lib.language import gpt2
from course_lib.language.model import LanguageModel
from course_lib.pretrained._checkpoint import read_config, read_weights

read = read_weights(Path(folder, "model.safetensors"), read_config(Path(folder, "config.json")))
model = LanguageModel(gpt2, read.network(), None, read.config.context, {})
result = json.dumps([model.logits([3, 1, 4]).tolist(), model.generate([3], 9, top_k=5, seed=0)])
"""


@pytest.mark.slow
def test_it_gives_the_desktops_logits_and_tokens(site, tmp_path):
    runtime = site / "_static" / "runtime"
    if not runtime.exists():
        pytest.skip("The site was built without the editors' runtime: it needs npm and a network.")
    sizes = {"n_layer": 2, "n_head": 2, "n_embd": 8, "n_positions": 16, "vocab_size": 20}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2", **sizes}))
    rng, shapes = np.random.default_rng(0), Config(*sizes.values(), 32, 1e-5).shapes()
    save_file({n: rng.normal(0, 0.5, s) for n, s in shapes.items()}, tmp_path / "model.safetensors")
    places = [(runtime / "pyodide.mjs").as_uri(), runtime, Path(course_lib.__file__).parents[1]]
    command = ["node", "--input-type=module", "--eval", NODE, *places, tmp_path, PYTHON]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    here = {"folder": tmp_path}
    exec(PYTHON, here)
    (logits, tokens), expected = json.loads(done.stdout), json.loads(here["result"])
    np.testing.assert_allclose(logits, expected[0], atol=1e-4)
    assert tokens == expected[1]
