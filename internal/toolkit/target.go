package toolkit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/gpurepl/gpurepl/internal/driver"
)

// A Target is where the toolkit's output has to run. Toolkits, drivers and GPUs are seldom of one age.
type Target struct {
	SM     int // the GPU's compute capability, such as 90
	Driver int // the CUDA release that the driver supports, as DriverGetVersion returns it
}

// newestPTX returns the last version of PTX that the driver reads. Each release of CUDA has brought one, except 12.6.
func (t Target) newestPTX() (major, minor int) {
	major, minor = t.Driver/1000-4, t.Driver%1000/10
	if t.Driver >= 12060 && t.Driver < 13000 {
		minor--
	}
	return major, minor
}

var (
	versionLine = regexp.MustCompile(`(?m)^\.version (\d+)\.(\d+)`)
	releaseLine = regexp.MustCompile(`(?m)^// Cuda compilation tools, release (\d+\.\d+)`)
)

// Fit gives the toolkit's PTX a version that the driver reads. The toolkit writes its own version, whatever the code
// needs, and the driver checks each instruction against the version, so it still refuses what is really too new.
// If the version was changed, clash is the reason for such a refusal.
func (t Target) Fit(ptx string) (fitted string, clash error) {
	at := versionLine.FindStringSubmatchIndex(ptx)
	if at == nil {
		return ptx, nil
	}
	major, _ := strconv.Atoi(ptx[at[2]:at[3]])
	minor, _ := strconv.Atoi(ptx[at[4]:at[5]])
	newestMajor, newestMinor := t.newestPTX()
	if cmp.Or(major-newestMajor, minor-newestMinor) <= 0 {
		return ptx, nil
	}
	release := fmt.Sprintf("for PTX %d.%d", major, minor)
	if match := releaseLine.FindStringSubmatch(ptx); match != nil {
		release = match[1]
	}
	return fmt.Sprintf("%s%d.%d%s", ptx[:at[2]], newestMajor, newestMinor, ptx[at[5]:]), t.driverTooOld(release)
}

func (t Target) driverTooOld(toolkit string) error {
	return fmt.Errorf("the CUDA toolkit %s is newer than the driver, which supports CUDA %s: "+
		"update the driver, or set CUDA_HOME to a toolkit of release %d.x", toolkit, driver.Release(t.Driver), t.Driver/1000)
}

// architecture returns the newest of a toolkit's architectures, which are sorted, whose PTX runs on the GPU.
func (t Target) architecture(toolkit string, known []int) (int, error) {
	if n, _ := slices.BinarySearch(known, t.SM+1); n > 0 {
		return known[n-1], nil
	}
	return 0, fmt.Errorf("the CUDA toolkit %s compiles for sm_%d and later, and the GPU is sm_%d: "+
		"set CUDA_HOME to an older toolkit", toolkit, known[0], t.SM)
}

// Clash says why some or all CUDA C cannot run on the target, or returns nil. So it does if there is no NVRTC.
// Within a major release, a driver runs the machine code of a newer toolkit.
func (t Target) Clash() error {
	n, err := loadNVRTC()
	if err != nil {
		return nil
	}
	if _, err := t.architecture(n.release(), n.architectures); err != nil {
		return err
	}
	if n.major > t.Driver/1000 {
		return t.driverTooOld(n.release())
	}
	return nil
}
