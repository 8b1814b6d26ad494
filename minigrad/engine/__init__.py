"""The tensor as an array: operators, NumPy calls, writes, views and `IndexedSlices`.

Autodiff itself is in `minigrad.core`. This is what makes it convenient, and safe to write to.
"""
