# How JavaScript code loads other code. It adds to skill-javascript.yml, and has the same fields.

# A name that is not imported here may be a global of the runtime.
aliases:
  fileURLToPath: url.fileURLToPath
  pathToFileURL: url.pathToFileURL
  readFileSync: fs.readFileSync
  module.require: require
  worker_threads.Worker: Worker

constants:
  import.meta.path: "{file}"

calls:
  # Values
  - {names: "process.cwd Deno.cwd path.resolve", returns: absolute}
  - {names: url.pathToFileURL, returns: absolute, type: URL()}
  - {names: "require.resolve import.meta.resolve", returns: beside, of: "0"}
  - {names: "fs.readFile{,Sync} Deno.readTextFile{,Sync}", returns: content, of: "0"}
  - {names: "fs.readdir{,Sync}", returns: list, of: =*}

  # Modules
  - {names: "require import module.register", import: "0", returns: module, of: "0"}
  - {names: "Worker child_process.fork execa.execaNode", script: "0"}
  - {names: "dotenv.{config,configDotenv}", envfile: path =.env}
  - {names: process.loadEnvFile, envfile: 0 =.env}

  # Processes
  - {names: "process.chdir Deno.chdir", chdir: "0"}
  # zx has $ as a global, and OpenCode gives it to plugins.
  - {names: "$ *.$", run: "0", guess: true}

# Stored approvals depend on these: see pkg/internal/code/scan/plain.go.
guesses:
  - {names: "exec execSync execAsync execFile execFileSync spawn spawnSync execa execaSync", run: "0", with: "1"}
  - {names: "require import", import: "0"}
  - {names: fork, script: "0"}
