package interpreter

import (
	"context"
	"strings"
)

// commands has those of package command that need the session.
var commands = map[string]func(ctx context.Context, in *interpreter, argument string) error{
	"doc":     showDoc,
	"type":    showType,
	"vars":    showVariables,
	"ptx":     showPTX,
	"time":    timeEntry,
	"bench":   benchEntry,
	"sh":      runShell,
	"profile": profileEntry,
	"debug":   debugEntry,
	"devices": listDevices,
	"device":  chooseDevice,
	"mem":     showMemory,
	"get":     getModules,
	"load":    loadFile,
	"save":    saveScript,
	"lab":     runLab,
}

// cutFlag removes a flag from the start of an argument.
func cutFlag(argument, flag string) (rest string, found bool) {
	if first, rest, _ := strings.Cut(argument, " "); first == flag {
		return strings.TrimSpace(rest), true
	}
	return argument, false
}
