"""Best play: which option a choice takes, also where its options lead back to it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from diceodds.engine.dist.odds import Mixable
from diceodds.engine.numbers.rational import ZERO, Rational
from diceodds.engine.process.chain import NeverEnds
from diceodds.engine.process.recursion import Pending, Value
from diceodds.errors import DiceError
from diceodds.limits import arithmetic_cost, charge

FEWER_OPTIONS = "Choose among fewer dice or options, or play for fewer turns or points"
Policy = dict[Hashable, int]  # for each situation, the place of the option that is taken


class Ranking(NamedTuple):
    """What an option's roll is worth, and whether the player wants the most or the least."""

    worth: Callable[[Any], Any]
    highest: bool = True

    def first_best(self, worths: Sequence[Any]) -> int:
        """The place of the best worth, or of the first among equals."""
        best, highest = 0, self.highest
        for at in range(1, len(worths)):
            if worths[at] > worths[best] if highest else worths[at] < worths[best]:
                best = at
        return best


class OpenChoice(NamedTuple):
    """A choice in a loop. Its options wait on its own result, or on those of others like it."""

    options: Sequence[Value]
    ranking: Ranking


class EndlessPlay(NeverEnds):
    """Best play can go round a loop for ever."""


@dataclass(frozen=True)
class Mean(Mixable):
    """A roll of which only the mean is kept. That is all that it takes to rank sums of rolls."""

    value: Rational
    generality = 4

    def mean(self) -> Rational:
        return self.value

    @staticmethod
    def mixture(parts: Sequence[tuple[int, Any]]) -> "Mean":
        total = sum([roll.mean() * weight for weight, roll in parts], ZERO)
        charge(arithmetic_cost(12 * len(parts), total.denominator.bit_length()), FEWER_OPTIONS)
        return Mean(total / sum([weight for weight, _ in parts]))


def by_policy_iteration(
    choices: Mapping[Hashable, OpenChoice], play: Callable[[Policy], Callable[[Hashable], Value]]
) -> Callable[[Hashable], Value]:
    """The result in each situation under best play. `play` gives the results under any policy.

    It stops at a policy whose every option is the first best under that policy's own results.
    Opponents who all change at once can go round in circles, so after that one changes at a time.
    """
    policy = _policy_that_ends(choices)
    results, tried, one_at_a_time = play(policy), {tuple(policy.values())}, False
    while changes := _changes(choices, policy, results):
        changed = policy | (dict([next(iter(changes.items()))]) if one_at_a_time else changes)
        try:
            if tuple(changed.values()) in tried:
                raise _NoBestPlay
            results, policy = play(changed), changed
        except (NeverEnds, _NoBestPlay):
            if one_at_a_time:
                raise
            tried, one_at_a_time = set(), True
        tried.add(tuple(policy.values()))
    return results


class _NoBestPlay(DiceError):
    def __init__(self) -> None:
        super().__init__(
            "This loop has no best play: whichever options are taken, another is then worth more. "
            "Pass a number that counts down, so that it cannot come back to the same arguments."
        )


def _changes(
    choices: Mapping[Hashable, OpenChoice], policy: Policy, results: Callable[[Hashable], Value]
) -> Policy:
    """Options that are better than the policy's, or failing those, equal ones that come first.

    An equal option may lead round a loop for ever, so it is tried only once the worths are final.
    """
    better, earlier = {}, {}
    for situation, (options, ranking) in choices.items():
        worths = [ranking.worth(with_results(option, results)) for option in options]
        if (best := ranking.first_best(worths)) == policy[situation]:
            continue
        if worths[best] == worths[policy[situation]]:
            earlier[situation] = best
        else:
            better[situation] = best
    return better or earlier


def with_results(option: Value, results: Callable[[Hashable], Value]) -> Value:
    return option.with_results(results) if isinstance(option, Pending) else option


def _policy_that_ends(choices: Mapping[Hashable, OpenChoice]) -> Policy:
    """One in which each option taken may end the loop, or lead to a situation chosen before it."""
    policy: Policy = {}

    def leads_out(option: Value) -> bool:
        if not isinstance(option, Pending):
            return True
        return bool(option.known) or not policy.keys().isdisjoint(option.terms)

    while waiting := [situation for situation in choices if situation not in policy]:
        charge(10 * len(waiting), FEWER_OPTIONS)
        for situation in waiting:
            ways_out = list(map(leads_out, choices[situation].options))
            if any(ways_out):
                policy[situation] = ways_out.index(True)
        if policy.keys().isdisjoint(waiting):
            raise NeverEnds(waiting[0])
    return policy
