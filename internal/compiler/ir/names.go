package ir

import (
	"slices"
	"strconv"
)

// names spells an enumeration in the text form. A member that has no name is written as its number.
type names []string

func (list names) of(n int64) string {
	if 0 <= n && n < int64(len(list)) && list[n] != "" {
		return list[n]
	}
	return strconv.FormatInt(n, 10)
}

func (list names) number(name string) (n int64, ok bool) {
	if i := slices.Index(list, name); i >= 0 && name != "" {
		return int64(i), true
	}
	n, err := strconv.ParseInt(name, 10, 64)
	return n, err == nil
}

const flagBits = 16

var (
	// flagNames goes by the number of the bit.
	flagNames  = names{"signed", "unsigned", "nonnegative", "holds", "assumed", "unwritten", "readonly", "premise"}
	spaceNames = names{Generic: "generic", Global: "global", Shared: "shared", Local: "local"}
	voteNames  = names{VoteBallot: "ballot", VoteAny: "any", VoteAll: "all"}
	widthNames = names{U8: "u8", S8: "s8", U16: "u16", S16: "s16"}

	registerNames = names{
		ThreadX: "thread.x", "thread.y", "thread.z",
		BlockX: "block.x", "block.y", "block.z",
		BlockDimX: "blockdim.x", "blockdim.y", "blockdim.z",
		GridDimX: "griddim.x", "griddim.y", "griddim.z",
		Lane: "lane", DynamicSharedBytes: "dynamicshared", StackPointer: "stack",
	}
)

// intNames has the operations whose Int is an enumeration.
var intNames = map[Op]names{
	Load: widthNames, LoadVector: widthNames, Store: widthNames, StoreVector: widthNames,
	Atomic: {
		AtomicAdd: "add", AtomicMin: "min", AtomicMax: "max", AtomicMinU: "minu", AtomicMaxU: "maxu",
		AtomicAnd: "and", AtomicOr: "or", AtomicXor: "xor", AtomicExchange: "exchange", AtomicCAS: "cas",
		AtomicLoad: "load", AtomicStore: "store", AtomicAddF16: "addf16", AtomicAddBF16: "addbf16",
	},
	Shuffle: {ShuffleLane: "lane", ShuffleUp: "up", ShuffleDown: "down", ShuffleXor: "xor"},
	Vote:    voteNames, BlockVote: voteNames,
}
