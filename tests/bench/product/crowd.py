"""Many therapists, each tapping once a second."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from django.db import transaction
from django.test import override_settings

from tests import build
from tests.bench.product.serving import Tablet, serving
from therapy.sessions.models import Tap

quick_passwords = override_settings(
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"]
)


@quick_passwords
@transaction.atomic
def at_work(number):
    user = build.user(f"crowd-{number}")
    child = build.child([user], f"Child {number}")
    return user, build.running_visit(user, child), build.goal(user, child)


def _keep_tapping(tablet, visit, goal, first, seconds):
    """A tap is timed from when it was due, so one that waits behind another counts as slow."""
    times, saved, errors = [], [], 0
    for second in range(seconds):
        time.sleep(max(0, first + second - time.perf_counter()))
        try:
            saved.append(tablet.tap(visit, goal)[1])
        except (AssertionError, OSError):
            errors += 1
        times.append(1000 * (time.perf_counter() - first - second))
    return times, saved, errors


def measure(therapists, workers, seconds):
    people, chance = [at_work(number) for number in range(therapists)], random.Random(1)
    with serving(workers) as server, ThreadPoolExecutor(therapists) as pool:
        tablets = [(Tablet(server, user), visit, goal) for user, visit, goal in people]
        warming = [tablet.tap(visit, goal)[1] for tablet, visit, goal in tablets]
        start = time.perf_counter() + 1
        work = [
            pool.submit(_keep_tapping, *each, start + chance.random(), seconds) for each in tablets
        ]
        memory = []
        for _part in range(4):
            time.sleep(seconds / 4)
            memory.append(round(server.megabytes()))
        results = [each.result() for each in work]
    times = sorted(each for result in results for each in result[0])
    saved = {*warming, *(each for result in results for each in result[1])}
    stored = Tap.objects.filter(participant__in=[visit for _user, visit, _goal in people])
    return {
        "taps": len(times),
        "errors": sum(result[2] for result in results),
        "lost or extra": len(saved ^ set(map(str, stored.values_list("pk", flat=True)))),
        "median ms": round(median(times)),
        "95% ms": round(times[int(0.95 * len(times))]),
        "longest ms": round(times[-1]),
        "MB at each quarter": memory,
    }
