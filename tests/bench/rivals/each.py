"""A test for each vector, for pytest. Run as a script, it is one plain loop over them."""

import importlib
import json
import os
import sys

# The verifier runs its own command line when it sees arguments.
del sys.argv[1:]
roll = importlib.import_module("plain").roll

with open(os.environ["VECTORS"]) as file:
    VECTORS = [vector for vector in json.load(file)["vectors"] if "forged" not in vector]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("vector", VECTORS)


def test_roll(vector):
    assert roll(*vector["input"].values()) == vector["expected"]


if __name__ == "__main__":
    for each in VECTORS:
        test_roll(each)
