# How Python code loads other code. It adds to skill-python.yml, and has the same fields.

# A name that is not imported here may come from a neighbour's "import *".
aliases:
  Path: pathlib.Path

calls:
  # Values
  - {names: os.getcwd, returns: absolute}
  - {names: pathlib.Path.cwd, returns: absolute, type: pathlib.Path()}
  - {names: "open io.open codecs.open", returns: content, of: 0 file filename, type: handle}
  - {names: "pathlib.Path().{open,read_text,read_bytes}", returns: content, of: self, type: handle}
  - {names: "handle.{read,decode}", returns: same, of: self}
  - {names: compile, returns: same, of: 0 source}
  - {names: os.listdir, returns: list, of: =*}

  # Modules
  - {names: "__import__ importlib.import_module", import: 0 name, returns: module, of: 0 name}
  - {names: "runpy.run_module pkgutil.resolve_name", import: 0 mod_name name}
  - {names: "sys.path.{append,extend}", search: "0"}
  - {names: sys.path.insert, search: "1"}
  - {names: site.addsitedir, site: 0 sitedir}
  - {names: "importlib.util.spec_from_file_location importlib.machinery.{Source,Sourceless,Extension}FileLoader imp.load_source", script: 1 location path}
  - {names: runpy.run_path, script: 0 path_name}
  - {names: "dotenv.{load_dotenv,dotenv_values}", envfile: 0 dotenv_path =.env}

  # Processes
  - {names: "os.chdir contextlib.chdir", chdir: 0 path}
  - {names: "os.{execv,execve,execvp,execvpe,posix_spawn,posix_spawnp}", run: "1", program: "0"}
  - {names: "os.{execl,execle,execlp,execlpe}", run: 1..., program: "0"}

# Stored approvals depend on these: see pkg/internal/code/scan/plain.go.
guesses:
  - {names: "run call check_call check_output Popen system popen getoutput execl execlp", run: "0", with: "1"}
  - {names: "execv execvp", run: "1"}
  - {names: "import_module __import__", import: "0"}
  - {names: sys.path.append, search: "0"}
  - {names: sys.path.insert, search: "1"}
  - {names: run_path, script: "0"}
  - {names: spec_from_file_location, script: "1"}
  - {names: exec, eval: "0"}
