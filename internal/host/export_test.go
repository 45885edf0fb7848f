package host

// Goroutines returns the number of goroutines that run script code.
func (m *Machine) Goroutines() int {
	m.liveness.mu.Lock()
	defer m.liveness.mu.Unlock()
	return m.liveness.live
}
