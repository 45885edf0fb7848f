package gpu

// AtomicInteger is the set of types that the bitwise atomics and AtomicCAS work on.
type AtomicInteger interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint
}

// AtomicNumber is the set of types that the arithmetic atomics work on.
// All atomics are relaxed: they order other accesses only together with ThreadFence.
type AtomicNumber interface {
	AtomicInteger | ~float32 | ~float64
}

// AtomicAdd adds v to *p and returns the old value. Each part of a complex number is added by itself.
func AtomicAdd[T AtomicNumber | ~complex64 | ~complex128 | Float16 | BFloat16](p *T, v T) (old T) {
	panic(onHost("AtomicAdd"))
}

// AtomicMin sets *p to min(*p, v) and returns the old value.
func AtomicMin[T AtomicNumber](p *T, v T) (old T) { panic(onHost("AtomicMin")) }

// AtomicMax sets *p to max(*p, v) and returns the old value.
func AtomicMax[T AtomicNumber](p *T, v T) (old T) { panic(onHost("AtomicMax")) }

// AtomicExch sets *p to v and returns the old value.
func AtomicExch[T AtomicNumber](p *T, v T) (old T) { panic(onHost("AtomicExch")) }

// AtomicAnd sets *p to *p & v and returns the old value.
func AtomicAnd[T AtomicInteger](p *T, v T) (old T) { panic(onHost("AtomicAnd")) }

// AtomicOr sets *p to *p | v and returns the old value.
func AtomicOr[T AtomicInteger](p *T, v T) (old T) { panic(onHost("AtomicOr")) }

// AtomicXor sets *p to *p ^ v and returns the old value.
func AtomicXor[T AtomicInteger](p *T, v T) (old T) { panic(onHost("AtomicXor")) }

// AtomicCAS sets *p to new if it holds old, and returns what it found.
func AtomicCAS[T AtomicInteger](p *T, old, new T) T { panic(onHost("AtomicCAS")) }

// AtomicLoad reads *p, which other threads may be changing with atomics.
func AtomicLoad[T AtomicNumber](p *T) T { panic(onHost("AtomicLoad")) }

// AtomicStore sets *p, which other threads may be reading with atomics.
func AtomicStore[T AtomicNumber](p *T, v T) { panic(onHost("AtomicStore")) }
