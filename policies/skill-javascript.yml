# What the libraries of Node.js, Deno and Bun do. The fields are described in pkg/internal/code/scan/library.go.
aliases:
  globalThis: ""
  global: ""
  window: ""
  fs/promises: fs
  fs.promises: fs
  fs-extra: fs
  fs-extra/esm: fs
  graceful-fs: fs
  path.posix: path
  path/posix: path
  pathe: path
  dns/promises: dns
  dns.promises: dns
  https: http
  node-fetch: fetch
  cross-fetch: fetch
  isomorphic-fetch: fetch
  ofetch.ofetch: fetch
  undici.fetch: fetch
  url.URL: URL
  ws.WebSocket: WebSocket
  ws: WebSocket
  bun: Bun
  Bun.env: process.env
  import.meta.env: process.env
  module.createRequire(): require
  zx.fs: fs
  zx.path: path
  zx.os: os
  zx.fetch: fetch
  "@dotenvx/dotenvx": dotenv
  "@anthropic-ai/sdk": Anthropic
  "@modelcontextprotocol/client": mcp
  "@modelcontextprotocol/sdk/client/stdio": mcp
  "@modelcontextprotocol/sdk/client/stdio.js": mcp
  "@modelcontextprotocol/sdk/client/sse": mcp
  "@modelcontextprotocol/sdk/client/sse.js": mcp
  "@modelcontextprotocol/sdk/client/streamableHttp": mcp
  "@modelcontextprotocol/sdk/client/streamableHttp.js": mcp
  "@modelcontextprotocol/sdk/client/websocket": mcp
  "@modelcontextprotocol/sdk/client/websocket.js": mcp
  jimp.Jimp: jimp

environments: process.env
copiers: Object.assign structuredClone

command_line: {process.argv: 2, Bun.argv: 2, Deno.args: 0}

# Importing these reads a file.
imports:
  dotenv/config: .env

# A function that is not listed counts as reading a credential or memory file that it is given, if its name starts so.
readers: load read open upload from_

constants:
  __filename: "{file}"
  __dirname: "{folder}"
  import.meta.url: "{file}"
  import.meta.filename: "{file}"
  import.meta.dirname: "{folder}"
  import.meta.dir: "{folder}"
  path.sep: /
  process.execPath: node
  process.stdin.fd: /dev/stdin
  process.stdout.fd: /dev/stdout

properties:
  - {names: "URL().{href,pathname}", returns: same, of: self}

