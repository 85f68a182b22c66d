package secret

import "strings"

// command follows the words of one command, because -p is a password to some programs and a port to others.
type command struct {
	program, previous string
	// letter is that of the program's short password flag, or 0.
	letter byte
}

// option is a word that introduces a credential.
type option struct {
	name  string
	level strength
	// pair marks a value of the form user:password.
	pair bool
	// attached is where the value starts within the word (-pVALUE), or 0.
	attached int
	// attaches marks a flag whose quoted value can follow without a space.
	attaches bool
}

// next takes the command's next word and says whether it introduces a credential.
func (c *command) next(word string) option {
	previous := c.previous
	c.previous = word
	if len(word) > 1 && word[0] == '-' {
		return c.flag(word)
	}
	switch word {
	case "curl":
		c.program, c.letter = word, 'u'
	case "redis-cli":
		c.program, c.letter = word, 'a'
	case "sqlcmd":
		c.program, c.letter = word, 'P'
	case "sshpass", "mongo", "mongosh", "mongodump", "mongorestore":
		c.program, c.letter = word, 'p'
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump":
		c.program, c.letter = "mysql", 'p'
	case "psql", "pg_dump", "pg_restore", "createdb", "createuser", "dropdb":
		c.program, c.letter = "psql", 0
	case "ssh", "scp", "sftp", "rsync":
		c.program, c.letter = "", 0
	case "login":
		switch previous {
		case "docker", "podman", "registry", "az", "oc", "cf":
			c.program, c.letter = word, 'p'
		}
	case "Bearer":
		return option{name: "bearer token", level: weak}
	default:
		// As in: aws configure set aws_secret_access_key VALUE.
		if previous == "set" && strings.ContainsAny(word, "_.") {
			return option{name: word, level: min(nameStrength(word), guarded)}
		}
	}
	return option{}
}

func (c *command) flag(word string) option {
	if c.program == "curl" && (word == "--user" || word == "--proxy-user") {
		return option{name: "curl " + word, level: password, pair: true}
	}
	if word[1] == '-' {
		level := nameStrength(word)
		switch {
		case word == "--password" && (c.program == "psql" || c.program == "mysql"):
			level = unrelated // it prompts, and the next word is a database
		case level == token:
			level = guarded // the flag may be a switch, and the next word an operand
		}
		return option{name: word, level: level}
	}
	if c.letter == 'u' && word[len(word)-1] == 'u' && strings.Trim(word[1:], "sSfLkiv") == "u" {
		word = "-u" // the end of a cluster, as in -su
	}
	if word[1] != c.letter {
		return option{name: word, level: min(nameStrength(word), guarded)}
	}
	found := option{name: c.program + " " + word[:2], level: password, pair: c.letter == 'u', attaches: true}
	switch word {
	case "-print", "-print0", "-printf", "-prune", "-perm", "-path": // find, in a folder named like the program
		return option{}
	case word[:2]:
		if c.program == "mysql" {
			found.attached = len(word) // -p alone prompts
		}
	default:
		found.attached = 2
	}
	return found
}
