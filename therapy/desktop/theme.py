"""The pages' colors, for Tk."""

import tkinter as tk
from tkinter import font, ttk

WIDTH = "270p"
PAPER = "#faf7f2"
_INK, _MUTED, _LINE, _EDGE, _BAD = "#23201b", "#5d574d", "#e2dccf", "#857d6f", "#a1261b"
_ACCENT, _ACCENT_DARK, _ACCENT_WASH = "#0f6b62", "#0a4f48", "#e3f1ee"


def apply(root: tk.Tk) -> None:
    text = font.nametofont("TkDefaultFont")
    family, size = text.actual("family"), max(11, text.actual("size"))
    text.configure(size=size)
    root.option_add("*Dialog.msg.font", text)
    root.configure(background=PAPER)
    style = ttk.Style(root)
    style.theme_use("clam")  # the one that takes colors on every system
    style.configure(".", background=PAPER, foreground=_INK)
    style.configure("Title.TLabel", font=(family, size + 7, "bold"))
    style.configure("Muted.TLabel", foreground=_MUTED)
    style.configure("Problem.TLabel", foreground=_BAD)
    style.configure("Rule.TFrame", background=_LINE)
    style.configure("TEntry", padding="4p", bordercolor=_EDGE)
    style.configure("Heading.TLabel", font=(family, size + 1, "bold"))
    for name, fill, hover, edge, ink in (
        ("TButton", "white", _ACCENT_WASH, _EDGE, _INK),
        ("Main.TButton", _ACCENT, _ACCENT_DARK, _ACCENT, "white"),
        ("Link.TButton", PAPER, PAPER, PAPER, _ACCENT),
    ):
        style.configure(name, background=fill, bordercolor=edge, foreground=ink, focuscolor=ink)
        style.configure(name, lightcolor=fill, darkcolor=fill)
        style.map(name, background=[("active", hover)], lightcolor=[], darkcolor=[])
    style.configure("Main.TButton", font=(family, size + 1, "bold"), padding="7p")
    style.configure("Link.TButton", font=(family, size - 1, "underline"), padding=0, width=0)
