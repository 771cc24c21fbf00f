"""Prints cosmic-ray's mutants of a file as a JSON list of sources. For tools/diagnosis-score."""

import itertools
import json
import sys
from pathlib import Path
from typing import Iterator

from cosmic_ray.mutating import mutate_code
from cosmic_ray.plugins import get_operator, operator_names


def mutants(source: str) -> Iterator[str]:
    for name in sorted(operator_names()):
        operator = get_operator(name)
        # cosmic-ray too leaves out an operator that takes arguments, unless they are configured.
        if operator.arguments():
            continue
        for occurrence in itertools.count():
            mutant = mutate_code(source, operator(), occurrence)
            if mutant is None:
                break
            yield mutant


if __name__ == "__main__":
    print(json.dumps(list(mutants(Path(sys.argv[1]).read_text(encoding="utf-8")))))
