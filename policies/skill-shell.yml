# What shell utilities do with their arguments. The fields are described in pkg/internal/code/scan/shell_table.go.

# Variables that the shell or the login sets, which say nothing about a skill.
ambient: >-
  HOME PATH PWD OLDPWD USER LOGNAME SHELL TERM LANG LC_ALL TMPDIR IFS RANDOM SECONDS LINENO UID EUID PPID HOSTNAME OSTYPE
  OPTARG OPTIND REPLY FUNCNAME PIPESTATUS COLUMNS LINES EPOCHSECONDS BASH BASHPID BASH_SOURCE BASH_REMATCH BASH_VERSION
  BASH_VERSINFO BASH_LINENO BASH_COMMAND ZSH_VERSION ARGUMENTS CLAUDE_SKILL_DIR CLAUDE_PROJECT_DIR CLAUDE_PLUGIN_ROOT CLAUDE_SESSION_ID

programs:
  - names: >-
      : true false test [ echo printf set shift exit return break continue wait sleep pwd pushd popd shopt umask ulimit type
      which hash alias unalias let date dirname basename realpath readlink seq expr bc tr yes clear tput uname whoami id
      hostname nproc stat getopts read mapfile readarray unset cd trap
    utility: true

  - {names: "command builtin exec time timeout nohup nice stdbuf xargs", utility: true, wrapper: true}

  # Files
  - {names: "cat tac nl less more wc md5sum sha1sum sha256sum shasum cksum xxd od hexdump strings file diff cmp comm rev uniq", utility: true, operands: read}
  - {names: "head tail", utility: true, operands: read, options: {text: -n -c --lines --bytes}}
  - {names: "cut paste column fold", utility: true, operands: read, options: {text: -d -f -c -b -s -w}}
  - {names: base64, utility: true, operands: read, options: {text: -w -b, read: -i, write: -o}}
  - {names: sort, utility: true, operands: read, options: {text: -k -t -S, write: -o --output}}
  - {names: "grep egrep fgrep rg ag", utility: true, operands: script read, options: {script: -e --regexp, script-file: -f --file, text: -A -B -C -m -g -t --glob --type --include --exclude --exclude-dir}}
  - {names: sed, utility: true, operands: script read, in_place: -i --in-place, options: {script: -e --expression, script-file: -f --file}}
  - {names: "awk gawk mawk", utility: true, operands: script read, options: {script-file: -f, text: -F -v}}
  - {names: "jq yq", utility: true, operands: script read, in_place: -i --inplace, options: {script-file: -f --from-file, pair: --arg --argjson, pair-file: --slurpfile --rawfile, text: --indent -o}}
  - {names: "ls du tree", utility: true, operands: list, default: ., options: {text: -I -L}}
  - {names: find, utility: true, operands: list, default: ., expression: true, wrapper: true}
  - {names: tee, utility: true, operands: write}
  - {names: "touch mkdir mkfifo truncate", utility: true, operands: write, options: {text: -m -d -t -s}}
  - {names: "chmod chown chgrp", utility: true, operands: text write}
  - {names: mktemp, utility: true, touches: {write: /tmp}}
  - {names: "rm rmdir unlink shred trash", utility: true, operands: delete}
  - {names: "cp ln install", utility: true, operands: read, last: write, options: {target: -t --target-directory, text: -m}}
  - {names: mv, utility: true, operands: move, last: write, options: {target: -t --target-directory}}
  - {names: "gzip gunzip bzip2 xz zstd", utility: true, operands: edit}
  - {names: zip, utility: true, operands: write read, options: {text: -x -P}}
  - {names: unzip, utility: true, operands: read text, options: {write: -d, text: -x -P}}
  - {names: tar, utility: true, archive: true, options: {text: -f --file -C --directory --exclude --strip-components}}
  - {names: dd, utility: true, keys: {read: if, write: of}}
  - {names: "source .", utility: true, operands: read text}
  - {names: printenv, utility: true, operands: variable, default: "*"}
  - {names: env, utility: true, wrapper: true}

  # Network
  - names: curl
    utility: true
    operands: connect
    options:
      connect: --url -x --proxy
      write: -o --output -D --dump-header -c --cookie-jar --output-dir
      read: -T --upload-file -K --config --cacert -E --cert --key --netrc-file
      data: -d --data --data-binary --data-ascii --data-urlencode --json -F --form -H --header
      text: >-
        -X --request -u --user -A --user-agent -e --referer -b --cookie -m --max-time -w --write-out -r --range -C --data-raw
        --connect-timeout --retry --retry-delay --retry-max-time --max-redirs --limit-rate --resolve --proto --oauth2-bearer --form-string
        --noproxy
    flags: {-O: {write: .}, --remote-name: {write: .}, --netrc: {read: ~/.netrc}}
  - {names: wget, utility: true, operands: connect, options: {write: -O --output-document -P --directory-prefix -o, read: -i --post-file --body-file, text: --header --post-data -U --user-agent -T --timeout -t --tries --user --password --method}}
  - {names: "http https xh", utility: true, operands: guess}
  - {names: "nc ncat netcat telnet ping dig nslookup host ftp whois", utility: true, operands: connect text, options: {text: -c -w -W -p -e -i -q -t}}
  - {names: "ssh sftp", operands: connect text, options: {read: -i -F, text: -p -P -o -l -L -R -D -J}}
  - {names: "scp rsync", operands: read, last: write, remote: true, options: {read: -i -F, text: -o -e --exclude --include --port}}

  # Interpreters
  - {names: "sh bash zsh dash ksh", language: shell, options: {code: -c, text: -o}}
  - {names: "python pypy", language: python, options: {code: -c, script: -m, text: -W -X}}
  - {names: "node nodejs tsx ts-node bun", language: javascript, options: {code: -e --eval -p --print, read: --env-file, text: -r --require --import}}

  # Programs that need leave to run, and whose other effects are known in part
  - {names: git, online: clone fetch pull push ls-remote, options: {text: -C -c -m --message}, secrets: credential fill}
  - {names: gh, touches: {connect: api.github.com}, secrets: auth token, options: {text: -t --title -b --body -q --jq, read: --body-file --input}}
  - {names: "npm pnpm yarn pip pipx uv poetry cargo gem brew apt apt-get", online: install i ci add update upgrade sync download publish, wrapper: true}
  - {names: "docker podman", online: pull push login, options: {read: --env-file}}
  - {names: security, secrets: "find-generic-password, find-internet-password, dump-keychain"}
  - {names: "secret-tool pass op vault", secrets: "lookup, show, read, item get, kv get"}
  - {names: "gcloud az aws", secrets: "auth print-access-token, account get-access-token, configure export-credentials, secretsmanager get-secret-value"}
