"""HTML, as a page of its own or as a notebook's output."""

from __future__ import annotations

from base64 import b64encode
from html import escape

from .canvas import png_of
from .grid import Cell, Grid, grid_of, one_line
from .page import Page

# Colours are inherited or translucent, to suit a notebook's dark theme too.
_STYLE = """<style>
.efakit{font:15px/1.5 system-ui,sans-serif;max-width:60em}
.efakit h1{font-size:1.6em;margin:.4em 0}
.efakit h2{font-size:1.1em;margin:1.9em 0 .5em}
.efakit p{margin:.3em 0}
.efakit .note{font-size:.9em;opacity:.75}
.efakit .problems{border-left:4px solid #e69f00;background:#e69f001f;padding:.5em 1em .5em 2em;margin:0}
.efakit .body{display:flex;flex-wrap:wrap;gap:1em 3em;align-items:flex-start;overflow-x:auto}
.efakit img{max-width:100%}
.efakit table{border-collapse:collapse;border-top:2px solid;border-bottom:2px solid}
.efakit table{margin:0 0 .3em;font-size:.95em}
.efakit th,.efakit td{padding:.15em .8em;text-align:right;white-space:nowrap}
.efakit td{font-variant-numeric:tabular-nums}
.efakit th:first-child{text-align:left}
.efakit th[colspan]{text-align:center}
.efakit thead{border-bottom:1px solid}
.efakit th{white-space:normal;vertical-align:bottom}
.efakit tbody th{font-weight:normal;vertical-align:middle}
.efakit tbody+tbody tr:first-child>*{padding-top:.9em}
.efakit tbody tr:nth-child(even){background:#8881}
</style>"""


def page(content: Page) -> str:
    return (
        f'<!DOCTYPE html>\n<html lang="{content.words.language}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_inert(content.title or content.tables[0].title)}</title>\n"
        "<style>body{margin:2em auto;padding:0 1em;max-width:60em;color:#1a1a1a;background:#fff}</style>\n"
        f"</head>\n<body>\n{fragment(content)}\n</body>\n</html>\n"
    )


def fragment(content: Page) -> str:
    # Notebooks would typeset what lies between two dollar signs.
    parts = ['<div class="efakit tex2jax_ignore mathjax_ignore">', _STYLE]
    if content.title:
        parts += [
            f"<h1>{_inert(content.title)}</h1>",
            *(f"<p>{_inert(line)}</p>" for line in content.overview),
        ]
    if content.problems:
        items = "".join(f"<li>{_inert(problem)}</li>" for problem in content.problems)
        parts += [f"<h2>{content.words('problems')}</h2>", f'<ul class="problems">{items}</ul>']
    for table in content.tables:
        grid, image = grid_of(table), png_of((content.plots or {}).get(table.title))
        parts.append(f"<h2>{_inert(grid.title)}</h2>")
        if grid.rows:
            parts.append(
                f'<div class="body">{_table(grid)}{_image(image, grid.title) if image else ""}</div>'
            )
        parts += [f'<p class="note">{_inert(note)}</p>' for note in grid.notes]
    return "\n".join([*parts, "</div>"])


def _inert(text: str) -> str:
    return escape(one_line(text))


def _table(grid: Grid) -> str:
    head = ["".join(f'<th colspan="{span}">{_inert(group)}</th>' for group, span in grid.spans)]
    head.append("".join(f'<th scope="col">{_inert(heading)}</th>' for heading in grid.headings))
    body = [
        f'<th scope="row">{_inert(label.text)}</th>{"".join(map(_cell, row))}' for label, *row in grid.rows
    ]
    parts = [body] if grid.gap is None else [body[: grid.gap], body[grid.gap :]]
    bodies = "".join(f"<tbody>\n{_rows(part)}</tbody>\n" for part in parts)
    return f"<table>\n<thead>\n{_rows(head)}</thead>\n{bodies}</table>"


def _rows(rows: list[str]) -> str:
    return "".join(f"<tr>{row}</tr>\n" for row in rows if row)


def _cell(cell: Cell) -> str:
    return f"<td><b>{cell.text}</b></td>" if cell.bold else f"<td>{_inert(cell.text)}</td>"


def _image(png: bytes, title: str) -> str:
    return f'<img alt="{_inert(title)}" width="520" src="data:image/png;base64,{b64encode(png).decode()}">'
