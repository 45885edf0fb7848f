package frontend

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/gpurepl/gpurepl/internal/kernel"
)

// What a kernel reaches by a fixed path becomes parameters (see object). All else that it reaches on
// the host is nested data, which the runtime copies with its pointers rewritten (see kernel.Memory).
// This file says what the runtime must follow: the fields that the kernel names anywhere, and no others.

// These stand for the targets of the host's interfaces and function values, whatever those hold.
var anyBox, anyClosure = new(kernel.Memory), new(kernel.Memory)

// nestedData is what an analysis has learnt of nested data.
type nestedData struct {
	usedFields map[string]bool              // by field.id
	elements   []*kernel.Memory             // what pointers and slices lead to
	foundBoxes []*kernel.Memory             // for each of Findings.Types
	links      map[types.Type][]kernel.Link // of each type, once the analysis has ended
	described  map[*kernel.Memory]bool
}

func (p *program) startNested() {
	p.nestedData = nestedData{
		usedFields: map[string]bool{}, links: map[types.Type][]kernel.Link{}, described: map[*kernel.Memory]bool{},
	}
	for _, t := range p.request.Findings.Types {
		p.tag(t)
		p.foundBoxes = append(p.foundBoxes, p.newMemory(t))
	}
}

func (p *program) newMemory(elem types.Type) *kernel.Memory {
	l := p.layouts.of(elem)
	return &kernel.Memory{Type: elem, Size: l.size, Grain: l.grain}
}

// elementsOf returns the one description of nested memory with elements of a type.
func (p *program) elementsOf(elem types.Type) *kernel.Memory {
	for _, m := range p.elements {
		if m.Type == elem || types.IdenticalIgnoreTags(essence(m.Type), essence(elem)) {
			return m
		}
	}
	p.elements = append(p.elements, p.newMemory(elem))
	return p.elements[len(p.elements)-1]
}

// essence returns what is left of a type when pointers to it are converted.
func essence(t types.Type) types.Type {
	if arrayElem(t) != nil {
		return t
	}
	return t.Underlying()
}

// behind returns where a pointer that is loaded from the host's memory leads, or nil if nowhere.
func (p *program) behind(from target, of fmt.Stringer) *kernel.Memory {
	if m := from.memory(); m != nil && m.Type != nil {
		if elem := arrayElem(m.Type); elem != nil {
			return p.elementsOf(elem)
		}
	}
	if !p.holdsLinks(from) {
		return nil
	}
	switch of := of.(type) {
	case *types.Pointer, *types.Slice:
		return p.elementsOf(elemOf(of.(types.Type)))
	case *types.Signature:
		return anyClosure
	case *types.Interface:
		return anyBox
	}
	return nil
}

// holdsLinks reports whether a target is host memory with more than numbers in it.
func (p *program) holdsLinks(t target) bool {
	m := t.memory()
	return m != nil && (m.Type == nil || !p.layouts.of(m.Type).plain)
}

// use notes that the kernel names a field.
func (p *program) use(f field) { p.usedFields[f.id] = true }

func (p *program) used(f field) bool { return f.id == alwaysUsed || p.usedFields[f.id] }

// withCapacity reports whether the host's slices of this type keep their capacity. If not, it is their length.
func (p *program) withCapacity(elem types.Type) bool {
	return slices.ContainsFunc(p.appended, func(t types.Type) bool { return types.IdenticalIgnoreTags(t, elem) })
}

// needCapacity notes that the kernel looks at the capacity of a slice, which may be the host's.
func (p *program) needCapacity(slice types.Type) {
	elem := elemOf(slice)
	if p.withCapacity(elem) {
		return
	}
	p.appended = append(p.appended, elem)
	outdated := func(in *input) bool { return in.Kind == kernel.Slice && p.withCapacity(in.Elem) != in.Spare }
	if slices.ContainsFunc(p.inputs, outdated) {
		panic(startOver{})
	}
}

