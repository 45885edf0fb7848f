package status

// NotePragma starts the PTX pragma that stands for a kernel.Note: its number and its operands follow.
// The number FaultNote instead marks a thread's fault, with the fault's site and two operands.
const (
	NotePragma = "gpurepl note"
	FaultNote  = -1
)
