package rule

import "strings"

// aliases lists, after each cmdlet, the names that PowerShell gives it out of the box.
const aliases = `
clear-content clc
copy-item copy cp cpi
foreach-object % foreach
format-list fl
format-table ft
get-childitem dir gci ls
get-command gcm
get-content cat gc type
get-item gi
get-location gl pwd
get-process gps ps
get-service gsv
invoke-command icm
invoke-expression iex
invoke-item ii
invoke-restmethod irm
invoke-webrequest iwr
measure-object measure
move-item mi move mv
new-item ni
pop-location popd
push-location pushd
remove-item del erase rd ri rm rmdir
rename-item ren rni
resolve-path rvpa
select-object select
select-string sls
set-item si
set-location cd chdir sl
start-process saps start
stop-process kill spps
tee-object tee
where-object ? where
write-output echo write
`

// PowerShellText returns a command as PowerShell rules see it: in lower case,
// with an alias replaced by its cmdlet.
func PowerShellText(command string) string {
	command = strings.ToLower(command)
	name, _, _ := strings.Cut(strings.TrimSuffix(command, ":*"), " ")
	if name == "" || strings.Contains(name, "\n") {
		return command
	}
	at := max(strings.Index(aliases, " "+name+" "), strings.Index(aliases, " "+name+"\n"))
	if at < 0 {
		return command
	}
	cmdlet, _, _ := strings.Cut(aliases[strings.LastIndexByte(aliases[:at], '\n')+1:], " ")
	return cmdlet + command[len(name):]
}
