"""Steps a second of each engine, beside RLCard's Uno. A step is choosing a move and making it."""

import random
import time

import games

ROUNDS = 7
GAMES_A_ROUND = 150


def _uno():
    from rlcard.games.uno.game import UnoGame

    game, choose, steps = UnoGame(), random.Random(1).choice, 0
    for _ in range(GAMES_A_ROUND):
        game.init_game()
        while not game.is_over():
            game.step(choose(game.get_legal_actions()))
            steps += 1
    return steps


def _ours(name):
    return lambda: sum(steps for _outcome, steps in games.simulate(name, games=GAMES_A_ROUND))


def steps_a_second():
    """The best of several rounds, taken in turn, in CPU time. Dealing is included."""
    players = {"uno": _uno} | {name: _ours(name) for name in games.GAMES}
    best = dict.fromkeys(players, 0)
    for _round in range(ROUNDS):
        for name, play in players.items():
            began = time.process_time()
            best[name] = max(best[name], play() / (time.process_time() - began))
    return best
