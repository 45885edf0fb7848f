package picture

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gpurepl/gpurepl/internal/sim/report"
)

type access = report.TracedAccess

const (
	banks, bankBytes = 32, 4
	shownRequests    = 3
)

// element names what an access touched, as a kernel's source does.
func (l Launch) element(a access) string {
	if dims := l.Shapes[a.Variable]; a.Shared && len(dims) == 2 {
		return fmt.Sprintf("%s[%d][%d]", a.Variable, a.Index/dims[1], a.Index%dims[1])
	}
	return fmt.Sprintf("%s[%d]", a.Variable, a.Index)
}

func (l Launch) tip(a access) string {
	return fmt.Sprintf("thread %s of block %s: %s of %s at %v", l.ThreadName(a.Thread), l.BlockName(a.Block), verb(a),
		l.element(a), a.Place)
}

func counted(a access) bool { return !a.Free }

// worstRequests returns the costliest request of each of the costliest instructions.
func (l Launch) worstRequests(shared bool, cost func([]access) int) (worst [][]access) {
	type site struct {
		place report.Place
		write bool
	}
	index, costs := map[site]int{}, []int{}
	for rest := l.Trace.Accesses; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(a access) bool { return a.Request != rest[0].Request })
		if n < 0 {
			n = len(rest)
		}
		request, s := rest[:n], site{rest[0].Place, rest[0].Write}
		if rest = rest[n:]; request[0].Shared != shared || !slices.ContainsFunc(request, counted) {
			continue
		}
		c := cost(request)*2*warpSize + len(request)
		if i, seen := index[s]; !seen {
			index[s], worst, costs = len(worst), append(worst, request), append(costs, c)
		} else if c > costs[i] {
			worst[i], costs[i] = request, c
		}
	}
	slices.SortStableFunc(worst, func(a, b []access) int { return cmp.Compare(cost(b), cost(a)) })
	return worst[:min(len(worst), shownRequests)]
}

func (l Launch) requestName(request []access) string {
	a := request[0]
	return fmt.Sprintf("%s of %s by warp %d of block %s, line %d", verb(a), a.Variable, a.Thread/warpSize,
		l.BlockName(a.Block), a.Place.Line)
}

// share adds a lane to a cell that others may have already.
func (l Launch) share(c *Cell, a access, tone Tone) {
	if c.Text == "" {
		*c = Cell{tone, fmt.Sprint(a.Thread % warpSize), l.tip(a)}
	} else if c.Text[len(c.Text)-1] != '+' && c.Text != fmt.Sprint(a.Thread%warpSize) {
		c.Text += "+"
	}
}

func sector(a access) int { return int(a.Addr / report.SectorBytes) }

func neededSectors(request []access) int {
	bytes := len(distinct(request, func(a access) int { return int(a.Addr) })) * request[0].Bytes
	return (bytes + report.SectorBytes - 1) / report.SectorBytes
}

// Transactions draws the sectors that the most wasteful requests to global memory moved.
func (l Launch) Transactions() Figure {
	f := Figure{
		Title: "Transactions of " + l.Kernel,
		Caption: "Each row is one transaction: 32 bytes of global memory, moved whole for one request of one warp. " +
			"A number is the lane that wanted those bytes.",
		Legend: []Cell{key(used, "wanted"), key(bad, "moved for nothing")},
	}
	wasted := func(request []access) int { return len(distinct(request, sector)) - neededSectors(request) }
	for _, request := range l.worstRequests(false, wasted) {
		sectors, size := distinct(request, sector), request[0].Bytes
		g := Grid{
			Name: fmt.Sprintf("%s: %d moved, %d needed", l.requestName(request), len(sectors), neededSectors(request)),
		}
		spare := either(wasted(request) > 0, bad, idle)
		g.Rows = make([]Row, len(sectors))
		for _, a := range request {
			i, _ := slices.BinarySearch(sectors, sector(a))
			if g.Rows[i].Cells == nil {
				g.Rows[i] = Row{"with " + l.element(a), slices.Repeat([]Cell{{Tone: spare}}, report.SectorBytes/size)}
			}
			l.share(&g.Rows[i].Cells[int(a.Addr%report.SectorBytes)/size], a, used)
		}
		f.Grids = append(f.Grids, g)
	}
	return f
}

// queues returns the different words that a request wants of each bank.
func queues(request []access) (words [banks][]int, longest int) {
	for _, word := range distinct(request, func(a access) int { return int(a.Addr / bankBytes) }) {
		words[word%banks] = append(words[word%banks], word)
		longest = max(longest, len(words[word%banks]))
	}
	return words, longest
}

// Banks draws how the requests to shared memory with most conflicts queue at the banks.
func (l Launch) Banks() Figure {
	f := Figure{
		Title: "Banks of " + l.Kernel,
		Caption: "Each column is a bank of shared memory, which serves one word in each pass. " +
			"A number is the lane that is served; + marks lanes that share a word.",
		Legend: []Cell{key(used, "served at once"), key(bad, "had to queue: a bank conflict"), key(idle, "bank idle")},
	}
	passes := func(request []access) int {
		_, longest := queues(request)
		return longest
	}
	for _, request := range l.worstRequests(true, passes) {
		words, longest := queues(request)
		g := Grid{
			Name: fmt.Sprintf("%s: passes needed: %d", l.requestName(request), longest), Columns: numbers(0, banks, 1),
		}
		for pass := range longest {
			g.Rows = append(g.Rows, Row{fmt.Sprint("pass ", pass+1), slices.Repeat([]Cell{{Tone: idle}}, banks)})
		}
		for _, a := range request {
			word := int(a.Addr / bankBytes)
			pass := slices.Index(words[word%banks], word)
			unavoidable := max(1, a.Bytes/bankBytes) // wide elements take that many passes anyway
			l.share(&g.Rows[pass].Cells[word%banks], a, either(pass < unavoidable, used, bad))
		}
		f.Grids = append(f.Grids, g)
	}
	return f
}
