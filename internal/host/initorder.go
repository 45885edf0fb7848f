package host

import (
	"cmp"
	"go/types"
	"slices"
)

// initOrder returns the script's own packages that main imports, in the order in which Go
// initializes them: again and again the first by path whose imports are all done. go/ssa alone
// would follow the order of the import declarations.
func (m *Machine) initOrder(main *types.Package) []*types.Package {
	isOwn := func(pkg *types.Package) bool { return pkg != types.Unsafe && m.types.Symbols(pkg) == nil }
	if !slices.ContainsFunc(main.Imports(), isOwn) {
		return nil
	}
	var waiting []*types.Package
	own, done := map[*types.Package]bool{}, map[*types.Package]bool{}
	var visit func(pkg *types.Package, importerIsOwn bool)
	visit = func(pkg *types.Package, importerIsOwn bool) {
		if _, seen := own[pkg]; seen {
			return
		}
		own[pkg], waiting = importerIsOwn && isOwn(pkg), append(waiting, pkg)
		for _, imported := range pkg.Imports() {
			visit(imported, own[pkg])
		}
	}
	for _, pkg := range main.Imports() {
		visit(pkg, true)
	}
	slices.SortFunc(waiting, func(a, b *types.Package) int { return cmp.Compare(a.Path(), b.Path()) })

	var order []*types.Package
	isWaiting := func(pkg *types.Package) bool { return !done[pkg] }
	for {
		i := slices.IndexFunc(waiting, func(pkg *types.Package) bool {
			return isWaiting(pkg) && !slices.ContainsFunc(pkg.Imports(), isWaiting)
		})
		if i < 0 {
			return order
		}
		if done[waiting[i]] = true; own[waiting[i]] {
			order = append(order, waiting[i])
		}
	}
}
