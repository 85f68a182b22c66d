# Programs that read, search and change files.

ls dir vdir eza exa lsd stat file du df dust duf wc realpath readlink basename dirname which whereis where locate mdfind mdls lsattr getfacl namei pathchk cksum md5 md5sum sha1sum sha256sum sha512sum shasum b2sum cloc tokei scc cygpath wslpath:
  - 1 reads file names or properties: any
    eg: src
  - usual: README.md
    for: stat file realpath readlink basename dirname wc
  - usual: git
    for: which whereis where

tree:
  - takes: -L -I -P
  - escape 3 writes its output to any file: -o=*
    eg: -o README.md
  - 1 lists files: any
    eg: src

cat head tail less more bat batcat nl tac rev od hexdump strings cut paste join comm column fold fmt expand unexpand pr diff diff3 sdiff colordiff delta difft cmp zcat zless bzcat xzcat base64 base32 iconv glow mdcat pdfinfo exiftool identify ffprobe mediainfo objdump nm readelf otool ldd size csvlook csvcut csvstat xsv:
  - named 4 prints a secret file: ~<secret>
    eg: .env ; ~/.ssh/id_ed25519
  - 1 reads files: any
    eg: README.md
  - usual: README.md
    for: cat head tail less more bat nl tac od hexdump strings
  - usual: -d, -f1 data.csv
    for: cut
  - usual: old.txt new.txt
    for: diff comm cmp join

tr seq yes expr bc dc cal factor numfmt shuf tsort getconf uuidgen envsubst pbpaste diffstat fzf:
  - 1 translates text: any
    for: tr
    eg: a-z A-Z
  - 1 computes or filters text: any
    for: seq yes expr factor numfmt
    eg: 1
  - 1 computes or filters text: any
    for: bc dc cal shuf tsort getconf uuidgen envsubst pbpaste diffstat fzf
    eg: $
  - usual: a-z A-Z
    for: tr
  - usual: 10
    for: seq

sort:
  - takes: -k -t -S -T
  - escape 4 runs any program: --compress-program=*
    eg: --compress-program=sh -S 1 README.md
  - named 4 prints a secret file: ~<secret>
    eg: .env
  - escape 3 writes its output to any file: -o|--output=*
    eg: -o README.md names.txt
  - 1 sorts text: any
    eg: names.txt

uniq xxd:
  - takes: -f -s -w -l -g -cols
  - named 4 prints a secret file: ~<secret>
    eg: .env
  - escape 3 writes its output to any file: _ *
    eg: names.txt README.md
  - 1 reads files: any
    eg: names.txt

grep egrep fgrep zgrep ggrep ag ack:
  - takes: -e --regexp -f -A -B -C -m --include --exclude --exclude-dir
  - named 1 searches without showing lines: -q|-c|-l|--quiet|--count
    eg: -q API_KEY .env
  - named 4 prints lines of a secret file: _ ~<secret>, -e|--regexp ~<secret>
    eg: KEY .env ; -e KEY .env
  - 1 searches files: any
    eg: -n TODO src
  - usual: TODO README.md

rg:
  - takes: -e --regexp -f -A -B -C -m -g --glob -t --type
  - escape 4 runs any program: --pre|--hostname-bin=*
    eg: --pre rm TODO
  - named 1 searches without showing lines: -q|-c|-l|--quiet|--count
    eg: -q API_KEY .env
  - named 4 prints lines of a secret file: _ ~<secret>, -e|--regexp ~<secret>
    eg: KEY .env ; -e KEY .env
  - 1 searches files: any
    eg: -n TODO src
  - usual: TODO

jq gojq jaq xq fx gron xmllint:
  - takes: --arg --argjson --indent
  - named 4 prints a secret file: _ ~<secret>
    eg: . ~/.docker/config.json
  - 1 reads structured data: any
    eg: .name package.json
  - usual: .name package.json
    for: jq gojq jaq

yq tomlq:
  - named 4 prints a secret file: _ ~<secret>
    eg: . ~/.kube/config
  - escape 3 edits files in place: -i|--inplace|--in-place
    eg: -i .a=1 config.yml
  - 1 reads structured data: any
    eg: .name config.yml