// describe gives m its links, and so on for all that they lead to.
func (p *program) describe(m *kernel.Memory) *kernel.Memory {
	if !p.described[m] && m.Type != nil && arrayElem(m.Type) == nil {
		p.described[m] = true
		m.Links = p.linksOf(m.Type)
		p.describeTargets(m.Links)
	}
	return m
}

func (p *program) describeTargets(links []kernel.Link) {
	for _, link := range links {
		if link.To != nil {
			p.describe(link.To)
		}
	}
}

// linksOf returns the links of a value of type t. Their targets may not be described yet.
func (p *program) linksOf(t types.Type) []kernel.Link {
	l := p.layouts.of(t)
	if l.plain || l.size == 0 {
		return nil
	}
	if _, known := p.links[t]; !known {
		p.links[t] = p.findLinks(t, l)
	}
	return p.links[t]
}

func (p *program) findLinks(t types.Type, l *layout) []kernel.Link {
	link := kernel.Link{Type: t}
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		if link.To = p.elementsOf(u.Elem()); arrayElem(u.Elem()) != nil {
			link.Kind, link.Header, link.To = kernel.ArrayLink, link.To, p.elementsOf(arrayElem(u.Elem()))
		}
	case *types.Slice:
		link.Kind, link.To, link.Spare = kernel.SliceLink, p.elementsOf(u.Elem()), p.withCapacity(u.Elem())
	case *types.Interface:
		link.Kind = kernel.InterfaceLink
	case *types.Signature:
		link.Kind = kernel.FuncLink
	case *types.Array:
		return p.inlineLinks(u.Elem(), 0, u.Len())
	default:
		return p.fieldLinks(l)
	}
	return []kernel.Link{link}
}

func (p *program) fieldLinks(l *layout) (links []kernel.Link) {
	for _, f := range l.fields {
		if p.used(f) {
			links = append(links, p.inlineLinks(f.typ, f.offset, 1)...)
		}
	}
	return links
}

// inlineLinks returns at most one link, for count values at an offset.
func (p *program) inlineLinks(t types.Type, offset, count int64) []kernel.Link {
	inner := p.linksOf(t)
	if len(inner) == 0 {
		return nil
	}
	link := kernel.Link{Kind: kernel.Inline, To: p.newMemory(t), Count: count}
	if len(inner) == 1 && count == 1 {
		link = inner[0]
	}
	link.Offset += offset
	return []kernel.Link{link}
}

// planNested describes the memory of the inputs, and what their interfaces and functions may hold.
func (p *program) planNested(plan *kernel.Plan) (nested bool) {
	for i := range plan.Inputs {
		in := &plan.Inputs[i]
		if in.Kind == kernel.Linked {
			in.Link, in.Memory, nested = &p.linksOf(in.Place.Type)[0], nil, true
		} else if in.Memory != nil {
			nested = len(p.describe(in.Memory).Links) > 0 || nested
		}
	}
	plan.Boxes, plan.Closures = map[types.Type]kernel.Box{}, map[kernel.Callee]kernel.Record{}
	for i, t := range p.request.Findings.Types {
		plan.Boxes[t] = kernel.Box{Tag: p.tag(t), Memory: p.describe(p.foundBoxes[i])}
	}
	for _, found := range p.request.Findings.Funcs {
		plan.Closures[found.Callee] = p.record(found.Callee)
	}
	return nested
}

func (p *program) record(callee kernel.Callee) kernel.Record {
	r := kernel.Record{Number: -1, Memory: &kernel.Memory{Size: 8, Grain: 8}}
	if fn, _ := sourceOf(callee); fn != nil {
		l := p.closureLayout(fn)
		r.Number, r.Size, r.Links = p.number(fn), l.size, p.fieldLinks(l)
		for _, f := range l.fields {
			r.Bindings = append(r.Bindings, [2]int64{f.offset, f.size})
		}
		p.describeTargets(r.Links)
	}
	return r
}
