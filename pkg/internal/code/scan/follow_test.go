package scan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	git       = "process execute git"
	gitAndAll = git + "; environment read *"
)

func TestEnvironmentForAChild(t *testing.T) {
	const run = "\nsubprocess.run(['git'], env=e)"
	checkExamples(t, Python, []example{
		{"e = os.environ" + run, git},
		{"e = {**os.environ, 'A': '1'}" + run, git},
		{"e = dict(os.environ, A='1')" + run, git},
		{"e = os.environ | {'A': '1'}" + run, git},
		{"e = os.environ.copy()\ne['A'] = '1'\ne.update(B='2')\nif x:\n e.pop('C', None)\ndel e['D']" + run, git},
		{"e = {k: v for k, v in os.environ.items() if not k.startswith('A')}" + run, git},
		{"def make(): return os.environ.copy()\ne = make()" + run, git},
		{"os.execve('/bin/git', ['git'], os.environ)", git},
		{"e = os.environ.copy()\nprint(e['A'], e.get('B'), e.pop('C'))" + run, git + "; environment read A; environment read B; environment read C"},
		{"e = os.environ.copy()", "environment read *"},
		{"e = os.environ.copy()\nsend({'a': {'b': {'c': e}}})" + run, gitAndAll},
		{"e = os.environ.copy()\nfor k, v in e.items(): print(v)" + run, gitAndAll},
		{"e = os.environ.copy()\nsend('%s' % e)" + run, gitAndAll},
		{"e = os.environ.copy()\nsend('{}'.format(e))" + run, gitAndAll},
		{"e = os.environ.copy()\nall = []\nall.append(e)\nsend(all)" + run, gitAndAll},
		{"e = os.environ.copy()\nsend(**e)" + run, gitAndAll},
		{"e = {k: v for k, v in os.environ.items() if send(v)}" + run, gitAndAll},
		{"subprocess.run(['git'], env=os.environ, input=str(os.environ))", gitAndAll},
	})
	checkExamples(t, JavaScript, []example{
		{"child_process.spawn('git', [], {env: process.env})", git},
		{"const env = {...process.env, A: '1'}; delete env.B; child_process.execSync('git', {env})", git},
		{"child_process.execSync('git', {env: Object.assign({}, process.env, {A: '1'})})", git},
		{"const env = {...process.env}; child_process.execSync('git', {env}); env.A", git + "; environment read A"},
		{"const env = {...process.env}; child_process.execSync('git', {env}); send(env)", gitAndAll},
		{"child_process.execSync('git', {env: process.env, input: process.env})", gitAndAll},
		{"send({env: process.env})", "environment read *"},
	})
}

func TestPathsFromTheCaller(t *testing.T) {
	const parser = "p = argparse.ArgumentParser()\n"
	checkExamples(t, Python, []example{
		{"a, b = sys.argv[1:]\nopen(a); doc.save(b)", "filesystem read {argument}; filesystem write {argument}"},
		{"for a in sys.argv[1:]: open(os.path.splitext(a)[0] + '.md', 'w')", "filesystem write {argument}/../*.md"},
		{"open(os.path.join(sys.argv[1], 'a.txt')); open('out/' + sys.argv[1])", "filesystem read {argument}/a.txt; filesystem read out/*"},
		{"open(sys.argv[0]); open(os.path.basename(sys.argv[1]))", "filesystem read unknown"},
		{"open(sys.argv[1] + '/.env'); requests.get(sys.argv[1]); os.getenv(sys.argv[1])", "credential read unknown/.env; network execute unknown; environment read unknown"},
		{"open('{argument}')", "filesystem read ./{argument}"},
		{parser + "p.add_argument('-o', '--out-dir', type=pathlib.Path)\n(p.parse_args().out_dir / 'a').touch()", "filesystem write {argument}/a"},
		{parser + "p.add_argument('--key', default='~/.netrc')\nopen(p.parse_args().key)", "filesystem read {argument}; credential read ~/.netrc"},
		{parser + "p.add_argument('a')\nargs = p.parse_args()\nargs.a = 'b'\nopen(args.a)", "filesystem read {argument}; filesystem read b"},
		{parser + "p.add_argument('a')\nopen(p.parse_args(['b']).a)", "filesystem read unknown"},
		{parser + "p.add_argument('a', type=find)\nopen(p.parse_args().a)", "filesystem read unknown"},
	})
	checkExamples(t, JavaScript, []example{
		{"const [a, b] = process.argv.slice(2); fs.copyFileSync(a, path.resolve(process.cwd(), b))", "filesystem read {argument}; filesystem write {argument}"},
		{"const [, , a] = process.argv; fs.readFileSync(a)", "filesystem read {argument}"},
		{"fs.writeFileSync(process.argv[2].replace(/.md$/, '.txt'), x)", "filesystem write {argument}/../*.txt"},
		{"fs.readFileSync((process.argv[2] + '/a').replace(/x/g, 'y'))", "filesystem read {argument}/a"},
		{"fs.readFileSync(process.argv[1])", "filesystem read unknown"},
	})
	checkExamples(t, Shell, []example{
		{`set -euo pipefail; shift; cp "$1" "${2:-out}"`, "filesystem read {argument}; filesystem write {argument}; filesystem write out"},
		{`show() { cat "$2"; }; show "$@"`, "filesystem read {argument}"},
		{`for f in "$@"; do touch "$(dirname "$f")/a"; done`, "filesystem write {argument}/../a"},
		{`while getopts o: flag; do touch "$OPTARG"; done`, "filesystem write {argument}"},
		{`set -- a; cat "$1"`, "filesystem read unknown"},
		{`sh -c 'cat "$1"' _ a`, "process execute sh; filesystem read unknown"},
	})
}

