import json
import subprocess
import sys

import pytest

from therapy.cli import main

DECK = "CMBGCMAG" * 5


@pytest.fixture
def document(capsys):
    def run(line):
        assert main(["simulate", *line.split(), "--json"]) == 0
        printed = capsys.readouterr()
        assert printed.err == ""
        return json.loads(printed.out)

    return run


def test_json_document(document):
    printed = document(f"smores --players 3 --games 2 --seed 9 --deck {DECK}")
    result = {"winners": [0], "scores": [12, 9, 9], "counts": {"cards_played": 40, "smores": 10}}
    assert isinstance(printed.pop("seconds"), float)
    assert printed == {
        "game": "smores",
        "players": 3,
        "seed": 9,
        "steps": 100,
        "results": [result, result],
    }


def test_settings_reach_the_game(document):
    printed = document("build --set smores=1 --set distractors=true --deck GCMGBBBBBAAAAA")
    counts = {"placed": 4, "passed": 0, "binned": 10}
    assert printed["results"] == [{"winners": [], "scores": [1], "counts": counts}]


@pytest.mark.parametrize(("deck", "cards"), [("", 50), ("--deck B", 1), ("--deck GAG", 3)])
def test_sort_takes_the_box_or_any_part_of_it(document, deck, cards):
    results = document(f"sort {deck}")["results"]
    assert results == [{"winners": [], "scores": [cards], "counts": {"placed": cards}}]


@pytest.mark.parametrize(
    ("line", "winners", "scores", "counts"),
    [
        ("snap --deck AAAAAA --set caller=1", [1], [0, 6], {"flips": 6, "calls": 3}),
        ("snap --deck A2", [0, 1], [1, 1], {"flips": 0, "calls": 0}),
        (
            "snap --set decks=3 --set ranks=1 --set caller=0",
            [0],
            [12, 0],
            {"flips": 12, "calls": 6},
        ),
        (
            "speed --deck 999988887777A3A3A3A5T5322224444556666TTTJJJJQQQQKKKK",
            [],
            [19, 20],
            {"plays": 1, "restarts": 1, "reshuffles": 0},
        ),
    ],
)
def test_snap_and_speed(document, line, winners, scores, counts):
    assert document(line)["results"] == [{"winners": winners, "scores": scores, "counts": counts}]


def test_the_seed_decides_every_shuffle(document):
    first, again, other = (document(f"smores --games 5 --seed {n}")["results"] for n in (4, 4, -4))
    assert first == again != other
    assert first[0] != first[1]


def test_summary(capsys):
    assert main(["simulate", "smores", "--deck", DECK, "--games", "2"]) == 0
    assert capsys.readouterr().out.startswith(
        "More S'mores: 2 games, 2 players, seed 1\n"
        "  seat 0: mean score 0.00, 0 wins\n"
        "  seat 1: mean score 30.00, 2 wins\n"
        "  mean cards played: 40.00\n"
        "  mean smores: 10.00\n"
        "100 steps in "
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("chess", "The games are: smores, build, sort"),
        ("smores --players 1", "players must be a whole number from 2 to 6"),
        ("smores --players 7", "from 2 to 6"),
        ("build --players 0", "from 1 to 6"),
        ("sort --players 2", "players must be 1"),
        ("sort --games 0", "games must be 1 or more"),
        ("smores --set add_up=true", "no setting 'add_up'"),
        ("sort --set kinds=2", "no setting 'kinds'"),
        ("build --set players=2", "It has: smores, distractors"),
        ("build --set smores", "NAME=VALUE"),
        ("build --set smores=0", "from 1 to 10"),
        ("build --set smores=11", "from 1 to 10"),
        ("build --set smores=true", "from 1 to 10"),
        ("build --set smores=²", "from 1 to 10"),
        ("build --set distractors=1", "true or false"),
        ("build --set smores=1 --set smores=2", "two different values"),
        ("build --set smores=1 --players 5 --deck GCMG", "too few for 5 players"),
        ("build --deck GCMG", "must hold 20 G, 10 C, 10 M; it has 2 G, 1 C, 1 M"),
        ("build --set smores=1 --deck GCMGB", "Card 5 of the deck is 'B'"),
        (f"smores --deck {DECK}G", "must hold 10 G"),
        ("sort --deck BBBBBB", "at most"),
        ("sort --deck GX", "Card 2 of the deck is 'X'"),
        ("sort --deck=", "empty"),
        ("snap --players 1", "from 2 to 6"),
        ("snap --players 7", "from 2 to 6"),
        ("snap --set caller=2", "a seat from 0 to 1"),
        ("snap --set caller=-1", "caller must be"),
        ("snap --set decks=0", "from 1 to 4"),
        ("snap --set decks=5", "from 1 to 4"),
        ("snap --set ranks=0", "from 1 to 13"),
        ("snap --set ranks=14", "from 1 to 13"),
        ("snap --set tie_ms=10", "It has: caller, decks, ranks"),
        ("snap --set decks=1 --deck AA", "leave out decks and ranks"),
        ("snap --set ranks=13 --deck AA", "leave out decks and ranks"),
        ("snap --players 3 --deck AA", "too few cards for 3 players"),
        ("snap --players 5 --set decks=1 --set ranks=1", "too few cards for 5 players"),
        ("snap --deck A1", "Card 2 of the deck is '1'"),
        ("snap --deck=", "empty"),
        ("speed --players 3", "players must be 2"),
        ("speed --set ranks=10", "It has: none"),
        ("speed --deck A23", "all 52 cards"),
        (f"speed --deck {'A' * 52}", "with 52 of A"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(capsys, line, cause):
    assert main(["simulate", *line.split(), "--json"]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert cause in printed.err


def test_needs_neither_django_nor_a_data_folder(tmp_path):
    script = (
        "import sys; sys.modules['django'] = None\n"
        "from therapy.cli import main\n"
        "sys.exit(main(['simulate', 'sort', '--data-dir', sys.argv[1]]))"
    )
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "data"], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert not (tmp_path / "data").exists()
