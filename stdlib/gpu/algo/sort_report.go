package algo

import "github.com/gpurepl/gpurepl/stdlib/gpu"

// A report is what a tile tells later ones about a digit. It is one word, so it needs no fence:
//
//	bit 0   changes with each lap of the ring, and so tells a new report from the one before it
//	bit 1   says that the count is complete: it includes all earlier tiles, and all lower digits
//	others  the count
type report interface{ uint32 | uint64 }

const completeBit, countShift = 2, 2

// A reporter speaks for the calling thread's digit. Tickets go round a ring of rows, whose number is
// a power of two. A launch has fewer tiles than that, so no row is reused while it may be read.
type reporter[W report] struct {
	ring   [][digits]W
	ticket int
}

func (r reporter[W]) at(ticket uint32) *W {
	return &r.ring[ticket&uint32(len(r.ring)-1)][gpu.ThreadIdx().X]
}

// lap returns bit 0 of a ticket's reports, which is 1 while the ring still has its zeros.
func (r reporter[W]) lap(ticket uint32) W {
	if ticket&uint32(len(r.ring)) == 0 {
		return 1
	}
	return 0
}

func (r reporter[W]) tell(count W, complete bool) {
	word := count<<countShift | r.lap(uint32(r.ticket))
	if complete {
		word |= completeBit
	}
	gpu.AtomicStore(r.at(uint32(r.ticket)), word)
}

// lookBack adds up the reports of earlier tiles, from the nearest to the first that is complete.
func (r reporter[W]) lookBack() (sum W) {
	ticket := uint32(r.ticket) - 1
	for {
		var words [4]W // one trip to memory brings several
		for j := range words {
			words[j] = gpu.AtomicLoad(r.at(ticket - uint32(j)))
		}
		for _, word := range words {
			gpu.Unroll(0)
			if word&1 != r.lap(ticket) {
				break
			}
			sum += word >> countShift
			if word&completeBit != 0 {
				return sum
			}
			ticket--
		}
	}
}
