"""A calculator with exact fractions and bounds on length, depth and size."""

import math
from collections.abc import Callable
from decimal import Context, Decimal
from fractions import Fraction

from routing.instant.sums.tokens import CONSTANTS, VOCABULARY, Function, NotASum, Token, pieces, tokens

MAX_LENGTH = 1000
MAX_DEPTH = 40
MAX_DIGITS = 100

_TOO_LARGE = "That number is too large for me to work out."
_TOO_SMALL = "That number is too small for me to work out."
_BY_ZERO = "I can't divide by zero."
_VERBS = ("add", "sum", "product", "average", "subtract", "multiply", "divide", "how_many", "difference")
_FUNCTIONS = ("sqrt", "cbrt", "factorial_of", "double", "triple")
_TO_WHOLE: dict[str, Callable[[Fraction], int]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "trunc": math.trunc,
    "round": lambda value: math.floor(value + Fraction(1, 2)),  # as in JavaScript, a half goes up
}


def calculate(expression: str) -> str:
    """The result, such as "84" or "about 0.3333333". Raises ValueError with a sentence for the user."""
    expression = expression.strip().rstrip("?.= ")
    if len(expression) > MAX_LENGTH:
        if all(piece in VOCABULARY or piece[-1].isdigit() for piece in set(pieces(expression))):
            raise ValueError(f"That sum is too long. I can take up to {MAX_LENGTH} characters.")
        raise NotASum
    found = tokens(expression)
    # A dry run first, so that words which are no sum never get a complaint about their numbers.
    _Sum(found, dry=True).result()
    working = _Sum(found, dry=False)
    return _written(working.result(), working.exact)


def _written(value: Fraction, exact: bool) -> str:
    if exact and value.denominator == 1:
        return str(value.numerator)
    whole_digits = len(str(abs(int(value))))
    rounded_digits = max(7, whole_digits + 2)
    if not exact:
        rounded_digits = min(rounded_digits, 14)
    for digits in (whole_digits + 12, rounded_digits):
        context = Context(prec=digits)
        rounded = context.divide(Decimal(value.numerator), Decimal(value.denominator)).normalize(context)
        if exact and Fraction(rounded) == value:
            return f"{rounded:f}"
    return f"about {rounded:f}"


