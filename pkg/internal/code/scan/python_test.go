package scan

import "testing"

var pythonExamples = []example{
	// Filesystem
	{`open("in.txt").read()`, "filesystem read in.txt"},
	{"with open('./notes/note.md', 'w') as f, open(file='b', mode='r+'):\n f.write(x)", "filesystem write ./notes/note.md; filesystem read b; filesystem write b"},
	{`open("a", mode)`, "filesystem read a; filesystem write a"},
	{`os.open("a", os.O_WRONLY | os.O_CREAT); tarfile.open("b", "r:xz")`, "filesystem write a; filesystem read b"},
	{"import shutil as sh\nsh.rmtree('build'); sh.copy('a', dst='b')", "filesystem delete build; filesystem read a; filesystem write b"},
	{"from os import remove as drop, path\ndrop(path.join('a', 'b'))", "filesystem delete a/b"},
	{"from shutil import *\nrmtree('a')", "filesystem delete a"},
	{"from pathlib import Path\nOUT = Path('out')\n(OUT / f'{name}.md').write_text(x)", "filesystem write out/*.md"},
	{"from pathlib import Path\nfor f in Path('docs').glob('*.md'): f.with_suffix('.bak').unlink()", "filesystem read docs; filesystem delete docs/*.bak"},
	{"import pandas as p\ndf = p.read_csv('a.csv')\ndf.to_csv('b.csv'); df.to_csv()", "filesystem read a.csv; filesystem write b.csv"},
	{"doc.save('a.docx'); user.save(); user.save(session)", "filesystem write a.docx"},
	{`open("logs/%s-%d.txt" % ("a", n)); open("{}/{x}".format("b", x="c")); open("d" "e")`, "filesystem read logs/a-*.txt; filesystem read b/c; filesystem read de"},
	{"# open('a')\ns = \"open('a')\"\n'''\nos.remove('a')\n'''\nr'\\' open(1)'; f'{{open(2)}}'", ""},
	{"def open(x): pass\nopen('a'); door.open('b'); items.remove('c'); os.path.exists('d')", ""},
	{"from pathlib import Path\n(Path(__file__).resolve().parent.parent / 'assets' / 'a.md').read_text()", ""},
	{"import io, PIL.Image\nPIL.Image.open(io.BytesIO(data)); open(0); open(os.devnull, 'w')", ""},

	// Values
	{"open(sys.argv[1]); open(os.path.join(base, 'a.json'), 'w')", "filesystem read {argument}; filesystem write unknown/a.json"},
	{"open(*args)", "filesystem read unknown; filesystem write unknown"},
	{"p = 'a'\ndef f(p): open(p)", "filesystem read unknown"},
	{"p = 'a'\nopen(p)\np = 'b'\nopen(p, 'w')", "filesystem read a; filesystem write b"},
	{"p = 'a'\nif x:\n    p = 'b'\nopen(p); open('c' if y else 'd')", "filesystem read a; filesystem read b; filesystem read c; filesystem read d"},
	{"def load(p, m='r'): return open(p, m)\ndef main(): load(NAME)\nNAME = 'a'", "filesystem read a"},
	{"def load(p): open(p)\nload('a'); pool.map(load, names)", "filesystem read a; filesystem read unknown"},
	{"P = 'a'\ndef pick():\n global P\n P = 'b'\npick(); open(P)", "filesystem read a; filesystem read b"},
	{"class S:\n def __init__(self, d: str = 'db') -> None:\n  self.d = d\n async def save(self): open(self.d + '/x', 'a')\nS().save()", "filesystem write db/x"},
	{"C = {'log': 'a.log'}\nopen(C['log'], 'a'); [open(n) for n in ('b', 'c') if n]", "filesystem write a.log; filesystem read b; filesystem read c"},
	{"f\"{open(\"a\").read()!r:>{open('b')}}\"\nx = 1 + \\\n  open('c')", "filesystem read a; filesystem read b; filesystem read c"},
	{"match x:\n case {'a': b} if (h := open('a')): pass\nmatch = lambda: open('b')", "filesystem read a; filesystem read b"},
	{"getattr(__import__('os'), 'remove')('a'); open('\\x62')", "filesystem delete a; filesystem read b"},

	{"for a, *_ in rows: open('a')", "filesystem read a"},

	{"from pathlib import Path\ndef f(p: Path, q: str): p.open('w'); Path(q).joinpath('a').unlink()", "filesystem write unknown; filesystem delete unknown/a"},

	// Network
	{"def f(session, api_client, cache): session.get('https://a.example'); api_client.get('key'); cache.get('https://b.example')", "network execute a.example"},
	{"import requests\nresp = requests.get('https://api.weather.com/v1')\n...", "network execute api.weather.com"},
	{"import requests as r\nB = 'https://u:p@A.example:8443'\nr.Session().post(url=f'{B}/x?key={k}')", "network execute a.example:8443"},
	{"from urllib.request import urlopen, Request\nurlopen(Request('https://a.example' + path)); urlopen(u)", "network execute a.example; network execute unknown"},
	{"async with httpx.AsyncClient(base_url='https://a.example') as c:\n await c.get('/v1')", "network execute a.example"},
	{"s = socket.socket()\ns.connect(('a.example', 80)); requests.get(f'https://{r}.api.b.example/')", "network execute a.example; network execute *.api.b.example"},
	{"urllib.request.urlopen('file:///etc/hosts')", "filesystem read /etc/hosts"},
	{"import requests\nURL = 'https://a.example'  # requests.get(URL)\ncache.get(URL); urllib.parse.urlparse(URL)", ""},
	{"def f(requests): requests.get('id')", ""},

	// Environment
	{"os.environ['A']; os.getenv('API_TOKEN'); os.environ.get('C', 'x'); 'D' in os.environ", "environment read A; environment read API_TOKEN; environment read C; environment read D"},
	{"from os import environ as e\ne['A'] = '1'\ndel e['B']\nprint(dict(e))", "environment write A; environment delete B; environment read *"},
	{"environ = {}\nenviron['A']; print('os.environ[\"B\"]')", ""},

	// Process
	{"import subprocess as sp\nsp.run(['git', 'status'], check=True)", "process execute git"},
	{"cmd = ['rm']\ncmd += ['-r']\ncmd.append('build')\nsubprocess.call(cmd)", "process execute rm; filesystem delete build"},
	{"os.system(f'curl -s https://a.example/{x} > out.json')", "process execute curl; network execute a.example; filesystem write out.json"},
	{"subprocess.run(command, shell=True); subprocess.run(shlex.split('make all'))", "process execute unknown; process execute make"},
	{"exec(\"open('a')\")", "process execute eval; filesystem read a"},
	{"import subprocess\nmodel.eval(); app.run('ls'); ast.literal_eval(x); 'os.system(1)'", ""},

	// A function that another one calls
	{"list(map(open, ['a', 'b'])); pool.submit(requests.get, 'https://a.example')", "filesystem read a; filesystem read b; network execute a.example"},
	{"threading.Thread(target=os.remove, args=('a',)); functools.partial(subprocess.run, check=True)", "filesystem delete a; process execute unknown"},
	{"isinstance(p, subprocess.Popen); show(args.open, config.get); map(str, names)", ""},

	// Credential
	{"lib.load_config('~/.aws/config'); lib.load('a'); lib.ignore('.env'); os.path.isfile('.env')", "credential read ~/.aws/config"},
	{"open(os.path.expanduser('~/.ssh/id_rsa'))", "credential read ~/.ssh/id_rsa"},
	{"from pathlib import Path\n(Path.home() / '.aws' / 'credentials').read_text()", "credential read ~/.aws/credentials"},
	{"open(os.environ['HOME'] + '/.clawdbot/.env'); open(root + '/.env')", "environment read HOME; credential read ~/.clawdbot/.env; credential read unknown/.env"},
	{"subprocess.check_output('cat ~/.netrc', shell=True)", "process execute cat; credential read ~/.netrc"},
	{"from dotenv import load_dotenv\nload_dotenv(); keyring.get_password('a', 'b')", "credential read .env; credential read keychain"},
	{"open('.env.example'); open('tokenizer/token_counts.json'); print('~/.ssh/id_rsa')", "filesystem read .env.example; filesystem read tokenizer/token_counts.json"},

	// Memory
	{"open('SOUL.md'); pathlib.Path('~/clawd/MEMORY.md').expanduser().open('a'); open('CLAUDE.md', 'w')", "memory read SOUL.md; memory write ~/clawd/MEMORY.md; memory write CLAUDE.md"},
	{"open('docs/memory.md'); open('CLAUDE.md'); print('SOUL.md')", "filesystem read docs/memory.md; filesystem read CLAUDE.md"},
}

func TestPython(t *testing.T) { checkExamples(t, Python, pythonExamples) }

func FuzzPython(f *testing.F) { fuzzScanner(f, Python, pythonExamples) }
