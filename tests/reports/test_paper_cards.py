"""Decks and mats, measured from the PDF's own drawing instructions."""

from collections import Counter
from io import BytesIO
from itertools import pairwise

import pytest
from pypdf import PdfReader

from tests.reports.reading import pages_of
from therapy.reports.paper.decks import DECKS, SIZES, deck_pdf
from therapy.reports.paper.mats import MATS

MM = 25.4 / 72
PAPERS = {"letter": (215.9, 279.4), "a4": (210, 297)}
every_paper = pytest.mark.parametrize("paper", PAPERS)
every_size = pytest.mark.parametrize(
    ("size", "card", "sheets"), [("normal", (63.5, 88.9), 7), ("large", (88.9, 124.46), 13)]
)


def deck(name, size="normal", *, backs=False, paper="letter"):
    return deck_pdf(DECKS[name], SIZES[size], backs=backs, paper=paper)


def pages(content):
    return PdfReader(BytesIO(content)).pages


def drawn(page):
    """Each picture by name, and each stroked "outline" or "line", as (name, x, y, w, h) in mm."""
    found, points, stack, matrix = [], [], [], (1, 0, 0, 1, 0, 0)

    def placed(x, y):
        a, b, c, d, e, f = matrix
        return a * x + c * y + e, b * x + d * y + f

    def add(name, corners):
        xs, ys = zip(*corners, strict=True)
        box = (min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
        found.append((name, *(round(value * MM, 2) for value in box)))

    for operands, operator in page.get_contents().operations:
        if operator == b"q":
            stack.append(matrix)
        elif operator == b"Q":
            matrix = stack.pop()
        elif operator == b"cm":
            (a, b, c, d, e, f), (p, q, r, s, _x, _y) = operands, matrix
            matrix = (a * p + b * r, a * q + b * s, c * p + d * r, c * q + d * s, *placed(e, f))
        elif operator == b"Do":
            left, bottom, right, top = page["/Resources"]["/XObject"][operands[0]]["/BBox"]
            add(operands[0].split("-")[-1], [placed(left, bottom), placed(right, top)])
        elif operator in (b"m", b"l", b"c"):
            points.append(placed(*operands[-2:]))
        elif operator in (b"S", b"B", b"B*", b"f", b"f*"):
            if operator[:1] != b"f":
                add("line" if len(points) == 2 else "outline", points)
            points = []
    return found


def named(page, *names):
    return [each for each in drawn(page) if each[0] in names]


def size_of(page):
    return float(page.mediabox.width) * MM, float(page.mediabox.height) * MM


def assert_inside_margins(page):
    width, height = size_of(page)
    for name, x, y, across, up in drawn(page):
        assert min(x, y, width - x - across, height - y - up) >= 6.35, name


@every_paper
@every_size
def test_the_smores_deck_is_the_box_at_true_size(paper, size, card, sheets):
    printed = pages(deck("smores", size, paper=paper))
    cards = [each for page in printed for each in named(page, *"GCMBA")]
    assert len(printed) == sheets
    assert sorted(size_of(printed[0])) == pytest.approx(PAPERS[paper], abs=0.01)
    assert Counter(each[0] for each in cards) == {"G": 20, "C": 10, "M": 10, "B": 5, "A": 5}
    assert {each[3:] for each in cards} == {card}
    for page in printed:
        assert_inside_margins(page)


def test_smores_cards_are_labeled_and_every_sheet_disowns_the_publisher():
    texts = pages_of(deck("smores"))
    words = Counter(" ".join(texts).split())
    labels = ("Graham", "Chocolate", "Toasted", "Burnt", "Ants", "+1", "+3", "−5")
    assert [words[label] for label in labels] == [20, 10, 10, 5, 5, 20, 20, 10]
    assert all("commercial game. We are not connected with its publisher" in t for t in texts)


@every_size
def test_the_standard_deck_has_each_card_once(size, card, sheets):
    content = deck("standard", size)
    words = " ".join(pages_of(content)).split()
    suits = ("Hearts", "Spades", "Diamonds", "Clubs")
    faces = [(words[index - 1], word) for index, word in enumerate(words) if word in suits]
    ranks = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
    assert sorted(faces) == sorted((rank, suit) for rank in ranks for suit in suits)
    assert len(pages(content)) == sheets
    # The middle of the edge's line is one 200th of the card's width inside the cut.
    expected = [length - card[0] / 100 for length in card]
    for outline in named(pages(content)[0], "outline"):
        assert outline[3:] == pytest.approx(expected, abs=0.02)


@every_paper
@pytest.mark.parametrize("size", SIZES)
def test_cut_marks_point_at_every_edge_and_backs_line_up(paper, size):
    printed = pages(deck("smores", size, backs=True, paper=paper))
    cards, marks = named(printed[0], "G"), named(printed[0], "line")
    for axis in (1, 2):
        edges = {round(each[axis] + end * each[axis + 2], 1) for each in cards for end in (0, 1)}
        at = sorted(mark[axis] for mark in marks if mark[axis + 2] == 0)
        assert at == pytest.approx(sorted([*edges] * 2), abs=0.11)
    width, height = size_of(printed[0])
    flipped = sorted(
        (round(width - x - across, 2), round(height - y - up, 2)) for _, x, y, across, up in cards
    )
    assert len(printed) == {"normal": 14, "large": 26}[size]
    for page in printed[1::2]:
        for back, front in zip(sorted(named(page, "back")), flipped, strict=True):
            assert back[1:] == pytest.approx((*front, *cards[0][3:]), abs=0.02)


def test_each_face_is_embedded_once_with_all_that_it_needs():
    content = deck("smores", "large", backs=True)
    forms = {
        form.idnum: form.get_object()
        for page in pages(content)
        for form in page["/Resources"]["/XObject"].values()
    }
    assert len(forms) == 6
    assert len(content) < 80_000
    gradients = 0
    for form in forms.values():
        words = form.get_data().decode("latin-1").split()
        for name, operator in pairwise(words):
            if kind := {"sh": "/Shading", "gs": "/ExtGState"}.get(operator):
                assert name in form["/Resources"][kind]
                gradients += operator == "sh"
    # Graham, toasted, burnt and the night sky. The fire's glow would be a fifth, and opaque.
    assert gradients == 4


@every_paper
@pytest.mark.parametrize(("mat", "places"), [("sorting", [5, 5, 5]), ("build", [5, 6])])
def test_a_normal_card_fits_every_place_on_a_mat(paper, mat, places):
    printed = pages(MATS[mat](paper))
    assert [len(named(page, "outline")) for page in printed] == places
    for page in printed:
        assert_inside_margins(page)
        assert all(w > 63.5 and h > 88.9 for *_, w, h in named(page, "outline"))


def test_what_the_mats_show():
    pictured, plain, suits = pages_of(MATS["sorting"]("letter"))
    for label in ("Graham", "Chocolate", "Toasted", "Burnt", "Ants"):
        assert label in pictured and label not in plain
    assert "Hearts Spades Deck Diamonds Clubs" in suits
    build = MATS["build"]("letter")
    assert sum(len(named(page, "plate")) for page in pages(build)) == 10
    assert "1 Graham 2 Chocolate 3 Toasted 4 Graham" in pages_of(build)[0]
    assert "6 7 8 9 10 Burnt and ants" in pages_of(build)[1]
