// Serves Go code to fairvec on the line protocol. Edit Input, op and call, and the first line of main.
package main

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"log"
	"os"
)

// Input has the op's inputs, under the names that `fairvec list` shows.
type Input struct {
	ServerSeed string `json:"server_seed"`
	ClientSeed string `json:"client_seed"`
	Nonce      uint64 `json:"nonce"`
}

const op = "dice-sha512/roll"

// call puts one input to your function. An error is a refusal.
func call(input Input) (any, error) {
	return Roll(input.ServerSeed, input.ClientSeed, input.Nonce)
}

type forgery struct{ Real, Digest string }

// The forged digests of the request in hand.
var forged []forgery

type forgingHash struct{ hash.Hash }

func (h forgingHash) Sum(prefix []byte) []byte {
	digest := h.Hash.Sum(nil)
	for _, each := range forged {
		if each.Real == hex.EncodeToString(digest) {
			digest, _ = hex.DecodeString(each.Digest)
			break
		}
	}
	return append(prefix, digest...)
}

// forging wraps a hash. That forges its HMACs too, since an HMAC is the digest of its outer hash.
func forging(newHash func() hash.Hash) func() hash.Hash {
	return func() hash.Hash { return forgingHash{newHash()} }
}

func send(line map[string]any) {
	if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
		log.Fatal(err)
	}
}

func main() {
	NewHash = forging(NewHash)
	send(map[string]any{"fairvec": 1, "ops": []string{op}, "forged": true})
	for requests := json.NewDecoder(os.Stdin); ; {
		var request struct {
			ID     int64
			Input  json.RawMessage
			Forged []forgery
		}
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		forged = request.Forged
		var input Input
		if err := json.Unmarshal(request.Input, &input); err != nil {
			send(map[string]any{"id": request.ID, "skip": err.Error()})
		} else if result, err := call(input); err != nil {
			send(map[string]any{"id": request.ID, "error": err.Error()})
		} else {
			send(map[string]any{"id": request.ID, "result": result})
		}
	}
}
