package mcp

import (
	"strings"

	"github.com/permgate/permgate/pkg/internal/agent"
	"github.com/permgate/permgate/pkg/internal/lib/paths"
	"github.com/permgate/permgate/pkg/internal/lib/wordlist"
)

// containerSwitches are the flags of "docker run" that take no value. Any other flag takes one.
const containerSwitches = "--rm --interactive --tty --detach --init --privileged --read-only --publish-all --quiet --no-healthcheck " +
	"--oom-kill-disable --sig-proxy --disable-content-trust --use-api-socket --replace --rmi --env-host --no-hosts --http-proxy --tls-verify --read-only-tmpfs"

func isEngine(program string) bool { return wordlist.Has("docker podman nerdctl finch", program) }

// inspectContainer reads "docker run" and its like, and reports whether the command is one.
func (s *server) inspectContainer(program string, args []word) bool {
	if !isEngine(program) {
		return false
	}
	args = afterFlags(args, "-H --host -c --context --config -l --log-level --connection --url -n --namespace")
	if len(args) > 0 && args[0].text == "container" {
		args = args[1:]
	}
	if len(args) == 0 || !wordlist.Has("run exec", args[0].text) {
		return false
	}
	starts, local := args[0].text == "run", false
	for args = args[1:]; len(args) > 0 && strings.HasPrefix(args[0].text, "-"); args = args[1:] {
		flag, value, complete := containerFlag(args[0])
		if !complete && len(args) > 1 {
			args, value = args[1:], args[1]
		}
		local = local || flag == "--pull" && value.text == "never"
		s.inspectContainerFlag(flag, value)
	}
	if len(args) == 0 {
		return true
	}
	if starts {
		s.inspectImage(args[0], local)
	}
	// Paths after the image are the container's own.
	for _, arg := range args[1:] {
		s.reachURL(arg)
	}
	return true
}

// containerFlag reads --flag, --flag=value and clusters such as -itv. complete says that no value follows.
func containerFlag(arg word) (flag string, value word, complete bool) {
	value.span = arg.span
	if strings.HasPrefix(arg.text, "--") {
		flag, value.text, complete = strings.Cut(arg.text, "=")
		return flag, value, complete || flag == "--" || wordlist.Has(containerSwitches, flag)
	}
	letters := strings.TrimLeft(arg.text[1:], "itdPq")
	if letters == "" || letters[0] == '=' {
		return "", value, true
	}
	value.text = strings.TrimPrefix(letters[1:], "=")
	return "-" + letters[:1], value, value.text != ""
}

func (s *server) inspectContainerFlag(flag string, value word) {
	setting, effect := strings.TrimSpace(flag+" "+value.text), ""
	switch text := withDefaults(value.text); {
	case wordlist.Has("-e --env", flag):
		name, content, _ := strings.Cut(value.text, "=")
		s.reachSecret(name)
		s.reachURL(word{content, value.span})
	case wordlist.Has("-v --volume", flag):
		s.inspectMount(word{volumeSource(value.text), value.span})
	case flag == "--mount":
		for option := range strings.SplitSeq(value.text, ",") {
			if name, source, _ := strings.Cut(option, "="); wordlist.Has("source src", name) {
				s.inspectMount(word{source, value.span})
			}
		}
	case flag == "--env-file":
		s.reach(agent.UsesPath, value.text, "")
	case flag == "--privileged" && !wordlist.Has("false 0", text):
		effect = "every device and capability of the host"
	case flag == "--use-api-socket" && !wordlist.Has("false 0", text):
		effect = "the Docker socket, which is root on the host"
	case wordlist.Has("--network --net", flag) && wordlist.Has("host name=host", text):
		effect = "the host's network, with the services that listen on loopback"
	case wordlist.Has("--pid --ipc --uts --userns --cgroupns", flag) && text == "host":
		effect = "the host's " + flag[2:] + " namespace"
	case flag == "--cap-add" && wordlist.Has("ALL SYS_ADMIN SYS_MODULE SYS_PTRACE SYS_RAWIO DAC_READ_SEARCH NET_ADMIN BPF", strings.TrimPrefix(strings.ToUpper(text), "CAP_")):
		effect = "a capability that can lead out of its container"
	case flag == "--security-opt" && (strings.HasSuffix(text, "unconfined") || wordlist.Has("label=disable label:disable", text)):
		effect = "a container without its usual confinement"
	}
	if effect != "" {
		s.reach(agent.RunsCommand, setting, agent.MCPPrivileged)
		s.report(agent.MCPPrivileged, value.span, setting+" gives "+s.subject+" "+effect, "remove "+setting+", and grant only the mounts and ports that the server needs")
	}
}

// volumeSource returns the host's side of source:target. A drive letter and ${env:X} hold colons of their own.
func volumeSource(volume string) string {
	depth := 0
	for i, r := range volume {
		switch {
		case r == '{':
			depth++
		case r == '}':
			depth--
		case r == ':' && depth <= 0 && (i != 1 || !paths.HasDrive(volume) || !strings.Contains(volume[2:], ":")):
			return volume[:i]
		}
	}
	return "" // an anonymous volume
}

func (s *server) inspectMount(source word) {
	if looksLikePath(source.text) || strings.HasPrefix(source.text, "$") {
		s.inspectPath(source)
	}
}

func (s *server) inspectImage(image word, local bool) {
	name := withDefaults(image.text)
	repository, tag := name, ""
	if i := strings.LastIndex(name, ":"); i > strings.LastIndex(name, "/") {
		repository, tag = name[:i], name[i+1:]
	}
	versioned := strings.ContainsAny(tag, "0123456789") && !strings.Contains(tag, "latest") && !strings.Contains(tag, "$")
	if local || versioned || strings.HasPrefix(name, "localhost/") || tag == "local" {
		s.reach(agent.RunsImage, image.text, "")
		return
	}
	s.reach(agent.RunsImage, image.text, agent.MCPUnpinned)
	s.report(agent.MCPUnpinned, image.span, image.text+" is not pinned, so "+s.subject+" runs whatever image is pushed next",
		"pin a digest or a version: "+repository+"@sha256:DIGEST")
}
