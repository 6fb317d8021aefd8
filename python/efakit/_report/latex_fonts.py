"""The part of a LaTeX preamble that a text's letters need, under pdfLaTeX, XeLaTeX and LuaLaTeX alike."""

from __future__ import annotations

import re

# Han, kana, and the punctuation and full-width forms that go with them.
CHINESE = re.compile("[\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")
_GREEK = re.compile("[\u0370-\u03ff\u1f00-\u1fff]")
_CYRILLIC = re.compile("[\u0400-\u052f]")
# Outside Latin, Greek, Cyrillic, Chinese and common punctuation: the fonts may lack these.
RARE = re.compile(f"(?!{CHINESE.pattern})[^\x00-\u017f\u0384-\u045f\u2013-\u2026€]")

# TeX's usual Unicode font has neither Greek nor Cyrillic. The first of these that is installed is taken.
_FONTS = ("CMU Serif", "Times New Roman", "DejaVu Serif")
# What stands for a character that the fonts lack, other than its code point.
_MATHEMATICS = dict(
    zip(
        "≤≥≠≈∞√∑−′αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        re.findall(
            r"\S+",
            r"""\leq \geq \neq \approx \infty \surd \Sigma - ' \alpha \beta \gamma \delta \varepsilon \zeta
            \eta \theta \iota \kappa \lambda \mu \nu \xi \pi \rho \sigma \tau \upsilon \varphi \chi \psi
            \omega \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Phi \Psi \Omega""",
        ),
        strict=True,
    )
)

# \iflacking{character}{code point}{substitute}. Otherwise pdfTeX would stop, and the others leave a gap.
_PDFTEX_LACKING = r"""\newcommand{\iflacking}[3]{%
  \ifcsname u8:\detokenize{#1}\endcsname\else\DeclareUnicodeCharacter{#2}{#3}\fi}"""
_UNICODE_LACKING = r"""\newcommand{\iflacking}[3]{\iffontchar\font"#2 \else\catcode"#2=13
  \begingroup\lccode`\~="#2 \lowercase{\endgroup\protected\def~}{#3}\fi}"""


def preamble(text: str) -> list[str]:
    if text.isascii():
        return []
    characters = sorted(char for char in set(text) if not char.isascii() and not CHINESE.match(char))
    unicode_fonts = [r"\usepackage{fontspec}", *_main_font(text), _UNICODE_LACKING]
    if CHINESE.search(text):
        fonts = [r"\usepackage{ctex} % Compile with xelatex.", *unicode_fonts]
    else:
        pdftex_fonts = [*_encodings(text), _PDFTEX_LACKING]
        fonts = [r"\usepackage{iftex}", r"\ifPDFTeX", *pdftex_fonts, r"\else", *unicode_fonts, r"\fi"]
    return [*fonts, *(rf"\iflacking{{{c}}}{{{ord(c):04X}}}{{{_substitute(c)}}}" for c in characters)]


def _main_font(text: str) -> list[str]:
    if not (_GREEK.search(text) or _CYRILLIC.search(text)):
        return []
    tries = [
        rf"\IfFontExistsTF{{{font}}}{{\setmainfont{{{font}}}[Scale=MatchLowercase]}}{{%" for font in _FONTS
    ]
    return [*tries, "}" * len(tries)]


def _encodings(text: str) -> list[str]:
    if _CYRILLIC.search(text):
        # T2A has the accents, but not these letters and signs of T1.
        latin = "DH,dh,TH,th,DJ,dj,NG,ng,guilsinglleft,guilsinglright,quotesinglbase"
        lines = [r"\usepackage[T1,T2A]{fontenc}"]
        lines += [rf"\DeclareTextSymbolDefault{{\{name}}}{{T1}}" for name in latin.split(",")]
    else:
        lines = [r"\usepackage[T1]{fontenc}", r"\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}"]
    if _GREEK.search(text):
        lines.append(r"\IfFileExists{textalpha.sty}{\usepackage{textalpha}}{}")
    return lines


def _substitute(char: str) -> str:
    return (
        rf"\ensuremath{{{_MATHEMATICS[char]}}}"
        if char in _MATHEMATICS
        else rf"{{[U+{ord(char):04X}]}}\allowbreak"
    )
