"""For each line "x formula", prints the nearest double's bits and the value to 40 places."""

import math
import re
import struct
import sys
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction


def precision(value, digits):
    context = Context(prec=int(digits), rounding=ROUND_HALF_UP)
    return Fraction(context.divide(Decimal(value.numerator), Decimal(value.denominator)))


def whole(function):
    return lambda value: Fraction(function(value))


# A formula's remainder takes the sign of the dividend, and Python's that of the divisor.
Fraction.__mod__ = lambda a, b: a - b * math.trunc(a / b)
NAMES = {
    "F": Fraction,
    "floor": whole(math.floor),
    "ceil": whole(math.ceil),
    "trunc": whole(math.trunc),
    "round": whole(lambda value: math.floor(value + Fraction(1, 2))),
    "round_even": whole(round),
    "precision": precision,
}

for line in sys.stdin.readlines():
    x, formula = line.split(" ", 1)
    source = re.sub(r"[\d.]+(e-?\d+)?", r'F("\g<0>")', formula).replace("^", "**")
    try:
        value = eval(source, NAMES, {"x": Fraction(x)})
    except ZeroDivisionError:
        print("none")
        continue
    digits, lost = divmod(abs(value.numerator) * 10**40, value.denominator)
    text = f"{'-' if value < 0 else ''}{digits // 10**40}.{digits % 10**40:040}"
    bits = struct.unpack("Q", struct.pack("d", float(value)))[0]
    print(bits, text + "..." if lost else text.rstrip("0").rstrip("."))
