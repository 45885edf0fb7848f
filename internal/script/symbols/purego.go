package symbols

// puregoSymbols returns the functions of purego that not every system has, and its table therefore lacks.
func (p *Process) puregoSymbols() map[string]any {
	return map[string]any{
		"Dlopen": func(path string, mode int) (uintptr, error) {
			if p.RefuseLibraries != nil {
				if err := p.RefuseLibraries(); err != nil {
					return 0, err
				}
			}
			return dlopen(path, mode)
		},
		"Dlsym":   dlsym,
		"Dlclose": dlclose,
	}
}
