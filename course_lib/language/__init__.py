"""Language models, in NumPy alone. Nothing here knows of a file, so a browser can run it all.

Read `gpt2` first, then `cache` and `sampling`, and then `model`, which joins them to write text.
"""
