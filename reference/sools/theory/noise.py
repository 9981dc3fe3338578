"""The noise that the simulator and the strategies draw."""


def two_point_draw(up: float, down: float, uniform: float) -> float:
    """+up or −down, at the odds that give mean 0. The variance is then up · down."""
    return up if uniform * (up + down) < down else -down
