"""A test for each vector, for pytest. Run as a script, it is one plain loop over them."""

import json
import os

from plain import roll

with open(os.environ["VECTORS"]) as file:
    VECTORS = [vector for vector in json.load(file)["vectors"] if "forged" not in vector]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("vector", VECTORS)


def test_roll(vector):
    assert roll(*vector["input"].values()) == vector["expected"]


if __name__ == "__main__":
    for each in VECTORS:
        test_roll(each)
