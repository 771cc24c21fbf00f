"""The parts of the host, in a package so that they hide none of the user's modules."""
