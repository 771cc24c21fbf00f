"""Six small verifiers. Each stands alone, with its op's order of inputs and its op's unit."""

from __future__ import annotations

import hashlib
import hmac
import math
import struct


def roll(server_seed: str, client_seed: str, nonce: int) -> int:
    """dice-sha512/roll"""
    message = f"{client_seed}-{nonce}"
    digest = hmac.new(server_seed.encode(), message.encode(), hashlib.sha512).hexdigest()
    for at in range(0, 125, 5):
        lucky = int(digest[at : at + 5], 16)
        if lucky < 1_000_000:
            return lucky % 10_000
    return 9999


def stake_dice(server_seed: str, client_seed: str, nonce: int) -> int:
    """stake/dice"""
    message = f"{client_seed}:{nonce}:0"
    digest = hmac.new(server_seed.encode(), message.encode(), hashlib.sha256).digest()
    fraction = int.from_bytes(digest[:4], "big") / 0x100000000
    return math.floor(fraction * 10_001)


def stake_limbo(server_seed: str, client_seed: str, nonce: int) -> int:
    """stake/limbo"""
    message = f"{client_seed}:{nonce}:0"
    digest = hmac.new(server_seed.encode(), message.encode(), hashlib.sha256).digest()
    word = int.from_bytes(digest[:3], "big")
    multiplier = 0x1000000 / (word + 1) * 0.99
    return max(100, math.floor(multiplier * 100))


def stake_mines(server_seed: str, client_seed: str, nonce: int, mines: int) -> list[int]:
    """stake/mines"""
    tiles = list(range(25))
    drawn = []
    for draw in range(mines):
        block, index = divmod(draw, 8)
        message = f"{client_seed}:{nonce}:{block}"
        digest = hmac.new(server_seed.encode(), message.encode(), hashlib.sha256).digest()
        fraction = struct.unpack(">8I", digest)[index] / 0x100000000
        drawn.append(tiles.pop(math.floor(fraction * len(tiles))))
    return drawn


def crash(game_hash: str, salt: str) -> int:
    """bustabit-v1/crash"""
    digest = hmac.new(game_hash.encode(), salt.encode(), hashlib.sha256).hexdigest()
    if int(digest, 16) % 101 == 0:
        return 0
    h = int(digest[:13], 16)
    e = 2.0**52  # The rule is in doubles, and integers would be exact.
    return math.floor((100 * e - h) / (e - h))


def duel_dice(server_seed: str, client_seed: str, nonce: int) -> int:
    """duel/dice"""
    message = f"{client_seed}:{nonce}"
    digest = hmac.new(bytes.fromhex(server_seed), message.encode(), hashlib.sha256).digest()
    for word in struct.unpack(">8I", digest):
        if word < 4_294_959_453:
            return int(word) % 10_001
    raise ValueError("every word was rejected")
