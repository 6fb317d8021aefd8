"""What the plots share: the Axes, the colours, and text that is drawn as it is written."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING, Any

from .._optional import require
from .grid import one_line
from .layout import width, wrapped
from .words import Words

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREY = "#0072B2", "#D55E00", "#777777"
COLOURS = (BLUE, VERMILION, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv"
DOTS_PER_INCH = 200

_CJK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Microsoft YaHei",
    "Hiragino Sans GB",
    "Heiti SC",
    "SimHei",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Noto Sans CJK JP",
    "Arial Unicode MS",
    "Droid Sans Fallback",
)


def axes(ax: Axes | None, size: tuple[float, float]) -> Axes:
    if ax is not None:
        return ax
    created: Axes = require("matplotlib.pyplot", "plot").subplots(figsize=size, layout="constrained")[1]
    return created


def plain(**properties: Any) -> dict[str, Any]:
    """Text properties under which a dollar sign is not mathematics, and Chinese has a font."""
    families = [*require("matplotlib", "plot").rcParams["font.family"], *_cjk_font()]
    return {"parse_math": False, "usetex": False, "fontfamily": families, **properties}


def drawable(say: Words) -> Words:
    """`say`, or its English form if no font has its script, which matplotlib would draw as empty boxes."""
    fonts = require("matplotlib.font_manager", "plot")
    letter = ord(say("eigenvalue")[0])
    for family in plain()["fontfamily"]:
        if fonts.get_font(fonts.findfont(fonts.FontProperties(family=[family]))).get_char_index(letter):
            return say
    english = copy(say)
    english.language = "en"
    return english


def folded(labels: Iterable[str], limit: int = 0) -> list[str]:
    """On lines of at most `limit` columns. Nothing is cut, since items often differ in a single word.

    By default the lines are just so long that the longest label takes about two, within reason.
    """
    texts = list(map(one_line, labels))
    limit = limit or min(max(32, max(map(width, texts), default=0) // 2 + 8), 64)
    return [text if width(text) <= limit else "\n".join(wrapped(text, limit)) for text in texts]


def n_lines(label: str) -> int:
    return 1 + label.count("\n")


def label_inches(labels: Iterable[str], points: float) -> float:
    """The width of the widest line."""
    font = require("matplotlib.font_manager", "plot").FontProperties(
        family=plain()["fontfamily"], size=points
    )
    ruler = require("matplotlib.backends.backend_agg", "plot").RendererAgg(1, 1, 100)
    lines = {line for label in labels for line in label.split("\n")}
    sizes = (ruler.get_text_width_height_descent(line, font, False)[0] for line in lines)
    return float(max(sizes, default=0)) / 100


def legend(ax: Axes, handles: Sequence[Any], labels: Sequence[str], **options: Any) -> None:
    """Its labels are set afterwards, because matplotlib drops any that begins with an underscore."""
    box = ax.legend(handles, ["-"] * len(handles), frameon=False, **options)
    box.get_title().set(**plain())
    for text, label in zip(box.get_texts(), labels, strict=True):
        text.set(text=label, **plain())


def png_of(draw: Callable[[Axes], object] | None) -> bytes | None:
    """The plot beside a report's table. None without matplotlib: the table has the same numbers."""
    if draw is None:
        return None
    try:
        from matplotlib.figure import Figure
    except ImportError:
        return None
    figure = Figure(figsize=(5.2, 3.2))
    draw(figure.add_axes((0.13, 0.16, 0.85, 0.81)))
    return png(figure)


def png(figure: Any) -> bytes:
    image = BytesIO()
    figure.savefig(image, format="png", dpi=DOTS_PER_INCH, metadata={"Software": None})
    return image.getvalue()


def finish(ax: Axes, x_label: str, y_label: str) -> None:
    ax.set_xlabel(x_label, **plain())
    ax.set_ylabel(y_label, **plain())
    ax.spines[["top", "right"]].set_visible(False)


@cache
def _cjk_font() -> list[str]:
    installed = {font.name for font in require("matplotlib.font_manager", "plot").fontManager.ttflist}
    return [name for name in _CJK_FONTS if name in installed][:1]
