"""The few distributions that the tests need. scipy is slow to load, so each asks for it late."""


def t_above(degrees: float, value: float) -> float:
    """The chance that Student's t is above the value. With infinite degrees, t is normal."""
    from scipy.special import stdtr

    return float(stdtr(degrees, -value))


def t_quantile(degrees: float, probability: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, probability))


def both_below(first: float, second: float, correlation: float) -> float:
    """The chance that two standard normals are below these positive values (Owen, 1956)."""
    from scipy.special import ndtr, owens_t

    apart = (1 - correlation**2) ** 0.5
    halves = (
        ndtr(one) / 2 - owens_t(one, (other / one - correlation) / apart)
        for one, other in ((first, second), (second, first))
    )
    return float(sum(halves))


def at_most_heads(heads: int, tosses: int, chance: float = 0.5) -> float:
    from scipy.special import bdtr

    return float(bdtr(heads, tosses, chance))


def poisson_mean_to_reach(count: int, probability: float) -> float:
    """The mean of a Poisson count that is at least `count` with this probability."""
    from scipy.special import gammaincinv

    return float(gammaincinv(count, probability))
