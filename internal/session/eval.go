package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gpurepl/gpurepl/internal/session/entry"
)

// An Entry is text for Eval.
type Entry struct {
	Text string
	File string // the name in messages; by default "entry1", "entry2" and so on
	Show bool   // print the values of expressions
}

// A Record is an entry that compiled and how far it ran, which is all that Restore needs.
type Record struct {
	File, Text string
	Done       int  // how many of its steps ran to their ends
	Faulted    bool // the device reported a fault afterwards
	Repeated   bool // Bench ran it
	Runs       int  // how often
}

// A Result is what an entry gave.
type Result struct {
	Values      []any   // of its last statement, if that is an expression
	Record      *Record // nil if it did not compile
	DefinesMain bool
}

// Eval compiles an entry, runs it and waits for the device. An entry that does not compile changes
// nothing; one that fails as it runs keeps what its earlier statements did.
func (s *Session) Eval(ctx context.Context, e Entry) (Result, error) {
	e.File = s.name(e)
	steps, err := s.Scope.Check(e.File, e.Text)
	if err != nil {
		return Result{}, err
	}
	// The steps run as one call, so that its goroutines end together. One that was stopped inside
	// compiled code may outlive the call, so it shares nothing but this pointer.
	type progress struct {
		done   int
		values []any
		err    error
	}
	var reached atomic.Pointer[progress]
	reached.Store(&progress{})
	var end *progress
	err = s.perform(ctx, func() error {
		err := s.Machine.Do(ctx, func() {
			for i, step := range steps {
				values, err := s.runStep(step)
				if err != nil {
					reached.Store(&progress{done: i, err: err})
					return
				}
				if e.Show && len(values) > 0 {
					s.show(values, step.Values, i == len(steps)-1)
				}
				if reached.Swap(&progress{done: i + 1, values: values}) == nil {
					return
				}
			}
		})
		end = reached.Swap(nil)
		return cmp.Or(err, end.err)
	})
	record := &Record{File: e.File, Text: e.Text}
	definesMain := func(step *entry.Step) bool { return step.Declares("main") }
	result := Result{Record: record, DefinesMain: slices.ContainsFunc(steps, definesMain)}
	if end != nil {
		record.Done, result.Values = end.done, end.values
	}
	record.Faulted = err != nil && record.Done == len(steps)
	return result, cmp.Or(s.settle(steps, record), err)
}

func (s *Session) name(e Entry) string {
	s.entries++
	return cmp.Or(e.File, fmt.Sprint("entry", s.entries))
}

// settle takes back what the steps that failed have defined, and frees the variables that the others replaced.
func (s *Session) settle(steps []*entry.Step, r *Record) (err error) {
	s.Scope.Settle(steps, r.Done, r.Faulted)
	if r.Faulted || r.Done < len(steps) {
		for _, step := range steps {
			for _, pair := range step.Redefined {
				err = errors.Join(err, s.Machine.Redefine(pair.Old, s.Scope.Latest(pair.Old)))
			}
			for _, named := range step.Extended {
				s.Machine.MethodsChanged(named)
			}
		}
	}
	for _, dropped := range s.Scope.Drop(s.Machine.HasGoroutines()) {
		s.Machine.Release(dropped.Variable, dropped.Users)
	}
	return err
}

// Value returns the value of one expression, which does not become part of the session's script.
func (s *Session) Value(ctx context.Context, expr string) (value any, err error) {
	step, err := s.Scope.Expression(expr)
	if err != nil {
		return nil, err
	}
	results, err := s.Call(ctx, step.Calls[0])
	if err != nil {
		return nil, err
	}
	return results[0].Interface().([]any)[0], nil
}

// runStep runs on the script's goroutine, since a String method is script code too.
func (s *Session) runStep(step *entry.Step) (values []any, err error) {
	for _, named := range step.Extended {
		s.Machine.MethodsChanged(named)
	}
	if err := s.redefine(step); err != nil {
		return nil, err
	}
	for _, fn := range step.Calls {
		f, err := s.Machine.FuncValue(fn)
		if err != nil {
			return nil, err
		}
		if results := f.Call(nil); len(results) > 0 {
			values = results[0].Interface().([]any)
		}
	}
	if err := s.keepLast(step, values); err != nil {
		return nil, err
	}
	for _, note := range step.Notes {
		s.Warn("note: " + note)
	}
	return values, nil
}

func (s *Session) show(values []any, of []types.Type, last bool) {
	if s.config.Show != nil {
		s.config.Show(values, of, last)
		return
	}
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = Format(v, of[i], s.config.FieldNames)
	}
	_, _ = fmt.Fprintln(s.process.Stdout, strings.Join(texts, " ")) // as lenient as a script's own Println
}

// keepLast fills the variable it.
func (s *Session) keepLast(step *entry.Step, values []any) error {
	if step.Last == nil || values[0] == nil {
		return nil
	}
	it, err := s.Machine.Variable(step.Last)
	if err == nil {
		it.Set(reflect.ValueOf(values[0]))
	}
	return err
}

func (s *Session) redefine(step *entry.Step) error {
	for _, pair := range step.Redefined {
		if err := s.Machine.Redefine(pair.Old, pair.New); err != nil {
			return err
		}
	}
	return nil
}

// Restore brings back the imports, constants, types and functions of an earlier session, and its
// script, without running anything. It returns the names of the variables that are lost.
func (s *Session) Restore(records []Record) (lost []string) {
	for _, r := range records {
		s.entries++
		steps, err := s.recheck(r)
		if err != nil {
			continue // it used what an earlier restart had lost
		}
		done := min(max(r.Done, 0), len(steps))
		for _, step := range steps[:done] {
			if err := s.redefine(step); err != nil {
				s.Warn(Describe(err))
			}
		}
		s.Scope.Settle(steps, done, r.Faulted)
	}
	return s.Scope.Forget()
}

func (s *Session) recheck(r Record) ([]*entry.Step, error) {
	if !r.Repeated {
		return s.Scope.Check(r.File, r.Text)
	}
	step, err := s.Scope.CheckRepeated(r.File, r.Text)
	if err != nil {
		return nil, err
	}
	step.Runs = r.Runs
	return []*entry.Step{step}, nil
}

// A Variable describes one of the session's variables.
type Variable struct{ Name, Type, Value string }

// Variables lists the variables that entries have defined, by name.
func (s *Session) Variables(ctx context.Context) (list []Variable, err error) {
	for _, global := range s.Scope.Variables() {
		value, err := s.Machine.Variable(global)
		if err != nil {
			return nil, err
		}
		t := global.Object().Type()
		v := Variable{Name: global.Name(), Type: entry.TypeString(t)}
		spell := func() { v.Value = Format(value.Interface(), t, s.config.FieldNames) }
		if err := s.Machine.Do(ctx, spell); err != nil {
			return nil, err
		}
		list = append(list, v)
	}
	return list, nil
}
