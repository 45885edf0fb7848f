package gpu

// Shuffleable has every number type. The shuffles also take the other element types of arrays.
type Shuffleable interface {
	AtomicNumber | ~int8 | ~int16 | ~uint8 | ~uint16 | ~uintptr | ~complex64 | ~complex128
}

// SyncWarp waits for the other lanes of the warp and orders their memory accesses.
func SyncWarp() { panic(onHost("SyncWarp")) }

// Ballot returns a word in which bit n is the b of lane n, and 0 for a lane that has ended.
func Ballot(b bool) uint32 { panic(onHost("Ballot")) }

// Any reports whether b is true in some lane of the warp.
func Any(b bool) bool { panic(onHost("Any")) }

// All reports whether b is true in every lane of the warp that has not ended.
func All(b bool) bool { panic(onHost("All")) }

// Match returns the lanes of the warp whose v is the same as the caller's, less those that have ended.
func Match[T AtomicInteger](v T) Mask { panic(onHost("Match")) }

// Shuffle returns the v of the given lane. Like all shuffles, it returns the caller's own v for a
// lane outside 0 to 31, and an undefined value for a lane that has ended or does not exist.
func Shuffle[T any](v T, lane int) T { panic(onHost("Shuffle")) }

// ShuffleUp returns the v of lane LaneID() - delta.
func ShuffleUp[T any](v T, delta int) T { panic(onHost("ShuffleUp")) }

// ShuffleDown returns the v of lane LaneID() + delta.
func ShuffleDown[T any](v T, delta int) T { panic(onHost("ShuffleDown")) }

// ShuffleXor returns the v of lane LaneID() ^ mask.
func ShuffleXor[T any](v T, mask int) T { panic(onHost("ShuffleXor")) }

// A Mask names some lanes of a warp, bit n for lane n. Each lane that it names must make the same
// call with the same mask, or have ended, and no other lane may.
type Mask uint32

// Sync is SyncWarp for the lanes of m.
func (m Mask) Sync() { panic(onHost("Mask.Sync")) }

// Ballot is Ballot for the lanes of m.
func (m Mask) Ballot(b bool) uint32 { panic(onHost("Mask.Ballot")) }

// Any is Any for the lanes of m.
func (m Mask) Any(b bool) bool { panic(onHost("Mask.Any")) }

// All is All for the lanes of m.
func (m Mask) All(b bool) bool { panic(onHost("Mask.All")) }

// ShuffleMask is Shuffle for the lanes of m.
func ShuffleMask[T any](m Mask, v T, lane int) T { panic(onHost("ShuffleMask")) }

// ShuffleUpMask is ShuffleUp for the lanes of m.
func ShuffleUpMask[T any](m Mask, v T, delta int) T { panic(onHost("ShuffleUpMask")) }

// ShuffleDownMask is ShuffleDown for the lanes of m.
func ShuffleDownMask[T any](m Mask, v T, delta int) T { panic(onHost("ShuffleDownMask")) }

// ShuffleXorMask is ShuffleXor for the lanes of m.
func ShuffleXorMask[T any](m Mask, v T, mask int) T { panic(onHost("ShuffleXorMask")) }

// ShuffleMaskUp is another spelling of ShuffleUpMask.
func ShuffleMaskUp[T any](m Mask, v T, delta int) T { return ShuffleUpMask(m, v, delta) }

// ShuffleMaskDown is another spelling of ShuffleDownMask.
func ShuffleMaskDown[T any](m Mask, v T, delta int) T { return ShuffleDownMask(m, v, delta) }

// ShuffleMaskXor is another spelling of ShuffleXorMask.
func ShuffleMaskXor[T any](m Mask, v T, mask int) T { return ShuffleXorMask(m, v, mask) }
