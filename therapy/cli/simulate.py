"""`deftdeck simulate`: faultless games, with no database and no Django."""

import argparse
import json
import re
import time
from statistics import fmean

from games import GAMES, BadSettings, Outcome, Simulation, simulate
from therapy.cli.errors import BadInput
from therapy.cli.progress_bar import terminal_progress
from therapy.jobs.progress import counted

HELP = "Play faultless games and print their results. Needs no database."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    settable = "; ".join(
        f"{name}: {', '.join(engine.simulated_settings)}"
        for name, engine in GAMES.items()
        if engine.simulated_settings
    )
    add = parser.add_argument
    add("game", metavar="GAME", help=f"one of {', '.join(GAMES)}")
    add("--players", type=int, metavar="N", help="default: the fewest that the game takes")
    add("--games", type=int, default=1, metavar="N", help="how many to play (default: 1)")
    add("--seed", type=int, default=1, metavar="N", help="decides every shuffle (default: 1)")
    add("--deck", metavar="CARDS", help="the cards, top first, in place of a shuffle")
    add("--set", action="append", metavar="NAME=VALUE", help=f"a setting ({settable})")
    add("--json", action="store_true", help="print every result as one JSON document")


def run(args: argparse.Namespace) -> None:
    try:
        simulation = simulate(
            args.game,
            players=args.players,
            games=args.games,
            seed=args.seed,
            deck=args.deck,
            settings=_read_settings(args.set or []),
        )
    except BadSettings as error:
        raise BadInput(str(error)) from error
    outcomes, steps, seconds = _play(simulation)
    if args.json:
        document = {
            "game": args.game,
            "players": simulation.settings.players,
            "seed": args.seed,
            "seconds": round(seconds, 6),
            "steps": steps,
            "results": [outcome.to_json() for outcome in outcomes],
        }
        print(json.dumps(document))
    else:
        print(_summary(simulation, outcomes))
        print(f"{_counted(steps, 'step')} in {seconds:.3f} s")


def _read_settings(pairs: list[str]) -> dict[str, bool | int | str]:
    written: dict[str, str] = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise BadInput(f"--set takes NAME=VALUE, not {pair!r}.")
        if written.setdefault(name, text) != text:
            raise BadInput(f"--set gives {name!r} two different values.")
    return {name: _read_value(text) for name, text in written.items()}


def _read_value(text: str) -> bool | int | str:
    if text in ("true", "false"):
        return text == "true"
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else text


def _play(simulation: Simulation) -> tuple[list[Outcome], int, float]:
    """The outcomes, the actions applied, and the seconds that the playing took."""
    outcomes, steps = [], 0
    with terminal_progress():
        started = time.perf_counter()
        for outcome, actions in counted(simulation, "Playing", simulation.games, every=10):
            outcomes.append(outcome)
            steps += actions
        return outcomes, steps, time.perf_counter() - started


def _summary(simulation: Simulation, outcomes: list[Outcome]) -> str:
    players = simulation.settings.players
    lines = [
        f"{simulation.engine.title}: {_counted(len(outcomes), 'game')}, "
        f"{_counted(players, 'player')}, seed {simulation.seed}"
    ]
    mean = "mean " if len(outcomes) > 1 else ""
    can_be_won = any(outcome.winners for outcome in outcomes)
    for seat in range(players):
        line = f"  seat {seat}: {mean}score {_mean([each.scores[seat] for each in outcomes])}"
        if can_be_won:
            line += f", {_counted(sum(seat in each.winners for each in outcomes), 'win')}"
        lines.append(line)
    for name in outcomes[0].counts:
        figure = _mean([outcome.counts[name] for outcome in outcomes])
        lines.append(f"  {mean}{name.replace('_', ' ')}: {figure}")
    return "\n".join(lines)


def _mean(values: list[int]) -> str:
    return str(values[0]) if len(values) == 1 else f"{fmean(values):.2f}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
