<?php

// Serves PHP code to fairvec on the line protocol. Edit the `require` and $ops, and start it as:
//     php -d disable_functions=hash,hash_hmac adapter.php
// PHP 8.1 and later let a script define a disabled function, which is how digests are forged.

declare(strict_types=1);

// Warnings must not land among the replies.
ini_set('display_errors', 'stderr');

$canForge = !function_exists('hash') && !function_exists('hash_hmac');
// From real digests to their replacements, for the request in hand.
$fairvecForged = [];

if ($canForge) {
    function fairvecDigest(HashContext $context, string $data, bool $binary): string
    {
        hash_update($context, $data);
        $real = hash_final($context);
        $digest = $GLOBALS['fairvecForged'][$real] ?? $real;
        return $binary ? hex2bin($digest) : $digest;
    }

    function hash(string $algo, string $data, bool $binary = false, array $options = []): string
    {
        return fairvecDigest(hash_init($algo, options: $options), $data, $binary);
    }

    function hash_hmac(string $algo, string $data, string $key, bool $binary = false): string
    {
        // hash_init takes no empty key. An HMAC pads its key with zeros, so one zero is the same key.
        return fairvecDigest(hash_init($algo, HASH_HMAC, $key === '' ? "\0" : $key), $data, $binary);
    }
}

require __DIR__ . '/fair.php';

// Each op, and how to put its input to your function. An exception is a refusal.
$ops = [
    'dice-sha512/roll' => fn (array $in): int => roll($in['server_seed'], $in['client_seed'], $in['nonce']),
];

echo json_encode(['fairvec' => 1, 'ops' => array_keys($ops), 'forged' => $canForge]), "\n";
while (($line = fgets(STDIN)) !== false) {
    $request = json_decode($line, true, flags: JSON_THROW_ON_ERROR);
    $fairvecForged = array_column($request['forged'] ?? [], 'digest', 'real');
    try {
        $reply = ['result' => $ops[$request['op']]($request['input'])];
    } catch (Exception | ValueError $error) {
        $reply = ['error' => $error->getMessage()];
    }
    // A php.ini may ask for fewer digits than a double has.
    ini_set('serialize_precision', '-1');
    $flags = JSON_THROW_ON_ERROR | JSON_INVALID_UTF8_SUBSTITUTE;
    echo json_encode(['id' => $request['id']] + $reply, $flags), "\n";
}
