# Windows commands and PowerShell. A name after ps: is an alias that holds only in
# PowerShell; one after verb: rates the cmdlets of that verb that have no entry.

powershell pwsh:
  - style: words anycase
  - takes: -ExecutionPolicy -ep -WindowStyle -WorkingDirectory -OutputFormat
  - 1 runs a command line: -Command|-c=<powershell>
    eg: -Command Get-ChildItem
  - 4 runs encoded code or its input: -EncodedCommand|-enc|-ec|-e=*, $
    eg: -EncodedCommand ZABpAHIA
  - 1 runs a script or a command line: -File|-f=<script>, <powershell>
    eg: -File scripts/build.ps1 ; Get-Date

cmd:
  - style: slashes anycase
  - 1 runs a command line: /c|/k=<batch>
    eg: /c dir
  - 4 runs any code from its input: any
    eg: $

wsl:
  - takes: -d --distribution -u --user --cd --shell-type --distribution-id
  - 4 deletes a distribution: ^--unregister=*
    eg: --unregister Ubuntu
  - 1 lists distributions: -l|--list|--status
  - 1 runs a command: <command>, -e|--exec=<command>
    eg: ls ; -e ls
  - 3 starts or stops a distribution: --shutdown|--terminate|--install|--update

start call:
  - style: slashes anycase
  - 3 starts a program: <command>, any
    eg: notepad

del erase:
  - style: slashes anycase abbreviates
  - 4 deletes folders recursively: /s|-Recurse
    eg: /s /q src
  - 3 deletes files: any
    eg: notes.txt

findstr tasklist systeminfo ver vol fc chcp cls driverquery getmac:
  - 1 reads files or the state of the machine: any
    eg: TODO

taskkill attrib setx:
  - 3 ends processes or changes attributes: any
    eg: /PID 1234

robocopy:
  - style: slashes anycase
  - 4 deletes what the source lacks: /MIR|/PURGE
    eg: build src /MIR
  - 3 copies files: any
    eg: src build /E

format:
  - 4 erases a disk: ~re:^[A-Za-z]:.?$
    eg: D:/

diskpart bcdedit vssadmin cipher takeown wevtutil mshta rundll32 regsvr32 bitsadmin:
  - 4 erases disks, takes over files or runs any code: any
    eg: /q

icacls cacls:
  - style: slashes anycase
  - 4 changes who may use files: /grant|/deny|/reset|/setowner|/remove
    eg: . /grant Everyone:F
  - 1 shows who may use files: any
    eg: src

reg:
  - style: anycase
  - 4 changes or dumps the registry: delete|add|import|save|restore
    eg: delete HKCU/Software/App /f
  - 1 reads the registry: query|compare

net sc netsh schtasks wmic certutil:
  - style: slashes anycase
  - 4 changes accounts: user|localgroup /add|/delete
    for: net
    eg: user dev /add
  - 4 changes what runs by itself: create|delete|config
    for: sc
  - 4 changes the firewall: advfirewall ~set|add|delete
    for: netsh
    eg: advfirewall set allprofiles state off
  - 4 changes what runs by itself: /create|/delete|/change
    for: schtasks
  - 4 runs any program or deletes system objects: ~call|delete
    for: wmic
    eg: process call create cmd
  - 4 downloads any file or trusts a certificate: -urlcache|-addstore
    for: certutil
  - 1 shows the state of the machine: /query|/hashfile, ~query|show|get|list|view
  - 3 changes services or the network: stop|start
    for: net sc
    eg: stop spooler
  - 3 changes services or the network: any
    for: net sc netsh schtasks certutil

Remove-Item ps:rm ps:ri ps:del ps:erase ps:rd ps:rmdir:
  - style: slashes anycase abbreviates
  - 1 shows what it would do: -WhatIf
  - 4 deletes folders recursively: -Recurse|-r|-rf|/s
    eg: -Recurse -Force src
  - 3 deletes files: any
    eg: notes.txt

Get-Content ps:gc ps:type Import-Csv Format-Hex:
  - style: words anycase
  - named 4 prints a secret file: ~<secret>
    eg: .env
  - 1 reads files: any
    eg: README.md

Get-ChildItem Get-Item ps:gci ps:gi ps:ls ps:dir:
  - style: words anycase
  - named 4 prints the tokens in the environment: ~re:(?i)^env:[\\/*]?$
    eg: Env:/
  - 1 lists files: any
    eg: src

Set-Content Add-Content Clear-Content Out-File Tee-Object Copy-Item Move-Item New-Item ps:ni ps:ac ps:cpi ps:mi:
  - style: words anycase
  - named 4 reaches a credential or a file that controls the machine: ~<credential>, ~$PROFILE, last:<guarded>
    eg: ~/.ssh/id_rsa ; $PROFILE ; .git/config
  - 3 writes files: any
    eg: notes.txt

Invoke-Expression Invoke-Command Add-Type Start-Job Enter-PSSession iex ps:icm:
  - 4 runs any code: any
    eg: ./setup

Start-Process ps:saps ps:start:
  - style: words anycase
  - 4 starts any program: -Verb=RunAs, -ArgumentList
    eg: cmd -ArgumentList '/c rd /s /q src' ; pwsh -Verb RunAs
  - 3 starts a program: any
    eg: notepad

Invoke-WebRequest Invoke-RestMethod iwr irm:
  - style: words anycase
  - 4 uploads a secret file: -InFile=<secret>
    eg: https://example.com -Method Post -InFile .env
  - 3 sends data or downloads to a file: -Method=Post|Put|Patch|Delete, -OutFile|-Body
  - 1 fetches a page: any
    eg: https://example.com

Format-Volume Clear-Disk Remove-Partition Initialize-Disk Stop-Computer Restart-Computer Clear-RecycleBin Clear-EventLog:
  - 4 erases data or shuts the machine down: any
    eg: -Force

Set-ExecutionPolicy Set-MpPreference Add-MpPreference Set-Acl New-LocalUser Remove-LocalUser Add-LocalGroupMember Register-ScheduledTask New-Service Set-NetFirewallProfile New-NetFirewallRule Enable-PSRemoting:
  - 4 changes accounts, security policy or what runs by itself: any
    eg: -Force

Get-Secret Get-Credential Get-StoredCredential Get-AzKeyVaultSecret Get-AzAccessToken:
  - 4 prints a stored secret: any
    eg: github

Publish-Module Publish-Script Remove-AzResourceGroup Remove-AzResource Remove-AzVM:
  - 4 publishes a package or deletes cloud resources: any
    eg: -Name app

Invoke-Pester Invoke-ScriptAnalyzer Invoke-Build Import-Module:
  - 2 runs the project's tests or modules: any
    eg: tests

Set-Location Push-Location Pop-Location Start-Sleep Clear-Host Out-String Out-Null Out-Host Set-Variable Set-StrictMode ps:sl ps:select ps:sort ps:ft ps:fl ps:sls ps:measure ps:gcm ps:gps ps:gm ps:? ps:% verb:get verb:test verb:select verb:where verb:foreach verb:sort verb:group verb:measure verb:compare verb:format verb:write verb:resolve verb:split verb:join verb:convertto verb:convertfrom verb:find verb:wait:
  - 1 reads or formats data: any
    eg: src

Invoke-Item verb:set verb:new verb:add verb:rename verb:remove verb:clear verb:start verb:stop verb:restart verb:export verb:expand verb:compress verb:install verb:uninstall verb:update verb:unblock:
  - 3 changes files, processes or settings: any
    eg: app
