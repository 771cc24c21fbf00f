import hmac


def dice(server_seed, nonce):
    digest = hmac.digest(server_seed.encode(), f"house:{nonce}:0".encode(), "sha256")
    return int(int.from_bytes(digest[:4], "big") / 2**32 * 10001) / 100
