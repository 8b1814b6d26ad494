"""Sphinx's settings. Build with `python docs/build.py`, which gathers the sources first."""

import re

import numpy

import minigrad

project, release = "minigrad", minigrad.__version__
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx.ext.viewcode",
    "sphinx_copybutton",
]

myst_heading_anchors = 3
myst_update_mathjax = False
nb_execution_mode = "off"  # build.py has run them
nb_merge_streams = True

default_role = "code"  # docstrings mark code with single backticks, as Markdown does
autodoc_typehints = "none"
autodoc_member_order = "alphabetical"
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = "minigrad"
html_static_path = ["static"]
html_css_files, html_js_files = ["site.css"], ["site.js"]
html_copy_source = html_show_copyright = False
copybutton_selector = "div:not(.output) > div.highlight > pre"
copybutton_exclude = ".linenos, .gp, .go"


def _allow_plurals(app, what, name, thing, options, lines):
    """reStructuredText needs a break between a closing backtick and a letter, as in `Step`s."""
    lines[:] = [re.sub(r"(?<!\S)(`[^`\s]+`)(?=\w)", r"\1\\ ", line) for line in lines]


def _describe_borrowed(app, what, name, thing, options, lines):
    """A tensor's member with no docstring is a function's method, or a name from elsewhere."""
    owner, _, member = name.rpartition(".")
    if any(lines) or owner not in ("minigrad.Tensor", "minigrad.IndexedSlices"):
        return
    if hasattr(numpy.ndarray, member):
        lines[:] = [f"As NumPy's `ndarray.{member}`."]
    elif member in minigrad.__all__:
        lines[:] = [f":obj:`minigrad.{member}`, as a method."]
    else:
        lines[:] = [f"As PyTorch's `Tensor.{member}`."]


def _mend_back_links(app, page, template, context, doctree):
    """viewcode links a whole source file to one module, though several may export its names."""
    objects = app.env.domains["py"].objects

    def mended(match):
        home = page.removeprefix("_modules/").replace("/", ".")
        found = objects.get(match[3]) or objects.get(home + match[3].removeprefix(match[2]))
        return f'{match[1]}{found.docname}.html#{found.node_id}">[docs]</a>' if found else ""

    if page.startswith("_modules/") and "body" in context:
        link = r'(<a class="viewcode-back" href="[./]*)api/([\w.]+)\.html#([\w.]+)">\[docs\]</a>'
        context["body"] = re.sub(link, mended, context["body"])


def setup(app):
    app.connect("autodoc-process-docstring", _describe_borrowed)
    app.connect("html-page-context", _mend_back_links, priority=100)
    app.connect("autodoc-process-docstring", _allow_plurals)
