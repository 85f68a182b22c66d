# The terminal rules that VS Code has by itself, in its own notation. A setting with the same key replaces one.

allow: [cd, echo, ls, dir, pwd, cat, head, tail, findstr, wc, tr, cut, cmp, which, basename, dirname, realpath, readlink, stat, file, od, du, df, sleep, nl,
  grep, column, date, find, rg, sed, sort, tree, '/^git(\s+(-C\s+\S+|--no-pager))*\s+(status|log|show|diff|grep|branch|ls-files)\b/']
ask: [rm, rmdir, del, Remove-Item, ri, rd, erase, dd, kill, ps, top, Stop-Process, spps, taskkill, curl, wget, Invoke-RestMethod, Invoke-WebRequest, irm, iwr,
  chmod, chown, Set-ItemProperty, sp, Set-Acl, jq, xargs, eval, Invoke-Expression, iex,
  '/^find\b.*\s-(delete|exec|execdir|fprint|fprintf|fls|ok|okdir)\b/', '/^rg\b.*\s(--pre|--hostname-bin)\b/', '/^git\s+branch\b.*\s-(d|D|m|M|-delete|-force)\b/']
