"""Lays the account and the figures out as HTML. All text from the result is escaped here."""

import base64
import io
import warnings
from html import escape

from matplotlib.figure import Figure

from ..result import Result
from .account import doubts, summary, verdict
from .figures import PANELS, Panel
from .profiles import Profiles

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 1300px; margin: 1.5em auto; padding: 0 1em; }
h1 { font-size: 1.6em; } h2 { font-size: 1.1em; margin: .6em 0 .2em; }
h1, p, li, td { overflow-wrap: anywhere; }
.verdict { font-size: 1.15em; background: #eef1f5; border-left: 4px solid #667; padding: .6em 1em; }
.verdict.strong { background: #e8f5ec; border-color: #2c8a4b; }
.doubts { background: #fff4e0; border-left: 4px solid #d9730d; padding: .2em 1em; }
.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr)); gap: 0 1.5em; }
figure { margin: .5em 0; } img { width: 100%; } figcaption { font-size: .85em; color: #556; }
th { text-align: left; font-weight: 500; } th, td { padding-right: 2em; vertical-align: top; }
"""


def render_panel(panel: Panel, result: Result) -> str:
    figure = Figure(figsize=(4, 3.3), dpi=150, layout="constrained")
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a label in a script that the font lacks
        panel.draw(figure.subplots(), result)
        figure.savefig(picture, format="png", metadata={"Software": None})
    image = f'<img alt="{panel.title}" src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">'
    return f"<figure><h2>{panel.title}</h2>{image}<figcaption>{panel.caption}</figcaption></figure>"


def render_clusters(result: Result) -> str:
    if "exemplars" not in result:
        return ""
    profiles = Profiles(result)
    lists = zip(profiles.typical_points(5), profiles.distinctive_features(5))
    rows = "".join(
        f"<tr><td>{cluster}</td><td>{result.sizes[cluster]:,}</td><td>{escape(', '.join(points))}</td>"
        f"<td>{escape(', '.join(features))}</td></tr>"
        for cluster, (points, features) in enumerate(lists)
    )
    title = "Clusters" if profiles.clusters == len(result.sizes) else f"The first {profiles.clusters} clusters"
    head = "".join(
        f"<th>{name}</th>" for name in ("Cluster", "Points", "Most typical points", "Most distinctive features")
    )
    return f"<h2>{title}</h2><table><tr>{head}</tr>{rows}</table>"


def render(result: Result) -> str:
    found = "".join(f"<li>{escape(doubt)}</li>" for doubt in doubts(result))
    doubtful = f'<div class="doubts"><h2>Doubtful</h2><ul>{found}</ul></div>' if found else ""
    grade, reason = verdict(result), result.settings.get("verdict_reason", "")
    opening = (
        f'<p class="verdict{" strong" if grade == "strong" else ""}">Verdict: <strong>{escape(grade)}</strong>'
        f"{': ' if reason else ''}{escape(reason)}.</p>"
        if grade
        else ""
    )
    panels = [render_panel(panel, result) for panel in PANELS if all(path in result for path in panel.needs)]
    rows = "".join(
        f"<tr><th>{escape(name)}</th><td>{escape(value)}</td></tr>" for name, value in result.settings.items()
    )
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{escape(result.name)}</title><style>{STYLE}</style></head>
<body><h1>{escape(result.name)}</h1>{opening}<p>{escape(" ".join(summary(result)))}</p>{doubtful}
<div class="panels">{"".join(panels)}</div>{render_clusters(result)}
<h2>Settings</h2><table>{rows}</table></body></html>
"""
