package rt

import (
	"bytes"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gpurepl/gpurepl/internal/testkit/hsatest"
)

func TestMain(m *testing.M) { hsatest.Main(m) }

// A machine is what the stand-in shows.
type machine struct {
	cpu, gpu         Agent
	hostRegion       Region
	hostPool, gpuRAM AmdMemoryPool
}

// TestEveryFunction calls all of the package on the real runtime.
func TestEveryFunction(t *testing.T) {
	hsatest.CodeObject(t, hsatest.Kernels)
	if !hsatest.InChild(t, hsatest.StandIn) {
		return
	}
	fails(t, IterateAgents(func(Agent) error { return nil }), HSA_STATUS_ERROR_NOT_INITIALIZED)
	ok(t, Init())
	m := discover(t)
	for _, part := range []struct {
		name string
		test func(*testing.T)
	}{
		{"system", m.testSystem}, {"agents", m.testAgents}, {"outputs", m.testOutputs}, {"iterations", m.testIterations},
		{"regions", m.testRegions}, {"pools", m.testPools}, {"images", m.testImages},
		{"signals", m.testSignals}, {"waits", m.testWaits}, {"handlers", m.testHandlers},
		{"indices", m.testQueueIndices}, {"queues", m.testQueues},
		{"code objects", m.testCodeObjects}, {"executables", m.testExecutables}, {"readers", m.testReaders},
		{"finalizer", m.testFinalizerIsGone},
	} {
		t.Run(part.name, part.test)
	}
	eventually(t, "all callbacks are released", func() bool { return countCallbacks() == 0 })
	equal(t, len(retained.releases), 0)

	// Package hsa's tests raise a memory fault.
	ok(t, AmdRegisterSystemEventHandler(func(AmdEvent) Status { return HSA_STATUS_SUCCESS }))
	equal(t, countCallbacks(), 1)

	ok(t, ShutDown())
	fails(t, ShutDown(), HSA_STATUS_ERROR_NOT_INITIALIZED)
	ok(t, Init())
	discover(t)
	for f := range addresses {
		if addresses[f].Load() == 0 {
			t.Errorf("%v was never called", function(f))
		}
	}
}

func discover(t *testing.T) (m machine) {
	agents := all(t, IterateAgents)
	equal(t, len(agents), 2)
	m.cpu, m.gpu = agents[0], agents[1]
	m.hostRegion = all(t, of(m.cpu, AgentIterateRegions))[0]
	m.hostPool = all(t, of(m.cpu, AmdAgentIterateMemoryPools))[0]
	m.gpuRAM = all(t, of(m.gpu, AmdAgentIterateMemoryPools))[0]
	return m
}

func countCallbacks() (n int) {
	for range callbacks.Range {
		n++
	}
	return n
}

// of binds an iteration to its subject.
func of[S, T any](subject S, iterate func(S, func(T) error) error) func(func(T) error) error {
	return func(visit func(T) error) error { return iterate(subject, visit) }
}

func all[T any](t *testing.T, iterate func(func(T) error) error) (items []T) {
	t.Helper()
	ok(t, iterate(func(item T) error {
		items = append(items, item)
		return nil
	}))
	return items
}

// has checks the value of an attribute.
func has[S, A, T any](t *testing.T, get func(S, A, any) error, subject S, attribute A, want T) {
	t.Helper()
	var got T
	ok(t, get(subject, attribute, &got))
	equal(t, got, want)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err, want error, fragments ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got error %v, want %v", err, want)
		return
	}
	for _, fragment := range fragments {
		if !strings.Contains(err.Error(), fragment) {
			t.Errorf("error %q lacks %q", err, fragment)
		}
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never true: %s", what)
		}
	}
}

func text(b []byte) string { return string(bytes.TrimRight(b, "\x00")) }
