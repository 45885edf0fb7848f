// Counts in a map behind a mutex, with a deferred unlock in each method.
package main

import (
	"errors"
	"fmt"
	"os"
	"sync"
)

type Ledger struct {
	mu       sync.Mutex
	balances map[int]int
}

var errShort = errors.New("not enough")

func (l *Ledger) Deposit(account, amount int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.balances[account] += amount
}

func (l *Ledger) Withdraw(account, amount int) (err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.balances[account] < amount {
		return errShort
	}
	l.balances[account] -= amount
	return nil
}

func divide(a, b int) (q int, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%v", r)
		}
	}()
	return a / b, nil
}

func main() {
	n := 3_000_000
	if len(os.Args) > 1 && os.Args[1] == "small" {
		n /= 200
	}
	l := &Ledger{balances: map[int]int{}}
	refused, failed, sum := 0, 0, 0
	for i := range n {
		l.Deposit(i%500, i%7)
		if errors.Is(l.Withdraw(i*3%500, 4), errShort) {
			refused++
		}
		q, err := divide(i, i%1000)
		if sum += q; err != nil {
			failed++
		}
	}
	fmt.Println(refused, failed, sum)
}
