"""The report in a notebook."""

import os
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from ..result import as_result, open_result
from .page import render


@dataclass(repr=False)
class Report:
    """A notebook shows it. `html` is the whole page."""

    html: str

    def _repr_html_(self) -> str:
        # A frame keeps the page's style from the notebook's.
        return f'<iframe sandbox srcdoc="{escape(self.html)}" style="width: 100%; height: 900px; border: 0"></iframe>'


def report(model: Any) -> Report:
    """The report of a fitted SubspaceClustering, or of a result file."""
    if not isinstance(model, (str, os.PathLike)) and not hasattr(model, "result_"):
        raise ValueError("give a fitted SubspaceClustering, or the path of a result")
    with as_result(model.result_) if hasattr(model, "result_") else open_result(Path(model)) as result:
        return Report(render(result))
