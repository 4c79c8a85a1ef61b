from therapy.exchange.dates import DateOrder
from therapy.exchange.problems import BadFile

ORDERS: dict[str, DateOrder] = {"mdy": "mdy", "dmy": "dmy"}
_PROBLEMS_SHOWN = 1_000


def problems_context(error: BadFile) -> dict[str, object]:
    return {
        "problems": error.problems[:_PROBLEMS_SHOWN],
        "more_problems": len(error.problems[_PROBLEMS_SHOWN:]),
    }
