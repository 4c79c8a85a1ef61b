"""The arithmetic behind every figure, in exact fractions and with no Django."""

from therapy.stats.attainment import gas_t_score
from therapy.stats.comparison import Comparison, Verdict, compare

__all__ = ["Comparison", "Verdict", "compare", "gas_t_score"]
