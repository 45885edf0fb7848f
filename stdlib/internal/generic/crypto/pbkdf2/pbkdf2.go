// Package pbkdf2 is the generic layer of the standard package.
package pbkdf2

import (
	"hash"

	"github.com/gpurepl/gpurepl/internal/script/layercore"
)

// Key derives a key from a password.
func Key[H hash.Hash](h func() H, password string, salt []byte, iter, keyLength int) ([]byte, error) {
	return layercore.PBKDF2(func() hash.Hash { return h() }, password, salt, iter, keyLength)
}
