"""Panic hits: nothing saves them, and they give no marker (1.13.4)."""

from functools import cache

from diceodds.engine import Finite, certain
from diceodds.games.epic.harm import Harm, with_criticals
from diceodds.games.epic.losses import Losses, LossPacking


class Panic:
    """Each hit falls on the nearest unit that is not Fearless (2.1.3), one after another."""

    def __init__(self, packing: LossPacking) -> None:
        self._packing, self._further_losses = packing, cache(self._work_out)

    def __call__(self, losses: Losses, hits: int) -> Finite[Losses]:
        """The losses after so many hits."""
        return self._further_losses(losses % self._packing.states, hits) + losses

    def _work_out(self, state: Losses, hits: int) -> Finite[Losses]:
        result = certain((0, hits))  # the further losses, and the hits that are left
        while any(left for _, left in result.weights):
            result = result.then(lambda now: self._on_next_unit(state, *now))
        return result.map(lambda now: now[0])

    def _on_next_unit(
        self, state: Losses, further: Losses, hits: int
    ) -> Finite[tuple[Losses, int]]:
        packing = self._packing
        survivors = packing.survivors(state + further % packing.states)
        exposed = (at for at, (_, unit) in enumerate(packing.groups) if not unit.fearless)
        group = next((at for at in exposed if survivors[at][0]), None)
        if not hits or group is None:
            return certain((further, 0))
        (count, now), unit = survivors[group], packing.groups[group][1]
        times = min(hits, count)

        def taken(harm: Harm) -> tuple[Losses, int]:
            losses = packing.of_one_unit(group, now, True, harm._replace(markers=0))
            return further + times * losses, hits - times

        return with_criticals(unit, now, Harm(points=1)).map(taken)
