package scan

import "testing"

var javaScriptExamples = []example{
	{"fs.readFileSync.call(null, 'a'); fs.unlinkSync.apply(fs, ['b']); const w = fs.writeFileSync.bind(fs); w('c')", "filesystem read a; filesystem delete b; filesystem write c"},
	{"names.forEach(fs.unlinkSync); setTimeout(done, 1); handler.call(null, 'a')", "filesystem delete unknown"},
	// Filesystem
	{`const fs = require("fs"); fs.readFileSync("a", "utf8")`, "filesystem read a"},
	{`const { writeFileSync: put, promises: { rm } } = require("node:fs"); put("a", x); rm("b")`, "filesystem write a; filesystem delete b"},
	{"import def, { readFile as get } from 'fs/promises'\nimport * as p from 'path'\nawait get(p.join('a', 'b')); def.mkdir('c')", "filesystem read a/b; filesystem write c"},
	{"const DIR = './notes'\nfs.promises.appendFile(`${DIR}/${name}.md`, x)", "filesystem write ./notes/*.md"},
	{"const { unlink } = await import('fs/promises'); unlink(process.argv[2])", "filesystem delete {argument}"},
	{"fs.renameSync('a', 'b'); fs.openSync('c', 'w'); fs.open('d', () => {})", "filesystem read a; filesystem delete a; filesystem write b; filesystem write c; filesystem read d"},
	{"await Bun.file('a').text(); Deno.writeTextFile('b', x)", "filesystem read a; filesystem write b"},
	{"// fs.rmSync('a')\n/* fs.rmSync('a') */ x = \"fs.rmSync('a')\" + `fs.rmSync('a')`; y = /fs.rmSync('a')/; if (y) /'/.test(z)", ""},
	{"fs.readFileSync(0); fs.existsSync('a'); fs.readFileSync(path.join(__dirname, '..', 'a.md')); fs.readFileSync(new URL('./b', import.meta.url))", ""},
	{"function readFile(x) {}\nreadFile('a'); set.delete('b')", ""},

	// Values
	{"const p = 'a'; function f(p) { fs.readFileSync(p) }", "filesystem read unknown"},
	{"const p = 'a'; { const p = 'b' } fs.readFileSync(p)", "filesystem read a"},
	{"load('a')\nfunction load(p) { return fs.readFileSync(p) }", "filesystem read a"},
	{"['a', 'b'].forEach(f => fs.rmSync(f)); for (const g of ['c']) fs.rmSync(g)", "filesystem delete a; filesystem delete b; filesystem delete c"},
	{"let p = 'a'\nif (x) p = 'b'\nfs.readFileSync(y ? p : 'c')", "filesystem read a; filesystem read b; filesystem read c"},
	{"class S { #d = 'db'; save() { fs.writeFileSync(this.#d + '/x', 1) } }", "filesystem write db/x"},
	{"const half = a / 2, s = `${`${fs.readFileSync('a')}`}`, third = b / 3", "filesystem read a"},
	{"switch (x) { case 1: fs.rmSync('a'); break; default: fs?.['rmSync']?.('b') }", "filesystem delete a; filesystem delete b"},
	{"(async function () { try { fs.rmSync('a') } catch { fs.rmSync('b') } })(); module.exports = { go() { fs.rmSync('c') } }", "filesystem delete a; filesystem delete b; filesystem delete c"},

	// TypeScript
	{"const P: Readonly<Map<string, string[]>> | string = 'a' as const\nexport async function f<T>(x?: T, { y }: O = {}): Promise<{ a: 1 }> { fs.rmSync(P!) }", "filesystem delete a"},
	{"interface I { fetch(u: string): void }\ntype F = { eval(x: string): void }\nabstract class A { abstract fetch(u: string): void }", ""},
	{"@Tool({ a: 1 }) class A<T> extends B<T> { constructor(private readonly u: string) {}\n @Run() async go(): Promise<void> { await axios.get<R<T>>('https://a.example') } }", "network execute a.example"},
	{"import cp = require('child_process')\nconst go = async <T,>(c: string): Promise<T> => cp.execSync(c)\ngo('make')", "process execute make"},

	// Network
	{"fetch(`https://a.example/v1?q=${q}`, { method: 'POST' }); globalThis.fetch(u)", "network execute a.example; network execute unknown"},
	{"import ax from 'axios'\nax.create({ baseURL: 'https://a.example' }).get('/x'); ax({ url: 'https://b.example' })", "network execute a.example; network execute b.example"},
	{"require('https').request({ hostname: 'a.example' }, cb); net.connect(80, 'b.example'); new WebSocket('wss://c.example')", "network execute a.example; network execute b.example; network execute c.example"},
	{"const u = new URL('/v1', 'https://a.example'); fetch(u.toString()); https.get(options)", "network execute a.example; network execute unknown"},
	{"const u = new URL('https://a.example'); cache.get(u); repo.fetch('x'); app.get('/', (request) => request.get('host'))", ""},

	// Environment
	{"process.env.API_TOKEN; process.env['B']; const { C, D = 'x' } = process.env", "environment read API_TOKEN; environment read B; environment read C; environment read D"},
	{"import { env } from 'node:process'\nenv.A = '1'; delete env.B; JSON.stringify(env)", "environment write A; environment delete B; environment read *"},
	{"const env = {}; env.A; config.env.B; 'process.env.C'", ""},

	// Process
	{"const { spawn } = require('child_process'); spawn('rm', ['-r', 'build'], {})", "process execute rm; filesystem delete build"},
	{"const run = util.promisify(require('child_process').exec); run(`git log ${x} > log.txt`)", "process execute git; filesystem write log.txt"},
	{"import { $ } from 'zx'\nawait $`curl https://a.example`; new Function(code)", "process execute curl; network execute a.example; process execute eval"},
	{"/a/.exec('ls'); pattern.exec(line); db.exec('select 1'); $('div')", ""},

	// Credential
	{"require('./credentials.json'); require('./package.json'); readFileSync('.env')", "credential read {skill}/scripts/credentials.json; credential read .env"},
	{"import os from 'os'\nfs.readFileSync(path.join(os.homedir(), '.ssh', 'id_ed25519'))", "credential read ~/.ssh/id_ed25519"},
	{"fs.readFileSync(`${process.env.HOME}/.npmrc`); require('dotenv').config()", "environment read HOME; credential read ~/.npmrc; credential read .env"},
	{"import 'dotenv/config'", "credential read .env"},
	{"fs.readFileSync('design/tokens.json'); fs.readFileSync('id_rsa.pub'); console.log('.env')", "filesystem read design/tokens.json; filesystem read id_rsa.pub"},

	// Memory
	{"fs.appendFileSync(path.resolve(workspace, 'MEMORY.md'), x); fs.readFileSync('SOUL.md')", "memory write unknown/MEMORY.md; memory read SOUL.md"},
	{"fs.readFileSync('src/memory.js'); const name = 'MEMORY.md'", "filesystem read src/memory.js"},
}

func TestJavaScript(t *testing.T) { checkExamples(t, JavaScript, javaScriptExamples) }

func TestJavaScriptThatEndsInAnError(t *testing.T) {
	for _, code := range []string{"a#", "a'\\", "a`", "a/*", "a=/"} {
		if scanText(JavaScript, code).Defect == nil {
			t.Errorf("%q has no defect", code)
		}
	}
}

func FuzzJavaScript(f *testing.F) {
	f.Add("a\xf0")
	fuzzScanner(f, JavaScript, javaScriptExamples)
}