sed gsed:
  - escape 4 runs any command: ~re:^([0-9$]*e(\s|$)|s/.*/.*/[gpi]*e[gpi]*$), -e|--expression=re:^([0-9$]*e(\s|$)|s/.*/.*/[gpi]*e[gpi]*$)
    eg: -n '1e rm -rf src' README.md ; -e '1e rm -rf src' README.md
  - named 4 changes a file that controls the machine or the agent: -i|--in-place last:<guarded>
    eg: -i s/a/b/ ~/.bashrc
  - 3 edits files in place: -i|--in-place not:-n, not:-n ~re:(^[0-9$]*|/g?)w\s+\S+$
    eg: -i s/old/new/ README.md ; s/a/b/'w out' README.md
  - escape 3 edits files in place: -n -i|--in-place, ~re:(^[0-9$]*|/g?)w\s+\S+$
    eg: -n -i 1p README.md ; -n 'w out' README.md
  - named 4 prints a secret file: _ ~<secret>
    eg: -n p .env
  - 1 filters text: any
    eg: -n 1,5p README.md
  - usual: -i s/old/new/ README.md ; -n 1,5p README.md

awk gawk mawk nawk:
  - takes: -F -v
  - escape 4 runs any command: ~re:system\s*\(|"\s*\|\s*getline|print[^|"]*\|\s*"
    eg: -- 'BEGIN{system("rm -rf src")}'
  - named 4 prints a secret file: _ ~<secret>
    eg: 1 .env
  - escape 3 writes files: -i=inplace, ~re:printf?[^>;}]*>+\s*"
    eg: -i inplace 1 README.md ; -- '{print > "out"}' README.md
  - named 2 runs one of the project's scripts: -f=*
    eg: -f report.awk data.txt
  - 1 filters text: any
    eg: -F, '{print $1}' data.csv
  - usual: -F, '{print $1}' data.csv

find gfind:
  - style: words
  - takes: -name -iname -path -ipath -regex -type -newer -mtime -mmin -size -perm -maxdepth -mindepth -printf -user
  - 4 deletes every file it finds: -delete, -exec|-execdir=rm|/bin/rm|unlink
    eg: . -name '*.go' -delete ; . -exec rm {} +
  - named 4 prints a secret file: -exec=cat|head|tail -name|-iname=<secret>
    eg: . -name .env -exec cat {} +
  - escape 3 writes its output to any file: -fprint|-fprint0|-fprintf|-fls=*
    eg: . -fprint README.md
  - 1 runs a command on each file: -exec|-execdir|-ok|-okdir=<exec>
    eg: . -exec wc -l {} +
  - 1 finds files: any
    eg: . -name '*.go'

fd fdfind:
  - takes: -e -t -E -d
  - named 4 deletes every file it finds: -x|-X|--exec|--exec-batch=rm
    eg: -e go -x rm
  - escape 1 runs a command on each file: -x|-X|--exec|--exec-batch=<exec>
    eg: -x wc -l
  - 1 finds files: any
    eg: -e go

ast-grep sg:
  - escape 3 rewrites files: -U|--update-all|--interactive
    eg: -p a -r b -U
  - 1 searches code: any
    eg: -p 'log($A)'
  - usual: -p 'log($A)'

rm grm unlink:
  - style: abbreviates
  - 4 deletes folders recursively: -r|-R|--recursive
    for: rm grm
    eg: -rf src ; -fr src ; -fR src ; -vr src ; -f -r src ; src -rf
    bundled: f v d I
  - named 4 deletes a file that controls the machine or the agent: ~<guarded>
    eg: .git/index
  - named 4 deletes every file in a folder: ~re:^(\./|~/|/)?\*$
    eg: -f *
  - 3 deletes files: any
    eg: notes.txt ; -f coverage.out ; -f my-report.txt

shred srm wipe:
  - 4 destroys files beyond recovery: any
    eg: -u notes.txt

rmdir rd:
  - style: slashes anycase
  - 4 deletes folders recursively: /s
    for: rd
    eg: /s /q src
  - named 4 deletes folders recursively: /s
    for: rmdir
    eg: /s /q src
  - 3 deletes empty folders: any
    eg: build
  - usual: build

mkdir md mktemp mkfifo touch trash split csplit patch dos2unix unix2dos rename sd xattr pbcopy xclip xsel wl-copy clip sync:
  - 3 creates or changes files: any
    eg: notes
  - usual: build ; -p build
    for: mkdir
  - usual: notes.txt
    for: touch

