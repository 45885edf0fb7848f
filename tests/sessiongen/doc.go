// Package sessiongen holds a test that types random sessions, saves each as a script, and compares
// the output of the session, of the script under gpurepl, and of the script under the Go toolchain.
//
//	go test ./tests/sessiongen -sessions 2000
package sessiongen
