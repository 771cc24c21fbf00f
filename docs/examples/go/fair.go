// Stands for your own code.
package main

import (
	"crypto/hmac"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"strconv"
)

// NewHash is a variable so that the adapter can wrap it.
var NewHash = sha512.New

// Roll gives a roll from 0 to 9999.
func Roll(serverSeed, clientSeed string, nonce uint64) (uint64, error) {
	mac := hmac.New(NewHash, []byte(serverSeed))
	fmt.Fprintf(mac, "%s-%d", clientSeed, nonce)
	digits := hex.EncodeToString(mac.Sum(nil))
	for at := 0; at+5 <= len(digits); at += 5 {
		window, err := strconv.ParseUint(digits[at:at+5], 16, 64)
		if err != nil || window < 1_000_000 {
			return window % 10_000, err
		}
	}
	return 9999, nil
}