class _Sum:
    def __init__(self, found: list[Token], *, dry: bool) -> None:
        self.rest = found[::-1]
        self.dry = dry
        self.depth = 0
        self.exact = True

    def result(self) -> Fraction:
        value = self.sentence()
        if self.rest:
            raise NotASum
        return value

    def take(self, *names: str) -> str | None:
        if self.rest and self.rest[-1] in names:
            return str(self.rest.pop())
        return None

    def after(self, *names: str) -> Fraction:
        if not self.take(*names):
            raise NotASum
        return self.terms()

    def sentence(self) -> Fraction:
        verb = self.take(*_VERBS)
        first = self.terms()
        if verb == "subtract":
            return self.apply("-", self.after("from"), first)
        if verb in ("multiply", "divide"):
            operator = "*" if verb == "multiply" else "/"
            return self.apply(operator, first, self.after("by", "and"))
        if verb == "how_many":
            return self.apply("/", self.after("go_into"), first)
        if verb == "difference":
            return abs(self.apply("-", first, self.after("and")))
        count = 1
        operator = "*" if verb == "product" else "+"
        # "Add 1 to 100" has two numbers, but "the sum of 1 to 100" has a hundred.
        while verb and (self.take(",", "and") or (verb == "add" and self.take("to"))):
            self.take("and")
            first = self.apply(operator, first, self.terms())
            count += 1
        if verb == "average" and count == 1:
            raise NotASum
        return first / count if verb == "average" else first

    def terms(self) -> Fraction:
        value = self.factors()
        while operator := self.take("+", "-"):
            value = self.apply(operator, value, self.factors())
        return value

    def factors(self) -> Fraction:
        value = self.share()
        while operator := self.take("*", "/", "mod", "%"):
            value = self.apply(operator, value, self.share())
        return value

    def share(self) -> Fraction:
        """A percentage counts only before "of" or "off": people disagree about what 200 + 10% is."""
        part = self.rest[-1] if self.rest else None
        value = self.signed()
        if self.rest[-2:] in (["of", "%"], ["off", "%"], ["of", "percent"], ["off", "percent"]):
            self.rest.pop()
            part = value / 100 if self.rest.pop() == "of" else 1 - value / 100
            return self.apply("*", part, self.signed())
        if self.rest[-1:] == ["%"] and self.rest[-2:-1] in (["-"], ["+"]):
            raise NotASum
        # "Half of 8" is a product, and "3 of 8" is not.
        is_fraction = isinstance(part, Fraction) and part.denominator > 1
        if (part == "(" or is_fraction) and self.take("of"):
            return self.apply("*", value, self.signed())
        return value

    def signed(self) -> Fraction:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            if not self.has_numbers():
                raise NotASum
            raise ValueError("That sum is nested too deeply for me.")
        prefix = self.take("-", "negative", *_FUNCTIONS)
        if prefix in ("-", "negative"):
            value = -self.signed()
        elif prefix:
            value = self.apply(prefix, self.signed(), Fraction(0))
        else:
            value = self.power()
        self.depth -= 1
        return value

    def has_numbers(self) -> bool:
        return any(isinstance(token, Fraction) for token in self.rest)

    def power(self) -> Fraction:
        value = self.atom()
        suffix = self.take("squared", "cubed", "factorial")
        if suffix:
            value = self.apply(suffix, value, Fraction(0))
        if self.take("^", "to_the"):
            value = self.apply("^", value, self.signed())
            self.take("power")
        return value

    def atom(self) -> Fraction:
        if self.take("("):
            value = self.terms()
            if self.take(")"):
                return value
        elif self.rest:
            token = self.rest.pop()
            if isinstance(token, Fraction):
                self.exact &= token not in CONSTANTS.values()
                return token
            if isinstance(token, Function):
                return self.call(token)
        raise NotASum

    def call(self, function: Function) -> Fraction:
        was_exact = self.exact
        value = self.after("(")
        others = []
        while self.take(","):
            others.append(self.terms())
        if not self.take(")") or not function.takes(1 + len(others)):
            raise NotASum
        for other in others or [value]:
            value = self.apply(function.operator, value, other)
        # A double has 15 digits, so rounding cannot make a longer number exact.
        if function.operator in _TO_WHOLE and abs(value) < 10**12:
            self.exact = was_exact
        return value

    def apply(self, operator: str, left: Fraction, right: Fraction) -> Fraction:
        if self.dry:
            return Fraction(1)
        try:
            value = self.operate(operator, left, right)
        except ZeroDivisionError:
            raise ValueError(_BY_ZERO) from None
        if abs(value) >= 10**MAX_DIGITS:
            raise ValueError(_TOO_LARGE)
        if value and abs(value) < Fraction(1, 10**MAX_DIGITS):
            raise ValueError(_TOO_SMALL)
        if value.denominator > 10 ** (2 * MAX_DIGITS):
            self.exact = False
            value = Fraction(float(value))
        return value

    def operate(self, operator: str, left: Fraction, right: Fraction) -> Fraction:
        match operator:
            case "+":
                return left + right
            case "-":
                return left - right
            case "*":
                return left * right
            case "/":
                return left / right
            case "mod" | "%":
                return left % right
            case "min":
                return min(left, right)
            case "max":
                return max(left, right)
            case "abs":
                return abs(left)
            case _ if operator in _TO_WHOLE:
                return Fraction(_TO_WHOLE[operator](left))
            case "double":
                return left * 2
            case "triple":
                return left * 3
            case "factorial" | "factorial_of":
                return _factorial(left)
            case "cbrt":
                root = self.raised(abs(left), Fraction(1, 3))
                return -root if left < 0 else root
        exponents = {"squared": Fraction(2), "cubed": Fraction(3), "sqrt": Fraction(1, 2)}
        return self.raised(left, exponents.get(operator, right))

    def raised(self, base: Fraction, exponent: Fraction) -> Fraction:
        if base < 0 and exponent.denominator > 1:
            raise ValueError("That has no answer among the real numbers.")
        digits = math.log10(abs(base)) * exponent if base else 0
        if abs(digits) > MAX_DIGITS:
            raise ValueError(_TOO_LARGE if digits > 0 else _TOO_SMALL)
        if exponent.denominator == 1 and (abs(exponent) <= 400 or base in (-1, 0, 1)):
            return base**exponent.numerator
        if abs(exponent) > 10**6:
            raise ValueError(_TOO_LARGE)
        rough = Fraction(float(base) ** float(exponent))
        neat = rough.limit_denominator(10**6)
        small = max(abs(exponent.numerator), exponent.denominator) <= 12
        if small and neat**exponent.denominator == base**exponent.numerator:
            return neat
        self.exact = False
        return rough


def _factorial(value: Fraction) -> Fraction:
    if value < 0 or value.denominator > 1:
        raise ValueError("A factorial needs a whole number that is not negative.")
    if value > MAX_DIGITS:
        raise ValueError(_TOO_LARGE)
    return Fraction(math.factorial(value.numerator))
