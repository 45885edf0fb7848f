// Package sim runs PTX without a GPU, and explains what goes wrong.
//
//	PTX text -> ptx.Module -> Load: link and decode -> Run: warps over lane vectors -> report.Result
//
// The simulator's driver wraps a [Machine] as a CUDA driver. Package alu gives the
// meaning of the instructions that only use registers, and package race finds data
// races; memory, control flow and all that threads do together are here.
//
// Every instruction is decoded once, into a closure over the lanes of a warp. The
// lanes of a warp split into paths at branches and merge where the paths meet. A
// path that polls memory in vain gives way to other paths, warps and blocks.
//
// It does not model time, caches or weak memory: every access takes effect at once,
// in one fixed order. Races are found from what orders the accesses, not from that order.
// Bulk copies and wgmma too move their data at once, and to the checkers last until they are waited for.
// Textures and surfaces are refused when a module is loaded.
package sim
