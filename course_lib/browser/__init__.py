"""All that runs in the reader's browser: the editors, their worker and its Python."""
