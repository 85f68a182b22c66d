package scan

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/code/syntax"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// listed returns the entry of a library's function, leaving out methods that are known by their name alone.
func (in *interpreter) listed(t term) *entry {
	if t.kind != namedTerm || strings.HasPrefix(t.name, "*.") {
		return nil
	}
	return in.library.calls[t.name]
}

// handOver records what a library's function reaches when it is given to an unlisted one, as
// in map(open, names) or Thread(target=os.remove, args=(name,)). What follows it is taken for its arguments.
func (in *interpreter) handOver(taker string, args arguments, n *syntax.Node) {
	if wordlist.Has("isinstance issubclass callable hasattr cast type print", taker) {
		return
	}
	give := func(functions value, rest []value) {
		for _, function := range functions {
			if known := in.listed(function); known != nil {
				in.apply(known, arguments{positional: rest, keywords: args.keywords, open: args.open || len(rest) == 0, self: function.self}, n)
			}
		}
	}
	for i, argument := range args.positional {
		give(argument, args.positional[i+1:])
	}
	var packed []value
	if tuple, given := args.keyword("args"); given {
		packed = spread(tuple)
	}
	for _, keyword := range args.keywords {
		give(keyword.value, packed)
	}
}

// borrow follows JavaScript's call, apply and bind on a library's function.
func (in *interpreter) borrow(function term, method string, args arguments, n *syntax.Node) (result value, handled bool) {
	if in.language != JavaScript || in.listed(function) == nil {
		return nil, false
	}
	args.positional = args.positional[min(1, len(args.positional)):] // this
	switch {
	case method == "bind" && len(args.positional) == 0:
		return value{function}, true
	case method == "apply" && len(args.positional) > 0:
		args.positional = spread(args.positional[0])
	case method != "call" && method != "bind":
		return nil, false
	}
	return in.invoke(value{function}, args, n), true
}
