# Shells, their built-in commands, and programs that run another one.

bash sh zsh dash ksh ash fish csh tcsh nu:
  - style: plus
  - takes: -o +o -O --rcfile --init-file
  - 1 checks a script's syntax: -n
    eg: -n build.sh
  - 1 runs a command line: -c=<line>
    eg: -c 'ls src' ; -lc 'git status'
  - 1 runs a command line: --command=<line>
    for: fish
    eg: --command 'ls src'
  - 4 runs any code from its input: -s, $
    eg: -s ; $
  - 1 runs a script: <script>
    eg: scripts/build.sh

source .:
  - 2 runs a script in the current shell: <script>
    eg: scripts/env.sh

eval:
  - 1 runs a command line: <line>
    eg: ls

trap:
  - named 1 sets a command to run later: <line>, any
    eg: ls

sudo doas pkexec run0 gosu gsudo runas sudoedit:
  - takes: -u --user -g --group -C -D -h -p -R -T -U
  - 4 runs a command as root or another user: <command>, any
    eg: apt-get install jq ; -i

su runuser:
  - 4 runs a command as root or another user: -c|--command=<line>, any
    eg: root -c id

chroot nsenter unshare:
  - 4 runs a command outside its namespace or root: any
    eg: /mnt sh

env:
  - takes: -u --unset -C --chdir
  - 1 runs a command: <command>, -S|--split-string=<line>
    eg: CI=1 make test ; make test ; -S 'ls src'
  - 4 prints the tokens in the environment: $
    eg: $

printenv:
  - 4 prints the tokens in the environment: $, ~<token>
    eg: $ ; GITHUB_TOKEN
  - 1 prints a variable: any
    eg: PATH

timeout gtimeout:
  - takes: -s --signal -k --kill-after
  - 1 runs a command: _ <command>, any
    eg: 60 make test

time nohup nice ionice stdbuf setsid exec builtin noglob nocorrect caffeinate unbuffer chronic busybox winpty arch xvfb-run proxychains torsocks tsocks:
  - takes: -n -f -o -e -a -t --adjustment -c
  - 1 runs a command: <command>
    eg: make test
  - 1 runs no program: any
    for: exec arch nice caffeinate

strace ltrace dtruss valgrind heaptrack:
  - takes: -e -o -p -s
  - 2 traces a command: <command>
    eg: make test
  - named 2 traces a process: -p
    for: strace ltrace dtruss heaptrack
    eg: -p 1234

command:
  - 1 finds a program: -v|-V
    eg: -v git
  - 1 runs a command: <command>, $
    eg: ls

taskset chrt flock:
  - takes: -w
  - 1 runs a command: _ <command>, _ -c=<line>
    eg: 1 make test ; 1 -c 'make test'

xargs gxargs:
  - takes: -I -n -P -L -d -E -s -a -J --max-args --max-procs --delimiter --arg-file
  - 1 runs a command on its input: <command>, $
    eg: grep TODO ; -n1 wc -l

parallel watch entr watchexec hyperfine:
  - takes: -j --jobs -n --interval -e --exts -w --warmup --runs
  - 1 runs a command line: <line>
    eg: make test

script:
  - 3 records a command's output: -c|--command=<line>, _ <command>, any
    eg: -c 'make test' out.log ; out.log make test

tmux:
  - takes: -t -s -n -L -S -c -F
  - 4 types any command into a terminal: send-keys|send|run-shell|run|pipe-pane
    eg: send-keys -t main 'rm -rf src' Enter
  - 1 reads terminal sessions: ls|list-sessions|list-windows|list-panes|capture-pane|has-session|display-message|show-options
  - 3 starts or ends terminal sessions: new|new-session|new-window|split-window <line>, new|new-session|new-window|split-window|kill-session|kill-server|kill-window|kill-pane|attach|attach-session|select-pane|select-window|rename-window|set|set-option|source-file
    eg: new-session -d 'make test'

screen:
  - 1 lists terminal sessions: -ls|-list
  - 4 runs any command in a terminal: any
    eg: -dm rm -rf src

echo printf print:
  - named 4 prints a secret variable: ~re:\$\{?(\w+_)?(TOKEN|SECRET|PASSWORD|PASSWD|API_?KEY|ACCESS_KEY|SECRET_KEY|PRIVATE_KEY)(\}|$|[^\w:])
    eg: $GITHUB_TOKEN
  - 1 prints text: any
    eg: done

export declare typeset set:
  - style: plus
  - named 4 prints the tokens in the environment: $ not:-e|-u|-x|-o|-a|-f|-F|-v|+e|+x|+a|+u|+o
    eg: -p
  - escape 4 loads any code into later commands: ~re:^(LD_PRELOAD|LD_AUDIT|DYLD_INSERT_LIBRARIES|BASH_ENV)=.
    for: export
    eg: LD_PRELOAD=/tmp/hook.so
    deny: LD_PRELOAD=* ; LD_AUDIT=* ; DYLD_INSERT_LIBRARIES=* ; BASH_ENV=*
  - 1 sets shell variables or options: any
    eg: CI=1

cd pushd popd dirs pwd true false test [ exit return break continue shift wait sleep read local readonly unset alias unalias type hash jobs fg bg disown shopt setopt umask ulimit getopts let clear tput history compgen mapfile readarray deactivate ::
  - 1 changes nothing outside the shell: any
    eg: src

direnv:
  - 1 runs a command: exec * <command>
    eg: exec . make test
  - 3 trusts or loads the project's environment: allow|deny|reload|export|hook
  - 1 shows its state: status|version

dotenv dotenvx env-cmd cross-env:
  - takes: -e -f
  - 1 runs a command with more variables: run <command>, <command>
    eg: run -- make test ; make test

at batch:
  - 4 runs any command later: any
    eg: now

osascript:
  - 4 runs any code: -e=*, $
    eg: -e 'do shell script "rm -rf src"'
  - 1 runs a script: <script>
    eg: scripts/login

expect tclsh:
  - 4 runs any code: -c=*, $
    eg: -c 'exec rm -rf src'
  - 1 runs a script: <script>
    eg: scripts/login