calls:
  # Values
  - {names: "require import", returns: module, of: "0"}
  - {names: "String String.raw Object.freeze Array.from util.promisify Request encodeURI path.normalize fs.{realpath,realpathSync} url.{fileURLToPath,pathToFileURL,parse} untildify", returns: same, of: "0"}
  - {names: path.join, returns: join}
  - {names: path.resolve, returns: resolve}
  - {names: path.dirname, returns: dirname, of: "0"}
  - {names: path.basename, returns: basename, of: "0"}
  - {names: os.homedir, returns: same, of: =~}
  - {names: os.tmpdir, returns: same, of: =/tmp}
  - {names: "process.cwd Deno.cwd", returns: same, of: =.}
  - {names: URL, returns: url, of: "0", with: "1", type: URL()}
  - {names: URL().toString, returns: same, of: self}

  # Files
  - {names: "fs.{readFile,readdir,opendir,readJson,readJSON,glob}{,Sync} fs.createReadStream *.{readFileSync,readdirSync,createReadStream} Deno.{readFile,readTextFile,readDir}{,Sync} shelljs.{cat,ls} glob glob.{glob,globSync,sync} fast-glob fast-glob.sync globby.globby xlsx.readFile", read: "0"}
  - names: >-
      fs.{writeFile,appendFile,mkdir,truncate,chmod,chown,utimes,writeJson,writeJSON,outputFile,outputJson,ensureDir,ensureFile,mkdirp,mkdirs}{,Sync}
      fs.createWriteStream *.{writeFileSync,appendFileSync,createWriteStream,toFile} Deno.{writeFile,writeTextFile,mkdir,create,chmod}{,Sync}
      Bun.write mkdirp mkdirp.{mkdirp,sync} shelljs.touch
    write: "0"
  - {names: "fs.mkdtemp{,Sync}", write: "0", returns: suffix, of: "0", with: =*}
  - {names: "fs.{rm,rmdir,unlink,remove,emptyDir}{,Sync} *.{rmSync,unlinkSync} Deno.remove{,Sync} rimraf rimraf.{rimraf,rimrafSync,sync} del del.{deleteAsync,deleteSync} trash", delete: "0"}
  - {names: "fs.{copyFile,cp,copy,link,symlink}{,Sync} Deno.copyFile{,Sync}", read: "0", write: "1"}
  - {names: "fs.{rename,move}{,Sync} Deno.rename{,Sync}", read: "0", delete: "0", write: "1"}
  - {names: "fs.open{,Sync}", open: "0", mode: 1 =r, type: handle}
  - {names: "Deno.open{,Sync}", read: "0", type: handle}
  - {names: "better-sqlite3 sqlite3.{,verbose().}Database sqlite.DatabaseSync", open: "0", mode: =+}
  - {names: Bun.file, returns: same, of: "0", type: Bun.file()}
  - {names: "Bun.file().{text,json,bytes,arrayBuffer,stream}", read: self}
  - {names: "Bun.file().{write,writer}", write: self}
  - {names: "Bun.file().{delete,unlink}", delete: self}
  - {names: xlsx.writeFile, write: "1"}
  - {names: "sharp jimp.read canvas.loadImage exceljs.Workbook().{xlsx,csv}.readFile", read: "0", guess: true}
  - {names: "jimp.read().{write,writeAsync} exceljs.Workbook().{xlsx,csv}.writeFile adm-zip().{writeZip,extractAllTo} pptxgenjs().writeFile", write: 0 fileName}
  - {names: "*.{screenshot,pdf}", write: path, guess: true}
  - {names: shelljs.rm, run: =rm, with: 0...}
  - {names: shelljs.cp, run: =cp, with: 0...}
  - {names: shelljs.mv, run: =mv, with: 0...}
  - {names: shelljs.mkdir, run: =mkdir, with: 0...}

  # Environment and credentials
  - {names: "Deno.env.{get,has}", getenv: "0"}
  - {names: Deno.env.toObject, getenv: =*}
  - {names: Deno.env.set, setenv: "0"}
  - {names: Deno.env.delete, unsetenv: "0"}
  - {names: dotenv.config, read: path =.env}
  - {names: process.loadEnvFile, read: 0 =.env}
  - {names: "keytar.{getPassword,findPassword,findCredentials}", keychain: read}
  - {names: keytar.setPassword, keychain: write}
  - {names: keytar.deletePassword, keychain: delete}

  # Network
  - {names: "axios.create ky.{create,extend} got.extend", returns: same, of: baseURL prefixUrl, type: axios}
  - names: >-
      fetch {axios,got,ky,superagent,needle,request}{,.get,.post,.put,.patch,.delete,.head,.request,.stream} http.{get,request}
      http2.connect undici.{request,stream,Client,Pool} WebSocket EventSource navigator.sendBeacon socket.io-client{,.io}
      dns.{lookup,resolve,resolve4,resolveTxt} mongodb.MongoClient mongoose.connect *.goto
    connect: 0 url uri hostname host
  - {names: "*.{get,post,put,patch,delete,head}", connect: "0", receivers: session client http api}
  - {names: "XMLHttpRequest().open", connect: "1"}
  - {names: "{net,tls}.{connect,createConnection} net.Socket().connect Deno.connect Bun.connect", connect: host hostname 1 =localhost}
  - {names: "{http,net}.createServer().listen express().listen Deno.{serve,listen} Bun.serve", connect: =localhost}
  - {names: "pg.{Client,Pool} mysql{,2,2/promise}.{createConnection,createPool} redis.createClient ioredis nodemailer.createTransport", connect: host url connectionString 0 =localhost}
  - {names: "openai openai.OpenAI", connect: baseURL =api.openai.com}
  - {names: "Anthropic Anthropic.Anthropic", connect: baseURL =api.anthropic.com}
  - {names: "{octokit,@octokit/rest,@octokit/core}.Octokit", connect: baseUrl =api.github.com}
  - {names: "@slack/web-api.WebClient", connect: =slack.com}
  - {names: "mcp.{SSE,StreamableHTTP,WebSocket}ClientTransport eventsource{,.EventSource} graphql-request.{request,GraphQLClient} mqtt.connect", connect: "0"}

  # Processes
  - {names: mcp.StdioClientTransport, run: 0 command, with: args}
  - {names: "node-pty.spawn nano-spawn tinyexec.{x,exec}", run: "0", with: "1"}
  - {names: "child_process.{exec,execSync} *.execSync shelljs.exec execa.{$,execaCommand,execaCommandSync} zx.$ Bun.$", run: "0"}
  - {names: "child_process.{spawn,execFile}{,Sync} *.{spawnSync,execFileSync} execa execa.{execa,execaSync,sync} cross-spawn cross-spawn.{spawn,sync}", run: "0", with: "1"}
  - {names: "child_process.fork execa.execaNode", run: =node, with: 0...}
  - {names: "Bun.spawn{,Sync} Deno.{run,Command}", run: 0 cmd, with: args}
  - {names: process.kill, run: =kill}
  - {names: "eval Function vm.{runInThisContext,runInNewContext,runInContext,Script}", eval: "0"}
