"""`mg.compile`: run a function once, write its tape out as NumPy code, and run that from then on.

1. `recording.py` notes the steps of one call.
2. `tracing.py` runs those steps, and then the reverse loop, on the stand-ins of `symbols.py`,
   which note each NumPy call. `twins.py` and `loops.py` serve it.
3. `writing.py` lays the calls out as lines of Python, and `source.py` as functions.
4. `program.py` runs those as one op.
5. `compiled.py` decides at each call whether a recording still holds, with `snapshot.py`'s help.
"""

from minigrad.compiler.compiled import Compiled, compile

__all__ = ["Compiled", "compile"]
