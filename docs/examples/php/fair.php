<?php

// Stands for your own code, which needs no change.

declare(strict_types=1);

function roll(string $serverSeed, string $clientSeed, int $nonce): int
{
    $digits = hash_hmac('sha512', "$clientSeed-$nonce", $serverSeed);
    for ($at = 0; $at + 5 <= strlen($digits); $at += 5) {
        $window = hexdec(substr($digits, $at, 5));
        if ($window < 1_000_000) {
            return $window % 10_000;
        }
    }
    return 9999;
}
