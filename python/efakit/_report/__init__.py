"""Tables and reports: they arrange and format what the core computed. Imported on first use.

`table` and `document` hold the content, the `*_tables` modules and `study` fill them, `grid` turns numbers
into cells, `layout` measures them, and `text`, `html`, `markdown`, `latex`, `excel` and `word` each write one
format.
"""
