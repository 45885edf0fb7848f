// Package hkdf is the generic layer of the standard package.
package hkdf

import (
	"hash"

	"github.com/gpurepl/gpurepl/internal/script/layercore"
)

// Extract makes a pseudorandom key from a secret.
func Extract[H hash.Hash](h func() H, secret, salt []byte) ([]byte, error) {
	return layercore.HKDFExtract(func() hash.Hash { return h() }, secret, salt)
}

// Expand derives a key from a pseudorandom key.
func Expand[H hash.Hash](h func() H, pseudorandomKey []byte, info string, keyLength int) ([]byte, error) {
	return layercore.HKDFExpand(func() hash.Hash { return h() }, pseudorandomKey, info, keyLength)
}

// Key is Extract and then Expand.
func Key[H hash.Hash](h func() H, secret, salt []byte, info string, keyLength int) ([]byte, error) {
	key, err := Extract(h, secret, salt)
	if err != nil {
		return nil, err
	}
	return Expand(h, key, info, keyLength)
}
