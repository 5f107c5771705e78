"""Prints a measured figure beside its target, in the one form that all.py counts."""

from collections.abc import Collection

MET = "  met   "
MISSED = "  MISS  "


def _say(is_met: bool, what: str, figure: str, target: str, detail: str) -> None:
    print(f"{MET if is_met else MISSED}{what}: {figure} (target {target}){detail and '; ' + detail}", flush=True)


def _text(value: float, unit: str) -> str:
    return f"{value:.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}{unit}"


def at_least(what: str, value: float, bound: float, unit: str = "x", detail: str = "") -> None:
    _say(value >= bound, what, _text(value, unit), f"at least {bound:g}{unit}", detail)


def at_most(what: str, value: float, bound: float, unit: str = "x", detail: str = "") -> None:
    _say(value <= bound, what, _text(value, unit), f"at most {bound:g}{unit}", detail)


def near_one(what: str, ratio: float, share: float = 0.05, detail: str = "") -> None:
    _say(abs(ratio - 1) <= share, what, f"{ratio:.3f}", f"{1 - share:g} to {1 + share:g}", detail)


def span(of: str, ratios: Collection[float]) -> str:
    return f"single {of} {min(ratios):.2f} to {max(ratios):.2f}"


def often(what: str, hits: int, trials: int, share: float = 1, detail: str = "") -> None:
    _say(hits >= share * trials, what, f"{hits} of {trials}", f"{share:.0%}", detail)


def note(what: str) -> None:
    """A figure that has no target."""
    print(f"{'':{len(MET)}}{what}", flush=True)
