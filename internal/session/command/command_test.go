package command

import (
	"strings"
	"testing"
)

// TestAbbreviationsKeepTheirMeaning tries each start of a name that only one command of the first release had.
func TestAbbreviationsKeepTheirMeaning(t *testing.T) {
	released := strings.Fields("help doc type vars ptx time profile devices device mem load edit save lab reset quit")
	for _, name := range released {
		for end := 1; end <= len(name); end++ {
			start := name[:end]
			if start != name && strings.Count(" "+strings.Join(released, " "), " "+start) > 1 {
				continue
			}
			if c, err := Find(start); c.Name != name {
				t.Errorf(":%s is :%s (%v), and was :%s", start, c.Name, err, name)
			}
		}
	}
	for start, name := range map[string]string{"hi": "history", "sh": "sh", "b": "bench", "p": ""} {
		if c, _ := Find(start); c.Name != name {
			t.Errorf(":%s is :%s, want :%s", start, c.Name, name)
		}
	}
}
