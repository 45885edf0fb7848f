package doctor

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gpurepl/gpurepl/internal/testkit/drivertest"
)

func TestTheNamedDeviceIsTheDefaultAndWorks(t *testing.T) {
	drivertest.Each(t, func(t *testing.T, device string) {
		t.Setenv("GPUREPL_DEVICE", device)
		id := map[string]string{"sim": "sim", "cuda": "cuda:0"}[device]
		devices, _, err := Devices()
		if table := Table(devices); err != nil || strings.Count(table, "*") != 1 || !strings.Contains(table, "* "+id+" ") {
			t.Errorf("got %v and\n%s", err, table)
		}
		text := Diagnose()
		for _, want := range []string{"GPUREPL_DEVICE=" + device, "a kernel ran on " + id, "Kernels will run on " + id, "CUDA toolkit", "HSA runtime"} {
			if !strings.Contains(text, want) {
				t.Errorf("no %q in\n%s", want, text)
			}
		}
	})
}

func TestADeviceThatIsNotThere(t *testing.T) {
	for device, want := range map[string]string{"cuda:99": "not available", "tpu": `unknown device "tpu"`} {
		t.Setenv("GPUREPL_DEVICE", device)
		if _, verdict, _ := strings.Cut(Diagnose(), "Kernels will not run"); !strings.Contains(verdict, want) {
			t.Errorf("%s: the verdict is %q", device, verdict)
		}
	}
}

func TestJSONForm(t *testing.T) {
	got, err := json.Marshal(Device{
		ID: "cuda:1", Kind: "cuda", Name: `a "GPU"`, Architecture: "sm_61", Processors: 2, MemoryBytes: 3, Problem: "too old",
	})
	const want = `{"id":"cuda:1","kind":"cuda","name":"a \"GPU\"","architecture":"sm_61","processors":2,"memoryBytes":3,"default":false,"problem":"too old"}`
	if string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
