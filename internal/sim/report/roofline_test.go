package report

import "testing"

func TestRoofline(t *testing.T) {
	for want, c := range map[string]Counts{
		"32 operations on 384 bytes, 0.0833 a byte; bound by global memory (shared memory 0% busy, arithmetic 0%)": {Transactions: 12, SingleOperations: 32},
		"1280 operations on 32 bytes, 40 a byte; bound by arithmetic (global memory 50% busy, shared memory 0%)":   {Transactions: 1, SingleOperations: 1280},
		"0 operations on 0 bytes, 0 a byte; bound by shared memory (global memory 0% busy, arithmetic 0%)":         {SharedRequests: 1},
		"no floating-point operations, and no use of memory":                                                       {},
	} {
		if got := c.Roofline(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
