# Version control and code hosts. docs/reference/tier-catalogue.md describes the notation.

git:
  - style: abbreviates
  - version: -v -h
  - global: -C . ; --no-pager ; --git-dir=.git ; --no-optional-locks
  - takes: ^-C ^-c ^--git-dir ^--work-tree ^--namespace, commit|tag|merge|notes|stash -m --message -F --file, commit -C -c --author --date, push -o --push-option --repo, clean -e --exclude, checkout -b -B --orphan, switch -c -C, restore -s --source, log|show|shortlog|rev-list -n -S -G --grep --author --since --until, grep -e -f -A -B -C, branch|tag --contains --merged --no-merged --points-at --sort --format, config -f --file --type, clone -b --branch --depth, worktree -b -B, rebase --onto
  - escape 4 runs any program through a setting: ^--exec-path=*, ^--config-env=*, ^-c=re:(?i)^(alias\.[^=]*=!|core\.(sshcommand|hookspath|askpass|gitproxy)=|core\.fsmonitor=[^f]|(core\.(pager|editor)|pager\.\w+|sequence\.editor)=(?:[^ctlf:]|[ctlf].{5})|diff\.external=.|credential\.helper=[!/.]|protocol\.ext\.allow)
    eg: -c 'alias.x=!rm -rf src' x ; -c core.fsmonitor=./run status
  - escape 4 runs any program: fetch|pull|ls-remote --upload-pack=*, clone --upload-pack|-u=*, push --receive-pack|--exec=*, rebase -x|--exec=*, grep -O|--open-files-in-pager, difftool -x|--extcmd=*, archive --exec=*
    eg: fetch --upload-pack='rm -rf src' . ; push --receive-pack='rm -rf src' . ; rebase --exec 'rm -rf src' main ; grep -O'rm -f' TODO ; difftool -y -x 'rm -f' ; archive --remote=. --exec='rm -rf src' HEAD
  - 1 shows what it would do: push|clean|add|rm|mv|prune -n|--dry-run, commit|fetch --dry-run, apply --check|--stat|--numstat not:--apply, worktree|remote prune -n|--dry-run
    eg: clean -n ; clean -nd ; clean --dry-run ; push --dry-run origin main
  - 4 runs a force push: push --force|-f|--force-with-lease, push ~+*
    eg: push --force origin main ; push origin main -f ; push -uf origin main ; push -qf origin main ; push -vf origin main ; push -fu origin main ; push origin +main
    also: -uf
    bundled: v q 4 6
    alone: u
  - 4 deletes remote branches or tags: push --delete|-d|--mirror|--prune, push ~:*
    eg: push origin --delete main ; push --mirror ; push origin :main
    also: --de --m --pru
    bundled: v q 4 6
    alone: u
  - escape 4 discards uncommitted work: reset --soft|--mixed --hard
    eg: reset --soft --hard
    also: --h
  - 4 discards uncommitted work: reset --hard
    eg: reset --hard ; reset HEAD~1 --hard
    also: --h
  - 4 deletes untracked files: clean
    eg: clean -fdx ; clean -df ; clean -xdf ; clean -d --force ; clean -i
    deny: clean ; clean *-*f* ; clean -i* ; clean * -i* ; clean *--interactive*
  - escape 4 discards local changes: checkout -b|-B -f|--force, switch -f|--force|--discard-changes, checkout-index -f|--force, read-tree -u --reset
    eg: checkout -b topic -f ; switch --discard-changes main
  - 3 creates a branch: checkout -b|-B|--orphan
    eg: checkout -b my-fix ; checkout -b fix-f origin/main
  - 4 discards changes to files: checkout --, checkout ~.|./*, checkout -f|--force
    eg: checkout -- . ; checkout . ; checkout main -- src ; checkout main -f ; checkout -qf main
    bundled: q l
  - named 4 overwrites files with another version: checkout * * not:--ours|--theirs
    eg: checkout HEAD src/main.go
  - escape 4 discards changes to files as well: restore --staged|-S --worktree|-W
    eg: restore --staged --worktree .
  - 3 unstages files: restore --staged|-S
    eg: restore --staged README.md
  - 4 discards changes to the working tree: restore
    eg: restore . ; restore src/main.go
  - 4 rewrites all history: filter-branch|filter-repo
    eg: filter-branch --tree-filter 'rm -f notes.txt' HEAD
  - escape 4 destroys work that has no other copy: stash clear, reflog expire|delete|drop, gc --prune=now|all, prune, worktree remove --force|-f, submodule deinit --force|-f, rm -r -f|--force not:--cached, update-ref -d
    eg: stash clear ; reflog expire --expire=now --all ; gc --prune=now ; worktree remove --force topic ; rm -rf src
  - 4 prints stored credentials: credential fill, credential-store|credential-osxkeychain|credential-manager get
  - named 4 prints a secret file: show|cat-file|blame|diff ~<secret>
    eg: show HEAD:.env
  - escape 1 runs a command at each step: bisect run <command>, submodule foreach <line>
    eg: bisect run make test ; submodule foreach git status
  - escape 3 writes its output to any file: log|show|diff|whatchanged|shortlog --output=*
    eg: log --output=README.md
  - 1 reads settings: config --get|--get-all|--get-regexp|--list|-l, config get|list, config * $ not:--unset|--unset-all|--remove-section not:~edit
    eg: config --get user.name ; config --list ; config user.email
  - escape 4 makes git run any program later: config ~re:(?i)^(core\.(hookspath|fsmonitor|sshcommand)|credential\.helper|diff\.external|filter\..*|include\.path)$, config ~!*
    eg: config core.hooksPath hooks ; config alias.x '!rm -rf src'
  - named 3 changes a branch or tag: branch -d|-D|--delete|-m|-M|--move|-c|-C|-f|--force|-u|--set-upstream-to, tag -d|--delete|-f|--force
    eg: branch -d old ; branch -D old ; tag -d v1.0.0
  - 1 lists branches, tags or remotes: branch --list|-l|--show-current|-a|--all|-r|--remotes|-v|--verbose|--contains|--merged|--no-merged|--points-at, branch $ --sort|--format, tag --list|-l|-n|--contains|--points-at|--merged|-v, tag $ --sort, remote $ -v|--verbose, remote show|get-url
    eg: branch --list ; branch -a ; tag --list ; remote -v
  - 3 changes the reference it names: symbolic-ref * *, symbolic-ref -d|--delete
    eg: symbolic-ref HEAD refs/heads/main
  - 1 reads the repository: status|log|show|diff|blame|annotate|grep|shortlog|describe|rev-parse|rev-list|ls-files|ls-tree|ls-remote|cat-file|check-ignore|check-attr|check-ref-format|merge-base|merge-tree|name-rev|show-ref|show-branch|for-each-ref|symbolic-ref|diff-tree|diff-index|diff-files|difftool|range-diff|cherry|whatchanged|count-objects|fsck|verify-commit|verify-tag|var|help|version, stash|notes list|show, worktree|sparse-checkout list, submodule status|summary, submodule $, reflog show, reflog, bisect log|view, lfs ls-files|status|env|version, bundle verify, hash-object not:-w
    eg: status ; log --oneline -5 ; diff --stat ; show HEAD
  - 1 fetches without changing local work: fetch, pull --ff-only, remote update
    eg: fetch origin ; pull --ff-only
  - 3 pushes commits: push
    eg: push origin main ; push -u origin my-fix ; push --follow-tags ; push origin fix-f ; push
  - 3 records changes: add|commit|rm|mv|apply|am|stage, stash push|pop|apply|drop|save|branch, stash
    eg: commit -m 'Fix the build' ; add -A ; stash pop
  - 3 moves or rewrites local branches: checkout|switch|merge|rebase|reset|pull|cherry-pick|revert|branch|tag|bisect|mergetool|update-ref|replace|rerere
    eg: checkout main ; reset HEAD~1 ; reset --soft HEAD~1 ; merge topic ; rebase main ; branch topic ; tag v1.0.0
  - 2 reads the project's issues: bug $, bug show|ls|version|user|bridge
  - 3 changes the repository's set-up: remote add|remove|rm|rename|set-url|set-head|prune, worktree add|remove|prune|move|lock|unlock|repair, submodule add|update|init|sync|deinit, lfs install|track|untrack|pull|push|fetch|prune|migrate, clone|init|config|remote|worktree|submodule|subtree|sparse-checkout|notes|gc|repack|maintenance|update-index|hash-object|write-tree|commit-tree|read-tree|checkout-index|archive|bundle|format-patch|flow|lfs|bug|absorb|town
    eg: clone https://example.com/app.git ; config user.name Dev ; remote add upstream https://example.com/app.git
  - usual: add -A ; commit -m 'Fix the build' ; blame README.md ; grep TODO ; check-ignore dist ; cherry-pick topic ; revert HEAD ; clone https://example.com/app.git ; ls-tree HEAD ; cat-file -p HEAD ; merge-base main HEAD ; rev-list HEAD ; rev-parse HEAD ; merge topic ; merge --ff-only topic ; mv notes.txt docs/notes.txt ; rm notes.txt ; switch main ; switch -c my-fix ; checkout main ; checkout -b my-fix ; apply fix.patch ; worktree add topic ; remote add upstream https://example.com/app.git ; remote get-url origin

git-bug:
  - 3 changes the project's issues: add|comment|label|status|push|pull, bug new|add|comment|label|status|title|rm, bridge new|push|pull|rm
    eg: bug new -t Title -m Text ; bug comment new
  - 4 deletes all the project's issues: wipe
  - 2 reads the project's issues: bug|version|user|bridge|ls|show

git-filter-repo bfg:
  - 4 rewrites all history: any
    eg: --force

gh:
  - global: --repo owner/app
  - takes: -R --repo -t --title -b --body --json -q --jq -H --header --hostname -L --limit --template
  - named 4 uploads a secret file: gist create ~<secret>, release upload ~<secret>, --body-file|--input|-F|--field=<secret>
    eg: gist create .env ; issue comment 1 --body-file .env
  - 4 deletes a repository: repo delete
    eg: repo delete owner/app --yes
  - 4 prints the access token: auth token, auth git-credential
    eg: auth token
  - escape 4 prints the access token: auth status --show-token|-t
    eg: auth status --show-token
  - 4 publishes a release: release create|upload
    eg: release create v1.0.0
  - 4 deletes a release, secret, key or project: release delete|delete-asset, secret delete|remove, ssh-key|gpg-key|project|codespace delete
    eg: release delete v1.0.0 --yes ; secret delete DEPLOY_KEY ; project delete 1
  - 4 grants access to the account: ssh-key add, repo deploy-key add
    eg: ssh-key add key.pub
  - 4 installs code from any repository: extension|ext install|exec, alias set --shell|-s, codespace ssh
    eg: extension install owner/gh-tool
  - escape 4 makes a repository public: repo edit --visibility=public
    eg: repo edit --visibility public
  - escape 4 deletes it for good: issue delete, api re:^/?(repos/[^/]+/[^/]+|orgs/[^/]+)/?$ -X|--method=DELETE
    eg: issue delete 1 --yes ; api repos/owner/app -X DELETE
  - escape 4 merges past branch protection: pr merge --admin
    eg: pr merge 1 --admin
  - escape 3 writes through the API: api -X|--method=GET -X|--method=POST|PUT|PATCH|DELETE
    eg: api -X GET repos/owner/app/issues/1 -X PATCH
  - 1 reads through the API: api -X|--method=GET
    eg: api -X GET search/issues -f q=bug
  - 3 writes through the API: api -X|--method=POST|PUT|PATCH|DELETE, api -f|-F|--field|--raw-field|--input=*
    eg: api repos/owner/app/issues -f title=Bug ; api repos/owner/app/issues/1 -X PATCH
  - 1 reads from GitHub: api|status|browse|version|help|completion, search code|issues|prs|repos|commits, search, pr view|list|ls|diff|checks|status, issue view|list|ls|status, run view|list|watch|logs, repo|release|workflow|gist|project|ruleset view|list, label|secret|variable|cache|extension|alias|config|ssh-key|gpg-key|org|codespace list, variable|config get, project item-list|field-list, auth status, attestation verify
    eg: pr view 1 ; issue list ; run view 1 --log-failed ; api repos/owner/app
  - 3 changes pull requests or issues: pr create|merge|edit|comment|review|close|reopen|ready|checkout|update-branch|lock|unlock|revert, issue create|edit|comment|close|reopen|develop|pin|unpin|transfer|lock|unlock
    eg: pr create --fill ; issue comment 1 --body Done
  - 3 changes something on GitHub or in the clone: run rerun|cancel|download|delete, workflow run|enable|disable, repo clone|create|fork|edit|sync|rename|archive|set-default, release edit|download, label create|edit|delete|clone, secret|variable|config|alias set, variable|cache delete, gist create|edit|clone|delete, auth login|logout|refresh|switch|setup-git, project create|edit|close|item-add|item-edit|item-create|item-delete|item-archive|field-create|link, extension upgrade|remove
    eg: workflow run ci.yml ; repo clone owner/app
  - usual: api repos/owner/app ; search code TODO ; issue view 1 ; issue create --title Bug --body Details ; issue comment 1 --body Done ; issue close 1 ; issue edit 1 --add-label bug ; pr create --fill ; pr edit 1 --add-label bug ; pr comment 1 --body Done ; pr close 1 ; pr checkout 1 ; run rerun 1 ; run view 1 ; run watch 1 ; run cancel 1 ; workflow run ci.yml ; workflow view ci.yml ; label create bug ; repo clone owner/app ; release upload v1.0.0 app.zip

glab:
  - global: --repo owner/app
  - takes: -R --repo -t --title -d --description -m --message
  - 4 deletes a repository or release: repo|release delete
    eg: repo delete owner/app --yes
  - escape 4 prints the access token: auth status --show-token|-t
  - 4 prints a secret: variable get|export, config get token
  - 4 publishes a release: release create|upload
  - 3 writes through the API: api -X|--method=POST|PUT|PATCH|DELETE, api -f|-F|--field|--raw-field|--input=*
    eg: api projects/1/issues -f title=Bug
  - 1 reads from GitLab: api|version, mr|issue|ci|repo|release|label|pipeline view|list|diff|status|trace|lint|get, auth status
  - 3 changes something on GitLab: mr|issue|ci|repo|label|variable create|update|merge|close|note|approve|checkout|run|retry|clone|fork|set|delete

hg:
  - 4 discards work or history: purge|strip|rollback, update|up --clean|-C, revert --all|-a, push --force|-f
    eg: update --clean
    bundled: q v y
  - 1 reads the repository: status|st|log|diff|summary|annotate|cat|heads|branches|id|incoming|outgoing|paths|root
  - 3 changes the repository: add|commit|ci|push|pull|update|up|merge|clone|init|rebase|bookmark|branch|tag|remove|revert|shelve

svn:
  - 4 discards local changes: revert
    eg: revert -R .
  - 1 reads the repository: status|st|log|diff|info|list|ls|cat|blame
  - 3 changes the repository: add|commit|ci|update|up|checkout|co|merge|copy|move|delete|rm|switch|cleanup

jj:
  - 4 runs any command: util exec
    eg: util exec -- rm -rf src
  - 1 reads the repository: status|st|log|diff|show|evolog|root, bookmark|file|workspace|config list, file show, op log, git fetch
    eg: log
  - 3 changes the repository: new|commit|describe|desc|edit|squash|split|rebase|abandon|restore|undo|bookmark|absorb|resolve|git|op|workspace

gt:
  - 1 reads the stack: log|ls|ll|info|status|trunk
  - 3 changes the stack: create|modify|submit|sync|restack|checkout|co|up|down|track|delete|move
    eg: submit

pre-commit prek lefthook husky lint-staged commitlint:
  - escape 4 runs hooks from any repository: try-repo
    for: pre-commit prek
    eg: try-repo https://example.com/hooks.git
  - named 3 installs or updates hooks: install|uninstall|autoupdate|init|add|clean|gc
    for: pre-commit prek lefthook husky
  - 2 runs the project's hooks: run
    for: pre-commit prek lefthook
    eg: run
  - 2 runs the project's hooks: any
    eg: $

bd beads br linear jira:
  - 1 reads issues: list|show|ready|search|stats|status|blocked|view|info|prime|me, issue list|view, dep tree
    eg: list
  - 3 changes issues: create|update|close|reopen|sync|init|dep|comment|comments|label|delete|issue|import|export
  - usual: create 'Fix the build' ; update 1 --status in_progress ; close 1 ; show 1
    for: bd beads br
