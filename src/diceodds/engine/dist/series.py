"""A sequence with no end, held whole as the ratio of two integer polynomials."""

from __future__ import annotations

from math import comb, factorial, lcm

from flint import fmpq, fmpq_mat, fmpq_poly, fmpz, fmpz_poly

from diceodds import limits

SIMPLER = "Use fewer or smaller exploding dice, or ask about lower results"
_ONE, _STEP = fmpz_poly([1]), fmpz_poly([1, -1])


def _pay(*polys: fmpz_poly, times: int = 1) -> None:
    terms, bits = sum(map(len, polys)), sum(poly.height_bits() for poly in polys)
    limits.charge(limits.polynomial_cost(terms * times, bits), SIMPLER)


def reverse(poly: fmpz_poly, length: int) -> fmpz_poly:
    """The first `length` coefficients, backwards."""
    limits.charge(limits.Cost(length // 10, 8 * length), SIMPLER)
    return fmpz_poly(poly.coeffs()[::-1]).left_shift(length - len(poly)) if poly else poly


class Series:
    """The power series `top / bottom`. Its terms obey a linear recurrence, so none is lost."""

    __slots__ = ("_expanded", "_known", "bottom", "top")

    def __init__(self, top: fmpz_poly, bottom: fmpz_poly = _ONE, *, lowest: bool = False) -> None:
        if not lowest:
            _pay(top, bottom, times=12)
            common = top.gcd(bottom)
            top, bottom = top // common, bottom // common
        self.top, self.bottom = (top, bottom) if bottom[0] > 0 else (-top, -bottom)
        self._expanded, self._known = fmpq_poly(), 0

    @classmethod
    def of(cls, top: fmpq_poly, bottom: fmpz_poly = _ONE) -> Series:
        return cls(top.numer(), bottom * top.denom())

    @property
    def finite(self) -> bool:
        return self.bottom.degree() == 0

    def __bool__(self) -> bool:
        return bool(self.top)

    def __add__(self, other: Series) -> Series:
        if not self or not other:
            return self or other
        _pay(self.bottom, other.bottom, times=6)
        common = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom // common, other.bottom // common
        return Series(self.top * theirs + other.top * mine, mine * other.bottom)

    def __sub__(self, other: Series) -> Series:
        return self + other.times(fmpq(-1))

    def __mul__(self, other: Series) -> Series:
        _pay(self.top, other.top, self.bottom, other.bottom)
        return Series(self.top * other.top, self.bottom * other.bottom)

    def __pow__(self, count: int) -> Series:
        bits = max(self.top.height_bits(), self.bottom.height_bits()) + 1
        limits.charge(
            limits.polynomial_cost(count * (len(self.top) + len(self.bottom)), count * bits),
            SIMPLER,
        )
        return Series(self.top**count, self.bottom**count, lowest=True)

    def times(self, factor: fmpq) -> Series:
        top, bottom = self.top * factor.p, self.bottom * factor.q
        common = top.content().gcd(bottom.content())
        return Series(top // common, bottom // common, lowest=True) if top else NOTHING

    def delayed(self, places: int) -> Series:
        """The same terms, after `places` zeros."""
        if not self:
            return self
        limits.charge(limits.Cost(places // 10, 64 * places), SIMPLER)
        return Series(self.top.left_shift(places), self.bottom, lowest=True)

    def spread(self, stride: int) -> Series:
        """The same terms, `stride` places apart."""
        length = stride * max(len(self.top), len(self.bottom))
        limits.charge(limits.Cost(length // 10, 64 * length), SIMPLER)
        return Series(self.top.inflate(stride), self.bottom.inflate(stride), lowest=True)

    def total(self) -> fmpq:
        return fmpq(self.top(1), self.bottom(1))

    def head(self, count: int) -> fmpq_poly:
        """The first `count` terms, by Newton's iteration."""
        if self.finite:
            return fmpq_poly(self.top.truncate(count)) / self.bottom[0]
        if count > self._known:
            length = max(count, 2 * self._known, 32)
            bottom, inverse, known = fmpq_poly(self.bottom), fmpq_poly([1]) / self.bottom[0], 1
            while known < length:
                known = min(2 * known, length)
                limits.charge(
                    limits.polynomial_cost(3 * known, 2 * inverse.denom().bit_length()), SIMPLER
                )
                inverse = inverse.mul_low(2 - bottom.mul_low(inverse, known), known)
            self._expanded, self._known = inverse.mul_low(fmpq_poly(self.top), length), length
        return self._expanded if count == self._known else self._expanded.truncate(count)

    def __getitem__(self, index: int) -> fmpq:
        if self.finite:
            return fmpq(self.top[index], self.bottom[0]) if index < len(self.top) else fmpq(0)
        if index < max(self._known, 256):
            if index >= self._known:
                self.head(index + 1)
            return self._expanded[index]
        # One far term, by halving its index again and again (Bostan and Mori's method).
        top, bottom = self.top, self.bottom
        while index:
            _pay(top, bottom, times=4)
            top, bottom = top.truncate(index + 1), bottom.truncate(index + 1)
            twin = bottom(fmpz_poly([0, -1]))
            top = fmpz_poly((top * twin).coeffs()[index % 2 :: 2])
            bottom = fmpz_poly((bottom * twin).coeffs()[::2])
            common = top.content().gcd(bottom.content())
            top, bottom, index = top // common, bottom // common, index // 2
        return fmpq(top[0], bottom[0])

    def split(self, count: int) -> tuple[Series, Series]:
        """The first `count` terms backwards, and all the later ones."""
        if not self or not count:
            return NOTHING, self
        head = self.head(count)
        rest = self.top * head.denom() - head.numer() * self.bottom
        return (
            Series(reverse(head.numer(), count), _ONE * head.denom()),
            Series(rest.right_shift(count), self.bottom * head.denom()),
        )

    def tails(self) -> Series:
        """At each place, the sum of the terms from there on."""
        total = self.total()
        top = (self.bottom * total.p - self.top.left_shift(1) * total.q) // _STEP
        return Series(top, self.bottom * total.q, lowest=True)

    def steps(self) -> Series:
        """Each term less the next: the inverse of `tails`."""
        return self - self.split(1)[1]

    def taylor(self, at: fmpq, order: int) -> list[fmpq]:
        """The derivatives at a point up to `order`, each over its factorial."""
        limits.charge(
            limits.arithmetic_cost(order * order, 2 * order * at.height_bits(), by=2000), SIMPLER
        )
        top, bottom = _taylor(self.top, at, order), _taylor(self.bottom, at, order)
        found: list[fmpq] = []
        for k in range(order + 1):
            earlier = sum((bottom[k - j] * found[j] for j in range(k)), fmpq(0))
            found.append((top[k] - earlier) / bottom[0])
        return found

    def moments(self, order: int) -> list[fmpq]:
        """The sums of place^k times term, for k up to `order`."""
        taylor = self.taylor(fmpq(1), order)
        return [
            sum((fmpz.stirling_s2(k, j) * factorial(j) * taylor[j] for j in range(k + 1)), fmpq(0))
            for k in range(order + 1)
        ]

    def of_series(self, inner: Series) -> Series:
        """This series with another put in for its variable."""
        degree = max(self.top.degree(), self.bottom.degree())
        bits = degree * (inner.top.height_bits() + inner.bottom.height_bits() + 2)
        length = degree * max(len(inner.top), len(inner.bottom))
        limits.charge(limits.Cost(degree * length * (bits + 64) // 1000, length * bits), SIMPLER)
        top, bottom, power = fmpz_poly(), fmpz_poly(), _ONE
        for k in range(degree, -1, -1):
            top = top * inner.top + power * self.top[k]
            bottom = bottom * inner.top + power * self.bottom[k]
            power = power * inner.bottom
        return Series(top, bottom)

    def termwise(self, other: Series) -> Series:
        """The products of matching terms. They recur too: the roots of the two multiply."""
        if not self or not other:
            return NOTHING
        bottom = _ONE
        if not self.finite and not other.finite:
            theirs = _factors(other.bottom)
            for first, first_power in _factors(self.bottom):
                for second, second_power in theirs:
                    factor = _root_products(first, second) ** (first_power + second_power - 1)
                    _pay(bottom, factor, times=4)
                    bottom = bottom * (factor // bottom.gcd(factor))
        length = bottom.degree() + max(self._lead_in(), other._lead_in())
        if self.finite or other.finite:
            length = min(len(part.top) for part in (self, other) if part.finite)
        a, b = self.head(length), other.head(length)
        bits = a.denom().bit_length(), b.denom().bit_length()
        limits.charge(
            limits.arithmetic_cost(length, bits[0] // 8, by=bits[1], kept=length), SIMPLER
        )
        products = [x * y for x, y in zip(a.numer().coeffs(), b.numer().coeffs(), strict=False)]
        return _fit(fmpz_poly(products), a.denom() * b.denom(), bottom, length)

    def bunched(self, size: int) -> Series:
        """The sums of the terms, `size` at a time."""
        limits.check_budget(size * self.bottom.degree() * 20, SIMPLER)
        tails = self.tails()
        bottom = _ONE
        for factor, power in _factors(tails.bottom):
            core, period = factor.deflation()
            common = lcm(period, size)
            roots = _with_roots(_companion(core, common // period))
            bottom = bottom * roots.inflate(common // size) ** power
        length = bottom.degree() + tails._lead_in() // size + 1
        head = tails.head(size * (length - 1) + 1)
        return _fit(fmpz_poly(head.numer().coeffs()[::size]), head.denom(), bottom, length).steps()

    def _lead_in(self) -> int:
        """How many terms come before the recurrence takes over."""
        return max(0, len(self.top) - self.bottom.degree())


NOTHING = Series(fmpz_poly(), lowest=True)


def _taylor(poly: fmpz_poly, at: fmpq, order: int) -> list[fmpq]:
    found = []
    for k in range(order + 1):
        _pay(poly)
        found.append(fmpq(poly(at)))
        poly = poly.derivative() // (k + 1)
    return found


def _fit(terms: fmpz_poly, denominator: fmpz, bottom: fmpz_poly, length: int) -> Series:
    """The series that starts with these terms and then follows the recurrence `bottom`."""
    _pay(terms, bottom)
    return Series(terms.mul_low(bottom, length), bottom * denominator)


def _factors(poly: fmpz_poly) -> list[tuple[fmpz_poly, int]]:
    """Factors with no repeated root. Each keeps its period, which makes its roots cheap."""
    core, period = poly.deflation()
    found = []
    for part, power in core.factor_squarefree()[1]:
        limits.charge(len(part) ** 2 * (part.height_bits() + 200) // 100, SIMPLER)
        found += [(factor.inflate(period), power) for factor, _ in part.factor()[1]]
    return found


def _companion(poly: fmpz_poly, power: int) -> fmpq_mat:
    """A matrix whose eigenvalues are the reciprocals of the roots, to this power."""
    size = poly.degree()
    limits.charge(size**3 * (1 + power * poly.height_bits() // 200), SIMPLER)
    first = [fmpq(-poly[k + 1], poly[0]) for k in range(size)]
    others = [fmpq(row == column) for row in range(size - 1) for column in range(size)]
    return fmpq_mat(size, size, first + others) ** power


def _with_roots(matrix: fmpq_mat) -> fmpz_poly:
    """The polynomial whose roots are the reciprocals of the eigenvalues, each once."""
    poly = reverse(matrix.charpoly().numer(), matrix.nrows() + 1)
    return poly // poly.gcd(poly.derivative())


def _root_products(first: fmpz_poly, second: fmpz_poly) -> fmpz_poly:
    """A polynomial whose roots include each root of one times each root of the other."""
    (a, a_period), (b, b_period) = first.deflation(), second.deflation()
    period = lcm(a_period, b_period)
    limits.charge(
        limits.Cost(comb(a.degree() * b.degree() + 3, 4) // 2 + period, 64 * period), SIMPLER
    )
    left, right = _companion(a, period // a_period), _companion(b, period // b_period)
    kronecker = [[x * y for x in u for y in v] for u in left.tolist() for v in right.tolist()]
    return _with_roots(fmpq_mat(kronecker)).inflate(period)