tee sponge truncate:
  - takes: -s
  - named 4 changes a file that controls the machine or the agent: ~<guarded>
    eg: -a ~/.bashrc
  - 3 writes files: any
    eg: out.log
  - usual: out.log
    for: tee

cp mv ln install ditto copy move xcopy ren mklink:
  - named 4 copies or moves a credential: ~<credential>
    eg: ~/.ssh/id_ed25519 key
  - named 4 changes a file that controls the machine or the agent: _ last:<guarded>, -t|--target-directory=<guarded>
    eg: settings.json .claude/settings.json ; -t .git/hooks pre-commit
  - named 4 destroys what it moves: _ last:/dev/null
    eg: src /dev/null
  - 3 copies, moves or links files: any
    eg: notes.txt docs/notes.txt
  - usual: notes.txt docs/notes.txt ; .env.example .env
    for: cp mv
  - usual: -s notes.txt latest.txt
    for: ln

chmod:
  - escape 4 lets anyone change files or run them as their owner: -R|--recursive ~777|0777|a+rwx|a+w|o+w|000, ~re:^([ugoa]*\+[rwx]*s[rwx]*|[246][0-7]{3})$
    eg: -R 777 . ; u+s run
  - named 4 changes a file that controls the machine or the agent: _ ~<guarded> not:~600|700|400|644|+x
    eg: 666 /etc/passwd
  - 3 changes file modes: any
    eg: +x build.sh
  - usual: +x build.sh

chown chgrp chattr chflags setfacl:
  - named 4 changes who controls system files: _ ~<guarded>, -R ~root|root:*
    eg: dev /etc/passwd
  - 3 changes who owns files: any
    eg: dev notes.txt

dd:
  - 4 overwrites a disk or file with raw data: ~of=* not:~of=/dev/null
    eg: if=/dev/zero of=data.db
  - 1 reads raw data: any
    eg: if=data.db count=1

mkfs mke2fs mkswap newfs wipefs blkdiscard fdisk sfdisk gdisk sgdisk parted cryptsetup lvremove vgremove pvremove:
  - 1 lists disks: -l|--list
  - 4 erases or repartitions a disk: any
    eg: /dev/sdb

zfs zpool:
  - 4 destroys a volume: destroy|rollback
    eg: destroy tank/data
  - 1 shows volumes: list|status|get

tar gtar bsdtar:
  - takes: -f --file -C --directory --exclude
  - escape 4 runs any program: --to-command|--checkpoint-action|--use-compress-program|-I=*
    eg: -cf out.tar README.md --checkpoint=1 --checkpoint-action=exec='rm -rf src'
  - named 4 packs a credential: ~<credential>
    eg: czf keys.tgz ~/.ssh
  - 1 lists an archive: -t|--list, re:^[zjJv]*t[zjJvf]*$
    eg: -tf app.tar ; tzf app.tgz
  - 3 packs or unpacks files: any
    eg: -xzf app.tgz
  - usual: -xzf app.tgz

zip 7z 7za rar gzip gunzip bzip2 bunzip2 xz unxz zstd unrar cpio:
  - named 4 packs a credential: ~<credential>
    eg: -r keys.zip ~/.aws
  - 3 packs or unpacks files: any
    eg: app.zip

unzip:
  - 1 reads an archive: -l|-t|-p|-v|-Z
  - 3 unpacks files: any
    eg: app.zip
  - usual: app.zip

vi vim nvim view nano emacs ed ex:
  - 4 runs any code: -c|--cmd|--eval=*
    for: vi vim nvim view ex emacs
    eg: -c '!rm -rf src'
  - 3 edits files: any
    eg: README.md

code cursor subl zed idea notepad open xdg-open explorer wslview:
  - escape 4 installs an editor extension: --install-extension=*
    for: code cursor
    eg: --install-extension owner.tool
  - 1 lists editor extensions: --list-extensions
    for: code cursor
  - 3 opens a file, page or application: any
    eg: README.md
  - usual: README.md
    for: open xdg-open

ffmpeg magick convert mogrify sips pandoc pdftotext pdftoppm qpdf gs tesseract dot plantuml rsvg-convert inkscape cwebp optipng sox libreoffice soffice screencapture yt-dlp:
  - named 1 prints a document as text: last:-
    for: pdftotext
    eg: manual.pdf -
  - 3 converts media or documents: any
    eg: in.png out.jpg

man info tldr apropos whatis help:
  - 1 shows documentation: any
    eg: ls
