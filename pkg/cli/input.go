package cli

import "github.com/permgate/permgate/pkg/internal/engine"

// input takes an argument for a path, or for standard input if it is -.
func (a *app) input(arg string) engine.Input {
	if arg == "-" {
		return engine.Input{Name: "stdin", Content: a.stdin}
	}
	return engine.Input{Name: arg}
}

func (a *app) inputs(args []string) (inputs []engine.Input) {
	for _, arg := range args {
		inputs = append(inputs, a.input(arg))
	}
	return inputs
}

// readInput reads an argument. As with git, a relative path starts from -C.
func (a *app) readInput(arg string) (name string, data []byte, err error) {
	return a.input(arg).Read(a.dir)
}
