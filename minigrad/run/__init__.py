"""Running another framework's code, unchanged, on minigrad.

`imports.py` redirects its imports, `command.py` is `minigrad run`, and `pictures.py` saves what
`--pictures` asks for.
"""