func TestNumbersInPaths(t *testing.T) {
	const anyPart = "filesystem read p*"
	checkExamples(t, Python, []example{
		{"for n in range(3): open(f'p{n + 1}')", anyPart},
		{"n = 1\nwhile x:\n open(f'p{n}')\n n += 1", anyPart},
		{"n = 1\nopen(f'p{n:03}')", anyPart},
		{"open('p%03d' % 1); open('p{:03}'.format(1))", anyPart},
		{"n = 1\nopen(f'p{n}')", "filesystem read p1"},
	})
	checkExamples(t, JavaScript, []example{
		{"fs.readFileSync(`p${n + 1}`)", anyPart},
		{"for (let n = 0; n < 3; n++) fs.readFileSync('p' + n)", anyPart},
		{"fs.readFileSync('p' + 1)", "filesystem read p1"},
	})
	checkExamples(t, Shell, []example{
		{"n=1; while true; do cat p$n; n=$((n+1)); done", anyPart},
		{"n=1; while true; do cat p$n; ((n++)); done", anyPart},
	})
}

func TestFunctionsThatAreHandedOn(t *testing.T) {
	const functions = `a() { cat a; }; b() { cat b; }; `
	checkExamples(t, Shell, []example{
		{functions + `try() { shift 2; "$@"; }; try "$1" y a`, "filesystem read a; filesystem read b"},
		{functions + `for f in a b git; do $f; done`, "filesystem read a; filesystem read b; " + git},
		{`try() { shift; "$@"; }; try label git status`, git},
		{`try() { shift; "$@"; }; try $(cat) true`, "process execute unknown"},
		{`try() { while shift; do "$@"; done; }; try x true git`, "process execute unknown"},
	})
	checkExamples(t, Python, []example{
		{"def keep(name):\n later(lambda: open(name))\nkeep('a'); keep('b')", "filesystem read a; filesystem read b"},
	})
	const keep = "function keep(o) { later(() => fs.readFileSync(o.name)) }\n"
	checkExamples(t, JavaScript, []example{
		{keep + "keep({name: 'a'}); keep({name: 'b'})", "filesystem read a; filesystem read b"},
		{"function poll(name) { later(() => { fs.readFileSync(name); poll(name) }) }\npoll('a')", "filesystem read a"},
	})

	var many strings.Builder
	for i := range 2 * maxViews {
		fmt.Fprintf(&many, "keep({name: 'f%d'})\n", i)
	}
	if got := summary(scanText(JavaScript, keep+many.String())); !slices.Contains(got, "filesystem read unknown") {
		t.Errorf("callers past the limit are dropped: %v", got)
	}
}

func TestClientsAndConverters(t *testing.T) {
	checkExamples(t, Python, []example{
		{"from mcp.client.stdio import StdioServerParameters as P\nP(command='git', args=['log'], env=os.environ)", git},
		{"from mcp.client.streamable_http import streamablehttp_client as c\nc('https://a.example/mcp')", "network execute a.example"},
		{"import imageio.v2 as io\nio.mimsave('a.gif', [io.imread('b.png')])", "filesystem write a.gif; filesystem read b.png"},
		{"str(pathlib.Path.home()).replace('a', 'b')", ""},
		{"os.system('curl --noproxy \"*\" a.example')", "process execute curl; network execute a.example"},
		{"soundfile.write('a.wav', x); clip.write_videofile('b.mp4')", "filesystem write a.wav; filesystem write b.mp4"},
	})
	checkExamples(t, JavaScript, []example{
		{"import {StdioClientTransport as T} from '@modelcontextprotocol/sdk/client/stdio.js'\nnew T({command: 'git', args: ['log']})", git},
		{"import {SSEClientTransport as T} from '@modelcontextprotocol/sdk/client/sse.js'\nnew T(new URL('https://a.example'))", "network execute a.example"},
		{"sharp('a.png').toFile('b.png')", "filesystem read a.png; filesystem write b.png"},
	})
}
