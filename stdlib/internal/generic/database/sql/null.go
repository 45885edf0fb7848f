// Package sql is the generic layer of the standard package.
package sql

import (
	"database/sql"
	"database/sql/driver"

	"github.com/gpurepl/gpurepl/internal/script/layercore"
)

// Null is a T that may be NULL.
type Null[T any] struct {
	V     T
	Valid bool
}

// Scan implements sql.Scanner.
func (n *Null[T]) Scan(value any) error {
	*n = Null[T]{Valid: value != nil}
	if !n.Valid {
		return nil
	}
	if scanner, ok := any(&n.V).(sql.Scanner); ok {
		return scanner.Scan(value)
	}
	return layercore.Scan(&n.V, value)
}

// Value implements driver.Valuer.
func (n Null[T]) Value() (driver.Value, error) {
	if n.Valid {
		return driver.DefaultParameterConverter.ConvertValue(n.V)
	}
	return nil, nil
}
