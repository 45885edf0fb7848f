package ptx

import (
	"fmt"
	"strconv"
	"strings"
)

// lastMinor has the last release of each major version that is closed.
var lastMinor = map[int]int{1: 5, 2: 3, 3: 2, 4: 3, 5: 1, 6: 5, 7: 8, 8: 8}

// firstVersions has the first ISA with each architecture.
var firstVersions = map[string]Version{
	"10": {1, 0}, "11": {1, 0}, "12": {1, 2}, "13": {1, 2}, "20": {2, 0}, "21": {2, 0},
	"30": {3, 0}, "32": {4, 0}, "35": {3, 1}, "37": {4, 1}, "50": {4, 0}, "52": {4, 1}, "53": {4, 2},
	"60": {5, 0}, "61": {5, 0}, "62": {5, 0}, "70": {5, 1}, "72": {6, 1}, "75": {6, 3},
	"80": {7, 0}, "86": {7, 1}, "87": {7, 4}, "88": {7, 3}, "89": {7, 8}, "90": {7, 8}, "90a": {8, 0},
}

// newestSM is where the table ends. Later targets are taken on trust.
const newestSM = 90

// A target is what a module says that it needs. The zero target has every current instruction.
type target struct {
	sm       int
	specific bool
	version  Version
}

func (v Version) before(other Version) bool { return later(v, other) != v }

func targetOf(m *Module) (t target, err error) {
	t.version = m.Version
	if last, closed := lastMinor[t.version.Major]; closed && t.version.Minor > last || t.version.Major == 0 {
		return t, fmt.Errorf("there is no .version %s", t.version)
	}
	for _, word := range m.Target {
		switch word {
		case "texmode_unified", "texmode_independent", "debug", "map_f64_to_f32":
			continue
		}
		name, isArchitecture := strings.CutPrefix(strings.Replace(word, "compute_", "sm_", 1), "sm_")
		t.sm, _ = strconv.Atoi(strings.TrimRight(name, "af"))
		t.specific = strings.HasSuffix(name, "a")
		switch first, known := firstVersions[name]; {
		case !isArchitecture || !known && t.sm < 100:
			return t, fmt.Errorf("there is no .target %s", word)
		case t.version.before(first):
			return t, fmt.Errorf(".target %s needs .version %s or later", word, first)
		}
	}
	return t, nil
}

// has says why the target lacks an instruction.
func (t target) has(f Form) error {
	switch {
	case f.Retired && (t.sm == 0 || t.sm >= oldestSM && !t.version.before(Version{6, 4})):
		return fmt.Errorf("%s needs .sync and a mask of lanes from sm_%d on", f.Opcode, oldestSM)
	case t.sm == 0:
	case f.ArchSpecific && (!t.specific || t.sm != f.SM) && (t.sm <= newestSM || strings.HasPrefix(f.Opcode, "wgmma")):
		return fmt.Errorf("%s needs .target sm_%da", f.Opcode, f.SM)
	case f.SM > max(t.sm, oldestSM):
		return fmt.Errorf("%s needs .target sm_%d or later", f.Opcode, f.SM)
	case t.sm == 90 && f.SM == 89 && f.since == (Version{8, 1}): // these conversions came to sm_90 first
	case t.version.before(f.since):
		return fmt.Errorf("%s needs .version %s or later", f.Opcode, f.since)
	}
	return nil
}
